package gateway

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"iter"
	"mime"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/openai/openai-go/v3/packages/ssestream"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/engine"
	"github.com/moderatord/moderatord/internal/llm"
	"github.com/moderatord/moderatord/internal/mask"
	"github.com/moderatord/moderatord/internal/text/jsontree"
)

const (
	// maxReplyBytes bounds a whole reply, and what is kept of a streamed one.
	maxReplyBytes = 16 << 20
	// maxVectorBytes has room for a full batch of the largest embeddings, in base64.
	maxVectorBytes = 64 << 20
	// maxStreamBytes leaves room for the longest reply, at an event for each token.
	maxStreamBytes = 256 << 20
	maxErrorBytes  = 64 << 10
	// A reply counts towards the server's memory as it arrives: as read, as checked and as written.
	replyCopies, reserveStep = 3, 16 << 10
)

var (
	errCutShort = badReply("the model's reply broke off before its end")
	errNoAnswer = badReply("the model's reply has no answer in it")
	errNotJSON  = badReply("the model's reply is not a JSON object; its url should be the API's base, which often ends in /v1")
)

func replyTooLarge(limit int) error {
	return badReply("the model's reply is over the limit of %d bytes", limit)
}

// upstream is a model's response with status 200.
type upstream struct {
	x    *exchange
	body io.ReadCloser
	// decoder is nil for a whole reply.
	decoder ssestream.Decoder
	// done says that the stream has marked its end.
	done bool
	err  error
}

// post sends a body, and the model's key in place of the caller's. The model's headers that a caller needs go into answer.
func (x *exchange) post(ctx context.Context, body *node, answer http.Header) (*upstream, error) {
	response, err := x.client.Post(ctx, x.protocol.path, x.forModel(body), x.header)
	if err != nil {
		// The cause names an address, which is not for callers.
		if ctx.Err() == nil {
			x.gateway.opts.Moderator.Logger.Warn("a proxied model cannot be reached", "model", x.model, "error", engine.Quote(err.Error()))
		}
		return nil, newFailure(http.StatusBadGateway, "model_unavailable", "", "the model cannot be reached; the server's log has the cause")
	}
	for name, values := range response.Header {
		if passedHeader.MatchString(name) {
			answer[name] = values
		}
	}
	if response.StatusCode == http.StatusOK {
		u := &upstream{x: x, body: response.Body}
		// Some servers ignore stream, or report an error in this way.
		if kind, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type")); x.stream && kind != "application/json" {
			u.decoder = ssestream.NewDecoder(&http.Response{Body: io.NopCloser(io.LimitReader(u.body, maxStreamBytes))})
		}
		return u, nil
	}
	defer response.Body.Close()
	if response.StatusCode < http.StatusBadRequest {
		return nil, badReply("the model answered with HTTP %d; set its url to the API's final address", response.StatusCode)
	}
	content, err := io.ReadAll(io.LimitReader(response.Body, maxErrorBytes+1))
	if err != nil || len(content) > maxErrorBytes {
		content = nil // half a secret could not be masked
	}
	return nil, x.providerError(response.StatusCode, content)
}

var passedHeader = regexp.MustCompile(`^((X-)?Request-Id$|X-Should-Retry$|Retry-After|(X|Anthropic)-Ratelimit-)`)

// forModel encodes a body with the model's own name and settings.
func (x *exchange) forModel(body *node) []byte {
	endpoint := x.client.Endpoint()
	body = body.Copy()
	body.Set("model", endpoint.Model)
	for key, value := range endpoint.ExtraBody {
		body.Set(key, value)
		if value == nil {
			body.Delete(key)
		}
	}
	return body.Encode()
}

