package gateway

import (
	"context"
	"slices"
	"strings"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/ruleset"
)

// An inbound is a user's turn or a tool's result, on its way to the model.
type inbound struct {
	*turn
	asChecked decision.Message
	key       memoryKey
	// fresh says that no reply has followed it yet.
	fresh bool
	outcome
}

// admit checks the request's turns, and changes them to what the model may see.
// It returns the decision that blocks the request, if there is one.
//
// Only the last user turn and the results after it can block. Clients may keep
// a blocked turn and drop its notice, and their next one must get through.
func (c *chat) admit(ctx context.Context) (*decision.Decision, error) {
	all, err := c.inbounds(ctx)
	if err != nil {
		return nil, err
	}
	split := len(all)
	for split > 0 && all[split-1].fresh {
		split--
		if all[split].Role == "user" {
			break
		}
	}
	earlier, latest := all[:split], all[split:]

	decisions := make([]decision.Decision, len(latest))
	err = each(ctx, len(latest), func(ctx context.Context, i int) (err error) {
		decisions[i], err = c.Check(ctx, latest[i].asChecked)
		if err == nil {
			latest[i].outcome = c.memory.keep(latest[i].key, decisions[i])
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if at := slices.IndexFunc(decisions, blocks); at >= 0 {
		return &decisions[at], nil
	}
	if err := each(ctx, len(earlier), func(ctx context.Context, i int) error { return c.revisit(ctx, earlier[i]) }); err != nil {
		return nil, err
	}
	for _, in := range all {
		if in.replaced {
			in.replace(in.text)
		} else if in.changed {
			in.setText(in.text)
		}
	}
	c.redactReplies(ctx)
	c.context.History = c.history()
	return nil, ctx.Err()
}

func blocks(d decision.Decision) bool {
	return d.Verdict != decision.VerdictAllow && d.Verdict != decision.VerdictRewrite
}

func (c *chat) history() (history []decision.Turn) {
	for _, t := range c.turns {
		if !t.IsSystem() {
			history = append(history, t.Turn)
		}
	}
	return history
}

func (c *chat) inbounds(ctx context.Context) ([]*inbound, error) {
	var prompts []string
	for i, t := range c.turns {
		if t.IsSystem() {
			prompts = append(prompts, t.Text)
		} else if err := c.checkSize(messageField(i), t.Text); err != nil {
			return nil, err
		}
	}
	c.context.SystemPrompt = strings.Join(prompts, "\n")

	var all []*inbound
	history, position, firstFresh, answered := c.history(), -1, 0, false
	for _, t := range c.turns {
		if t.IsSystem() {
			continue
		}
		position++
		if t.Role == "assistant" {
			// With nothing after it, this is a reply for the model to continue.
			answered = true
			continue
		}
		if answered {
			firstFresh, answered = len(all), false
		}
		m := c.message(decision.StageInput, t.Text)
		if t.Role == "tool" {
			m.Stage, m.ToolName = decision.StageToolResult, t.toolName
		}
		m.History, m.Images = history[:position], t.Images
		m.Text = c.join(ctx, m, t.parts())
		all = append(all, &inbound{turn: t, asChecked: m, key: c.memoryKey(m)})
	}
	for _, in := range all[firstFresh:] {
		in.fresh = true
	}
	return all, nil
}

// revisit decides a turn that the client has sent before. It is recorded if
// this replica has not met it, unless it is history that stays as it is.
func (c *chat) revisit(ctx context.Context, in *inbound) error {
	known, met := c.memory.Get(in.key)
	if met && !known.tooLong {
		in.outcome = known
		return nil
	}
	d, err := c.CheckAgain(ctx, in.asChecked, func(d decision.Decision) bool {
		return (!met || len(d.Errors) > 0) && (in.fresh || d.Verdict != decision.VerdictAllow)
	})
	if err == nil {
		in.outcome = c.memory.keep(in.key, d)
	}
	return err
}

// redactReplies covers the model's own turns, which may date from before a rule did.
func (c *chat) redactReplies(ctx context.Context) {
	set := c.Rules().RuleSet()
	if set.Mode != ruleset.ModeEnforce {
		return
	}
	trusted := slices.Contains(set.TrustedUsers, c.user)
	for _, t := range c.turns {
		if t.Role != "assistant" {
			continue
		}
		if !trusted {
			for _, s := range slices.Concat(t.texts, t.asides) {
				s.set(c.Rules().Redact(ctx, s.get(), decision.StageOutput))
			}
			t.Text = strings.Join(t.parts(), "\n")
		}
		for i, call := range t.ToolCalls {
			if redacted := c.Rules().Redact(ctx, call.Arguments, decision.StageToolCall); redacted != call.Arguments {
				t.ToolCalls[i].Arguments = redacted
				t.arguments[i].set(redacted)
			}
		}
	}
}
