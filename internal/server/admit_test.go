package server

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/encoding/gzip"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"

	"github.com/moderatord/moderatord/e2e/test"
	pb "github.com/moderatord/moderatord/gen/moderator/v1"
	"github.com/moderatord/moderatord/internal/catalog"
	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/gateway"
	"github.com/moderatord/moderatord/internal/llm/llmtest"
	"github.com/moderatord/moderatord/internal/moderator/access"
	"github.com/moderatord/moderatord/internal/ruleset"
	"github.com/moderatord/moderatord/internal/server/admission"
	"github.com/moderatord/moderatord/internal/server/auth"
)

// withBudget leaves calls this many bytes.
func withBudget(bytes int64) func(*Options, *catalog.Options) {
	return func(o *Options, _ *catalog.Options) { o.MemoryLimit = 2 * bytes }
}

func (f *fixture) expectMetric(line string) {
	f.t.Helper()
	if _, all := f.http("GET /metrics", "", bearer("admin")...); !strings.Contains(all, line) {
		f.t.Errorf("/metrics lacks %s", line)
	}
}

// stall sends the head of a check and none of its body. It returns once the
// server has admitted the call, which it shows by asking for the body.
func (f *fixture) stall(size int) (net.Conn, *bufio.Reader) {
	conn := test.Must(net.Dial("tcp", strings.TrimPrefix(f.url, "http://")))
	f.t.Cleanup(func() { conn.Close() })
	test.Must(fmt.Fprintf(conn, "POST /v1/check/input HTTP/1.1\r\nHost: localhost\r\n"+
		"Authorization: Bearer key-check\r\nExpect: 100-continue\r\nContent-Length: %d\r\n\r\n", size))
	answers := bufio.NewReader(conn)
	if got := statusFrom(f.t, answers); got != http.StatusContinue {
		f.t.Fatalf("the stalled call got %d", got)
	}
	return conn, answers
}

func statusFrom(t *testing.T, answers *bufio.Reader) int {
	response, err := http.ReadResponse(answers, nil)
	test.NoError(t, err)
	defer response.Body.Close()
	return response.StatusCode
}

func TestRateLimitIsPerKeyAndSharedByBothPorts(t *testing.T) {
	f := start(t, withKeys)
	test.NoError(t, f.keys.Replace(append(testKeys(),
		auth.Key{Name: "slow", Hash: auth.HashOf("key-slow"), Role: access.RoleCheck, RateLimit: 1e-6, Burst: 3})))
	test.Must(f.CheckInput(as(t, "slow"), &pb.CheckInputRequest{}))
	stream := f.openStream("slow")
	if code, body := f.http("POST /v1/check/input", "{}", bearer("slow")...); code != http.StatusOK {
		t.Errorf("the third call gave %d %s", code, body)
	}

	expectError(t, errorOf(f.CheckInput(as(t, "slow"), &pb.CheckInputRequest{})), codes.ResourceExhausted, reasonRateLimited, "rate limit")
	response := f.open("POST /v1/check/input", "{}", bearer("slow")...)
	defer response.Body.Close()
	if response.StatusCode != http.StatusTooManyRequests || response.Header.Get("Retry-After") == "" {
		t.Errorf("over HTTP: %s, %v", response.Status, response.Header)
	}
	test.NoError(t, stream.Send(&pb.CheckOutputStreamRequest{Text: "。"}))
	test.Must(stream.Recv())
	test.Must(f.CheckInput(as(t, "check"), &pb.CheckInputRequest{}))
	f.expectMetric(`{code="ResourceExhausted",method="CheckInput"} 1`)
}

func TestOverloadIsRefusedUnrecordedAndSparesHealthChecks(t *testing.T) {
	f := start(t, withKeys, withBudget(2*admission.CallBytes))
	stalled, _ := f.stall(2)
	f.stall(2)
	expectError(t, errorOf(f.CheckInput(as(t, "check"), &pb.CheckInputRequest{})), codes.ResourceExhausted, reasonOverloaded, "pause")
	expectError(t, errorOf(test.Must(f.CheckOutputStream(as(t, "check"))).Recv()), codes.ResourceExhausted, reasonOverloaded, "")
	code, body := f.http("POST /v1/check/input", "{}", bearer("check")...)
	if code != http.StatusTooManyRequests || !strings.Contains(body, reasonOverloaded) {
		t.Errorf("over HTTP: %d %s", code, body)
	}
	test.Must(grpc_health_v1.NewHealthClient(f.conn).Check(t.Context(), &grpc_health_v1.HealthCheckRequest{}))

	stalled.Close()
	test.Await(t, "capacity", func() bool { return errorOf(f.CheckInput(as(t, "check"), &pb.CheckInputRequest{})) == nil })
	if records := f.records(); len(records) != 1 {
		t.Errorf("refusals left records: %v", records)
	}
	f.expectMetric(`{code="ResourceExhausted",method="CheckInput"}`)
}

