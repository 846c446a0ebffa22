package cli

import (
	"bufio"
	"context"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/moderatord/moderatord/e2e/test"
	moderatorv1 "github.com/moderatord/moderatord/gen/moderator/v1"
)

type outcome struct {
	code           int
	stdout, stderr string
}

func runWithInput(t *testing.T, stdin string, args ...string) outcome {
	var stdout, stderr strings.Builder
	code := Run(t.Context(), args, strings.NewReader(stdin), &stdout, &stderr)
	return outcome{code, stdout.String(), stderr.String()}
}

// expect checks the exit code, and that each part was printed.
func (o outcome) expect(t *testing.T, code int, parts ...string) outcome {
	t.Helper()
	if o.code != code {
		t.Errorf("exit code %d, want %d:\n%s%s", o.code, code, o.stdout, o.stderr)
	}
	for _, part := range parts {
		if !strings.Contains(o.stdout+o.stderr, part) {
			t.Errorf("output lacks %q:\n%s%s", part, o.stdout, o.stderr)
		}
	}
	return o
}

// expectJSON checks the exit code, and what a gjson path finds in the output.
func (o outcome) expectJSON(t *testing.T, code int, path, want string) {
	t.Helper()
	if got := gjson.Get(o.expect(t, code).stdout, path).Raw; got != want {
		t.Errorf("%s is %s, want %s, in:\n%s", path, got, want, o.stdout)
	}
}

// saveFiles is saveFolder, and returns the first file's path.
func saveFiles(t *testing.T, files ...string) string {
	return filepath.Join(saveFolder(t, files...), files[0])
}

// saveFolder writes files, given as name, content, to a new folder.
func saveFolder(t *testing.T, files ...string) string {
	folder := t.TempDir()
	for rest := files; len(rest) > 0; rest = rest[2:] {
		test.WriteFile(t, filepath.Join(folder, rest[0]), rest[1])
	}
	return folder
}

// background runs a command until stop is called or the test ends, and returns
// a function that waits for its next line with a given part.
func background(t *testing.T, args ...string) (await func(part string) string, stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	reader, writer := io.Pipe()
	lines, done := make(chan string, 1000), make(chan struct{})
	go func() {
		defer writer.Close()
		if code := Run(ctx, args, nil, writer, writer); code != exitOK {
			t.Errorf("%v exited with %d", args, code)
		}
	}()
	go func() {
		defer close(done)
		defer close(lines)
		for scanner := bufio.NewScanner(reader); scanner.Scan(); {
			lines <- scanner.Text()
		}
	}()
	stop = func() { cancel(); <-done }
	t.Cleanup(stop)
	return func(part string) string {
		for line := range lines {
			if strings.Contains(line, part) {
				return line
			}
		}
		t.Fatalf("%v ended without printing %q", args, part)
		return ""
	}, stop
}

type liveServer struct {
	t       *testing.T
	address string
	stop    func()
}

func startServer(t *testing.T) liveServer {
	t.Parallel()
	await, stop := background(t, "--grpc-addr=127.0.0.1:0", "--http-addr=127.0.0.1:0", "--store", t.TempDir())
	return liveServer{t, strings.Fields(await("gRPC"))[1], stop}
}

func (s liveServer) run(args ...string) outcome {
	return runWithInput(s.t, "", append(args, "--server", s.address)...)
}

func (s liveServer) checkInput(request *moderatorv1.CheckInputRequest) (id string) {
	conn := test.Must(grpc.NewClient(s.address, grpc.WithTransportCredentials(insecure.NewCredentials())))
	defer conn.Close()
	return test.Must(moderatorv1.NewModerationServiceClient(conn).CheckInput(s.t.Context(), request)).GetDecision().GetId()
}
