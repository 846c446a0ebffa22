package server

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"unicode/utf8"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"google.golang.org/grpc/metadata"

	moderatorv1 "github.com/moderatord/moderatord/gen/moderator/v1"
	"github.com/moderatord/moderatord/internal/moderator/access"
	"github.com/moderatord/moderatord/internal/server/admission"
)

// httpHandler serves the probes and the API's twin.
func (s *server) httpHandler() (http.Handler, error) {
	twin := runtime.NewServeMux(
		runtime.WithMarshalerOption(runtime.MIMEWildcard, &strictJSON{runtime.JSONPb{MarshalOptions: JSON}}),
		runtime.WithErrorHandler(writeTwinError),
		runtime.WithRoutingErrorHandler(writeRoutingError),
		// Nothing reads the metadata made of headers, and each value outside ASCII would put a line in the log.
		runtime.WithIncomingHeaderMatcher(func(string) (string, bool) { return "", false }),
		runtime.WithDisablePathLengthFallback(),
		runtime.WithDisableHTTPMethodOverride(),
		runtime.WithWriteContentLength(),
	)
	ctx, conn := context.Background(), &twinConn{intercept: s.interceptUnary, methods: map[string]boundMethod{}}
	s.register(conn)
	err := errors.Join(
		moderatorv1.RegisterModerationServiceHandlerClient(ctx, twin, moderatorv1.NewModerationServiceClient(conn)),
		moderatorv1.RegisterRuleSetServiceHandlerClient(ctx, twin, moderatorv1.NewRuleSetServiceClient(conn)),
		moderatorv1.RegisterAuditServiceHandlerClient(ctx, twin, moderatorv1.NewAuditServiceClient(conn)),
		moderatorv1.RegisterUserServiceHandlerClient(ctx, twin, moderatorv1.NewUserServiceClient(conn)),
		moderatorv1.RegisterAccessServiceHandlerClient(ctx, twin, moderatorv1.NewAccessServiceClient(conn)),
	)
	if err != nil {
		return nil, err
	}

	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", s.serveReadiness)
	// These refuse a wrong role before its body is read. Each RPC's own permission applies after them.
	api := checkRequest(twin)
	mounts := append([]Mount{
		{Pattern: "/v1/check/", Handler: api, Need: access.Check},
		{Pattern: "/v1/review", Handler: api, Need: access.Check},
		{Pattern: "GET /v1/audit/watch", Handler: checkRequest(http.HandlerFunc(s.serveWatch)), Need: access.Audit, Class: admission.Slow},
		{Pattern: "HEAD /v1/audit/watch", Handler: api, Need: access.Audit}, // or GET's pattern would take it, and never end
		{Pattern: "/v1/", Handler: api, Need: access.AnyKey},
	}, s.opts.Mounts...)
	if !slices.ContainsFunc(mounts, func(m Mount) bool { return m.Pattern == "/" }) {
		mounts = append(mounts, Mount{Pattern: "/", Handler: api, Need: access.AnyKey})
	}
	for _, m := range mounts {
		if m.Traced {
			m.Handler = s.opts.Tracer.Requests(m.Pattern, m.Handler)
		}
		mux.Handle(m.Pattern, s.opts.Metrics.CountHTTP(s.protect(m)))
	}
	if s.opts.Metrics != nil {
		// The metrics name every rule set and rule.
		mux.Handle("GET /metrics",
			s.protect(Mount{Pattern: "GET /metrics", Handler: s.opts.Metrics.Handler(), Need: access.AuditAll}))
	}
	return s.localOnly(mux), nil
}

// checkRequest refuses what grpc-gateway would silently ignore or explain badly.
func checkRequest(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		takesBody := r.Method == http.MethodPost || r.Method == http.MethodPut
		body := r.Body.(bufferedBody).content
		switch {
		case !utf8.Valid(body):
			writeError(w, invalidUTF8("the body", body))
		case !utf8.ValidString(r.URL.Path):
			writeError(w, invalidUTF8("the path", []byte(r.URL.Path)))
		case takesBody && r.URL.RawQuery != "":
			writeError(w, invalidArgument("%s takes no query parameters; put them in the JSON body", r.Method))
		case !takesBody && len(body) > 0:
			writeError(w, invalidArgument("%s takes no body; put the fields in the query", r.Method))
		default:
			// The tracer finds traceparent where a gRPC call has it.
			next.ServeHTTP(w, r.WithContext(metadata.NewIncomingContext(r.Context(), metadata.MD(r.Header))))
		}
	})
}