func TestLargeRequestsLeaveCapacityForSmallOnes(t *testing.T) {
	f := start(t, withBudget(16<<20))
	stream := f.openStream("")
	f.stall(6 << 20)
	large := &pb.CheckInputRequest{SystemPrompt: strings.Repeat("hello ", 1<<20)}
	for _, err := range []error{
		errorOf(f.CheckInput(t.Context(), large)), errorOf(f.CheckInput(t.Context(), large, grpc.UseCompressor(gzip.Name))),
	} {
		expectError(t, err, codes.ResourceExhausted, reasonOverloaded, "")
	}
	test.Must(f.CheckInput(t.Context(), &pb.CheckInputRequest{Text: "你好"}, grpc.UseCompressor(gzip.Name)))
	test.NoError(t, stream.Send(&pb.CheckOutputStreamRequest{Text: "。"}))
	test.Must(stream.Recv())
	// A stream keeps several views of its text.
	_ = stream.Send(&pb.CheckOutputStreamRequest{Text: strings.Repeat("a", 300<<10)})
	expectError(t, errorOf(stream.Recv()), codes.ResourceExhausted, reasonOverloaded, "")
}

func TestEachSystemPromptIsCountedOnceAndGivenBack(t *testing.T) {
	f := start(t, withBudget(8<<20))
	prompt := strings.Repeat("Be kind to our customers. ", 8000)
	open, closeAll := context.WithCancel(t.Context())
	defer closeAll()
	for range 3 {
		stream := test.Must(f.CheckOutputStream(open))
		test.NoError(t, stream.Send(&pb.CheckOutputStreamRequest{SystemPrompt: prompt}))
		test.Must(stream.Recv())
	}
	other := &pb.CheckOutputRequest{SystemPrompt: "Another. " + prompt}
	expectError(t, errorOf(f.CheckOutput(t.Context(), other)), codes.ResourceExhausted, reasonOverloaded, "")
	closeAll()
	test.Await(t, "room for another prompt", func() bool { return errorOf(f.CheckOutput(t.Context(), other)) == nil })
}

