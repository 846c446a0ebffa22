package alert

import (
	"fmt"
	"strings"
	"time"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/mask"
	"github.com/moderatord/moderatord/internal/store"
)

// The longest parts of a message, in characters.
const longestName, longestExcerpt, longestTrouble = 80, 240, 400

// maxTextBytes is WeCom's limit, the smallest among the kinds.
const maxTextBytes = 2048

// A notice is the subject of one message. It is rendered by the sender, so
// that masking costs a check nothing.
type notice interface {
	// render leaves out all that users wrote unless quoting is set.
	render(quoting bool) message
}

// message is a notice as it is sent. Its JSON form is the generic webhook's body.
type message struct {
	Type    string    `json:"type"`
	Time    time.Time `json:"timestamp"`
	Replica string    `json:"replica"`
	Text    string    `json:"text"`
	Data    any       `json:"data"`
	// id is the same in every try.
	id string
}

// from completes a message. It starts with a fixed word, for bots that ask for a keyword.
func (m message) from(replica, id string) message {
	m.Time, m.Replica, m.id = m.Time.UTC(), replica, id
	m.Text = "moderatord on " + escapeMarkup(replica, longestName) + ": " + m.Text
	if len(m.Text) > maxTextBytes {
		m.Text = strings.ToValidUTF8(m.Text[:maxTextBytes-len(ellipsis)], "") + ellipsis
	}
	return m
}

func clock(t time.Time) string { return t.UTC().Format(time.DateTime) + " UTC" }

// shownUser masks an id, which may be a phone number or an e-mail address.
func shownUser(id string) string { return escapeMarkup(mask.Text(id), longestName) }

type finding struct {
	Time       time.Time         `json:"-"`
	DecisionID string            `json:"decision_id"`
	RuleSet    string            `json:"rule_set"`
	Revision   string            `json:"revision"`
	Stage      decision.Stage    `json:"stage"`
	Verdict    decision.Verdict  `json:"verdict"`
	RuleID     string            `json:"rule_id"`
	Category   string            `json:"category"`
	Severity   decision.Severity `json:"severity"`
	Action     decision.Action   `json:"action"`
	Shadow     bool              `json:"shadow"`
	UserID     string            `json:"user_id"`
	// Excerpt is the record's, and so is masked already.
	Excerpt string `json:"excerpt"`
}

func (f finding) render(quoting bool) message {
	if !quoting {
		f.UserID, f.Excerpt = "", ""
	}
	f.UserID, f.Excerpt = shownUser(f.UserID), escapeMarkup(f.Excerpt, longestExcerpt)
	action := string(f.Action)
	if f.Shadow {
		action += ", in shadow"
	}
	text := fmt.Sprintf("%s-severity %s in %s (%s)\nRule: %s\nDecision: %s\nTime: %s",
		f.Severity, escapeMarkup(f.Category, longestName), f.Stage, action, ruleKey{f.RuleSet, f.RuleID}.shown(), f.DecisionID, clock(f.Time))
	if f.UserID != "" {
		text += "\nUser: " + f.UserID
	}
	if f.Excerpt != "" {
		text += "\nExcerpt: " + f.Excerpt
	}
	return message{Type: "finding", Time: f.Time, Text: text, Data: f}
}

type trouble struct {
	// Time and Message are those of the latest of Count occurrences.
	Time    time.Time         `json:"time"`
	Kind    store.TroubleKind `json:"kind"`
	RuleSet string            `json:"rule_set"`
	Message string            `json:"message"`
	Count   int               `json:"count"`
}

func (t trouble) render(bool) message {
	t = t.shown()
	return message{Type: "trouble", Time: t.Time, Text: fmt.Sprintf("%s\n%s\nTime: %s", t.Kind, t.Message, clock(t.Time)), Data: t}
}

// shown escapes the message, since a compiler's may quote a rule.
func (t trouble) shown() trouble {
	t.Time, t.Message = t.Time.UTC(), escapeMarkup(t.Message, longestTrouble)
	return t
}
