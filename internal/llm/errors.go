package llm

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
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

// How providers say that their own moderation has turned a text down.
var (
	// refusalCodes are those of DashScope, Azure, Moonshot, OpenAI, Zhipu, MiniMax and Volcengine.
	refusalCodes = regexp.MustCompile(
		`(?i)^(data_?inspection_?failed|content_filter|content_policy_violation|invalid_prompt|1301|102[67])$|SensitiveContentDetected`)
	// refusalPhrases are those of DeepSeek, Anthropic and MiniMax, which come with a general code.
	refusalPhrases = []string{"content exists risk", "blocked by content filtering policy", "(1026)", "(1027)"}
)

// impliedStatus is for errors that come inside a 200, from Anthropic and MiniMax, with no HTTP status of their own.
var impliedStatus = map[string]int{
	"rate_limit_error": http.StatusTooManyRequests, "overloaded_error": http.StatusServiceUnavailable,
	"api_error": http.StatusInternalServerError, "1002": http.StatusTooManyRequests,
	"1004": http.StatusUnauthorized, "1008": http.StatusPaymentRequired,
}

// Error is a failed call. Its message never holds the key, but is the
// provider's own and may quote the request: mask it before it is kept or shown.
type Error struct {
	Kind Kind
	// Status is the HTTP status, or the one that an error inside a 200 stands for. It is 0 if there is neither.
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

// ReadError returns the error in a response, or in one event of a stream, and
// nil if there is none. A server that has already sent a 200 reports errors in the body.
// The message may quote the model's key.
func ReadError(status int, header http.Header, body []byte) *Error {
	details, message := errorIn(body)
	if status/100 != 2 {
		return classify(status, header, details, cmp.Or(message, string(body)))
	}
	if !details.Exists() {
		return nil
	}
	status = cmp.Or(impliedStatus[details.Get("type").Str], impliedStatus[details.Get("status_code").String()])
	if code := details.Get("code").Int(); code >= 400 && code < 600 {
		status = int(code)
	}
	return classify(status, header, details, cmp.Or(message, details.Raw))
}

// errorIn finds the object that describes an error, wherever a provider puts it, and the message.
func errorIn(body []byte) (details gjson.Result, message string) {
	// encoding/json bounds nesting, which gjson's own validator does not.
	if !json.Valid(body) {
		return details, ""
	}
	root := gjson.ParseBytes(body)
	if root.IsArray() {
		root = root.Get("0") // Gemini
	}
	for _, found := range append([]gjson.Result{root.Get("error"), root.Get("response.error")}, root.Get("choices.#.error").Array()...) {
		if found.Get("message").Str != "" || found.Get("code").String() != "" || found.Get("type").Str != "" {
			return found, found.Get("message").Str
		}
	}
	switch minimax := root.Get("base_resp"); {
	case minimax.Get("status_code").Int() != 0:
		return minimax, minimax.Get("status_msg").Str
	case root.Get("error").Str != "":
		return root, cmp.Or(root.Get("message").Str, root.Get("error").Str)
	case root.Get("type").Str == "error", root.Get("message").Str != "" && root.Get("code").Exists() && !root.Get("choices").Exists():
		return root, root.Get("message").Str
	}
	return details, cmp.Or(root.Get("message").Str, root.Get("detail").Str)
}

func classify(status int, header http.Header, details gjson.Result, message string) *Error {
	refused := details.Get("metadata.reasons").IsArray()
	// OpenRouter's own message is "Provider returned error". What the provider said is in raw, perhaps as an event.
	var upstream gjson.Result
	if raw := details.Get("metadata.raw").String(); raw != "" {
		upstream, message = errorIn([]byte(strings.TrimPrefix(raw, "data:")))
		message = cmp.Or(message, raw)
	}
	var codes []string
	for _, path := range []string{"code", "type", "status_code", "metadata.error_type"} {
		codes = append(codes, details.Get(path).String(), upstream.Get(path).String())
	}
	said := strings.ToLower(message + " " + details.Get("param").Str + " " + upstream.Get("param").Str)
	says := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(said, phrase) })
	}

	e := &Error{Kind: Rejected, Status: status, Message: cmp.Or(strings.TrimSpace(valid(message)), http.StatusText(status))}
	switch {
	case refused, says(refusalPhrases...), slices.ContainsFunc(codes, refusalCodes.MatchString):
		e.Kind, e.Message = Refused, refusedMessage
	case status >= 300 && status < 400:
		e.Kind, e.Message = Unavailable, "redirects are not followed; set the model's url to the final address"
	case status == http.StatusUnauthorized:
		// Providers quote parts of a wrong key.
		e.Kind, e.Message = Unavailable, "the server did not accept the model's key"
	case status == http.StatusPaymentRequired, slices.Contains(codes, "insufficient_quota"):
		e.Kind = Unavailable
	case status == http.StatusTooManyRequests, status == http.StatusRequestTimeout:
		e.Kind, e.transient, e.retryAfter = Unavailable, true, retryAfter(header, details)
	case says("use 'max_completion_tokens'"):
		e.quirk = wantsCompletionTokens
	case says("temperature") && says("unsupported", "not support", "deprecated", "only"):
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
