package detect

import (
	"cmp"
	"slices"
	"sort"
)

// Except returns detector without the hits that a hit of exceptions overlaps.
// The exceptions run only once there is a hit to drop, so they cost ordinary
// text nothing and never hold it back in a stream.
func Except(detector, exceptions Streamer) Streamer {
	return ExceptByOwner(detector, map[int]Streamer{0: exceptions})
}

// Outside drops, in place, the hits that one of others overlaps.
func Outside(hits, others []Hit) []Hit {
	var covered cover
	covered.add(slices.Clone(others))
	return slices.DeleteFunc(hits, covered.overlaps)
}

// ExceptByOwner is Except with other exceptions for each owner of a hit.
func ExceptByOwner(detector Streamer, exceptions map[int]Streamer) Streamer {
	return &except{detector: detector, exceptions: exceptions}
}

type except struct {
	detector   Streamer
	exceptions map[int]Streamer
}

func (e *except) Find(s *Subject) []Hit {
	hits := e.detector.Find(s)
	if len(hits) == 0 {
		return nil
	}
	excused := map[int]*cover{}
	return slices.DeleteFunc(hits, func(hit Hit) bool {
		exceptions := e.exceptions[hit.Owner]
		if exceptions == nil {
			return false
		}
		if excused[hit.Owner] == nil {
			excused[hit.Owner] = new(cover)
			excused[hit.Owner].add(exceptions.Find(s))
		}
		return excused[hit.Owner].overlaps(hit)
	})
}

func (e *except) Watch(s *Subject) Watcher {
	advance, queues := e.detector.Watch(s), map[int]*exceptQueue{}
	return func() (hits []Hit, undecided int) {
		found, undecided := advance()
		for _, hit := range found {
			exceptions := e.exceptions[hit.Owner]
			if exceptions == nil {
				hits = append(hits, hit)
				continue
			}
			if queues[hit.Owner] == nil {
				queues[hit.Owner] = &exceptQueue{exceptions: exceptions.Watch(s)}
			}
			queues[hit.Owner].add(hit)
		}
		for _, queue := range queues {
			hits = append(hits, queue.release()...)
			if len(queue.waiting) > 0 {
				undecided = min(undecided, queue.earliest)
			}
		}
		return hits, undecided
	}
}

// An exceptQueue holds one owner's hits until its exceptions are decided.
type exceptQueue struct {
	exceptions Watcher
	excused    cover
	// waiting holds, by their ends, the hits that an exception may yet overlap.
	waiting []Hit
	// earliest is at or before the start of every waiting hit.
	earliest int
}

func (q *exceptQueue) add(hit Hit) {
	if len(q.waiting) == 0 || hit.Start < q.earliest {
		q.earliest = hit.Start
	}
	at := sort.Search(len(q.waiting), func(i int) bool { return q.waiting[i].End > hit.End })
	q.waiting = slices.Insert(q.waiting, at, hit)
}

func (q *exceptQueue) release() []Hit {
	if len(q.waiting) == 0 {
		return nil
	}
	excuses, settled := q.exceptions()
	q.excused.add(excuses)
	done := sort.Search(len(q.waiting), func(i int) bool { return q.waiting[i].End > settled })
	hits := slices.DeleteFunc(slices.Clone(q.waiting[:done]), q.excused.overlaps)
	q.waiting = q.waiting[done:]
	if done > 0 && len(q.waiting) > 0 {
		q.earliest = slices.MinFunc(q.waiting, byStart).Start
	}
	return hits
}

func byStart(a, b Hit) int { return cmp.Compare(a.Start, b.Start) }

// A cover is a set of bytes, as spans that are in order and do not overlap.
type cover []span

type span struct{ start, end int }

func (c *cover) add(hits []Hit) {
	slices.SortFunc(hits, byStart) // so that each goes in near the end
	for _, hit := range hits {
		if hit.Start == hit.End {
			continue
		}
		merged, first := span{hit.Start, hit.End}, c.firstEndingAfter(hit.Start)
		last := first
		for ; last < len(*c) && (*c)[last].start < hit.End; last++ {
			merged = span{min(merged.start, (*c)[last].start), max(merged.end, (*c)[last].end)}
		}
		*c = slices.Replace(*c, first, last, merged)
	}
}

func (c *cover) firstEndingAfter(offset int) int {
	return sort.Search(len(*c), func(i int) bool { return (*c)[i].end > offset })
}

func (c *cover) overlaps(hit Hit) bool {
	i := c.firstEndingAfter(hit.Start)
	return i < len(*c) && (*c)[i].start < hit.End
}
