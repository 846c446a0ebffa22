package server

import (
	"context"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	statuspb "google.golang.org/genproto/googleapis/rpc/status"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/moderatord/moderatord/e2e/test"
	pb "github.com/moderatord/moderatord/gen/moderator/v1"
	"github.com/moderatord/moderatord/internal/catalog"
	"github.com/moderatord/moderatord/internal/moderator"
	"github.com/moderatord/moderatord/internal/moderator/moderatortest"
	"github.com/moderatord/moderatord/internal/server/auth"
)

const shopRules = `
rules:
  - {id: fraud, keywords: [刷单], replacement: 不行。, scope: [input, output, tool_result]}
  - {builtin: pii, scope: [input, output, tool_call]}
  - builtin: dsml
  - {id: no-shell, tool: {name: "execute_*"}}
`

type fixture struct {
	pb.ModerationServiceClient
	pb.RuleSetServiceClient
	pb.AuditServiceClient
	pb.UserServiceClient
	t    *testing.T
	keys *auth.Keyring
	conn *grpc.ClientConn
	url  string
	// stop returns once the server has.
	stop func()
}

// start serves an embedded store that has shopRules as "shop".
func start(t *testing.T, adjust ...func(*Options, *catalog.Options)) *fixture {
	t.Parallel()
	opts := Options{Keys: auth.NewKeyring(nil), MaxTextBytes: DefaultMaxTextBytes, DrainTimeout: time.Hour}
	moderatortest.New(t, func(m *moderator.Moderator, catalogOpts *catalog.Options) {
		opts.Moderator, opts.Logger = m, m.Logger
		for _, change := range adjust {
			change(&opts, catalogOpts)
		}
	})

	ports := test.Must(Listen("127.0.0.1:0", "localhost:0", opts.Keys))
	ctx, cancel := context.WithCancel(context.Background())
	served := make(chan error)
	go func() { served <- Serve(ctx, ports, opts) }()
	conn := test.Must(grpc.NewClient(ports.GRPC.Addr().String(), grpc.WithTransportCredentials(insecure.NewCredentials())))
	f := &fixture{
		pb.NewModerationServiceClient(conn), pb.NewRuleSetServiceClient(conn), pb.NewAuditServiceClient(conn), pb.NewUserServiceClient(conn),
		t, opts.Keys, conn, "http://" + ports.HTTP.Addr().String(),
		sync.OnceFunc(func() {
			cancel()
			if err := <-served; err != nil {
				t.Error(err)
			}
		}),
	}
	t.Cleanup(func() {
		conn.Close()
		f.stop()
	})
	test.Must(f.PutRuleSet(as(t, "admin"), &pb.PutRuleSetRequest{Name: "shop", Source: shopRules}))
	return f
}

func (f *fixture) records() []*pb.Record {
	return test.Must(f.ListRecords(as(f.t, "admin"), &pb.ListRecordsRequest{})).GetRecords()
}

// open sends "METHOD /path" with headers given as name, value. It returns once the answer's headers have come.
func (f *fixture) open(route, body string, headers ...string) *http.Response {
	method, path, _ := strings.Cut(route, " ")
	request := test.Must(http.NewRequestWithContext(f.t.Context(), method, f.url+path, strings.NewReader(body)))
	for ; len(headers) > 0; headers = headers[2:] {
		request.Header.Set(headers[0], headers[1])
	}
	if host := request.Header.Get("Host"); host != "" {
		request.Host = host
	}
	return test.Must(http.DefaultClient.Do(request))
}

// http is open with the whole answer.
func (f *fixture) http(route, body string, headers ...string) (code int, response string) {
	answer := f.open(route, body, headers...)
	defer answer.Body.Close()
	return answer.StatusCode, string(test.Must(io.ReadAll(answer.Body)))
}

func errorInBody(body string) error {
	var parsed statuspb.Status
	if err := protojson.Unmarshal([]byte(body), &parsed); err != nil {
		return err
	}
	return status.ErrorProto(&parsed)
}

func expectError(t *testing.T, err error, code codes.Code, reason, message string) {
	t.Helper()
	got, gotReason := status.Convert(err), ""
	for _, detail := range got.Details() {
		gotReason = detail.(*errdetails.ErrorInfo).GetReason()
	}
	if got.Code() != code || gotReason != reason || !strings.Contains(got.Message(), message) {
		t.Errorf("error = %v %s %q, want %v %s with %q", got.Code(), gotReason, got.Message(), code, reason, message)
	}
}

func errorOf[T any](_ T, err error) error { return err }