func TestRefusedUploadGetsItsWholeAnswerWhetherOrNotItGoesOn(t *testing.T) {
	f := start(t, withBudget(1<<20), func(o *Options, _ *catalog.Options) {
		o.TransferTimeout = time.Hour
		o.Mounts = []Mount{{Pattern: "/chat", Need: access.Check, Class: admission.Chat, Refuse: gateway.Refuse}}
	})
	for _, c := range []struct {
		path       string
		size, code int
		want       string
	}{
		{"/chat", 12 << 20, http.StatusTooManyRequests, `"code":"overloaded"`},
		{"/v1/check/input", 2 * MaxRequestBytes, http.StatusRequestEntityTooLarge, "the limit is 16,777,216"},
	} {
		for _, sent := range []int{0, c.size} {
			conn := test.Must(net.Dial("tcp", strings.TrimPrefix(f.url, "http://")))
			test.Must(fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%s", c.path, c.size, make([]byte, sent)))
			response, err := http.ReadResponse(bufio.NewReader(conn), nil)
			test.NoError(t, err)
			if body := string(test.Must(io.ReadAll(response.Body))); response.StatusCode != c.code || !strings.Contains(body, c.want) {
				t.Errorf("%s after %d bytes: %s %s", c.path, sent, response.Status, body)
			}
			response.Body.Close()
			conn.Close()
		}
	}
}

func TestSlowJudgeHoldsUpNoFastCheck(t *testing.T) {
	answer := make(chan struct{})
	model := llmtest.New(t, llmtest.After(answer, llmtest.Verdicts(nil)))
	f := start(t, withJudge(model), withBudget(2*admission.CallBytes))
	test.Must(f.PutRuleSet(t.Context(), &pb.PutRuleSetRequest{Name: "default", Source: judgedRules}))
	first := make(chan error)
	go func() { first <- errorOf(f.CheckInput(t.Context(), &pb.CheckInputRequest{Text: "你好"})) }()
	test.Await(t, "the question", func() bool { return len(model.Requests()) == 1 })

	expectError(t, errorOf(f.CheckInput(t.Context(), &pb.CheckInputRequest{Text: "再见"})), codes.ResourceExhausted, reasonOverloaded, "")
	test.Must(f.CheckInput(t.Context(), &pb.CheckInputRequest{RuleSet: "shop"}))
	close(answer)
	test.NoError(t, <-first)
}

func TestSilentClientsLoseTheirPlaceAndWatchesDoNot(t *testing.T) {
	f := start(t, func(o *Options, _ *catalog.Options) { o.TransferTimeout = 2 * time.Second })
	watch := f.open("GET /v1/audit/watch", "")
	defer watch.Body.Close()
	_, answers := f.stall(2)
	silent := test.Must(f.conn.NewStream(t.Context(), &grpc.StreamDesc{ClientStreams: true}, pb.ModerationService_CheckInput_FullMethodName))
	expectError(t, silent.RecvMsg(&pb.CheckInputResponse{}), codes.DeadlineExceeded, reasonRequestTimeout, "in time")
	if got := statusFrom(t, answers); got != http.StatusRequestTimeout {
		t.Errorf("over HTTP: %d", got)
	}
	id := test.Must(f.CheckInput(t.Context(), &pb.CheckInputRequest{})).GetDecision().GetId()
	if line := test.Must(bufio.NewReader(watch.Body).ReadString('\n')); !strings.Contains(line, id) {
		t.Errorf("the watch gave %s", line)
	}
}

func TestOversizedRequestsAreRefusedHoweverTheyCome(t *testing.T) {
	f := start(t)
	huge := strings.Repeat("a", MaxRequestBytes)
	stream := test.Must(f.CheckOutputStream(t.Context()))
	_ = stream.Send(&pb.CheckOutputStreamRequest{SystemPrompt: huge})
	expectError(t, errorOf(stream.Recv()), codes.ResourceExhausted, reasonRequestTooLarge, "the limit is 16,777,216")
	err := errorOf(f.CheckInput(t.Context(), &pb.CheckInputRequest{SystemPrompt: huge}, grpc.UseCompressor(gzip.Name)))
	expectError(t, err, codes.ResourceExhausted, reasonRequestTooLarge, "the limit is 16,777,216")
	err = errorOf(grpc_health_v1.NewHealthClient(f.conn).Check(t.Context(), &grpc_health_v1.HealthCheckRequest{Service: huge[:2000]}))
	expectError(t, err, codes.ResourceExhausted, reasonRequestTooLarge, "the limit is 1,024")
}

func TestLongErrorsFitAClientWithTheUsualMetadataLimit(t *testing.T) {
	f := start(t)
	conn := test.Must(grpc.NewClient(f.conn.Target(),
		grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithMaxHeaderListSize(8<<10)))
	defer conn.Close()
	for _, id := range []string{"rule", strings.Repeat("规则", 10)} {
		source := "rules:\n"
		for i := range 90 {
			source += fmt.Sprintf("  - {id: %s%d, regex: '('}\n", id, i)
		}
		stream := test.Must(pb.NewModerationServiceClient(conn).CheckOutputStream(t.Context()))
		test.NoError(t, stream.Send(&pb.CheckOutputStreamRequest{Draft: &pb.Draft{Source: source}}))
		for _, err := range []error{errorOf(stream.Recv()), errorOf(
			pb.NewRuleSetServiceClient(conn).PutRuleSet(t.Context(), &pb.PutRuleSetRequest{Name: "bad", Source: source}))} {
			left := 90 - strings.Count(status.Convert(err).Message(), "\nline ")
			expectError(t, err, codes.InvalidArgument, ReasonInvalidRuleSet, fmt.Sprintf("\nand %d more", left))
		}
		if _, body := f.http("PUT /v1/rule-sets/bad", fmt.Sprintf(`{"source":%q}`, source)); !strings.Contains(body, "line 91:") {
			t.Errorf("HTTP should list all: %.200s", body)
		}
	}
	if got := status.Convert(fitTrailers(status.Error(codes.Internal, "a\n"+strings.Repeat("长", 9000)))).Message(); len(got) > 2000 ||
		!strings.HasSuffix(got, "长…") {
		t.Errorf("one long line became %d bytes: %q", len(got), got[len(got)-10:])
	}
}

func TestPanicsGiveTheirMemoryBack(t *testing.T) {
	f := start(t, withBudget(admission.CallBytes), func(o *Options, _ *catalog.Options) {
		o.Moderator.OnRecorded = func(_ context.Context, records []*decision.Record, _ *ruleset.RuleSet) {
			if records[0].UserID == "unlucky" {
				panic("unlucky")
			}
		}
		o.Mounts = []Mount{
			{Pattern: "/early", Need: access.Check, Handler: http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic("early") })},
			{Pattern: "/late", Need: access.Check, Handler: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				_ = http.NewResponseController(w).Flush()
				panic("late")
			})},
		}
	})
	expectError(t, errorOf(f.CheckInput(t.Context(), &pb.CheckInputRequest{UserId: "unlucky"})), codes.Internal, reasonInternal, "")
	for _, route := range []string{"POST /v1/check/input", "POST /early"} {
		_, body := f.http(route, `{"user_id":"unlucky"}`)
		expectError(t, errorInBody(body), codes.Internal, reasonInternal, "")
	}
	late := f.open("GET /late", "")
	defer late.Body.Close()
	if _, err := io.ReadAll(late.Body); err == nil {
		t.Error("half an answer looked whole")
	}
	test.Must(f.CheckInput(t.Context(), &pb.CheckInputRequest{}))
}
