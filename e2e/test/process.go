package test

import (
	"cmp"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
)

// Process is any program that a test has started.
type Process struct {
	t       testing.TB
	command *exec.Cmd
	output  string
	exited  chan struct{}
	// mayExit says that the test has signalled the process, or waited for it.
	mayExit atomic.Bool
}

// StartProcess runs a command until the test ends, which fails if the process had died unasked.
func StartProcess(t testing.TB, command *exec.Cmd) *Process {
	t.Helper()
	p := Spawn(t, t.TempDir(), command)
	t.Cleanup(func() {
		if p.HasExited() && !p.mayExit.Load() {
			t.Errorf("%v ended by itself: %v", command, command.ProcessState)
		}
		p.Kill()
		if output := p.Output(); t.Failed() {
			t.Logf("the end of the output of %v:\n%s", command, output[max(0, len(output)-8000):])
		}
	})
	return p
}

// Spawn keeps the output in folder, and leaves it to the caller to end the process.
func Spawn(t testing.TB, folder string, command *exec.Cmd) *Process {
	t.Helper()
	output, err := os.Create(filepath.Join(folder, "output"))
	NoError(t, err)
	defer output.Close()
	command.Stdout, command.Stderr, command.SysProcAttr = output, cmp.Or[io.Writer](command.Stderr, output), dieWithParent()
	NoError(t, command.Start())
	p := &Process{t: t, command: command, output: output.Name(), exited: make(chan struct{})}
	go func() {
		_ = command.Wait() // the outcome is in ProcessState
		close(p.exited)
	}()
	return p
}

// Output returns the standard output so far, and standard error unless the command sends that elsewhere.
func (p *Process) Output() string {
	output, err := os.ReadFile(p.output)
	NoError(p.t, err)
	return string(output)
}

// PID returns the process id.
func (p *Process) PID() int { return p.command.Process.Pid }

// HasExited does not wait.
func (p *Process) HasExited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// Signal does not wait.
func (p *Process) Signal(signal os.Signal) {
	p.t.Helper()
	p.mayExit.Store(true)
	NoError(p.t, p.command.Process.Signal(signal))
}

// Kill ends the process as kill -9 does.
func (p *Process) Kill() {
	p.mayExit.Store(true)
	_ = p.command.Process.Kill() // it may have exited already
	<-p.exited
}

// Wait returns the exit code.
func (p *Process) Wait() int {
	p.t.Helper()
	p.mayExit.Store(true)
	Await(p.t, "an exit", p.HasExited)
	return p.command.ProcessState.ExitCode()
}

// Await is the function Await, but gives up at once if the process ends.
func (p *Process) Await(what string, done func() bool) {
	p.t.Helper()
	Await(p.t, what, func() bool {
		if p.HasExited() {
			p.t.Fatalf("the process ended while the test waited for %s", what)
		}
		return done()
	})
}

// AwaitOutput waits for the process to print a text.
func (p *Process) AwaitOutput(text string) {
	p.t.Helper()
	p.Await(text, func() bool { return strings.Contains(p.Output(), text) })
}
