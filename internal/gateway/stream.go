package gateway

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"maps"
	"mime"
	"net/http"
	"slices"
	"strings"

	"github.com/openai/openai-go/v3/packages/ssestream"
	"github.com/tidwall/gjson"

	"github.com/moderatord/moderatord/internal/decision"
)

// maxStreamBytes leaves room for the longest reply, at a chunk for each token.
const maxStreamBytes = 256 << 20

// A relay passes a stream on chunk by chunk, each with only the text that is
// safe so far. Choices are decided when the stream ends and not at their
// finish_reason, since some providers go on after that.
type relay struct {
	*chat
	out      *events
	streamed map[int]*streamedChoice
	// heading has the members that every chunk repeats.
	heading object
	// closing has those of the chunks from the first finish_reason on, usage among them.
	closing object
	// trailer has those of the chunks with no choices, which are sent last, as one.
	trailer object
	held    int
	// usage is the latest that any chunk had.
	usage gjson.Result
	// unread has the events that follow, if every choice halted before the end.
	unread ssestream.Decoder
}

type streamedChoice struct {
	draft
	// closing has the members that came with the finish_reason.
	closing object
	begun   bool
}

func (c *chat) newRelay(out *events) *relay {
	return &relay{chat: c, out: out, streamed: map[int]*streamedChoice{}, heading: object{}, closing: object{}, trailer: object{}}
}

func (c *chat) relay(ctx context.Context, out *events, response *http.Response) error {
	defer out.keepAlive()()
	r := c.newRelay(out)
	// The error that ended the stream is the one to report.
	defer func() { _ = r.recordRest(ctx) }()
	if err := r.read(ctx, response); err != nil {
		return err
	}
	if len(r.streamed) == 0 {
		return errNoChoices
	}
	indexes := slices.Sorted(maps.Keys(r.streamed))
	endings := make([]settled, len(indexes))
	err := each(ctx, len(indexes), func(ctx context.Context, i int) (err error) {
		endings[i], err = c.settle(ctx, &r.streamed[indexes[i]].draft)
		return err
	})
	if err != nil {
		return err
	}
	// A decision must be on record before the stream ends.
	if err := r.recordRest(ctx); err != nil {
		return err
	}
	c.retried.addTo(r.closing)
	for i, index := range indexes {
		r.end(index, endings[i], i == len(indexes)-1)
	}
	if r.unread != nil && r.wantsUsage {
		r.awaitUsage()
	}
	c.retried.addTo(r.trailer)
	if len(r.trailer) > 0 {
		out.chunk(r.trailer)
	}
	out.done()
	return nil
}

// awaitUsage reads nothing else of the rest of a halted stream.
func (r *relay) awaitUsage() {
	for r.unread.Next() {
		data := bytes.TrimSpace(r.unread.Event().Data)
		if string(data) == "[DONE]" {
			return
		}
		if chunk := (&reader{}).parse("it", data); chunk.peek("usage").IsObject() {
			r.trailer.fill(r.heading)
			r.trailer["usage"] = chunk["usage"]
		}
	}
}

// recordRest decides the texts that were partly shown and will not be finished.
// What was held of them stays unsent: it may be the first half of a match.
func (r *relay) recordRest(ctx context.Context) (err error) {
	for _, choice := range r.streamed {
		for _, p := range choice.passages() {
			if p.stream != nil {
				_, failed := r.ruleOn(ctx, p)
				err = cmp.Or(err, failed)
			}
		}
	}
	return err
}

func (r *relay) read(ctx context.Context, response *http.Response) error {
	// Some servers ignore stream, or report an error in this way.
	if kind, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type")); kind == "application/json" || !r.stream {
		content, err := readWhole(response.Body)
		if err != nil {
			return err
		}
		return r.pass(ctx, content, "message")
	}
	decoder := ssestream.NewDecoder(&http.Response{Body: io.NopCloser(io.LimitReader(response.Body, maxStreamBytes))})
	for decoder.Next() {
		data := bytes.TrimSpace(decoder.Event().Data)
		if len(data) == 0 {
			continue
		}
		if string(data) == "[DONE]" {
			return nil
		}
		if err := r.pass(ctx, data, "delta"); err != nil {
			return err
		}
		if len(r.streamed) >= r.choices && r.every(func(c *streamedChoice) bool { return c.content.halted }) {
			r.unread = decoder
			return nil
		}
	}
	if len(r.streamed) == 0 || !r.every(func(c *streamedChoice) bool { return c.finish != "" || c.content.halted }) {
		return errCutShort
	}
	return nil
}

func (r *relay) every(holds func(*streamedChoice) bool) bool {
	for _, choice := range r.streamed {
		if !holds(choice) {
			return false
		}
	}
	return true
}

