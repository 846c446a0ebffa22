package guard

import (
	"context"
	"strings"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/moderator"
)

// An inbound is a user's turn or a tool's result, on its way to the model.
type inbound struct {
	*Exchange
	*job
	message decision.Message
	parts   []string
	// fresh says that no reply has followed it yet.
	fresh    bool
	decision decision.Decision
}

// decide records the turn, unless it is history that stays as it is.
func (in *inbound) decide(ctx context.Context) (result, bool, error) {
	if size := len(in.message.Text); size > in.maxTextBytes {
		return result{}, false, &TooLargeError{in.turn.Name, size, in.maxTextBytes}
	}
	p, r, err := in.decideParts(ctx, in.message, in.parts)
	if err == nil && (in.fresh || p.Verdict != decision.VerdictAllow) {
		in.decision, err = in.checks.Record(ctx, p)
	}
	return r, len(p.Errors) == 0, err
}

// Check decides and records turns that each stand alone, as input. It changes none.
func (e *Exchange) Check(ctx context.Context, turns []*Turn) ([]decision.Decision, error) {
	all := make([]*inbound, len(turns))
	for i, t := range turns {
		all[i] = &inbound{Exchange: e, job: &job{turn: t}, parts: values(t.Parts), fresh: true}
		all[i].message = e.message(decision.StageInput, strings.Join(all[i].parts, "\n"))
		all[i].message.Images = t.Images
		if size := len(all[i].message.Text); size > e.maxTextBytes {
			return nil, &TooLargeError{t.Name, size, e.maxTextBytes}
		}
	}
	decisions := make([]decision.Decision, len(turns))
	return decisions, Each(ctx, all, func(ctx context.Context, i int, in *inbound) error {
		_, _, err := in.decide(ctx)
		decisions[i] = in.decision
		return err
	})
}

// decideParts decides a message's parts as one text. Servers put a line break between
// parts or nothing, so where the second reading finds more, the parts become one.
func (e *Exchange) decideParts(ctx context.Context, m decision.Message, parts []string) (moderator.Pending, result, error) {
	m.Text = strings.Join(parts, "\n")
	p, err := e.checks.Decide(ctx, m)
	if err != nil || len(parts) < 2 || p.Replaced {
		return p, resultOf(p.Decision), err
	}
	m.Text = strings.Join(parts, "")
	probe := m
	probe.Only = max(m.Only, decision.FragmentRules)
	joined, err := e.checks.Decide(ctx, probe)
	if err == nil && (joined.Replaced || enforced(joined.Decision) > enforced(p.Decision)) {
		p, err = e.checks.Decide(ctx, m)
		return p, resultOf(p.Decision), err
	}
	r := resultOf(p.Decision)
	if r.texts != nil {
		r.texts = Split(p.Text, parts, "\n")
	}
	return p, r, err
}

func resultOf(d decision.Decision) result {
	switch {
	case d.Verdict == decision.VerdictAllow:
		return result{}
	case d.Replaced && strings.TrimSpace(d.Text) == "": // some servers refuse an empty turn
		return result{texts: []string{"[withheld]"}, replaced: true}
	}
	return result{texts: []string{d.Text}, replaced: d.Replaced}
}

// enforced counts the findings that changed a text.
func enforced(d decision.Decision) int {
	count := d.FindingsOmitted
	for _, f := range d.Findings {
		if !f.Shadow && f.Action != decision.ActionFlag {
			count++
		}
	}
	return count
}

// Split divides the masked form of parts, which were joined by a separator, among them again.
// The parts from the first changed one to the last become one, and leave the others empty.
func Split(masked string, parts []string, separator string) []string {
	texts, first, last := make([]string, len(parts)), 0, len(parts)-1
	for ; first < last && strings.HasPrefix(masked, parts[first]+separator); first++ {
		texts[first], masked = parts[first], masked[len(parts[first]+separator):]
	}
	for ; first < last && strings.HasSuffix(masked, separator+parts[last]); last-- {
		texts[last], masked = parts[last], masked[:len(masked)-len(separator+parts[last])]
	}
	texts[first] = masked
	return texts
}
