// Package logwriter keeps a log that nobody reads from stopping the server.
//
// A write to a full pipe blocks, and so would everything that logs. A Writer
// fails instead, until the reader is back. What it refuses is not written later.
package logwriter

import (
	"bytes"
	"errors"
	"io"
	"sync"
	"time"
)

// ErrStalled says that an earlier write has not finished.
var ErrStalled = errors.New("nobody is reading standard error")

// Writer is safe for concurrent use.
type Writer struct {
	out     io.Writer
	timeout time.Duration

	mu sync.Mutex
	// stalled is closed when the write that timed out returns.
	stalled chan struct{}
}

// New returns a Writer that waits for out for at most timeout.
func New(out io.Writer, timeout time.Duration) *Writer { return &Writer{out: out, timeout: timeout} }

// Write succeeds only once out has taken all of line.
func (w *Writer) Write(line []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.stalled != nil {
		select {
		case <-w.stalled:
			w.stalled = nil
		default:
			return 0, ErrStalled
		}
	}
	var n int
	var err error
	// The write may outlast this call, and the caller reuses its bytes.
	owned, done := bytes.Clone(line), make(chan struct{})
	go func() {
		n, err = w.out.Write(owned)
		close(done)
	}()
	select {
	case <-done:
		return n, err
	case <-time.After(w.timeout):
		w.stalled = done
		return 0, ErrStalled
	}
}
