// Package redistest starts real redis-server processes for tests, on free
// loopback ports, and can kill, freeze and restart them.
//
// Starting Redis skips the test under -short. All is cleaned up when the test ends.
package redistest

import (
	"fmt"
	"math/rand/v2"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"syscall"
	"testing"

	goredis "github.com/redis/go-redis/v9"

	"github.com/moderatord/moderatord/e2e/test"
)

const loopback = "127.0.0.1"

// busOffset is how far above its own port a Cluster node has its second one.
const busOffset = 10_000

// Server is one redis-server process.
type Server struct {
	// Addr is the host and port, the same after a restart.
	Addr string

	t    testing.TB
	port int
	dir  string
	args []string
	// identity is nil without TLS.
	identity *identity
	process  *test.Process
}

// Start starts a server that keeps nothing on disk, unless args, which go to
// redis-server, say otherwise.
func Start(t testing.TB, args ...string) *Server {
	t.Helper()
	return start(t, "", nil, args...)
}

// StartStock starts a server with Redis's default persistence: a snapshot now and then, and no append-only file.
func StartStock(t testing.TB, args ...string) *Server {
	t.Helper()
	return Start(t, append([]string{"--save", "3600 1 300 100 60 10000"}, args...)...)
}

// StartDurable starts a server that syncs each write to disk before it answers.
func StartDurable(t testing.TB) *Server {
	t.Helper()
	return Start(t, "--appendonly", "yes", "--appendfsync", "always")
}

func start(t testing.TB, config string, id *identity, args ...string) *Server {
	t.Helper()
	if testing.Short() {
		t.Skip("needs redis-server")
	}
	if _, err := exec.LookPath("redis-server"); err != nil {
		t.Fatalf("%v; install Redis, or test with -short", err)
	}
	s := &Server{t: t, dir: t.TempDir(), identity: id}
	t.Cleanup(s.Kill)
	path := filepath.Join(s.dir, "redis.conf")
	test.NoError(t, os.WriteFile(path, []byte(config), 0o600))
	var err error
	// Another process may take the port before Redis does.
	for range 5 {
		s.port = freePort()
		s.Addr = net.JoinHostPort(loopback, strconv.Itoa(s.port))
		s.args = []string{path, "--bind", loopback, "--port", strconv.Itoa(s.port), "--dir", s.dir, "--save", ""}
		if id != nil {
			s.args = append(s.args, "--port", "0", "--tls-port", strconv.Itoa(s.port), "--tls-replication", "yes", "--tls-cluster", "yes",
				"--tls-cert-file", id.certFile, "--tls-key-file", id.keyFile, "--tls-ca-cert-file", id.caFile)
		}
		s.args = append(s.args, args...)
		err = s.launch()
		if err == nil {
			break
		}
	}
	test.NoError(t, err)
	return s
}

// freePort stays below the ports that the system hands out, so that no outgoing
// connection takes a server's port while it is down.
func freePort() int {
	free := func(port int) bool {
		listener, err := net.Listen("tcp", net.JoinHostPort(loopback, strconv.Itoa(port)))
		return err == nil && listener.Close() == nil
	}
	for {
		if port := 12_000 + rand.IntN(busOffset); free(port) && free(port+busOffset) {
			return port
		}
	}
}

var started = regexp.MustCompile(`(?i)ready to accept connections|\+monitor`)

// launch reads the process's own output: whatever answers on the port might be
// another server.
func (s *Server) launch() error {
	p := test.Spawn(s.t, s.dir, exec.Command("redis-server", s.args...))
	s.process = p
	test.Await(s.t, "redis-server to start", func() bool { return p.HasExited() || started.MatchString(p.Output()) })
	if p.HasExited() {
		return fmt.Errorf("redis-server exited:\n%s", p.Output())
	}
	return nil
}

// URL returns the server's store URL.
func (s *Server) URL() string { return s.url("", "") }

func (s *Server) url(topology, query string) string {
	location := url.URL{Scheme: "redis" + topology, Host: s.Addr, RawQuery: query}
	if id := s.identity; id != nil {
		files := url.Values{"ca_file": {id.caFile}, "cert_file": {id.certFile}, "key_file": {id.keyFile}}
		location.Scheme, location.Host = "rediss"+topology, net.JoinHostPort(id.host, strconv.Itoa(s.port))
		location.RawQuery = files.Encode() + "&" + query
	}
	return location.String()
}

// Do runs one command, and fails the test if Redis refuses it.
func (s *Server) Do(args ...any) any {
	s.t.Helper()
	options := &goredis.Options{Addr: s.Addr, Protocol: 2, ReadTimeout: test.Patience}
	if s.identity != nil {
		options.TLSConfig = s.identity.client
	}
	client := goredis.NewClient(options)
	defer client.Close()
	reply, err := client.Do(s.t.Context(), args...).Result()
	test.NoError(s.t, err)
	return reply
}

// Kill ends the process as kill -9 does.
func (s *Server) Kill() {
	if s.process != nil {
		s.process.Kill()
	}
}

// Restart kills the process if it runs, and starts it on the same port and
// files. A server that is not durable comes back empty.
func (s *Server) Restart() {
	s.t.Helper()
	s.Kill()
	test.NoError(s.t, s.launch())
}

// Freeze stops the process with its connections open, until Thaw.
func (s *Server) Freeze() { s.process.Signal(syscall.SIGSTOP) }

// Thaw lets a frozen process go on.
func (s *Server) Thaw() { s.process.Signal(syscall.SIGCONT) }
