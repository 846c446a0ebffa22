package classify

// Windows finds, for each weight added, the window of at most length weights
// that ends there and has the largest sum. It keeps a queue of the starts that
// could still be best, so each weight costs constant time on average.
type Windows struct {
	Length     int
	position   int
	total      int
	starts     [LongestWindow]windowStart
	head, tail uint
	// counted is a cache of the features that have lately added to a sum.
	counted [256]struct {
		feature  uint32
		position int32
	}
}

type windowStart struct{ position, totalBefore, mark int }

// Add returns the best window's sum, and the mark given with its first weight.
func (w *Windows) Add(weight, mark int) (sum, firstMark int) {
	if w.head == w.tail && weight <= 0 {
		w.position++
		return weight, mark // as for most words of ordinary text
	}
	w.starts[w.tail%LongestWindow] = windowStart{w.position, w.total, mark}
	w.tail++
	w.position++
	w.total += weight
	best := w.starts[w.head%LongestWindow]
	if w.position-best.position >= w.Length {
		w.head++
	}
	for w.tail != w.head && w.starts[(w.tail-1)%LongestWindow].totalBefore >= w.total {
		w.tail--
	}
	return w.total - best.totalBefore, best.mark
}

// earliest returns the mark of the first weight that a later best window could hold.
func (w *Windows) earliest() (mark int, ok bool) {
	return w.starts[w.head%LongestWindow].mark, w.head != w.tail
}

// Repeats reports whether the best window so far already holds a feature of
// the next weight. Saying a thing twice is no more evidence than saying it once.
func (w *Windows) Repeats(feature uint32) bool {
	start := w.position
	if w.head != w.tail {
		start = w.starts[w.head%LongestWindow].position
	}
	slot := &w.counted[uint8(feature)]
	if slot.feature == feature && int(slot.position) >= start {
		return true
	}
	slot.feature, slot.position = feature, int32(w.position)
	return false
}
