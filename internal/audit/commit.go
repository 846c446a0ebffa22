package audit

// Group commit: while one group of records is being written, the next one
// fills. No timer delays a group, so a lone record is written at once. The
// queue of groups is also the replay buffer, which keeps each stream in order.

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"time"

	"github.com/moderatord/moderatord/internal/async/wait"
	"github.com/moderatord/moderatord/internal/store"
)

const (
	// A group is bounded so that replaying it holds Redis for milliseconds.
	maxGroupEntries = 512
	maxGroupBytes   = 1 << 20

	storeTimeout  = 5 * time.Second
	minRetryPause = 10 * time.Millisecond
	maxRetryPause = 500 * time.Millisecond
)

// group is the entries of one write. Log.mu guards it until it is sealed.
type group struct {
	entries []buffered
	bytes   int64
	opened  time.Time
	sealed  bool
	// timeout declares an outage. It is nil once the group has been released.
	timeout *time.Timer
	// released ends the wait of Append, which then reads stored.
	released chan struct{}
	stored   bool
}

func (g *group) release(stored bool) {
	if g.timeout != nil {
		g.timeout.Stop()
		g.timeout, g.stored = nil, stored
		close(g.released)
	}
}

// enqueue gives the entries their positions, and returns the group that they have
// joined, or nil if the buffer is full.
func (l *Log) enqueue(entries []buffered) (*group, error) {
	now := store.PositionAt(time.Now())
	// The last quarter of the buffer is kept for blocks and rewrites.
	capacity, size := l.opts.BufferBytes/4*3, int64(0)
	for _, entry := range entries {
		size += entry.Size()
		if entry.Stream.Class() == store.Acted {
			capacity = l.opts.BufferBytes
		}
	}

	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return nil, fmt.Errorf("%w: the audit log is closed", ErrUnrecorded)
	}
	for i := range entries {
		l.last = max(now, l.last+1)
		entries[i].Position = l.last
	}
	if l.status.BacklogBytes+size > capacity {
		l.status.Overflowed += int64(len(entries))
		return nil, nil
	}
	g := l.openGroup()
	for _, entry := range entries {
		entry.Offset = l.offsets[entry.Stream]
		l.offsets[entry.Stream] += entry.Size()
		g.entries = append(g.entries, entry)
	}
	g.bytes += size
	l.status.Backlog += len(entries)
	l.status.BacklogBytes += size
	return g, nil
}

func (l *Log) openGroup() *group {
	if len(l.queue) > 0 {
		g := l.queue[len(l.queue)-1]
		// Once an outage is over, callers must wait for the store again, so they join no released group.
		usable := g.timeout != nil || l.status.Outage
		if usable && !g.sealed && len(g.entries) < maxGroupEntries && g.bytes < maxGroupBytes {
			return g
		}
	}
	g := &group{opened: time.Now(), released: make(chan struct{})}
	if l.status.Outage {
		close(g.released)
	} else {
		g.timeout = time.AfterFunc(l.opts.Patience, func() { l.beginOutage(g) })
	}
	l.queue = append(l.queue, g)
	wait.Signal(l.writeDue)
	return g
}

func (l *Log) beginOutage(late *group) {
	l.mu.Lock()
	begins := late.timeout != nil
	if begins {
		l.status.Outage = true
		l.releaseAll()
	}
	l.mu.Unlock()
	if begins {
		l.report(store.TroubleOutage, "the store has taken no audit record for %v; records go to the process log and a replay buffer",
			l.opts.Patience)
	}
}

func (l *Log) releaseAll() {
	for _, g := range l.queue {
		g.release(false)
	}
}

func (l *Log) writeLoop(ctx context.Context) {
	var untrimmed int64
	var unindexed int
	idle := time.NewTicker(confirmInterval)
	defer idle.Stop()
	for {
		g := l.sealFirst()
		if g == nil {
			select {
			case <-l.writeDue:
			case <-idle.C:
				_ = l.writeOnce(ctx, &group{}) // the next tick tries again
			case <-ctx.Done():
				return
			}
			continue
		}
		if !l.write(ctx, g) {
			return
		}
		if l.finishFirst() {
			l.report(store.TroubleRecovered, "the store takes audit records again, and the replay buffer has been written")
		}
		runtime.Gosched() // under load, checks that are ready to run join the next write
		untrimmed, unindexed = untrimmed+g.bytes, unindexed+len(g.entries)
		if untrimmed > l.trimEvery.Load() {
			untrimmed = 0
			wait.Signal(l.trimDue)
		}
		if unindexed >= segmentRecords {
			unindexed = 0
			wait.Signal(l.indexDue)
		}
	}
}

func (l *Log) sealFirst() *group {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.queue) == 0 {
		return nil
	}
	l.queue[0].sealed = true
	return l.queue[0]
}

// write repeats until the store has the entries, or ctx ends.
func (l *Log) write(ctx context.Context, g *group) bool {
	full := false
	for pause := minRetryPause; ; pause = min(2*pause, maxRetryPause) {
		err := l.writeOnce(ctx, g)
		if errors.Is(err, store.ErrFull) {
			wait.Signal(l.trimDue)
		}
		switch {
		case err == nil:
			return true
		case errors.Is(err, store.ErrFull) && !full:
			full = true
			l.report(store.TroubleFull, "audit records cannot be stored: %v; make room, or lower the audit log's size limit", err)
		case pause == minRetryPause:
			l.opts.Logger.Warn("cannot store audit records; retrying", "error", err)
		}
		if !wait.For(ctx, pause) {
			return false
		}
	}
}

// finishFirst reports whether the group that was just written ends an outage.
func (l *Log) finishFirst() (recovered bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	g := l.queue[0]
	l.queue[0] = nil
	l.queue = l.queue[1:]
	l.status.Backlog -= len(g.entries)
	l.status.BacklogBytes -= g.bytes
	g.release(true)
	// Under load the queue is never empty, so it is enough that its oldest group is recent.
	if len(l.queue) == 0 || time.Since(l.queue[0].opened) < l.opts.Patience/4 {
		recovered = l.status.Outage
		l.status.Outage = false
		l.overflowing.Store(false)
	}
	return recovered
}
