package gateway

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/gateway/guard"
	"github.com/moderatord/moderatord/internal/gateway/jsontree"
)

// failure is an error as OpenAI's clients expect it. They repeat a call after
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

func (f *failure) forOpenAI() *node {
	if f.passed != nil {
		return f.passed
	}
	kind := "invalid_request_error"
	switch {
	case f.status == http.StatusUnauthorized:
		kind = "authentication_error"
	case f.status == http.StatusForbidden:
		kind = "permission_error"
	case f.status == http.StatusTooManyRequests:
		kind = "rate_limit_error"
	case f.status >= http.StatusInternalServerError:
		kind = "server_error"
	}
	details := object{"message": f.message, "type": kind, "param": nil, "code": f.code}
	if f.param != "" {
		details["param"] = f.param
	}
	return jsontree.New(object{"error": details})
}

// Refuse writes an error of the server's in OpenAI's format.
func Refuse(w http.ResponseWriter, status int, reason, message string) {
	writeJSON(w, status, (&failure{status: status, code: strings.ToLower(reason), message: message}).forOpenAI())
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
	case errors.Is(err, guard.ErrReviewTimeout):
		return newFailure(http.StatusGatewayTimeout, "model_timeout", "", "%s", err)
	case errors.Is(err, guard.ErrFallback):
		return newFailure(http.StatusBadGateway, "model_unavailable", "", "%s", err)
	}
	status, reason, message := g.opts.Describe(err)
	if status == http.StatusInternalServerError {
		g.opts.Moderator.Logger.Error("a call through the gateway failed", "error", err)
	}
	return &failure{status: status, code: strings.ToLower(reason), message: message}
}
