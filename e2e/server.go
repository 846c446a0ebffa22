package e2e

import (
	"os/exec"
	"regexp"
	"syscall"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/moderatord/moderatord/e2e/test"
	moderatorv1 "github.com/moderatord/moderatord/gen/moderator/v1"
)

// Server is a running moderatord with clients of its services.
type Server struct {
	*test.Process
	moderatorv1.ModerationServiceClient
	moderatorv1.RuleSetServiceClient
	moderatorv1.AuditServiceClient
	moderatorv1.UserServiceClient
	Conn *grpc.ClientConn

	GRPCAddr, URL string

	t testing.TB
}

var bannerAddresses = regexp.MustCompile(`gRPC +(\S+)\n +HTTP +(\S+)\n(?s:.*)CheckInput\n`)

// Start serves on free ports, and returns once the banner is printed. The
// process is killed when the test ends, which fails if it had died by itself.
func Start(t testing.TB, flags ...string) *Server {
	t.Helper()
	return StartWith(t, nil, flags...)
}

// StartWith adds NAME=VALUE settings to the environment. Unlike t.Setenv, it suits parallel tests.
func StartWith(t testing.TB, env []string, flags ...string) *Server {
	t.Helper()
	command := Command(t, flags...)
	command.Env = append(command.Env, env...)
	return StartCommand(t, command)
}

// StartCommand is Start for a Command that the test has changed.
func StartCommand(t testing.TB, command *exec.Cmd) *Server {
	t.Helper()
	s := &Server{Process: test.StartProcess(t, command), t: t}
	s.Await("the banner", func() bool { return bannerAddresses.MatchString(s.Output()) })
	addresses := bannerAddresses.FindStringSubmatch(s.Output())
	s.GRPCAddr, s.URL = addresses[1], addresses[2]
	s.Conn = test.Must(grpc.NewClient(s.GRPCAddr, grpc.WithTransportCredentials(insecure.NewCredentials())))
	t.Cleanup(func() { _ = s.Conn.Close() })
	s.ModerationServiceClient = moderatorv1.NewModerationServiceClient(s.Conn)
	s.RuleSetServiceClient = moderatorv1.NewRuleSetServiceClient(s.Conn)
	s.AuditServiceClient = moderatorv1.NewAuditServiceClient(s.Conn)
	s.UserServiceClient = moderatorv1.NewUserServiceClient(s.Conn)
	return s
}

// Terminate sends SIGTERM and does not wait.
func (s *Server) Terminate() { s.Signal(syscall.SIGTERM) }

// Run runs a command that talks to this server, such as "audit", "list".
func (s *Server) Run(args ...string) Result {
	s.t.Helper()
	return Run(s.t, append(args, "--server", s.GRPCAddr)...)
}

// Publish publishes a rule set, and returns its revision.
func (s *Server) Publish(name, source string) string {
	s.t.Helper()
	response, err := s.PutRuleSet(s.t.Context(), &moderatorv1.PutRuleSetRequest{Name: name, Source: source})
	test.NoError(s.t, err)
	return response.GetRuleSet().GetRevision()
}

// Records returns the whole audit log, newest first.
func (s *Server) Records() (records []*moderatorv1.Record) {
	s.t.Helper()
	for token := ""; ; {
		page, err := s.ListRecords(s.t.Context(), &moderatorv1.ListRecordsRequest{PageSize: 1000, PageToken: token})
		test.NoError(s.t, err)
		records = append(records, page.GetRecords()...)
		token = page.GetNextPageToken()
		if token == "" {
			return records
		}
	}
}
