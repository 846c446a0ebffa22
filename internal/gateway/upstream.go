package gateway

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/engine"
	"github.com/moderatord/moderatord/internal/mask"
	"github.com/moderatord/moderatord/internal/text/jsondoc"
)

const (
	// maxReplyBytes bounds a whole reply, and what is held of a streamed one.
	maxReplyBytes = 16 << 20
	maxErrorBytes = 64 << 10
	// longestCall frees the place of a caller who would wait for ever.
	longestCall = 30 * time.Minute
)

var errTooSlow = newFailure(http.StatusGatewayTimeout, "model_timeout", "", "the model did not finish in %v", longestCall)

// post sends a body, and none of the caller's headers. It returns a response
// only with status 200.
func (c *chat) post(ctx context.Context, body object, answer http.Header) (*http.Response, error) {
	endpoint := c.client.Endpoint()
	body["model"] = endpoint.Model
	for key, value := range endpoint.ExtraBody {
		body[key] = value
		if value == nil {
			delete(body, key)
		}
	}
	response, err := c.client.Post(ctx, "chat/completions", encode(body), nil)
	if err != nil {
		// The cause names an address, which is not for callers.
		if ctx.Err() == nil {
			c.logger.Warn("a proxied model cannot be reached", "model", c.model, "error", engine.Quote(err.Error()))
		}
		return nil, newFailure(http.StatusBadGateway, "model_unavailable", "", "the model cannot be reached; the server's log has the cause")
	}
	for name, values := range response.Header {
		if name == "X-Request-Id" || name == "X-Should-Retry" ||
			strings.HasPrefix(name, "Retry-After") || strings.HasPrefix(name, "X-Ratelimit-") {
			answer[name] = values
		}
	}
	if response.StatusCode == http.StatusOK {
		return response, nil
	}
	defer response.Body.Close()
	if response.StatusCode < http.StatusBadRequest {
		return nil, badReply("the model answered with HTTP %d; set its url to the API's final address", response.StatusCode)
	}
	content, err := io.ReadAll(io.LimitReader(response.Body, maxErrorBytes+1))
	if err != nil || len(content) > maxErrorBytes {
		content = nil // half a secret could not be masked
	}
	return nil, c.providerError(response.StatusCode, content)
}

// starredKey is how providers quote the ends of a key that they refuse.
var starredKey = regexp.MustCompile(`[\w-]*\*{3,}[\w-]*`)

// providerError passes an error on, without the model's key or any secret or
// personal number that it quotes.
func (c *chat) providerError(status int, body []byte) *failure {
	var sent []string
	for _, t := range c.turns {
		sent = append(sent, decision.TextsOf(t.Turn)...)
	}
	masked := mask.Echoes(sent...)
	hide := func(text string) string {
		if key := c.client.Endpoint().Key; key != "" {
			text = strings.ReplaceAll(text, string(key), key.String())
		}
		if status == http.StatusUnauthorized {
			text = starredKey.ReplaceAllString(text, "[KEY]")
		}
		return masked(text)
	}
	text := strings.ToValidUTF8(string(body), "\uFFFD")
	f := &failure{status: status, code: "model_error"}
	document, err := jsondoc.Parse(text)
	if err != nil {
		f.message = cmp.Or(engine.Quote(hide(text)), http.StatusText(status))
		return f
	}
	var passed []byte
	copied := 0
	for _, value := range document.Values {
		if hidden := hide(value.Text); hidden != value.Text {
			passed = append(append(passed, text[copied:value.Start]...), encode(hidden)...)
			copied = value.End
		}
	}
	f.message = fmt.Sprintf("the model answered with HTTP %d", status)
	f.passed = json.RawMessage(append(passed, text[copied:]...))
	return f
}

// parseReply reads a completion or a chunk, or the error that a provider sends
// in its place once the status has gone out.
func (c *chat) parseReply(r *reader, content []byte) (object, error) {
	reply := r.parse("it", content)
	if r.problem != nil {
		return nil, badReply("the model's reply is not a JSON object; its url should be the API's base, which often ends in /v1")
	}
	details := reply.peek("error")
	if reply.peek("object").Str == "error" {
		details = gjson.ParseBytes(content)
	}
	if details.IsObject() || details.Str != "" {
		status := int(details.Get("code").Int())
		if status < http.StatusBadRequest || status > 599 {
			status = http.StatusBadGateway
		}
		return nil, c.providerError(status, encode(object{"error": json.RawMessage(details.Raw)}))
	}
	// llama.cpp repeats the reply here.
	delete(reply, "__verbose")
	return reply, nil
}

var (
	errCutShort      = badReply("the model's reply broke off before its end")
	errNoChoices     = badReply("the model's reply has no choices")
	errReplyTooLarge = badReply("the model's reply is over the limit of %d bytes", maxReplyBytes)
)

func readWhole(body io.Reader) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(body, maxReplyBytes+1))
	if err != nil {
		return nil, errCutShort
	}
	if len(content) > maxReplyBytes {
		return nil, errReplyTooLarge
	}
	return content, nil
}
