package gateway

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/moderatord/moderatord/internal/decision"
)

// settled is what is still to be sent of a draft, once it is decided.
type settled struct {
	// members belong in the message, or in a last delta.
	members object
	finish  string
	echoes  []echo
}

// ruling is the decision on a passage.
type ruling struct {
	decision.Decision
	// rest is the text to send after what has been shown.
	rest string
}

func (r ruling) changed() bool { return r.Verdict != decision.VerdictAllow }

// settle decides and records all of a draft.
func (c *chat) settle(ctx context.Context, d *draft) (settled, error) {
	d, content, err := c.ruleOnContent(ctx, d)
	if err != nil {
		return settled{}, err
	}
	s := settled{members: object{"content": content.rest}, finish: c.onBlock}
	if content.Replaced {
		// A rewrite is a whole reply, unless it follows half of another or a review gave up.
		if !blocks(content.Decision) && d.content.shown == 0 && !c.reviews() {
			s.finish = "stop"
		}
		return s, nil
	}
	s.finish = cmp.Or(d.finish, "stop")
	untouched, err := c.settleAsides(ctx, d, &s)
	if err != nil {
		return settled{}, err
	}
	inMarkup := content.ToolCalls
	// A model that never ends its thinking leaves its call there, and no reply.
	if thought := d.reasoning.ruled; thought != nil && len(d.calls.list) == 0 && strings.TrimSpace(d.content.String()+content.Text) == "" {
		inMarkup = thought.ToolCalls
	}
	calls, err := c.settleCalls(ctx, d.calls.list, inMarkup)
	if err != nil {
		return settled{}, err
	}
	if untouched && !content.changed() && !calls.changed {
		s.echoes = append(s.echoes, d.ofTokens...)
	}

	finish := s.finish
	if len(calls.allowed) > 0 {
		finish = putCalls(s.members, calls.allowed, c.stream)
	} else if calls.notice != nil {
		finish = c.onBlock
	}
	// A caller must still learn that the model was cut short.
	if slices.Contains([]string{"stop", "tool_calls", "function_call"}, s.finish) {
		s.finish = finish
	}
	if calls.notice != nil {
		s.members["content"] = content.rest + apart(strings.TrimSpace(content.Text) != "", *calls.notice)
	} else if content.rest == "" && (len(calls.allowed) > 0 || d.refusal.Len() > 0) {
		delete(s.members, "content")
	}
	return s, nil
}

// apart sets a notice off from text that came before it.
func apart(afterText bool, notice string) string {
	if afterText && notice != "" {
		return "\n\n" + notice
	}
	return notice
}

// ruleOnContent also returns the draft that it ruled on, which a review may have replaced.
func (c *chat) ruleOnContent(ctx context.Context, d *draft) (*draft, ruling, error) {
	switch {
	case d.saysNothing():
		return d, passEmpty(d), nil
	case c.reviews():
		return c.review(ctx, d)
	}
	r, err := c.ruleOn(ctx, &d.content)
	return d, r, err
}

// passEmpty allows a turn that says nothing, which rules about the form of a reply do not fit.
func passEmpty(d *draft) ruling {
	return ruling{decision.Decision{Verdict: decision.VerdictAllow}, d.content.String()}
}

// ruleOn decides a passage, and decides it again only if it has grown since.
func (c *chat) ruleOn(ctx context.Context, p *passage) (r ruling, err error) {
	if p.ruled != nil && p.fed == p.Len() {
		return ruling{Decision: *p.ruled}, nil
	}
	if stream := p.stream; stream != nil {
		p.stream = nil
		r.rest, r.Decision, err = stream.Close(ctx)
	} else {
		r.Decision, err = c.Check(ctx, c.message(decision.StageOutput, p.String()))
		r.rest = r.Text
	}
	if p.ruled != nil {
		// More can follow only if what was sent still stands.
		r.rest = ""
		if more, stands := strings.CutPrefix(r.Text, p.ruled.Text); stands {
			r.rest = more
		}
	} else if r.Replaced {
		r.rest = apart(p.shown > 0, r.Text)
	}
	p.ruled, p.fed = &r.Decision, p.Len()
	return r, err
}

// settleAsides decides the reasoning and the refusal. A hit replaces them and
// not the reply: models quote their rules while they think about keeping them.
func (c *chat) settleAsides(ctx context.Context, d *draft, s *settled) (untouched bool, err error) {
	passes := func(p *passage, keys ...string) (bool, error) {
		if strings.TrimSpace(p.String()) == "" {
			return true, nil
		}
		r, err := c.ruleOn(ctx, p)
		for _, key := range keys {
			s.members[key] = r.rest
		}
		return !r.changed(), err
	}
	reasoning, err := passes(&d.reasoning, d.reasoningKeys...)
	if echoed := d.echoedReasoning.String(); reasoning && echoed != d.reasoning.String() {
		var other passage
		other.WriteString(echoed)
		reasoning, err = passes(&other)
	}
	if err != nil {
		return false, err
	}
	if reasoning {
		s.echoes = d.ofReasoning
	}
	refusal, err := passes(&d.refusal, "refusal")
	return reasoning && refusal, err
}

type settledCalls struct {
	allowed []*toolCall
	// notice is that of the first call which was blocked.
	notice  *string
	changed bool
}

func (c *chat) settleCalls(ctx context.Context, native []*toolCall, inMarkup []decision.ToolCall) (s settledCalls, err error) {
	calls, decisions := slices.Clone(native), make([]decision.Decision, len(native))
	for _, found := range inMarkup {
		call := c.fromMarkup(found)
		if call == nil {
			continue
		}
		if call.name != found.Name && !blocks(found.Decision) {
			found.Decision = decision.Decision{} // rules must see the name that will be run
		}
		calls, decisions = append(calls, call), append(decisions, found.Decision)
	}
	err = each(ctx, len(calls), func(ctx context.Context, i int) (err error) {
		if decisions[i].Verdict == "" {
			decisions[i], err = c.checkCall(ctx, calls[i])
		}
		return err
	})
	for i, d := range decisions {
		// Some servers parse the markup and leave it in the text as well. Both are redacted by now.
		if i >= len(native) && slices.ContainsFunc(native, calls[i].sameAs) {
			continue
		}
		s.changed = s.changed || d.Verdict != decision.VerdictAllow
		if !blocks(d) {
			s.allowed = append(s.allowed, calls[i])
		} else if s.notice == nil {
			s.notice = &d.Text
		}
	}
	return s, err
}