// pass takes in one chunk, whose choices have their text under key.
func (r *relay) pass(ctx context.Context, data []byte, key string) error {
	in := &reader{}
	envelope, err := r.parseReply(in, data)
	if err != nil {
		return err
	}
	choices := in.list(envelope, "choices")
	if err := in.inReply(); err != nil {
		return err
	}
	if usage := envelope.peek("usage"); usage.IsObject() {
		r.usage = usage
	}
	if len(choices) == 0 {
		if len(r.streamed) == 0 {
			r.out.chunk(envelope)
		} else {
			r.trailer.fill(envelope)
		}
		return nil
	}
	maps.Copy(r.heading, maps.Clone(envelope).take("id", "created", "model", "system_fingerprint"))
	for _, choice := range choices {
		if err := r.passChoice(ctx, in, envelope, choice, key); err != nil {
			return err
		}
	}
	return nil
}

func (r *relay) passChoice(ctx context.Context, in *reader, envelope, choice object, key string) error {
	index := in.count(choice, "index")
	if index < 0 || index >= maxChoices {
		return badReply("the model's reply has a choice numbered %d, outside 0 to %d", index, maxChoices-1)
	}
	if r.streamed[index] == nil {
		r.streamed[index] = &streamedChoice{closing: object{}}
	}
	s := r.streamed[index]
	before, thought := s.size(), s.reasoning.Len()
	delta := s.add(in, choice, key)
	if err := cmp.Or(in.inReply(), s.checkSize(r.maxTextBytes)); err != nil {
		return err
	}
	r.held += s.size() - before
	if r.held > maxReplyBytes {
		return errReplyTooLarge
	}
	// Clients join the roles of all deltas, and need one.
	delete(delta, "role")
	if !s.begun {
		delta["role"], s.begun = "assistant", true
	}
	// A draft that may be written again cannot be shown.
	if !r.reviews() {
		r.release(&s.reasoning, delta, s.reasoningKeys...)
		if s.reasoning.Len() == thought {
			if err := r.endReasoning(ctx, s, index); err != nil {
				return err
			}
			r.release(&s.content, delta, "content")
		}
		r.release(&s.refusal, delta, "refusal")
	}
	delete(choice, key)
	if s.finish != "" {
		r.closing.fill(envelope)
		s.closing.fill(choice)
		envelope, choice = r.heading, object{"finish_reason": nil}
	}
	if len(delta) > 0 || s.finish == "" {
		choice["index"], choice["delta"] = index, delta
		r.out.chunk(envelope, choice)
	}
	return nil
}

// endReasoning sends what was held of the reasoning once the text begins. Clients
// would show it after the text, as a second thought.
func (r *relay) endReasoning(ctx context.Context, s *streamedChoice, index int) error {
	if s.reasoning.stream == nil || strings.TrimSpace(s.content.String()[s.content.fed:]) == "" {
		return nil
	}
	ruled, err := r.ruleOn(ctx, &s.reasoning)
	if err == nil && ruled.rest != "" {
		delta := object{}
		for _, key := range s.reasoningKeys {
			delta[key] = ruled.rest
		}
		r.out.chunk(r.heading, object{"index": index, "delta": delta, "finish_reason": nil})
	}
	return err
}

// release puts what is now safe of a passage into a delta.
func (r *relay) release(p *passage, delta object, keys ...string) {
	// Reasoning that resumes after the text waits for the end.
	if p.ruled != nil {
		return
	}
	piece := p.String()[p.fed:]
	if p.stream == nil {
		// Blanks before a tool call are no reply, so the check begins with the first word.
		p.fed = p.Len()
		if strings.TrimSpace(piece) == "" {
			return
		}
		p.stream, piece = r.Stream(r.message(decision.StageOutput, "")), p.String()
	}
	p.fed = p.Len()
	if piece == "" {
		return
	}
	var safe string
	safe, p.halted = p.stream.Write(piece)
	if safe != "" {
		p.shown += len(safe)
		for _, key := range keys {
			delta[key] = safe
		}
	}
}

// end sends the rest of a choice. The stream's last chunk brings the usage.
func (r *relay) end(index int, s settled, last bool) {
	maps.DeleteFunc(s.members, func(_ string, value any) bool { return value == "" })
	if len(s.members) > 0 {
		r.out.chunk(r.heading, object{"index": index, "delta": s.members, "finish_reason": nil})
	}
	for _, e := range s.echoes {
		choice := object{"index": index, "delta": e.ofMessage, "finish_reason": nil}
		maps.Copy(choice, e.ofChoice)
		r.out.chunk(r.heading, choice)
	}
	envelope, choice := maps.Clone(r.heading), r.streamed[index].closing
	if last {
		maps.Copy(envelope, r.closing)
	}
	choice["index"], choice["delta"], choice["finish_reason"] = index, object{}, s.finish
	r.out.chunk(envelope, choice)
}
