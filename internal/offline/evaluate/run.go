// Package evaluate runs a rule set over many messages, and counts what it does
// and, where the messages are labelled, what it gets wrong.
//
// Memory grows with the number of sources and entries, not of messages.
package evaluate

import (
	"context"
	"fmt"
	"iter"
	"runtime"
	"sync"

	"github.com/moderatord/moderatord/internal/async/wait"
	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/offline/corpus"
)

// Check decides on one message. It is called from several goroutines.
type Check func(context.Context, decision.Message) (decision.Decision, error)

// Result is a row with its decision.
type Result struct {
	corpus.Row
	Decision decision.Decision
}

// Acted reports whether the message was blocked or changed.
func (r *Result) Acted() bool { return r.Decision.Verdict != decision.VerdictAllow }

// Touched reports whether any rule hit, if only to flag.
func (r *Result) Touched() bool { return r.Acted() || len(r.Decision.Findings) > 0 }

// rowsAhead, for each core, keeps all busy behind one slow row.
const rowsAhead = 32

type job struct {
	Result
	err  error
	done chan struct{}
}

// Run checks rows on all cores, and visits the results in the rows' order. It
// stops at the first error. When ctx ends, it does not wait for a blocked read.
func Run(ctx context.Context, rows iter.Seq2[corpus.Row, error], check Check, visit func(*Result) error) error {
	ctx, cancel := context.WithCancel(ctx)
	var workers sync.WaitGroup
	defer workers.Wait()
	defer cancel()

	cores := runtime.GOMAXPROCS(0)
	work, inOrder := make(chan *job, cores*rowsAhead), make(chan *job, cores*rowsAhead)
	go feed(ctx, rows, work, inOrder)
	for range cores {
		workers.Go(func() {
			for j := receive(ctx, work); j != nil; j = receive(ctx, work) {
				j.run(ctx, check)
			}
		})
	}
	for j := receive(ctx, inOrder); j != nil; j = receive(ctx, inOrder) {
		if !wait.On(ctx, j.done) {
			return ctx.Err()
		}
		if j.err != nil {
			return j.err
		}
		if err := visit(&j.Result); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func feed(ctx context.Context, rows iter.Seq2[corpus.Row, error], work, inOrder chan<- *job) {
	defer close(work)
	defer close(inOrder)
	for row, err := range rows {
		j := &job{Result: Result{Row: row}, err: err, done: make(chan struct{})}
		if !send(ctx, work, j) || !send(ctx, inOrder, j) || err != nil {
			return
		}
	}
}

func (j *job) run(ctx context.Context, check Check) {
	defer close(j.done)
	if j.err != nil {
		return
	}
	var err error
	j.Decision, err = check(ctx, decision.Message{Stage: j.Stage, Text: j.Text, ToolName: j.ToolName})
	if err != nil {
		j.err = fmt.Errorf("%s:%d: %w", j.File, j.Line, err)
	}
}

func send(ctx context.Context, jobs chan<- *job, j *job) bool {
	select {
	case jobs <- j:
		return true
	case <-ctx.Done():
		return false
	}
}

func receive(ctx context.Context, jobs <-chan *job) *job {
	select {
	case j := <-jobs:
		return j
	case <-ctx.Done():
		return nil
	}
}
