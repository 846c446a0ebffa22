package audit

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"
)

// ErrStatsQuery says that a StatsQuery cannot be answered as it stands.
var ErrStatsQuery = errors.New("invalid statistics query")

// StatsQuery asks for the statistics of all replicas.
type StatsQuery struct {
	// Since defaults to a day before Until, and Until to now. The range grows
	// to whole minutes or, if Step is whole hours, to whole hours.
	Since, Until time.Time
	// Step is the width of a bucket, by default an hour. Buckets are counted
	// from Since, so days can begin at a local midnight. A step that is not whole
	// hours must be whole minutes, and reaches back only for MinuteStatsAge.
	Step time.Duration
	// RuleSets selects any of these. None selects all.
	RuleSets []string
}

// Bucket is the statistics of one rule set for one step.
type Bucket struct {
	Start   time.Time
	RuleSet string
	Counts
}

// Stats returns the buckets that are not empty, in order of time and rule set.
// It reads no record. Other replicas' last five seconds may be missing.
func (l *Log) Stats(ctx context.Context, query StatsQuery) ([]Bucket, error) {
	now := time.Now()
	step := cmp.Or(query.Step, time.Hour)
	until := cmp.Or(query.Until, now)
	since := cmp.Or(query.Since, until.Add(-24*time.Hour))
	width := time.Minute
	if step%time.Hour == 0 {
		width = time.Hour
	}
	switch {
	case step < 0 || step%time.Minute != 0:
		return nil, fmt.Errorf("%w: the step is %v; use whole minutes", ErrStatsQuery, step)
	case since.After(until):
		return nil, fmt.Errorf("%w: it starts after it ends", ErrStatsQuery)
	case width == time.Minute && now.Sub(since) > MinuteStatsAge+time.Minute:
		return nil, fmt.Errorf("%w: minutes are kept for %v; start later, or use a step of whole hours", ErrStatsQuery, MinuteStatsAge)
	}
	// A store that is full can still be read.
	if err := l.counter.flush(ctx); err != nil {
		l.opts.Logger.Debug("cannot store statistics yet", "error", err)
	}

	// Bound the work by what can be there, whatever range was asked for.
	from := slices.MaxFunc([]time.Time{since, now.Add(-l.counter.age(width))}, time.Time.Compare)
	to := slices.MinFunc([]time.Time{until, now.Add(width)}, time.Time.Compare)
	tallies, err := l.store.Tallies(ctx, width, from.Truncate(width), to)
	if err != nil {
		return nil, err
	}
	origin, seconds := since.Truncate(width).Unix(), int64(step/time.Second)
	sums := countsBy[bucketKey]{}
	for _, tally := range tallies {
		var counted map[string]Counts
		if err := json.Unmarshal(tally.Body, &counted); err != nil {
			return nil, fmt.Errorf("the statistics of %v are damaged: %w", tally.Start, err)
		}
		start := tally.Start.Unix() - (tally.Start.Unix()-origin)%seconds
		for name, counts := range counted {
			if len(query.RuleSets) == 0 || slices.Contains(query.RuleSets, name) {
				sums.of(bucketKey{start, name}).Add(&counts)
			}
		}
	}
	var buckets []Bucket
	for key, counts := range sums {
		buckets = append(buckets, Bucket{Start: time.Unix(key.start, 0).UTC(), RuleSet: key.ruleSet, Counts: *counts})
	}
	slices.SortFunc(buckets, func(a, b Bucket) int {
		return cmp.Or(a.Start.Compare(b.Start), cmp.Compare(a.RuleSet, b.RuleSet))
	})
	return buckets, nil
}
