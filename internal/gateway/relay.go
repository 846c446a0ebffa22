package gateway

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/moderatord/moderatord/internal/gateway/guard"
	"github.com/moderatord/moderatord/internal/text/jsontree"
)

// A relay checks the parts of a reply and sends them to the caller. Like a bufio.Writer, it
// keeps its first error and then does nothing more, so what could not be checked is never sent.
type relay struct {
	*exchange
	gatherer
	// envelope has all of the reply but its choices or blocks.
	envelope *node
	failed   error
}

func newRelay(x *exchange) relay { return relay{exchange: x, envelope: newObject()} }

func (r *relay) usage() *node { return r.envelope.Get("usage") }

// emit sends an event, if the caller asked for a stream.
func (r *relay) emit(event any) {
	if r.failed == nil && r.stream {
		r.out.send(jsontree.New(event))
	}
}

// respond sends the whole reply, if the caller did not ask for a stream.
func (r *relay) respond(body *node) {
	if r.failed == nil && !r.stream {
		writeJSON(r.out.w, http.StatusOK, body)
	}
}

func (r *relay) checkSideText(ctx context.Context, text *guard.Text) {
	if r.failed == nil {
		r.failed = r.Decide(ctx, text)
	}
}

// checkFields has the guard check what is left of some objects.
func (r *relay) checkFields(ctx context.Context, objects ...*node) {
	var fields []guard.Field
	for _, o := range objects {
		fields = append(fields, r.fields(o, guard.Model)...)
	}
	r.checkStrings(ctx, fields...)
	r.applyEdits()
}

func (r *relay) checkStrings(ctx context.Context, fields ...guard.Field) {
	r.failed = cmp.Or(r.failed, r.err())
	if r.failed == nil {
		r.failed = r.CheckFields(ctx, fields)
	}
}

// checkTokens removes an object's logprobs unless they pass whole. They spell out a text that has
// passed, but a provider could put anything there, and a check for each token would find nothing.
func (r *relay) checkTokens(ctx context.Context, holder *node) {
	logprobs := holder.Get("logprobs")
	if logprobs.Empty() {
		return
	}
	var spelled strings.Builder
	for _, token := range slices.Concat(logprobs.All(), logprobs.Get("content").All(), logprobs.Get("refusal").All()) {
		spelled.WriteString(token.Get("token").Str())
	}
	const longestToken = 10
	logprobs.Walk(func(value *node) {
		if value.LongNumber() {
			spelled.WriteString("\n" + value.Text)
		}
		for _, text := range []string{value.Key, value.Str()} {
			if len(text) > longestToken && text != "top_logprobs" {
				spelled.WriteString("\n" + text)
			}
		}
	})
	checked := spelled.String()
	r.checkStrings(ctx, guard.Field{Text: &checked})
	if checked != spelled.String() {
		holder.Delete("logprobs")
	}
	r.claim(logprobs)
}
