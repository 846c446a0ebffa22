package engine

import "container/heap"

// A redactionQueue holds a stream's redactions until no later hit can merge
// with them. Each passes through it once, however long the stream is held.
type redactionQueue struct {
	waiting earliestFirst
	// open is the latest run of overlapping hits, which ends at openEnd.
	open    []hit
	openEnd int
}

func (q *redactionQueue) add(h hit) { heap.Push(&q.waiting, h) }

// takeBefore is told that no more hits will start before undecided. It returns
// the offset up to which the text is final, and the hits not yet taken up to it.
func (q *redactionQueue) takeBefore(undecided int) (hits []hit, end int) {
	for len(q.waiting) > 0 && q.waiting[0].Start < undecided {
		h := heap.Pop(&q.waiting).(hit)
		if h.Start >= q.openEnd {
			hits, q.open = append(hits, q.open...), nil
		}
		q.open, q.openEnd = append(q.open, h), max(q.openEnd, h.End)
	}
	if len(q.open) > 0 && q.openEnd > undecided {
		return hits, q.open[0].Start
	}
	hits, q.open = append(hits, q.open...), nil
	return hits, undecided
}

type earliestFirst []hit

func (e earliestFirst) Len() int           { return len(e) }
func (e earliestFirst) Less(i, j int) bool { return e[i].Start < e[j].Start }
func (e earliestFirst) Swap(i, j int)      { e[i], e[j] = e[j], e[i] }
func (e *earliestFirst) Push(x any)        { *e = append(*e, x.(hit)) }

func (e *earliestFirst) Pop() any {
	last := (*e)[len(*e)-1]
	*e = (*e)[:len(*e)-1]
	return last
}
