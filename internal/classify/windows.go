package classify

// Windows finds, for each weight added, the window of at most a given length
// that ends there and has the largest sum. It keeps a queue of the starts that
// could still be best, so each weight costs constant time on average.
type Windows struct {
	length, total int
	head, tail    uint
	// base makes positions grow from one text to the next, so that counted needs no clearing.
	base, latest int
	starts       [LongestWindow]windowStart
	// counted is a cache of the features that have lately added to a sum.
	counted *[256]countedFeature
}

type windowStart struct {
	position, mark int32
	totalBefore    int
}

type countedFeature struct {
	feature  uint32
	position int
}

// Reset makes w ready for a new text.
func (w *Windows) Reset(length int) {
	w.length, w.total, w.head, w.tail, w.base = length, 0, 0, 0, w.latest+1
}

// Add returns the best window's sum, and the mark given with its first weight.
// While no window is building, positions with no positive weight may be left out.
func (w *Windows) Add(position, weight, mark int) (sum, firstMark int) {
	if w.head == w.tail && weight <= 0 {
		return weight, mark
	}
	w.starts[w.tail%LongestWindow] = windowStart{int32(position), int32(mark), w.total}
	w.tail++
	w.total += weight
	best := w.starts[w.head%LongestWindow]
	if position+1-int(best.position) >= w.length {
		w.head++
	}
	for w.tail != w.head && w.starts[(w.tail-1)%LongestWindow].totalBefore >= w.total {
		w.tail--
	}
	return w.total - best.totalBefore, int(best.mark)
}

// earliest returns the mark of the first weight that a later best window could hold.
func (w *Windows) earliest() (mark int, ok bool) {
	return int(w.starts[w.head%LongestWindow].mark), w.head != w.tail
}

// Repeats reports whether the best window so far already holds a feature of
// the next weight. Saying a thing twice is no more evidence than saying it once.
func (w *Windows) Repeats(position int, feature uint32) bool {
	if w.counted == nil {
		w.counted = new([256]countedFeature)
	}
	start := position
	if w.head != w.tail {
		start = int(w.starts[w.head%LongestWindow].position)
	}
	slot := &w.counted[uint8(feature)]
	if slot.feature == feature && slot.position >= w.base+start {
		return true
	}
	w.latest = w.base + position
	*slot = countedFeature{feature, w.latest}
	return false
}
