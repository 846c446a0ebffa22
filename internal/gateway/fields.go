package gateway

import (
	"context"
	"slices"
	"strings"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/gateway/guard"
	"github.com/moderatord/moderatord/internal/gateway/jsontree"
)

// Every string that an adapter has not claimed goes to the guard as a field. These are the only
// exceptions, since a mask would break them. Each must also look like its kind.
var (
	// idKeys count only in an object that an adapter knows.
	idKeys = []string{
		"id", "call_id", "tool_call_id", "tool_use_id", "previous_response_id", "approval_request_id", "conversation", "container",
		"model", "system_fingerprint", "user", "user_id", "safety_identifier", "prompt_cache_key",
	}
	enumKeys = []string{
		"type", "role", "object", "status", "finish_reason", "stop_reason", "phase", "detail", "service_tier", "include", "modalities",
		"effort", "reasoning_effort", "verbosity", "truncation", "format", "encoding_format", "media_type",
	}
	signatureKeys = []string{"signature", "thought_signature", "thoughtSignature", "encrypted_content", "encrypted_index", "file_id"}
	// sealedTypes have a signature under "data".
	sealedTypes = []string{"redacted_thinking", "reasoning.encrypted"}
	base64Keys  = []string{"data", "blob", "file_data", "images", "b64_json", "result", "embedding"}
	addressKeys = []string{"image_url", "file_url", "video_url", "audio_url", "source"}
)

// documentKeys hold whole texts.
var documentKeys = []string{"text", "content", "data", "documents", "output", "stdout", "stderr"}

const (
	lowerCase      = "abcdefghijklmnopqrstuvwxyz"
	upperCase      = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	digits         = "0123456789"
	base64Alphabet = lowerCase + upperCase + digits + "+/=\r\n"
	tokenAlphabet  = lowerCase + upperCase + digits + "+/=-_.:@|"
	// shortestMedia is longer than any key in base64, and shorter than any picture.
	shortestMedia = 89
)

func madeOf(text, alphabet string) bool { return strings.TrimLeft(text, alphabet) == "" }

// isName reports whether a text is too plain to hold a secret or a number: a few words, and perhaps a date.
func isName(text, letters string) bool {
	const longest, dateDigits = 48, 8
	words := strings.TrimRight(text, digits)
	return len(text) <= longest && len(text)-len(words) <= dateDigits && madeOf(words, letters)
}

func isID(text string) bool { return len(text) <= decision.MaxIDBytes && madeOf(text, tokenAlphabet) }

// A place is where a value stands: under a key in an object, or in a list there.
type place struct {
	key string
	// holderKey and holderType are the object's. known says that an adapter knows it.
	holderKey, holderType string
	known                 bool
}

// opaque reports whether a string is an id, an enum, a signature or media.
func (p place) opaque(text string) bool {
	key, kind := p.key, p.holderType
	switch {
	case strings.HasPrefix(text, "data:"):
		header, content, found := strings.Cut(text, ";base64,")
		return found && len(header) < shortestMedia && madeOf(content, base64Alphabet)
	case slices.Contains(idKeys, key):
		return p.known && isID(text)
	case slices.Contains(enumKeys, key):
		return isName(text, lowerCase+"_./")
	case slices.Contains(signatureKeys, key), key == "data" && slices.Contains(sealedTypes, kind):
		return madeOf(text, tokenAlphabet)
	case slices.Contains(base64Keys, key):
		return kind != "text" && len(text) >= shortestMedia && madeOf(text, base64Alphabet)
	case slices.Contains(addressKeys, key), key == "url" && slices.Contains(addressKeys, p.holderKey):
		// A signed address has a token in it.
		return strings.HasPrefix(text, "http") && !strings.ContainsAny(text, " \n")
	}
	return false
}

func (p place) field(source guard.Source, value *node) guard.Field {
	field := guard.Field{Source: source, Text: &value.Text}
	if source == guard.Data && slices.Contains(documentKeys, p.key) {
		field.Source = guard.Document
	} else if isName(p.key, lowerCase+upperCase+"_-") {
		field.Label = p.key
	}
	return field
}

// claim says that the adapter shows the guard these values itself.
func (r *reader) claim(values ...*node) {
	if r.claimed == nil {
		r.claimed = map[*node]bool{}
	}
	for _, value := range values {
		r.claimed[value] = true
	}
}

// take returns a value's fields, and claims it.
func (r *reader) take(value *node, source guard.Source) []guard.Field {
	defer r.claim(value)
	return r.fields(value, source)
}

// fields returns the strings in a value, keys included, that are neither claimed nor opaque.
func (r *reader) fields(root *node, source guard.Source) (fields []guard.Field) {
	var visit func(place, *node)
	visit = func(at place, value *node) {
		switch {
		case value.Empty() || r.claimed[value]:
		case value.Kind == jsontree.String && !at.opaque(value.Text):
			fields = append(fields, at.field(source, value))
		case value.Kind == jsontree.List:
			for _, item := range value.Items {
				visit(at, item)
			}
		case value.Kind == jsontree.Object:
			inside := place{holderKey: at.key, holderType: value.Get("type").Str(), known: value == root}
			for _, member := range value.Items {
				if !isName(member.Key, lowerCase+upperCase+"_$") {
					fields = append(fields, guard.Field{Source: source, Text: &member.Key})
				}
				inside.key = member.Key
				visit(inside, member)
			}
		}
	}
	if root != nil {
		visit(place{key: root.Key}, root)
	}
	r.fieldCount += len(fields)
	if r.fieldCount > maxItems {
		r.complain("the body", "has more than the limit of %d strings besides its texts", maxItems)
	}
	return fields
}

// checkFields has the guard check what is left of some objects in a reply.
func (x *exchange) checkFields(ctx context.Context, g *gatherer, objects ...*node) error {
	var fields []guard.Field
	for _, o := range objects {
		fields = append(fields, g.fields(o, guard.Model)...)
	}
	if err := g.err(); err != nil {
		return err
	}
	return x.CheckFields(ctx, fields)
}

// checkTokens removes an object's logprobs unless they pass whole. They spell out a text that has
// passed, but a provider could put anything there, and a check for each token would find nothing.
func (x *exchange) checkTokens(ctx context.Context, g *gatherer, holder *node) error {
	logprobs := holder.Get("logprobs")
	if logprobs.Empty() {
		return nil
	}
	var chosen, others strings.Builder
	for _, token := range slices.Concat(logprobs.All(), logprobs.Get("content").All(), logprobs.Get("refusal").All()) {
		chosen.WriteString(token.Get("token").Str())
	}
	const longestToken = 10
	logprobs.Walk(func(value *node) bool {
		for _, text := range []string{value.Key, value.Str()} {
			if len(text) > longestToken && text != "top_logprobs" {
				others.WriteString("\n" + text)
			}
		}
		return true
	})
	spelled := chosen.String() + others.String()
	checked := spelled
	err := x.CheckFields(ctx, []guard.Field{{Text: &checked}})
	if checked != spelled {
		holder.Delete("logprobs")
	}
	g.claim(logprobs)
	return err
}
