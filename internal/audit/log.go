// Package audit keeps the record of every decision, and reads it back.
//
// When Append returns, its records are in the store or, during an outage, in
// the process log and in a buffer from which they reach the store exactly once.
// The buffer dies with the process; the process log is then the only copy.
// Records that the store loses in a failover are written again; see recent.go.
package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/store"
)

// The defaults of Options.
const (
	DefaultMaxAge      = 30 * 24 * time.Hour
	DefaultMaxBytes    = 256 << 20
	DefaultBufferBytes = 64 << 20
	DefaultPatience    = 250 * time.Millisecond
)

// spillMessage is the message of a process-log line that holds a record.
const spillMessage = "audit record"

// Callers test for these with errors.Is.
var (
	// ErrUnrecorded says that a decision must not be given out.
	ErrUnrecorded = errors.New("the decision could not be recorded")
	ErrNotFound   = errors.New("no such audit record")
	ErrPageToken  = errors.New("the token is not from a call with this filter")
)

// Options configures a Log. A zero field takes its default.
type Options struct {
	// Logger is the process log. It is given records whatever its level.
	Logger *slog.Logger
	// OnTrouble must not block. Trouble is logged in any case.
	OnTrouble func(store.Trouble)
	// MaxAge is how long records and hourly statistics are kept.
	MaxAge time.Duration
	// MaxBytes caps the records of all replicas; Trim says how they share it.
	MaxBytes int64
	// BufferBytes caps the records that wait for the store.
	BufferBytes int64
	// Patience is how long Append waits before it calls the store down.
	Patience time.Duration
}

// Status is the state of the write path, for metrics.
type Status struct {
	// Backlog and BacklogBytes count the records that wait for the store.
	Backlog      int
	BacklogBytes int64
	// Outage says that Append is not waiting for the store.
	Outage bool
	// Spilled counts the records ever written to the process log.
	Spilled int64
	// Overflowed counts the records that found the buffer full, and so will
	// never reach the store.
	Overflowed int64
}

// Log is one process's handle on the audit log. It is safe for concurrent use.
type Log struct {
	store   store.Store
	opts    Options
	writer  store.Writer
	streams map[store.Class]store.Stream
	counter *counter
	// pageBudget is how many entries a page may read.
	pageBudget int

	// These wake the goroutines that write, trim and index.
	writeDue, trimDue, indexDue chan struct{}
	stop                        context.CancelFunc
	running                     sync.WaitGroup

	// trimEvery is how many bytes this process may write before it trims.
	trimEvery atomic.Int64
	// trimming guards sizeAlerts: when each cause of trimming was last reported.
	trimming   sync.Mutex
	sizeAlerts map[string]time.Time

	// erasing guards unscrubbed: the streams that an erasure has yet to scrub.
	erasing    *semaphore.Weighted
	unscrubbed map[store.Stream]bool

	// writing is held during a write, and taken before mu. It guards recent and a sealed group's entries.
	writing sync.Mutex
	recent  recent

	// overflowing says that a full buffer has been reported, and the store has not caught up since.
	overflowing atomic.Bool

	mu sync.Mutex
	// offsets says where each stream's next entry goes.
	offsets map[store.Stream]int64
	last    store.Position
	queue   []*group
	status  Status
	closed  bool
}

// New starts a log on a store, which need not be reachable yet.
func New(s store.Store, opts Options) *Log {
	opts.Logger = cmp.Or(opts.Logger, slog.Default())
	opts.MaxAge = cmp.Or(opts.MaxAge, DefaultMaxAge)
	opts.MaxBytes = cmp.Or(opts.MaxBytes, DefaultMaxBytes)
	opts.BufferBytes = cmp.Or(opts.BufferBytes, DefaultBufferBytes)
	opts.Patience = cmp.Or(opts.Patience, DefaultPatience)
	writer := store.NewWriter()
	ctx, stop := context.WithCancel(context.Background())
	l := &Log{
		store: s, opts: opts, writer: writer, stop: stop, pageBudget: defaultPageBudget,
		counter:  newCounter(s, writer, opts.MaxAge),
		writeDue: make(chan struct{}, 1), trimDue: make(chan struct{}, 1), indexDue: make(chan struct{}, 1),
		sizeAlerts: map[string]time.Time{}, erasing: semaphore.NewWeighted(1), unscrubbed: map[store.Stream]bool{},
		streams: map[store.Class]store.Stream{}, offsets: map[store.Stream]int64{},
	}
	for _, class := range classes {
		l.streams[class] = writer.Stream(class)
	}
	l.trimEvery.Store(min(opts.MaxBytes/trimsPerFill, firstTrimBytes))
	l.running.Go(func() { l.indexLoop(ctx) })
	l.running.Go(func() { l.writeLoop(ctx) })
	l.running.Go(func() { l.trimLoop(ctx) })
	l.running.Go(func() { l.counter.flushLoop(ctx, opts.Logger) })
	return l
}

