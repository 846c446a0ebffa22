package gateway

import (
	"cmp"
	"context"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"time"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/llm"
)

const finishFiltered = "content_filter"

// chat is the work on one chat completion.
type chat struct {
	*chatRequest
	*checker
	client  *llm.Client
	memory  *memory
	logger  *slog.Logger
	retried bill
}

// ChatCompletions serves POST /v1/chat/completions.
func (p *Proxy) ChatCompletions(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeoutCause(r.Context(), longestCall, errTooSlow)
	defer cancel()
	out := &events{w: w}
	err := p.chat(ctx, out, r)
	switch {
	case err == nil:
	case out.opened:
		out.send(p.explain(ctx, err).body())
	default:
		p.fail(ctx, w, err)
	}
}

func (p *Proxy) chat(ctx context.Context, out *events, r *http.Request) error {
	request, err := parseChatRequest(r)
	if err != nil {
		return err
	}
	c := &chat{chatRequest: request, client: p.models[request.model], memory: p.memory, logger: p.opts.Logger}
	if c.client == nil {
		return errNoSuchModel
	}
	c.checker, err = p.newChecker(r, request.user)
	if err != nil {
		return err
	}
	blocked, err := c.admit(ctx)
	if err != nil {
		return err
	}
	if blocked != nil {
		c.answerBlocked(out, blocked)
		return nil
	}
	response, err := c.post(ctx, c.body, out.w.Header())
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if c.stream {
		return c.relay(ctx, out, response)
	}
	return c.answer(ctx, out.w, response.Body)
}

func (c *chat) answerBlocked(out *events, d *decision.Decision) {
	reply := object{"id": "chatcmpl-" + d.ID, "object": "chat.completion", "created": time.Now().Unix(), "model": c.model}
	usage := object{"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0}
	notice := object{"role": "assistant", "content": d.Text}
	if !c.stream {
		choices := make([]object, c.choices)
		for i := range choices {
			choices[i] = object{"index": i, "message": notice, "finish_reason": c.onBlock, "logprobs": nil}
		}
		reply["choices"], reply["usage"] = choices, usage
		writeJSON(out.w, http.StatusOK, reply)
		return
	}
	for i := range c.choices {
		out.chunk(reply, object{"index": i, "delta": notice, "finish_reason": nil})
		out.chunk(reply, object{"index": i, "delta": object{}, "finish_reason": c.onBlock})
	}
	if c.wantsUsage {
		reply["usage"] = usage
		out.chunk(reply)
	}
	out.done()
}

// answer checks a reply that is not streamed.
func (c *chat) answer(ctx context.Context, w http.ResponseWriter, body io.Reader) error {
	content, err := readWhole(body)
	if err != nil {
		return err
	}
	r := &reader{}
	reply, err := c.parseReply(r, content)
	if err != nil {
		return err
	}
	choices := r.list(reply, "choices")
	if len(choices) == 0 || len(choices) > maxChoices {
		r.complain("choices", "must hold 1 to %d choices", maxChoices)
		return r.inReply()
	}
	drafts, messages := make([]draft, len(choices)), make([]object, len(choices))
	for i, choice := range choices {
		messages[i] = drafts[i].add(r, choice, "message")
		if err := cmp.Or(r.inReply(), drafts[i].checkSize(c.maxTextBytes)); err != nil {
			return err
		}
	}
	err = each(ctx, len(choices), func(ctx context.Context, i int) error {
		s, err := c.settle(ctx, &drafts[i])
		if err != nil {
			return err
		}
		messages[i]["role"], messages[i]["content"] = "assistant", nil
		maps.Copy(messages[i], s.members)
		choices[i]["finish_reason"] = s.finish
		for _, e := range s.echoes {
			maps.Copy(choices[i], e.ofChoice)
			maps.Copy(messages[i], e.ofMessage)
		}
		return nil
	})
	if err == nil {
		c.retried.addTo(reply)
		writeJSON(w, http.StatusOK, reply)
	}
	return err
}
