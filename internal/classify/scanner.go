package classify

import (
	"sync"

	"github.com/moderatord/moderatord/internal/decision"
)

// Passage is a part of a folded text that reached the unsure threshold.
type Passage struct {
	Start, End int
	// Score is from 0 to 1.
	Score float64
	Sure  bool
}

// Scanner follows one folded text, reading each token once. The passages that
// it finds do not depend on how the text arrives.
type Scanner struct {
	model      *Model
	channel    int
	thresholds thresholds
	tokens     tokenizer
	features   extractor
	windows    Windows
	// lead is where a passage that began with the next token would start: a
	// token earlier, since a pair of words is weighed at the second. It is
	// negative at the start of a sentence.
	lead int
	// open is the best passage since the sum was last at zero, if peak is set.
	open    Passage
	peak    int
	highest int
}

// Scan returns a scanner for a text that is checked at the given stage.
func (m *Model) Scan(stage decision.Stage) *Scanner {
	c := ChannelOf(stage)
	return &Scanner{
		model: m, channel: c, thresholds: m.header.Thresholds[c], lead: -1,
		features: newExtractor(m.header.Features, m.concepts),
		windows:  Windows{Length: int(m.header.Window)},
	}
}

// Advance takes the text so far, and returns the new passages that no further
// text can change. Every later one starts at or after undecided.
func (s *Scanner) Advance(folded string) (passages []Passage, undecided int) {
	passages = s.read(folded, false)
	undecided = s.tokens.offset
	if s.lead >= 0 {
		undecided = s.lead
	}
	if start, building := s.windows.earliest(); building {
		undecided = start
	}
	if s.peak > 0 {
		undecided = min(undecided, s.open.Start)
	}
	return passages, undecided
}

// Finish takes the whole text, and returns the passages not yet returned.
func (s *Scanner) Finish(folded string) []Passage {
	return s.close(s.read(folded, true))
}

// A batch holds some tokens and their features, so that the weights can be
// fetched in one loop, whose cache misses overlap.
type batch struct {
	tokens [32]token
	// ends says where each token's features end.
	ends     [32]int
	features [3 * mostFeatures]uint64
	weights  [3 * mostFeatures]uint32
}

var batches = sync.Pool{New: func() any { return new(batch) }}

func (s *Scanner) read(folded string, complete bool) (passages []Passage) {
	b, _ := batches.Get().(*batch)
	defer batches.Put(b)
	shift, once := 8*s.channel&15, s.model.header.Features&CountOnce != 0
	for more := true; more; {
		count, features := 0, b.features[:0]
		for ; count < len(b.tokens) && len(features) <= len(b.features)-mostFeatures; count++ {
			b.tokens[count], more = s.tokens.next(folded, complete)
			if !more {
				break
			}
			features = s.features.conceptual(s.features.lexical(features, folded, b.tokens[count]))
			b.ends[count] = len(features)
		}
		s.model.weights.getAll(features, b.weights[:])
		at := 0
		for i := range count {
			weight := -int(s.model.header.Toll)
			for ; at < b.ends[i]; at++ {
				if w := int(int8(b.weights[at] >> shift)); !once || w <= 0 || !s.windows.Repeats(uint32(features[at])) {
					weight += w
				}
			}
			passages = s.weigh(&b.tokens[i], weight, passages)
		}
	}
	return passages
}

func (s *Scanner) weigh(t *token, weight int, passages []Passage) []Passage {
	if s.lead < 0 {
		s.lead = t.start
	}
	sum, start := s.windows.Add(weight, s.lead)
	s.lead = t.start
	if t.hash == stopHash {
		s.lead = -1
	}
	s.highest = max(s.highest, sum)
	if sum >= int(s.thresholds.Unsure) {
		s.extend(sum, weight, start, t.end)
	} else if sum <= 0 && s.peak > 0 {
		return s.close(passages)
	}
	return passages
}

// extend keeps the best window or, once one is sure, all the sure ones.
func (s *Scanner) extend(sum, weight, start, end int) {
	sure := sum >= int(s.thresholds.Sure)
	switch {
	case s.open.Sure:
		if sure && weight > 0 {
			s.open.End = end
		}
	case sum > s.peak:
		s.open = Passage{Start: start, End: end, Sure: sure}
	}
	s.peak = max(s.peak, sum)
}

func (s *Scanner) close(passages []Passage) []Passage {
	if s.peak > 0 {
		s.open.Score = likelihood(s.peak)
		passages = append(passages, s.open)
		s.open, s.peak = Passage{}, 0
	}
	return passages
}