// Append sets the ID and Time of each record, and records it. It waits for at
// most Options.Patience, even if ctx has ended. Any error is ErrUnrecorded.
func (l *Log) Append(ctx context.Context, records ...*decision.Record) error {
	return l.Replace(ctx, "", records...)
}

// Replace is Append for records of which the first takes the place of a partial
// one that this Log wrote. With an empty id it replaces none.
func (l *Log) Replace(ctx context.Context, partialID string, records ...*decision.Record) error {
	if len(records) == 0 {
		return nil
	}
	entries := make([]buffered, len(records))
	for i, record := range records {
		body, err := encode(record)
		if err != nil {
			return fmt.Errorf("%w: %w", ErrUnrecorded, err)
		}
		entries[i] = buffered{store.Entry{Stream: l.streams[classOf(record)], Body: body}, HashUser(record.UserID), record.RuleSet}
	}
	if partialID != "" {
		if partial, ok := parseID(partialID); ok && partial.Stream == entries[0].Stream {
			entries[0].Replaces = partial.Position
		}
	}
	joined, err := l.enqueue(entries)
	if err != nil {
		return err
	}
	for i, record := range records {
		record.ID, record.Time = formatID(entries[i].Entry), entries[i].Position.Time()
	}
	l.counter.add(records)
	if joined != nil {
		<-joined.released
		if joined.stored {
			return nil
		}
	} else if !l.overflowing.Swap(true) {
		l.report(store.TroubleOverflow,
			"the replay buffer of %d bytes is full; until the store is back, further audit records are only in the process log", l.opts.BufferBytes)
	}
	return l.spill(ctx, records)
}

// spill goes to the handler itself, because a Logger hides a failed write.
func (l *Log) spill(ctx context.Context, records []*decision.Record) error {
	for _, record := range records {
		line := slog.NewRecord(record.Time, slog.LevelWarn, spillMessage, 0)
		line.AddAttrs(slog.Any("record", logged{record}))
		if err := l.opts.Logger.Handler().Handle(ctx, line); err != nil {
			return fmt.Errorf("%w: the store is down and the process log failed: %w", ErrUnrecorded, err)
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.status.Spilled += int64(len(records))
	return nil
}

// Status returns the present state of the write path.
func (l *Log) Status() Status {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.status
}

// Close refuses further records and writes out the backlog, for as long as ctx
// lasts. It does not close the store.
func (l *Log) Close(ctx context.Context) error {
	l.mu.Lock()
	l.closed = true
	l.mu.Unlock()
	for l.Status().Backlog > 0 && ctx.Err() == nil {
		time.Sleep(minRetryPause)
	}
	l.stop()
	l.running.Wait()

	l.mu.Lock()
	l.releaseAll()
	backlog := l.status.Backlog
	l.mu.Unlock()
	if backlog > 0 {
		return fmt.Errorf("%d audit records did not reach the store; they are in the process log", backlog)
	}
	confirming, cancel := context.WithTimeout(ctx, confirmInterval)
	defer cancel()
	if err := l.writeOnce(confirming, &group{}); err != nil {
		l.opts.Logger.Warn("cannot confirm that the store still has the last audit records", "error", err)
	}
	if err := l.counter.flush(ctx); err != nil {
		l.opts.Logger.Warn("cannot store the last statistics", "error", err)
	}
	return nil
}

func (l *Log) report(kind store.TroubleKind, format string, args ...any) {
	store.Trouble{Kind: kind, Message: fmt.Sprintf(format, args...)}.Report(l.opts.Logger, l.opts.OnTrouble)
}
