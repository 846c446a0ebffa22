package classify

// lanes holds a 16-bit number for each of eight columns, so that two additions serve them all.
type lanes struct{ even, odd uint64 }

const (
	eachLane = 0x0001000100010001
	// laneZero is added to a number that may be negative.
	laneZero = 0x8000
	zeros    = laneZero * eachLane
)

// add takes a signed byte for each lane.
func (l *lanes) add(weights uint64) {
	const signs, lowBytes, bias = 0x8080808080808080, 0xFF * eachLane, 0x80 * eachLane
	weights ^= signs
	l.even += weights&lowBytes - bias
	l.odd += weights>>8&lowBytes - bias
}

func (l lanes) at(lane int) int {
	if lane&1 != 0 {
		l.even = l.odd
	}
	return int(uint16(l.even >> (lane & 6 * 8)))
}

func (l *lanes) set(lane, value int) {
	half := &l.even
	if lane&1 != 0 {
		half = &l.odd
	}
	*half |= uint64(value) << (lane & 6 * 8)
}

// limits are what peaks compares with.
type limits struct{ toll, headroom lanes }

// set fills a lane that is 0. Lowering either number only makes peaks report more.
func (l *limits) set(lane, toll, least int) {
	const most = laneZero / 4
	l.toll.set(lane, min(toll, most))
	l.headroom.set(lane, laneZero-min(least, most))
}

// peaks runs sum = max(0, sum + total - toll) in every lane. In the result, a
// lane is at least laneZero if its sum ever reached the least. A sum overflows
// only after that, and its carry can only make its neighbour report more.
func (l limits) peaks(totals []lanes) (seen lanes) {
	var even, odd uint64
	for _, total := range totals {
		even, odd = atLeastZero(even+(total.even-l.toll.even)), atLeastZero(odd+(total.odd-l.toll.odd))
		seen.even |= even + l.headroom.even
		seen.odd |= odd + l.headroom.odd
	}
	return seen
}

// atLeastZero takes four numbers that count from laneZero, and returns them counting from 0.
func atLeastZero(four uint64) uint64 {
	positive := four & zeros
	return four & (positive - positive>>15)
}
