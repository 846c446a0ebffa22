package gateway

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/moderator"
)

// A draft is one choice as the model wrote it, gathered from a whole message or
// from a stream's deltas.
type draft struct {
	content, reasoning, refusal passage
	// reasoningKeys are the names that the provider gives the reasoning.
	reasoningKeys []string
	calls         toolCalls
	// ofTokens spell out the whole choice, and ofReasoning its reasoning.
	ofTokens, ofReasoning []echo
	// echoedReasoning is the text in ofReasoning.
	echoedReasoning strings.Builder
	echoBytes       int
	finish          string
}

// A passage is one of a draft's texts.
type passage struct {
	strings.Builder
	// stream is open from the first text that may be shown early until the decision.
	stream *moderator.Stream
	// fed and shown count the bytes that the stream has taken and released.
	fed, shown int
	halted     bool
	// ruled is the decision on the bytes that were fed, once there is one.
	ruled *decision.Decision
}

// An echo holds members that repeat the text in another form. They cannot be
// redacted, so they are sent only once that text has passed unchanged.
type echo struct{ ofChoice, ofMessage object }

func (d *draft) passages() []*passage { return []*passage{&d.content, &d.reasoning, &d.refusal} }

// saysNothing reports whether calls or a refusal stand in place of a text.
func (d *draft) saysNothing() bool {
	return strings.TrimSpace(d.content.String()) == "" &&
		(len(d.calls.list) > 0 || d.refusal.Len() > 0 || strings.HasPrefix(d.finish, finishFiltered))
}

// add moves all that must be checked out of a choice, whose message is under
// key, and returns what is left of the message.
func (d *draft) add(r *reader, choice object, key string) (message object) {
	message = r.child(choice, key)
	if message == nil {
		message = object{}
	}
	// Some providers send the text so far beside each delta.
	choice.take("message", "delta", "text")
	choice[key] = message

	reasoning := ""
	for _, name := range []string{"reasoning_content", "reasoning"} {
		// Where both are sent, they are the same.
		if text := r.takeText(message, name); text != "" {
			reasoning = cmp.Or(reasoning, text)
			d.nameReasoning(name)
		}
	}
	d.reasoning.WriteString(reasoning)
	d.addContent(r, message)
	d.refusal.WriteString(r.takeText(message, "refusal"))
	d.calls.add(r, message, key == "delta")
	d.addEchoes(choice, message)

	d.finish = cmp.Or(r.text(choice, "finish_reason"), d.finish)
	choice["finish_reason"] = nil
	return message
}

// takeText leaves a null or an empty string where it is.
func (r *reader) takeText(o object, key string) string {
	text := r.text(o, key)
	if text != "" {
		delete(o, key)
	}
	return text
}

func (d *draft) nameReasoning(key string) {
	if !slices.Contains(d.reasoningKeys, key) {
		d.reasoningKeys = append(d.reasoningKeys, key)
	}
}

// addContent turns a list of parts into the string that OpenAI's clients expect.
func (d *draft) addContent(r *reader, message object) {
	if !message.peek("content").IsArray() {
		d.content.WriteString(r.takeText(message, "content"))
		return
	}
	for _, part := range r.list(message, "content") {
		thinking, text := textOf(part.peek("thinking"), "text"), r.text(part, "text")
		if kind := r.text(part, "type"); kind == "reasoning" || kind == "thinking" {
			d.reasoning.WriteString(thinking + text)
			d.nameReasoning("reasoning_content")
		} else {
			d.content.WriteString(text)
			d.refusal.WriteString(r.text(part, "refusal"))
		}
	}
	delete(message, "content")
}

// textOf returns a string, or the strings under these keys in a list of blocks.
func textOf(value gjson.Result, keys ...string) string {
	var text strings.Builder
	for _, block := range value.Array() {
		text.WriteString(block.Str)
		for _, key := range keys {
			text.WriteString(block.Get(key).Str)
		}
	}
	return strings.ToValidUTF8(text.String(), "\uFFFD")
}

func (d *draft) addEchoes(choice, message object) {
	takeFilled := func(o object, keys ...string) object {
		taken := o.take(slices.DeleteFunc(keys, func(key string) bool { return o.peek(key).Type == gjson.Null })...)
		for key := range taken {
			d.echoBytes += len(taken.peek(key).Raw)
		}
		return taken
	}
	tokens := echo{takeFilled(choice, "logprobs", "token_ids"), takeFilled(message, "provider_specific_fields", "audio")}
	if len(tokens.ofChoice)+len(tokens.ofMessage) > 0 {
		d.ofTokens = append(d.ofTokens, tokens)
	}
	if blocks := takeFilled(message, "reasoning_details", "thinking_blocks"); len(blocks) > 0 {
		d.ofReasoning = append(d.ofReasoning, echo{ofMessage: blocks})
		d.echoedReasoning.WriteString(textOf(blocks.peek("reasoning_details"), "text", "summary"))
		d.echoedReasoning.WriteString(textOf(blocks.peek("thinking_blocks"), "thinking"))
	}
}

func (d *draft) size() int {
	return d.content.Len() + d.reasoning.Len() + d.refusal.Len() + d.calls.bytes + d.echoBytes
}

func (d *draft) checkSize(limit int) error {
	if size := max(d.content.Len(), d.reasoning.Len(), d.refusal.Len(), d.echoedReasoning.Len(), d.calls.longest); size > limit {
		return badReply("the model wrote %d bytes of text, the limit is %d; lower max_tokens or raise --max-text-bytes", size, limit)
	}
	return nil
}
