package gateway

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/gateway/guard"
	"github.com/moderatord/moderatord/internal/text/jsontree"
)

// liteLLMMasterUser is the user of every request with the master key, so a ban of it would stop them all.
const liteLLMMasterUser = "default_user_id"

// liteLLMMasksCalls is the oldest release that is known to apply returned tool_calls. Earlier ones ignore them.
var liteLLMMasksCalls = []int{1, 114, 3}

// A liteLLMCheck is one call of LiteLLM's guardrail. Its texts and calls are masked in place, and sent back.
type liteLLMCheck struct {
	*guard.Exchange
	reader
	body         *node
	texts, calls []*node
	// reply has what the answer holds besides.
	reply object
}

// LiteLLM serves POST /beta/litellm_basic_guardrail_api, LiteLLM's generic guardrail. LiteLLM blocks on an error.
func (g *Gateway) LiteLLM(w http.ResponseWriter, r *http.Request) {
	g.serveHook(w, r, func(from *http.Request, body *node) (object, error) {
		reply, err := g.guardLiteLLM(from, body)
		if notice, blocked := errors.AsType[guard.BlockedError](err); blocked {
			return object{"action": "BLOCKED", "blocked_reason": string(notice)}, nil
		} else if _, unchecked := errors.AsType[guard.ReplyError](err); unchecked {
			// The reply is part of this request, and unreachable_fallback: fail_open would excuse a 502.
			return nil, newFailure(http.StatusBadRequest, "bad_model_reply", "", "the model's reply cannot be checked: %s", err)
		}
		return reply, err
	})
}

func (g *Gateway) guardLiteLLM(from *http.Request, body *node) (_ object, err error) {
	c := &liteLLMCheck{body: body, reply: object{"action": "NONE"}}
	c.texts, c.calls = c.typed(body, "texts", jsontree.List, "a list").All(), c.list(body, "tool_calls")
	if len(c.texts) > maxItems || !all(c.texts, func(text *node) bool { return text.Is(jsontree.String) }) {
		c.complain("texts", "must be a list of at most %d strings", maxItems)
	}
	check := map[string]func(context.Context) error{"request": c.checkRequest, "response": c.checkResponse}[c.text(body, "input_type")]
	if check == nil {
		c.complain("input_type", "must be request or response")
	}
	// LiteLLM's callers can set additional_provider_specific_params, so nothing is taken from there.
	caller, trace := c.child(body, "request_data"), c.text(body, "litellm_trace_id")
	user := c.text(caller, "user_api_key_end_user_id")
	if owner := c.text(caller, "user_api_key_user_id"); user == "" && owner != liteLLMMasterUser {
		user = owner
	}
	if err := cmp.Or(c.invalid(), checkID("litellm_trace_id", trace)); err != nil {
		return nil, err
	}
	c.Exchange, err = g.begin(from, user)
	if err != nil {
		return nil, err
	}
	c.ConversationID = cmp.Or(c.ConversationID, trace)
	c.sendIfChanged("texts", body.Get("texts"))
	c.sendIfChanged("tool_calls", body.Get("tool_calls"))
	err = check(from.Context())
	c.applyEdits()
	return c.reply, err
}

// sendIfChanged has the answer carry a value, if the check edits it.
func (c *liteLLMCheck) sendIfChanged(key string, value *node) {
	before := jsontree.New(value).Encode()
	c.afterCheck(func() {
		if !bytes.Equal(jsontree.New(value).Encode(), before) {
			c.reply["action"], c.reply[key] = "GUARDRAIL_INTERVENED", value
		}
	})
}

