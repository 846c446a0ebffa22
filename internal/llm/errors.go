package llm

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// Kind says what a failed call means for its caller.
type Kind int

// The kinds. Only Unavailable counts towards opening the circuit breaker.
const (
	// Unavailable is a server that is down, slow, overloaded or closed to our key.
	Unavailable Kind = iota + 1
	// Refused is the provider's own moderation turning the text down.
	Refused
	// Unsupported is a response_format or tool choice that the model lacks.
	Unsupported
	// Rejected is any other fault that the server finds in the request.
	Rejected
	// BadReply is an answer that is empty, cut short or malformed.
	BadReply
	// Abandoned is a call that the caller gave up before the server was to blame.
	Abandoned
)

const refusedMessage = "the provider refused the text"

// refusalCodes are those of DashScope, Azure, Moonshot and Zhipu.
var refusalCodes = []string{"data_inspection_failed", "datainspectionfailed", "content_filter", "content_policy_violation", "1301"}

// Error is a failed call. Its message never holds the key, but is the
// provider's own and may quote the request: mask it before it is kept or shown.
type Error struct {
	Kind Kind
	// Status is the HTTP status, if that is what failed.
	Status  int
	Message string

	transient  bool
	retryAfter time.Duration
	quirk      quirk
}

func (e *Error) Error() string {
	if e.Status == 0 {
		return e.Message
	}
	return fmt.Sprintf("HTTP %d: %s", e.Status, e.Message)
}

// Is reports whether err is an *Error of that kind.
func Is(err error, kind Kind) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && failure.Kind == kind
}

func statusError(status int, header http.Header, body []byte) *Error {
	var details gjson.Result
	message := string(body)
	if json.Valid(body) {
		root := gjson.ParseBytes(body)
		if root.IsArray() {
			root = root.Get("0")
		}
		details = root.Get("error")
		if !details.IsObject() {
			details = root
		}
		message = cmp.Or(details.Get("message").Str, root.Get("error").Str, message)
	}
	e := &Error{Kind: Rejected, Status: status, Message: cmp.Or(strings.TrimSpace(valid(message)), http.StatusText(status))}
	said := strings.ToLower(message + " " + details.Get("param").Str)
	says := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(said, phrase) })
	}
	code := strings.ToLower(details.Get("code").String())

	switch {
	case says("content exists risk"), slices.Contains(refusalCodes, code), slices.Contains(refusalCodes, details.Get("type").Str):
		e.Kind, e.Message = Refused, refusedMessage
	case status >= 300 && status < 400:
		e.Kind, e.Message = Unavailable, "redirects are not followed; set the model's url to the final address"
	case status == http.StatusUnauthorized:
		// Providers quote parts of a wrong key.
		e.Kind, e.Message = Unavailable, "the server did not accept the model's key"
	case status == http.StatusPaymentRequired, code == "insufficient_quota":
		e.Kind = Unavailable
	case status == http.StatusTooManyRequests, status == http.StatusRequestTimeout:
		e.Kind, e.transient, e.retryAfter = Unavailable, true, retryAfter(header, details)
	case says("use 'max_completion_tokens'"):
		e.quirk = wantsCompletionTokens
	case says("temperature") && says("unsupported", "not support", "only"):
		e.quirk = wantsNoTemperature
	case says("response_format", "json_schema", "json_object", "json mode", "tool_choice", "tool choice", "support tools",
		"tools param", "function calling", "is not supported with this model", "does not support being set to required or object"):
		e.Kind = Unsupported
	case says("enable_thinking"):
		e.quirk = wantsNoThinking
	case status >= 500:
		e.Kind, e.transient, e.retryAfter = Unavailable, true, retryAfter(header, details)
	}
	return e
}

func retryAfter(header http.Header, details gjson.Result) time.Duration {
	for _, text := range []string{
		header.Get("Retry-After-Ms") + "ms",
		header.Get("Retry-After") + "s",
		details.Get("details.#.retryDelay|0").Str,
	} {
		if d, err := time.ParseDuration(text); err == nil {
			return d
		}
	}
	if at, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return time.Until(at)
	}
	return 0
}