// readInto reads the reply. If it is live, the caller gets what is safe after each event.
func (u *upstream) readInto(ctx context.Context, into reply, live bool) error {
	if u.decoder == nil {
		data, err := u.whole(ctx, maxReplyBytes)
		if err != nil {
			return err
		}
		u.done, u.err = true, into.add(data, true)
	}
	reserved := 0
	for event := range u.events() {
		err, halted := into.add(event, false), false
		for err == nil && into.size() > reserved {
			err, reserved = decision.Reserve(ctx, replyCopies*reserveStep), reserved+reserveStep
		}
		if err == nil && live {
			halted, err = into.release(ctx)
		}
		if err != nil || halted {
			return err
		}
	}
	switch {
	case u.err != nil:
		return u.err
	case !into.ended(u.done):
		return errCutShort
	case len(into.drafts()) == 0:
		return errNoAnswer
	}
	return nil
}

func (u *upstream) whole(ctx context.Context, limit int) (*node, error) {
	var content bytes.Buffer
	for {
		read, err := io.CopyN(&content, u.body, reserveStep)
		switch refused := decision.Reserve(ctx, replyCopies*int(read)); {
		case refused != nil:
			return nil, refused
		case content.Len() > limit:
			return nil, replyTooLarge(limit)
		case errors.Is(err, io.EOF):
			return u.parse(content.Bytes())
		case err != nil:
			return nil, errCutShort
		}
	}
}

// events yields those that have not been read yet. An error ends them, and is left in u.err.
func (u *upstream) events() iter.Seq[*node] {
	return func(yield func(*node) bool) {
		for u != nil && !u.done && u.err == nil && u.decoder.Next() {
			data := bytes.TrimSpace(u.decoder.Event().Data)
			u.done = string(data) == "[DONE]"
			if u.done || len(data) == 0 {
				continue
			}
			event, err := u.parse(data)
			u.err, u.done = err, slices.Contains(u.x.protocol.lastEvents, event.Get("type").Str())
			if err != nil || !yield(event) {
				return
			}
		}
	}
}

// parse reads a reply or an event, or the error that a provider sends in its place once the status has gone out.
func (u *upstream) parse(content []byte) (*node, error) {
	data, err := jsontree.Parse(content)
	if errors.Is(err, jsontree.ErrTooMany) {
		return nil, badReply("the model's reply %s", err)
	}
	if err != nil || data.Kind != jsontree.Object {
		return nil, errNotJSON
	}
	reported := llm.ReadError(http.StatusOK, nil, content)
	if reported == nil {
		return data, nil
	}
	details := object{"error": object{"message": reported.Message, "type": "server_error", "code": "model_error"}}
	for _, holder := range append(data.Get("choices").All(), data.Get("response"), data) {
		if own := holder.Get("error"); !own.Empty() {
			details["error"] = own
		}
	}
	return nil, u.x.providerError(cmp.Or(reported.Status, http.StatusBadGateway), jsontree.New(details).Encode())
}

// starredKey is how providers quote the ends of a key that they refuse.
var starredKey = regexp.MustCompile(`[\w-]*\*{3,}[\w-]*`)

// providerError passes an error on, without the model's key or any secret or personal number that it quotes.
func (x *exchange) providerError(status int, body []byte) *failure {
	masked := mask.Echoes(x.Sent()...)
	hide := func(text string) string {
		if key := x.client.Endpoint().Key; key != "" {
			text = strings.ReplaceAll(text, string(key), key.String())
		}
		if status == http.StatusUnauthorized {
			text = starredKey.ReplaceAllString(text, "[KEY]")
		}
		return masked(text)
	}
	f := newFailure(status, "model_error", "", "the model answered with HTTP %d", status)
	f.passed, _ = jsontree.Parse(body)
	if f.passed == nil {
		f.message = cmp.Or(engine.Quote(hide(string(body))), http.StatusText(status))
		return f
	}
	f.passed.Walk(func(value *node) {
		if hidden := hide(value.Text); hidden != value.Text {
			value.Kind, value.Text = jsontree.String, hidden
		}
		value.Key = hide(value.Key)
	})
	return f
}
