package alert

import (
	"slices"
	"strings"
	"time"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/ruleset"
)

// Kind is the protocol that a target speaks.
type Kind string

// The kinds, as the config file names them.
const (
	Webhook  Kind = "webhook"
	Slack    Kind = "slack"
	WeCom    Kind = "wecom"
	DingTalk Kind = "dingtalk"
	Feishu   Kind = "feishu"
	OneBot   Kind = "onebot"
)

// Target is one place to send alerts to. Start from NewTarget.
type Target struct {
	Kind Kind
	// Name stands for the target in logs and metrics.
	Name string
	// URL is http or https. For most kinds it holds the key.
	URL Secret
	// Secret signs a webhook, DingTalk or Feishu message, and is OneBot's access token.
	Secret Secret
	// UserID is the QQ account that a OneBot writes to.
	UserID int64

	// Findings is nil for a target that wants none.
	Findings *Filter
	Trouble  bool
	// Excerpt lets masked chat text into alerts.
	Excerpt bool

	// Burst findings, and as many troubles, are sent singly in one Interval.
	// The rest wait for the summary at its end.
	Burst    int
	Interval time.Duration
}

// NewTarget returns the default settings. With them, a flood of findings at
// three replicas starts with 18 messages; WeCom and DingTalk allow 20 a minute.
func NewTarget() Target {
	return Target{
		Findings: &Filter{Severity: decision.SeverityHigh, Categories: []string{"injection", "control_token"}},
		Trouble:  true, Excerpt: true, Burst: 5, Interval: time.Minute,
	}
}

// Secret is a text that prints and logs as a placeholder.
type Secret string

const hidden = "[hidden]"

func (Secret) String() string { return hidden }

// GoString hides the secret from %#v.
func (Secret) GoString() string { return hidden }

// MarshalText hides the secret from JSON, YAML and slog.
func (Secret) MarshalText() ([]byte, error) { return []byte(hidden), nil }

// Filter picks findings. An empty field lets any through.
type Filter struct {
	// Severity is the lowest that counts.
	Severity decision.Severity
	// Categories include those below them: pii includes pii/phone.
	Categories []string
	RuleSets   []string
	Rules      []string
	// Shadow includes what a rule in shadow would have done.
	Shadow bool
	// Unsure includes the hits that a rule only flags because it doubts them.
	Unsure bool
}

func (w *Filter) first(r *decision.Record, rules *ruleset.RuleSet) *decision.Finding {
	if w == nil || !listed(w.RuleSets, r.RuleSet) {
		return nil
	}
	for i := range r.Findings {
		f := &r.Findings[i]
		picked := f.Severity.Rank() >= w.Severity.Rank() && listed(w.Rules, f.RuleID) && w.covers(f.Category)
		if picked && (w.Shadow || !f.Shadow) && (w.Unsure || !unsure(f, rules)) {
			return f
		}
	}
	return nil
}

// unsure reports whether f is a flag from a rule that would otherwise act.
func unsure(f *decision.Finding, rules *ruleset.RuleSet) bool {
	if f.Action != decision.ActionFlag {
		return false
	}
	for i := range rules.Rules {
		if rule := &rules.Rules[i]; rule.ID == f.RuleID {
			return rule.Action != decision.ActionFlag
		}
	}
	return false
}

func listed(names []string, name string) bool { return len(names) == 0 || slices.Contains(names, name) }

func (w *Filter) covers(category string) bool {
	parent, _, _ := strings.Cut(category, "/")
	return listed(w.Categories, category) || listed(w.Categories, parent)
}