// checkRequest reads structured_messages as a chat, since only they say whose each text is.
func (c *liteLLMCheck) checkRequest(ctx context.Context) error {
	body := jsontree.New(object{"messages": c.body.Get("structured_messages"), "tools": c.body.Get("tools")})
	c.sendIfChanged("structured_messages", body.Get("messages"))
	c.sendIfChanged("tools", body.Get("tools"))
	r := &request{body: body}
	if body.Get("messages").Empty() {
		// Some routes have no messages, such as embeddings.
		if err := checkInputs(ctx, c.Exchange, guard.Batch, "texts", c.texts); err != nil {
			return err
		}
		if err := c.checkCalls(ctx); err != nil {
			return err
		}
		r.addTools(body, "tools")
	} else {
		r = readRequest(body, &chat)
		r.linkTexts(c.texts)
		// The calls repeat those of the messages, as the texts do.
		r.Turns = append(r.Turns, &guard.Turn{Role: guard.Assistant})
		for _, call := range c.calls {
			r.addCall(r.lastReply(), "", call.Get("function"), "arguments")
		}
	}
	if r.problem != "" {
		return invalid("", "%s", strings.Replace(r.problem, "messages", "structured_messages", 1))
	}
	blocked, err := c.Admit(ctx, &r.Request)
	if err != nil {
		return err
	} else if blocked != nil {
		return guard.BlockedError(blocked.Decision.Text)
	}
	r.applyEdits()
	// LiteLLM takes an empty list for no change.
	if len(r.Tools) > 0 && body.Get("tools").Empty() {
		return guard.BlockedError("Every tool of this request was blocked.")
	}
	return nil
}

// linkTexts has each text follow the part of a turn that it repeats, for the routes where LiteLLM
// applies only the texts. One that repeats none is checked as a document.
func (r *request) linkTexts(texts []*node) {
	parts := map[string][]func() string{}
	for _, t := range r.Turns {
		for _, part := range t.Parts {
			parts[*part] = append(parts[*part], func() string { return cmp.Or(t.Notice, *part) })
		}
	}
	for _, text := range texts {
		if same := parts[text.Text]; len(same) > 0 {
			parts[text.Text] = same[1:]
			r.afterCheck(func() { text.Text = same[0]() })
		} else if text.Text != "" {
			r.Fields = append(r.Fields, guard.Field{Source: guard.Document, Text: &text.Text})
		}
	}
}

// checkResponse cannot tell a whole reply from a stream's text so far, so it always says how much a stream must hold back.
func (c *liteLLMCheck) checkResponse(ctx context.Context) error {
	if err := checkCount("texts", c.texts); err != nil {
		return err
	}
	decisions, held := make([]decision.Decision, len(c.texts)), make([]int, len(c.texts))
	err := guard.Each(ctx, c.texts, func(ctx context.Context, i int, text *node) (err error) {
		if strings.TrimSpace(text.Text) == "" {
			return nil
		}
		decisions[i], err = c.CheckOutput(ctx, text.Text)
		if err == nil {
			held[i], err = c.Unsettled(ctx, text.Text, decisions[i].Text)
			text.Text = decisions[i].Text
		}
		return err
	})
	if err != nil {
		return err
	}
	for _, d := range decisions {
		// A replaced reply loses its calls, and LiteLLM cannot drop one.
		if d.Verdict == decision.VerdictBlock || d.Replaced && len(c.calls) > 0 {
			return guard.BlockedError(d.Text)
		}
	}
	c.reply["stream_holdback_chars"] = held
	return c.checkCalls(ctx)
}

// checkCalls goes on after a block, so that each call has its record.
func (c *liteLLMCheck) checkCalls(ctx context.Context) (blocked error) {
	if err := checkCount("tool_calls", c.calls); err != nil {
		return err
	}
	for _, item := range c.calls {
		function := c.child(item, "function")
		written := c.arguments(function, "arguments")
		call := &guard.Call{Name: c.text(function, "name"), Arguments: written}
		if err := c.invalid(); err != nil {
			return err
		}
		d, err := c.CheckCall(ctx, call)
		switch {
		case err != nil:
			return err
		case call.Dropped:
			blocked = cmp.Or[error](blocked, guard.BlockedError(d.Text))
		case call.Arguments != written && !c.masksCalls():
			blocked = cmp.Or[error](blocked, guard.BlockedError("A tool call needs a mask, which this version of LiteLLM cannot apply."))
		case call.Arguments != written:
			function.Set("arguments", call.Arguments)
		}
	}
	return blocked
}

// masksCalls takes a caller that names no version for another program that keeps today's contract.
func (c *liteLLMCheck) masksCalls() bool {
	named, version := c.body.Get("litellm_version").Str(), make([]int, 3)
	_, _ = fmt.Sscanf(named, "%d.%d.%d", &version[0], &version[1], &version[2]) // what is unread stays 0, and so counts as old
	return named == "" || slices.Compare(version, liteLLMMasksCalls) >= 0
}
