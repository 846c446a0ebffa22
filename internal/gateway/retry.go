package gateway

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/http"
	"strings"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/engine"
	"github.com/moderatord/moderatord/internal/llm"
	"github.com/moderatord/moderatord/internal/moderator/review"
	"github.com/moderatord/moderatord/internal/ruleset"
)

var errReviewTooSlow = newFailure(http.StatusGatewayTimeout, "model_timeout",
	"", "no retry was written in time; raise timeout under review")

// reviews reports whether a rejected reply is written again.
func (c *chat) reviews() bool {
	set := c.Rules().RuleSet()
	return set.Review.Given && set.Mode == ruleset.ModeEnforce
}

// review returns the last draft, with the ruling on its text. Unless the rule
// set names another writer, the proxy runs the loop as a bot does, since only it
// can repeat the request with its tools and the fields that we do not know.
func (c *chat) review(ctx context.Context, d *draft) (*draft, ruling, error) {
	settings := &c.Rules().RuleSet().Review
	if cmp.Or(settings.Model.Text, c.model) != c.model {
		result, err := c.Review(ctx, c.message(decision.StageOutput, d.content.String()))
		if len(result.Attempts) > 1 {
			d = &draft{}
		}
		return d, ruling{result.Decision, result.Decision.Text}, err
	}
	bounded, cancel := context.WithTimeoutCause(ctx, settings.Timeout, errReviewTooSlow)
	defer cancel()
	var candidate decision.Candidate
	check := func(ctx context.Context, m decision.Message) (decision.Decision, error) {
		m.Candidate = new(candidate)
		return c.Check(ctx, m)
	}
	for !d.saysNothing() {
		result, err := review.Step(ctx, c.Rules(), check, c.message(decision.StageOutput, d.content.String()), candidate.Attempt)
		if err != nil || result.Outcome != review.Retry {
			return d, ruling{result.Decision, result.Decision.Text}, err
		}
		candidate = decision.Candidate{Attempt: result.Next.Attempt, Model: c.model}
		if result.Next.UseFallback {
			candidate.Model = cmp.Or(settings.FallbackModel.Text, c.model)
		}
		var usage llm.Usage
		if candidate.Model == c.model {
			d, usage, err = c.askAgain(bounded, d, result.Next)
		} else {
			d, usage, err = c.askFallback(bounded, candidate.Model, result.Next)
		}
		if err != nil {
			return c.giveUp(ctx, result.Decision, cmp.Or(context.Cause(bounded), err))
		}
		candidate.PromptTokens, candidate.CompletionTokens = usage.PromptTokens, usage.CompletionTokens
	}
	return d, passEmpty(d), nil
}

// giveUp passes a retry's error on like a first draft's, unless the rule set
// says what to tell the user.
func (c *chat) giveUp(ctx context.Context, rejected decision.Decision, err error) (*draft, ruling, error) {
	text := c.Rules().RuleSet().Review.ErrorText
	if text == nil || ctx.Err() != nil {
		return nil, ruling{}, err
	}
	c.logger.Warn("a review gave up", "rule_set", rejected.RuleSet, "decision", rejected.ID, "error", engine.Quote(err.Error()))
	return &draft{}, ruling{rejected, *text}, nil
}

// askAgain repeats the request for one choice, with the rejected text and the instruction.
func (c *chat) askAgain(ctx context.Context, rejected *draft, next *review.Next) (*draft, llm.Usage, error) {
	var messages []object
	prompt := c.Rules().RuleSet().Review.SystemPrompt
	if prompt != "" {
		messages = append(messages, object{"role": "system", "content": prompt})
	}
	for _, t := range c.turns {
		if prompt == "" || !t.IsSystem() {
			messages = append(messages, t.message)
		}
	}
	// Some servers refuse an empty turn.
	if text := c.Rules().Redact(ctx, rejected.content.String(), decision.StageOutput); strings.TrimSpace(text) != "" {
		messages = append(messages, object{"role": "assistant", "content": text})
	}
	body := maps.Clone(c.body)
	body["messages"] = append(messages, object{"role": "user", "content": next.Messages[len(next.Messages)-1].Text})
	delete(body, "n")

	response, err := c.post(ctx, body, http.Header{})
	if err != nil {
		return nil, llm.Usage{}, err
	}
	defer response.Body.Close()
	r := c.newRelay(&events{w: unheard{}})
	if err := r.read(ctx, response); err != nil {
		return nil, llm.Usage{}, err
	}
	if r.streamed[0] == nil {
		return nil, llm.Usage{}, errNoChoices
	}
	c.retried.add(r.usage.Raw)
	return &r.streamed[0].draft, llm.Usage{
		PromptTokens: int(r.usage.Get("prompt_tokens").Int()), CompletionTokens: int(r.usage.Get("completion_tokens").Int()),
	}, nil
}

// askFallback sends none of the request's fields, which another model may refuse.
func (c *chat) askFallback(ctx context.Context, name string, next *review.Next) (*draft, llm.Usage, error) {
	reply, err := llm.Reply{}, errors.New("it is not in the config file")
	if model := c.Rules().Model(name); model != nil {
		reply, err = model.Complete(ctx, llm.Request{Messages: next.Messages})
	}
	if err == nil && reply.Text == "" {
		err = errors.New("it answered with a tool call")
	}
	if err != nil {
		c.logger.Warn("a fallback model wrote no text", "model", name, "error", engine.Quote(err.Error()))
		return nil, llm.Usage{}, newFailure(http.StatusBadGateway, "model_unavailable",
			"", "the fallback model wrote no text; the server's log has the cause")
	}
	d := &draft{}
	d.content.WriteString(reply.Text)
	return d, reply.Usage, nil
}

// unheard takes the chunks of a retry.
type unheard struct{}

func (unheard) Header() http.Header         { return http.Header{} }
func (unheard) Write(p []byte) (int, error) { return len(p), nil }
func (unheard) WriteHeader(int)             {}
