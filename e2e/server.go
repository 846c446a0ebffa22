package e2e

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"syscall"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	moderatorv1 "github.com/moderatord/moderatord/gen/moderator/v1"
	"github.com/moderatord/moderatord/internal/store/redistest"
)

// Server is a running moderatord with clients of its services.
type Server struct {
	moderatorv1.ModerationServiceClient
	moderatorv1.RuleSetServiceClient
	moderatorv1.AuditServiceClient
	moderatorv1.UserServiceClient
	Conn *grpc.ClientConn

	GRPCAddr, URL string

	t       testing.TB
	command *exec.Cmd
	output  string
	exited  chan struct{}
	// ended says that the test has asked for the exit.
	ended bool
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
	return start(t, env, nil, flags)
}

// StartLoggingTo sends standard error to a file of the test's, such as a pipe.
func StartLoggingTo(t testing.TB, stderr *os.File, flags ...string) *Server {
	t.Helper()
	return start(t, nil, stderr, flags)
}

func start(t testing.TB, env []string, stderr *os.File, flags []string) *Server {
	t.Helper()
	s := &Server{t: t, output: filepath.Join(t.TempDir(), "output"), exited: make(chan struct{})}
	output, err := os.Create(s.output)
	if err != nil {
		t.Fatal(err)
	}
	defer output.Close()
	s.command = Command(t, append([]string{"--grpc-addr=127.0.0.1:0", "--http-addr=127.0.0.1:0"}, flags...)...)
	s.command.Env = append(s.command.Env, env...)
	s.command.Stdout, s.command.Stderr = output, cmp.Or(stderr, output)
	if err := s.command.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		_ = s.command.Wait() // the outcome is in ProcessState
		close(s.exited)
	}()
	t.Cleanup(s.cleanUp)

	redistest.Await(t, "the banner", func() bool { return s.hasExited() || bannerAddresses.MatchString(s.Output()) })
	addresses := bannerAddresses.FindStringSubmatch(s.Output())
	if addresses == nil {
		t.Fatal("the server did not start")
	}
	s.GRPCAddr, s.URL = addresses[1], addresses[2]
	s.Conn, err = grpc.NewClient(s.GRPCAddr, grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Conn.Close() })
	s.ModerationServiceClient = moderatorv1.NewModerationServiceClient(s.Conn)
	s.RuleSetServiceClient = moderatorv1.NewRuleSetServiceClient(s.Conn)
	s.AuditServiceClient = moderatorv1.NewAuditServiceClient(s.Conn)
	s.UserServiceClient = moderatorv1.NewUserServiceClient(s.Conn)
	return s
}

func (s *Server) cleanUp() {
	if s.hasExited() && !s.ended {
		s.t.Errorf("the server ended by itself: %v", s.command.ProcessState)
	}
	s.Kill()
	if output := s.Output(); s.t.Failed() {
		s.t.Logf("the end of the server's output:\n%s", output[max(0, len(output)-8000):])
	}
}

func (s *Server) hasExited() bool {
	select {
	case <-s.exited:
		return true
	default:
		return false
	}
}

// Output returns what the server has printed and logged so far.
func (s *Server) Output() string {
	output, err := os.ReadFile(s.output)
	if err != nil {
		s.t.Error(err)
	}
	return string(output)
}

// PID returns the process id.
func (s *Server) PID() int { return s.command.Process.Pid }

// Kill ends the process as kill -9 does.
func (s *Server) Kill() {
	s.ended = true
	_ = s.command.Process.Kill() // it may have exited already
	<-s.exited
}

// Terminate sends SIGTERM and does not wait.
func (s *Server) Terminate() {
	s.t.Helper()
	s.ended = true
	if err := s.command.Process.Signal(syscall.SIGTERM); err != nil {
		s.t.Fatal(err)
	}
}

// Wait returns the exit code.
func (s *Server) Wait() int {
	s.t.Helper()
	redistest.Await(s.t, "the server's exit", s.hasExited)
	return s.command.ProcessState.ExitCode()
}

// Run runs a command that talks to this server, such as "audit", "list".
func (s *Server) Run(args ...string) Result {
	s.t.Helper()
	return Run(s.t, append(args, "--server", s.GRPCAddr)...)
}

// Publish publishes a rule set, and returns its revision.
func (s *Server) Publish(name, source string) string {
	s.t.Helper()
	response, err := s.PutRuleSet(s.t.Context(), &moderatorv1.PutRuleSetRequest{Name: name, Source: source})
	if err != nil {
		s.t.Fatal(err)
	}
	return response.GetRuleSet().GetRevision()
}

// Records returns the whole audit log, newest first.
func (s *Server) Records() (records []*moderatorv1.Record) {
	s.t.Helper()
	for token := ""; ; {
		page, err := s.ListRecords(s.t.Context(), &moderatorv1.ListRecordsRequest{PageSize: 1000, PageToken: token})
		if err != nil {
			s.t.Fatal(err)
		}
		records = append(records, page.GetRecords()...)
		token = page.GetNextPageToken()
		if token == "" {
			return records
		}
	}
}
