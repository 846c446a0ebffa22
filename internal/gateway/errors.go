package gateway

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/gateway/guard"
	"github.com/moderatord/moderatord/internal/text/jsontree"
)

// failure is an error for the caller. The SDKs repeat a call after
// 408, 409, 429 and 5xx.
type failure struct {
	status               int
	code, param, message string
	// passed, if set, is the provider's own body, to send in place of ours.
	passed *node
}

func (f *failure) Error() string { return f.message }

var errNoSuchModel = &failure{
	status: http.StatusNotFound, code: "model_not_found", param: "model",
	message: "no such model is open here; GET /v1/models lists those that have proxy: true in the config file",
}

// english writes numbers with thousands separators.
var english = message.NewPrinter(language.English)

func newFailure(status int, code, param, format string, args ...any) *failure {
	return &failure{status: status, code: code, param: param, message: english.Sprintf(format, args...)}
}

func serverFailure(status int, reason, message string) *failure {
	return &failure{status: status, code: strings.ToLower(reason), message: message}
}

func invalid(param, format string, args ...any) error {
	return newFailure(http.StatusBadRequest, "invalid_argument", param, format, args...)
}

func badReply(format string, args ...any) *failure {
	return newFailure(http.StatusBadGateway, "bad_model_reply", "", format, args...)
}

func checkID(field, id string) error {
	if len(id) <= decision.MaxIDBytes {
		return nil
	}
	return newFailure(http.StatusBadRequest, "id_too_long",
		field, "%s is %d bytes, the limit is %d; send a shorter one, or a hash of it", field, len(id), decision.MaxIDBytes)
}

// kind is the error's type in both APIs, but for a fault of the server's.
func (f *failure) kind(onServer string) string {
	kinds := map[int]string{
		http.StatusUnauthorized: "authentication_error", http.StatusForbidden: "permission_error", http.StatusTooManyRequests: "rate_limit_error",
	}
	if f.status >= http.StatusInternalServerError {
		return onServer
	}
	return cmp.Or(kinds[f.status], "invalid_request_error")
}

func (f *failure) forOpenAI() *node {
	details := object{"message": f.message, "type": f.kind("server_error"), "param": nil, "code": f.code}
	if f.param != "" {
		details["param"] = f.param
	}
	return cmp.Or(f.passed, jsontree.New(object{"error": details}))
}

func (f *failure) forAnthropic() *node {
	details := jsontree.New(object{"message": f.message, "type": f.kind("api_error"), "code": f.code})
	if f.status == http.StatusNotFound {
		details.Set("type", "not_found_error")
	}
	body := object{"type": "error", "error": cmp.Or(f.passed.Get("error"), details)}
	if id := f.passed.Get("request_id"); id != nil {
		body["request_id"] = id
	}
	return jsontree.New(body)
}

// Refuse writes an error of the server's in OpenAI's format.
func Refuse(w http.ResponseWriter, status int, reason, message string) {
	writeJSON(w, status, serverFailure(status, reason, message).forOpenAI())
}

// RefuseMessages is Refuse in Anthropic's format.
func RefuseMessages(w http.ResponseWriter, status int, reason, message string) {
	writeJSON(w, status, serverFailure(status, reason, message).forAnthropic())
}

func (g *Gateway) explain(ctx context.Context, err error) *failure {
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	if f, ok := errors.AsType[*failure](err); ok {
		return f
	}
	if large, ok := errors.AsType[*guard.TooLargeError](err); ok {
		return newFailure(http.StatusBadRequest, "text_too_large", large.Name,
			"%s is %d bytes, the limit is %d; split it or raise --max-text-bytes", large.Name, large.Size, large.Limit)
	}
	switch _, unchecked := errors.AsType[guard.ReplyError](err); {
	case unchecked:
		return badReply("the model's reply cannot be checked: %s", err)
	case errors.Is(err, guard.ErrHistoryNeeded):
		return newFailure(http.StatusBadRequest, "invalid_argument", "",
			"%s; send it in input, with no previous_response_id or conversation", err)
	case errors.Is(err, guard.ErrReviewTimeout):
		return newFailure(http.StatusGatewayTimeout, "model_timeout", "", "%s", err)
	case errors.Is(err, guard.ErrOtherModel):
		return newFailure(http.StatusBadGateway, "model_unavailable", "", "%s", err)
	}
	status, reason, message := g.opts.Describe(err)
	if status == http.StatusInternalServerError {
		g.opts.Moderator.Logger.Error("a call through the gateway failed", "error", err)
	}
	return serverFailure(status, reason, message)
}
