package guard

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/text/jsondoc"
)

// Reply is one answer, as the model wrote it.
type Reply struct {
	Text Text
	// SideTexts are the texts beside the answer: reasoning and refusals.
	SideTexts []*Text
	Calls     []*Call
	// Refused says that the provider or the model declined to answer.
	Refused bool
}

// Call is a call of a tool. The guard masks its arguments in place.
type Call struct {
	ID, Name, Arguments string
	// FreeText says that the arguments are not JSON.
	FreeText bool
	// Dropped is set for a call that must not be run.
	Dropped bool
}

// Outcome says how a reply ends. What is left to send of its texts is in them.
type Outcome struct {
	// Replaced says that nothing more of the reply may be sent, but the notice.
	Replaced bool
	// Blocked says that a rule left the caller with no whole answer and no call to run.
	Blocked bool
	// Notice follows the text.
	Notice string
	// Recovered are the calls that the model wrote as markup. They have no ids.
	Recovered []*Call
	// Unchanged says that the rules changed no text and no call.
	Unchanged bool
}

// saysNothing reports whether calls or a refusal stand in place of a text, which rules about its form do not fit.
func (r *Reply) saysNothing() bool { return r.Text.Blank() && (len(r.Calls) > 0 || r.Refused) }

// Finish decides and records all of a reply. Under a review, the outcome is for
// the last reply that the writer returned.
func (e *Exchange) Finish(ctx context.Context, r *Reply, w Writer) (o Outcome, err error) {
	switch {
	case e.Reviews():
		r, o, err = e.review(ctx, r, w)
	case !r.saysNothing():
		err = e.decide(ctx, &r.Text)
		if d := r.Text.decision; err == nil && d.Replaced {
			// A rewrite is a whole reply, unless it follows half of another.
			o = Outcome{Replaced: true, Blocked: blocks(*d) || r.Text.released, Notice: apart(r.Text.released, d.Text)}
		}
	}
	if err != nil || o.Replaced {
		return o, err
	}
	if r.Text.decision == nil {
		r.Text.accept(decision.Decision{Verdict: decision.VerdictAllow, Text: r.Text.String()})
	}
	o.Unchanged = !r.Text.Changed()
	inMarkup := r.Text.decision.ToolCalls
	for _, side := range r.SideTexts {
		if err := e.Decide(ctx, side); err != nil {
			return o, err
		}
		o.Unchanged = o.Unchanged && !side.Changed()
		// A model that never ends its thinking leaves its call there, and no reply.
		if side.Changed() && len(r.Calls) == 0 && r.Text.Blank() && strings.TrimSpace(r.Text.decision.Text) == "" {
			for _, found := range side.decision.ToolCalls {
				if side.Signed && len(e.pseudonyms) > 0 && !blocks(found.Decision) {
					found.Decision = decision.Decision{} // it has yet to get its values
				}
				inMarkup = append(inMarkup, found)
			}
		}
	}
	return o, e.finishCalls(ctx, r, inMarkup, &o)
}

func (e *Exchange) finishCalls(ctx context.Context, r *Reply, inMarkup []decision.ToolCall, o *Outcome) error {
	calls, decisions := slices.Clone(r.Calls), make([]decision.Decision, len(r.Calls))
	for _, found := range inMarkup {
		call := &Call{Name: found.Name, Arguments: found.Arguments}
		if _, bare, namespaced := strings.Cut(found.Name, "::"); namespaced && !e.callable[call.Name] {
			call.Name = bare
		}
		if call.Name != found.Name && !blocks(found.Decision) {
			found.Decision = decision.Decision{} // rules must see the name that will be run
		}
		if e.callable[call.Name] {
			calls, decisions = append(calls, call), append(decisions, found.Decision)
		}
	}
	err := Each(ctx, calls, func(ctx context.Context, i int, call *Call) (err error) {
		if decisions[i].Verdict == "" {
			decisions[i], err = e.CheckCall(ctx, call)
		}
		return err
	})
	allowed, dropped := 0, 0
	for i, call := range calls {
		// Some servers parse the markup and leave it in the text as well. Both are masked by now.
		recovered := i >= len(r.Calls)
		if recovered && slices.ContainsFunc(r.Calls, call.sameAs) {
			continue
		}
		call.Dropped, o.Unchanged = blocks(decisions[i]), o.Unchanged && decisions[i].Verdict == decision.VerdictAllow
		if call.Dropped && dropped == 0 {
			o.Notice = apart(strings.TrimSpace(r.Text.decision.Text) != "", decisions[i].Text)
		}
		if call.Dropped {
			dropped++
			continue
		}
		allowed++
		if recovered {
			o.Recovered = append(o.Recovered, call)
		}
	}
	o.Blocked = dropped > 0 && allowed == 0
	return err
}

// CheckCall decides and records a call. It masks its arguments, or marks it as dropped.
func (e *Exchange) CheckCall(ctx context.Context, call *Call) (d decision.Decision, err error) {
	if call.Name == "" || len(call.Name) > decision.MaxIDBytes {
		return d, ReplyError("a tool call's name is missing or too long")
	}
	if err := e.checkSize(call.Arguments); err != nil {
		return d, err
	}
	m := e.restoring(decision.StageToolCall, call.Arguments)
	m.ToolName = call.Name
	if call.FreeText {
		list, _ := json.Marshal([]string{call.Arguments}) // as a list, so that the rules see no key of ours
		m.Text = string(list)
	}
	d, err = e.checks.Check(ctx, m)
	if errors.Is(err, jsondoc.ErrTooDeep) {
		return d, ReplyError(err.Error())
	}
	call.Arguments, call.Dropped = d.Text, blocks(d)
	if call.FreeText {
		call.Arguments = gjson.Get(d.Text, "0").Str
	}
	return d, err
}

func (c *Call) sameAs(other *Call) bool {
	return c.Name == other.Name && gjson.Get(c.Arguments, "@ugly").Raw == gjson.Get(other.Arguments, "@ugly").Raw
}
