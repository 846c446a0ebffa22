//go:build deploy

// These tests run through `make test-deploy`, which gives them a network of their own.
package deploy_test

import (
	"log"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/moderatord/moderatord/e2e/test"
)

const binary = "../bin/moderatord"

func TestMain(m *testing.M) {
	for _, device := range test.Must(net.Interfaces()) {
		if device.Flags&net.FlagUp != 0 && device.Flags&net.FlagLoopback == 0 {
			log.Fatal("these tests listen on every address; run them with make test-deploy")
		}
	}
	m.Run()
}

func stringsOf(list gjson.Result) (all []string) {
	for _, item := range list.Array() {
		all = append(all, item.String())
	}
	return all
}

// run returns a program's standard output, and fails the test if it fails.
func run(t *testing.T, program string, args ...string) string {
	t.Helper()
	var complaint strings.Builder
	command := exec.Command(program, args...)
	command.Stderr = &complaint
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%v: %v\n%s%s", command, err, output, &complaint)
	}
	return string(output)
}

// container is what a runtime is told, by Kubernetes or by Compose.
type container struct {
	// redis chooses this machine's Redis programs in place of the Dockerfile's image.
	redis bool
	user  string
	args  []string
	env   map[string]string
	// mounts are bwrap's options.
	mounts []string
	// hosts are the names that resolve, all to loopback.
	hosts []string
}

// instruction returns the arguments of the Dockerfile's line of a kind.
func instruction(kind string) string {
	return regexp.MustCompile(`(?m)^` + kind + ` (.*)$`).FindStringSubmatch(test.ReadFile("../Dockerfile"))[1]
}

type runningContainer struct {
	*test.Process
	info string
}

// start runs the container without privileges, on a read-only root that holds
// only its program and its mounts.
func (c container) start(t *testing.T) runningContainer {
	folder := t.TempDir()
	options := []string{
		"--unshare-user", "--uid", c.user, "--cap-drop", "ALL", "--die-with-parent",
		"--clearenv", "--info-fd", "3", "--proc", "/proc", "--dev", "/dev",
		"--ro-bind", test.WriteFile(t, filepath.Join(folder, "hosts"), "127.0.0.1 localhost "+strings.Join(c.hosts, " ")+"\n"), "/etc/hosts",
	}
	args := c.args
	if c.redis {
		programs := filepath.Dir(test.Must(exec.LookPath("redis-server")))
		for _, path := range []string{"/usr", "/lib", "/lib64", programs, filepath.Join(programs, "../lib")} {
			options = append(options, "--ro-bind-try", path, path)
		}
		options = append(options, "--setenv", "PATH", programs)
	} else {
		args = append(stringsOf(gjson.Parse(instruction("ENTRYPOINT"))), args...)
		options = append(options, "--ro-bind", binary, args[0])
		for setting := range strings.FieldsSeq(instruction("ENV")) {
			name, value, _ := strings.Cut(setting, "=")
			options = append(options, "--setenv", name, value)
		}
	}
	for name, value := range c.env {
		options = append(options, "--setenv", name, value)
	}
	info := test.Must(os.Create(filepath.Join(folder, "info")))
	defer info.Close()
	options = append(append(options, c.mounts...), "--remount-ro", "/", "--")
	command := exec.Command("bwrap", append(options, args...)...)
	command.ExtraFiles = []*os.File{info}
	running := runningContainer{test.StartProcess(t, command), info.Name()}
	// Waiting for the program itself frees its ports for the next test.
	t.Cleanup(func() { running.stop(syscall.SIGKILL) })
	return running
}

// stop signals the program, which bwrap would not pass on, and returns its exit code.
func (r runningContainer) stop(signal syscall.Signal) int {
	if pid := gjson.Get(test.ReadFile(r.info), "child-pid").Int(); pid > 0 && !r.HasExited() {
		_ = syscall.Kill(int(pid), signal)
	}
	return r.Wait()
}

// newCredentials runs the script that the docs name, and returns its folder.
func newCredentials(t *testing.T, parent string) string {
	folder := filepath.Join(parent, "credentials")
	run(t, "./new-credentials.sh", folder)
	return folder
}

func keyOf(credentials, name string) string {
	return strings.TrimSpace(test.ReadFile(credentials + "/" + name + ".key"))
}
