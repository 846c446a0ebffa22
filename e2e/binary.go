// Package e2e tests moderatord as users run it: real processes, on loopback.
//
// Its harness builds the binary once for each test run. A package that uses
// it calls Main from its TestMain.
package e2e

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/moderatord/moderatord/e2e/test"
	_ "github.com/moderatord/moderatord/internal/cli" // so that go test's cache notices changes to the binary
)

var buildFolder string

// Main runs a package's tests and removes the binary afterwards.
func Main(m *testing.M) {
	var err error
	buildFolder, err = os.MkdirTemp("", "moderatord-e2e")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(buildFolder)
	m.Run()
}

// build makes the binary that users get. With the race detector each start would
// take seconds, so races are left to the tests that serve in process.
var build = sync.OnceValues(func() (string, error) {
	if buildFolder == "" {
		return "", errors.New("call e2e.Main from TestMain")
	}
	binary := filepath.Join(buildFolder, "moderatord.exe")
	command := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-w",
		"-o", binary, "github.com/moderatord/moderatord/cmd/moderatord")
	command.Env = append(os.Environ(), "CGO_ENABLED=0")
	output, err := command.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("go build: %w\n%s", err, output)
	}
	return binary, nil
})

// Command prepares a run of the binary, with free ports, a state folder of its
// own and none of the developer's settings.
func Command(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	binary, err := build()
	test.NoError(t, err)
	command := exec.Command(binary, args...)
	command.Env = slices.DeleteFunc(os.Environ(), func(setting string) bool { return strings.HasPrefix(setting, "MODERATORD_") })
	command.Env = append(command.Env, "XDG_STATE_HOME="+t.TempDir(), "MODERATORD_GRPC_ADDR=127.0.0.1:0", "MODERATORD_HTTP_ADDR=127.0.0.1:0")
	return command
}

// Result is how a command ended.
type Result struct {
	Stdout, Stderr string
	ExitCode       int
}

// Run runs the binary to its end.
func Run(t testing.TB, args ...string) Result {
	t.Helper()
	var stdout, stderr bytes.Buffer
	command := Command(t, args...)
	command.Stdout, command.Stderr = &stdout, &stderr
	if err := command.Run(); command.ProcessState == nil {
		t.Fatal(err)
	}
	return Result{stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
}
