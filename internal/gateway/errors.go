package gateway

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/moderatord/moderatord/internal/decision"
)

// failure is an error as OpenAI's clients expect it. They repeat a call after
// 408, 409, 429 and 5xx.
type failure struct {
	status               int
	code, param, message string
	// passed, if set, is the provider's own body, to send in place of ours.
	passed any
}

func (f *failure) Error() string { return f.message }

var errNoSuchModel = &failure{
	status: http.StatusNotFound, code: "model_not_found", param: "model",
	message: "no such model is open here; GET /v1/models lists those that have proxy: true in the config file",
}

// newFailure writes numbers with thousands separators.
func newFailure(status int, code, param, format string, args ...any) error {
	return &failure{status: status, code: code, param: param, message: message.NewPrinter(language.English).Sprintf(format, args...)}
}

func invalid(param, format string, args ...any) error {
	return newFailure(http.StatusBadRequest, "invalid_argument", param, format, args...)
}

func badReply(format string, args ...any) error {
	return newFailure(http.StatusBadGateway, "bad_model_reply", "", format, args...)
}

// inRequest returns the reader's problem as the caller's fault.
func (r *reader) inRequest() error {
	if r.problem == nil {
		return nil
	}
	return invalid("", "%s", r.problem)
}

// inReply returns the reader's problem as the model's fault.
func (r *reader) inReply() error {
	if r.problem == nil {
		return nil
	}
	return badReply("the model's reply cannot be checked: %s", r.problem)
}

func checkID(field, id string) error {
	if len(id) <= decision.MaxIDBytes {
		return nil
	}
	return newFailure(http.StatusBadRequest, "id_too_long",
		field, "%s is %d bytes, the limit is %d; send a shorter one, or a hash of it", field, len(id), decision.MaxIDBytes)
}

func (c *checker) checkSize(field, text string) error {
	if len(text) <= c.maxTextBytes {
		return nil
	}
	return newFailure(http.StatusBadRequest, "text_too_large",
		field, "%s is %d bytes, the limit is %d; split it or raise --max-text-bytes", field, len(text), c.maxTextBytes)
}

func (f *failure) body() any {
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
	return object{"error": details}
}

// Refuse writes an error of the server's in OpenAI's format.
func Refuse(w http.ResponseWriter, status int, reason, message string) {
	writeJSON(w, status, (&failure{status: status, code: strings.ToLower(reason), message: message}).body())
}

func (p *Proxy) fail(ctx context.Context, w http.ResponseWriter, err error) {
	f := p.explain(ctx, err)
	writeJSON(w, f.status, f.body())
}

func (p *Proxy) explain(ctx context.Context, err error) *failure {
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	if f, ok := errors.AsType[*failure](err); ok {
		return f
	}
	status, reason, message := p.opts.Describe(err)
	if status == http.StatusInternalServerError {
		p.opts.Logger.Error("a proxied call failed", "error", err)
	}
	return &failure{status: status, code: strings.ToLower(reason), message: message}
}
