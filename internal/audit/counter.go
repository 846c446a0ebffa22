package audit

import (
	"context"
	"encoding/json"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/moderatord/moderatord/internal/async/wait"
	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/store"
)

const (
	flushInterval = 5 * time.Second
	// MinuteStatsAge is how long statistics are kept by the minute.
	MinuteStatsAge = 24 * time.Hour
	// totalsGrace is how long after a period's end its totals stay in memory.
	// A record is counted moments after it is given its time.
	totalsGrace = 10 * time.Minute
)

// countsBy holds Counts by key. By rule set, it is the body of a tally.
type countsBy[K comparable] map[K]*Counts

func (c countsBy[K]) of(key K) *Counts {
	if c[key] == nil {
		c[key] = &Counts{}
	}
	return c[key]
}

// bucketKey is a rule set in the stretch of time that starts at a Unix second.
type bucketKey struct {
	start   int64
	ruleSet string
}

type period struct {
	width time.Duration
	start time.Time
}

type runningTotal struct {
	counts countsBy[string]
	stored bool
}

// counter keeps this process's statistics. It stores running totals rather
// than increments, so a write that is repeated counts nothing twice.
type counter struct {
	store  store.Store
	writer store.Writer
	maxAge time.Duration

	mu sync.Mutex
	// unflushed holds what was counted since the last flush, by the minute.
	unflushed countsBy[bucketKey]

	// lost says that the store may have lost totals, so all are written again.
	lost atomic.Bool
	// flushing guards totals, and is held while the store is written.
	flushing *semaphore.Weighted
	totals   map[period]*runningTotal
}

func newCounter(s store.Store, writer store.Writer, maxAge time.Duration) *counter {
	return &counter{
		store: s, writer: writer, maxAge: maxAge,
		unflushed: countsBy[bucketKey]{}, flushing: semaphore.NewWeighted(1), totals: map[period]*runningTotal{},
	}
}

func (c *counter) add(records []*decision.Record) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, record := range records {
		if !record.Partial && record.Stage != decision.StageErasure {
			c.unflushed.of(bucketKey{record.Time.Unix() / 60 * 60, record.RuleSet}).count(record)
		}
	}
}

func (c *counter) flushLoop(ctx context.Context, logger *slog.Logger) {
	for wait.For(ctx, flushInterval) {
		attempt, cancel := context.WithTimeout(ctx, storeTimeout)
		if err := c.flush(attempt); err != nil {
			logger.Debug("cannot store statistics yet", "error", err)
		}
		cancel()
	}
}

func (c *counter) flush(ctx context.Context) error {
	if err := c.flushing.Acquire(ctx, 1); err != nil {
		return err
	}
	defer c.flushing.Release(1)
	c.mergeUnflushed()
	if c.lost.Swap(false) {
		for _, total := range c.totals {
			total.stored = false
		}
	}
	for p, total := range c.totals {
		end := p.start.Add(p.width)
		if !total.stored {
			body, err := json.Marshal(total.counts)
			if err != nil {
				return err
			}
			tally := store.Tally{Width: p.width, Start: p.start, Writer: c.writer, Body: body}
			if err := c.store.PutTally(ctx, tally, end.Add(c.age(p.width))); err != nil {
				return err
			}
			total.stored = true
		}
		if time.Since(end) > totalsGrace {
			delete(c.totals, p)
		}
	}
	return nil
}

func (c *counter) mergeUnflushed() {
	c.mu.Lock()
	unflushed := c.unflushed
	c.unflushed = countsBy[bucketKey]{}
	c.mu.Unlock()
	for minute, counts := range unflushed {
		for _, width := range []time.Duration{time.Minute, time.Hour} {
			p := period{width, time.Unix(minute.start, 0).UTC().Truncate(width)}
			if c.totals[p] == nil {
				c.totals[p] = &runningTotal{counts: countsBy[string]{}}
			}
			c.totals[p].stored = false
			c.totals[p].counts.of(minute.ruleSet).Add(counts)
		}
	}
}

// age returns how long tallies of a width are kept.
func (c *counter) age(width time.Duration) time.Duration {
	if width == time.Minute {
		return min(MinuteStatsAge, c.maxAge)
	}
	return c.maxAge
}
