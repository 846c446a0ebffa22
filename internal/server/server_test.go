package server

import (
	"bytes"
	"context"
	"log/slog"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/reflection/grpc_reflection_v1"

	"github.com/moderatord/moderatord/e2e/test"
	pb "github.com/moderatord/moderatord/gen/moderator/v1"
	"github.com/moderatord/moderatord/internal/catalog"
	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/llm/llmtest"
	"github.com/moderatord/moderatord/internal/moderator/access"
	"github.com/moderatord/moderatord/internal/ruleset"
	"github.com/moderatord/moderatord/internal/server/auth"
)

func TestListensOnLoopbackOnly(t *testing.T) {
	keyless := auth.NewKeyring(nil)
	for _, address := range []string{":0", "0.0.0.0:0", "[::]:0"} {
		if _, err := Listen("127.0.0.1:0", address, keyless); err == nil || !strings.Contains(err.Error(), "not a loopback address") {
			t.Errorf("%s: error = %v", address, err)
		}
	}
	ports := test.Must(Listen("127.0.0.1:0", "127.0.0.1:0", keyless))
	defer ports.Close()
	if _, err := Listen("127.0.0.1:0", ports.HTTP.Addr().String(), keyless); err == nil || !strings.Contains(err.Error(), "--http-addr") {
		t.Errorf("a port in use: error = %v", err)
	}
}

func TestUnreadyUntilRequiredRuleSetIsPublished(t *testing.T) {
	f := start(t, func(_ *Options, opts *catalog.Options) { opts.Required = []string{"support"} })
	serving := func() bool {
		response := test.Must(grpc_health_v1.NewHealthClient(f.conn).Check(t.Context(), &grpc_health_v1.HealthCheckRequest{}))
		return response.GetStatus() == grpc_health_v1.HealthCheckResponse_SERVING
	}
	live, _ := f.http("GET /healthz", "")
	if ready, why := f.http("GET /readyz", ""); live != http.StatusOK ||
		ready != http.StatusServiceUnavailable || !strings.Contains(why, "support") || serving() {
		t.Errorf("healthz %d, readyz %d %q, serving %v", live, ready, why, serving())
	}
	test.Must(f.PutRuleSet(t.Context(), &pb.PutRuleSetRequest{Name: "support", Source: shopRules}))
	if ready, why := f.http("GET /readyz", ""); ready != http.StatusOK {
		t.Errorf("readyz %d %q", ready, why)
	}
	test.Await(t, "SERVING", serving)
}

func TestOpenReflectionDoesNotHoldUpShutdown(t *testing.T) {
	f := start(t)
	stream := test.Must(grpc_reflection_v1.NewServerReflectionClient(f.conn).ServerReflectionInfo(t.Context()))
	test.NoError(t, stream.Send(&grpc_reflection_v1.ServerReflectionRequest{
		MessageRequest: &grpc_reflection_v1.ServerReflectionRequest_ListServices{},
	}))
	if services := test.Must(stream.Recv()).String(); !strings.Contains(services, "moderator.v1.ModerationService") {
		t.Errorf("services = %s", services)
	}
	f.stop()
	expectError(t, errorOf(stream.Recv()), codes.Unavailable, reasonShuttingDown, "shutting down")
}

func TestShutdownWaitsForAJudge(t *testing.T) {
	answer := make(chan struct{})
	model := llmtest.New(t, llmtest.After(answer, llmtest.Verdicts(nil)))
	f := start(t, withJudge(model))
	test.Must(f.PutRuleSet(t.Context(), &pb.PutRuleSetRequest{Name: "default", Source: judgedRules}))
	watch := test.Must(f.WatchRecords(t.Context(), &pb.WatchRecordsRequest{}))
	test.Must(watch.Header())
	go func() {
		defer close(answer)
		for len(model.Requests()) == 0 && t.Context().Err() == nil {
			time.Sleep(time.Millisecond)
		}
		go f.stop()
		_, _ = watch.Recv() // It ends when shutdown has begun.
	}()
	if code, body := f.http("POST /v1/check/input", `{"text":"你好"}`); code != http.StatusOK || !strings.Contains(body, "VERDICT_ALLOW") {
		t.Errorf("the check gave %d %s", code, body)
	}
}

func TestDrainTimeoutCutsOffAStreamAndRecordsIt(t *testing.T) {
	var opts *Options
	f := start(t, func(o *Options, _ *catalog.Options) { opts, o.DrainTimeout = o, time.Millisecond })
	stream := test.Must(f.CheckOutputStream(t.Context()))
	test.NoError(t, stream.Send(&pb.CheckOutputStreamRequest{Text: "你好"}))
	test.Must(stream.Recv())
	f.stop()
	if response, err := stream.Recv(); err == nil {
		t.Errorf("the stream went on with %v", response)
	}
	page := test.Must(auditService{log: opts.Moderator.Audit}.ListRecords(t.Context(), &pb.ListRecordsRequest{}))
	if len(page.GetRecords()) != 1 {
		t.Errorf("records = %v, want one", page)
	}
}

// The gateway records a stream that was cut off, so the audit log must not close before its handler ends.
func TestDrainTimeoutStillWaitsForHTTPHandlers(t *testing.T) {
	var finished atomic.Bool
	f := start(t, func(o *Options, _ *catalog.Options) {
		o.DrainTimeout = time.Millisecond
		o.Mounts = []Mount{{Pattern: "/chat", Need: access.Check, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			_ = http.NewResponseController(w).Flush()
			<-r.Context().Done()
			time.Sleep(200 * time.Millisecond)
			finished.Store(true)
		})}}
	})
	response := f.open("GET /chat", "")
	defer response.Body.Close()
	f.stop()
	if !finished.Load() {
		t.Error("Serve returned before the handler")
	}
}

func TestPanicFailsOneCallAndLeaksNothing(t *testing.T) {
	var log bytes.Buffer
	f := start(t, func(o *Options, _ *catalog.Options) {
		o.Logger = slog.New(slog.NewJSONHandler(&log, nil))
		o.Moderator.OnRecorded = func(context.Context, []*decision.Record, *ruleset.RuleSet) { panic(phone) }
	})
	stream := f.openStream("")
	test.NoError(t, stream.CloseSend())
	for _, err := range []error{errorOf(stream.Recv()), errorOf(f.CheckInput(t.Context(), &pb.CheckInputRequest{}))} {
		expectError(t, err, codes.Internal, reasonInternal, "its log has the cause")
	}
	f.stop()
	if !strings.Contains(log.String(), "server_test.go") || strings.Contains(log.String(), phone) {
		t.Errorf("the log should have the stack and not the value: %s", &log)
	}
}
