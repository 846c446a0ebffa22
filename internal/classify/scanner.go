package classify

import (
	"math"
	"math/bits"
	"slices"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/text/fold"
)

// Passage is a part of a text that reached a level in one column.
type Passage struct {
	Column string
	// Start and End count bytes of the text's Full view.
	Start, End int
	Points     float64
	Level      Level
}

// Score maps the points to a number from 0 to 1.
func (p Passage) Score() float64 { return 1 / (1 + math.Exp(EvenOdds-p.Points)) }

// columnSet has a bit for each of a model's columns.
type columnSet uint16

// span is the number of columns from its first to its last.
func (set columnSet) span() int { return bits.Len16(uint16(set)) - bits.TrailingZeros16(uint16(set)) }

// Passages returns the passages of all columns that share a file with the named
// one, and perhaps of others. It may leave out those below the least level for a text
// of its length. The result is kept on the text for the next caller, and must not be changed.
func (m *Model) Passages(text *fold.Text, stage decision.Stage, name string, least Level) []Passage {
	// A user's text meets every builtin, so one pass serves all.
	set := m.selectColumns(stage, func(c *column) bool { return c.Levels.Wide > 0 })
	if stage != decision.StageInput || set.span() > MostColumns {
		set &= m.sameFile(name)
	}
	key := uint64(set)<<8 | uint64(least)
	if passages, ok := text.Kept(m, key).([]Passage); ok {
		return passages
	}
	words, _ := text.Words()
	s := m.scan(set, least, len(words))
	defer m.scanners.Put(s)
	passages := s.Finish(text)
	text.Keep(m, key, passages)
	return passages
}

func (m *Model) sameFile(name string) (set columnSet) {
	named := slices.IndexFunc(m.columns, func(c column) bool { return c.Name == name })
	for i := range m.columns {
		if named >= 0 && m.columns[i].file == m.columns[named].file {
			set |= 1 << i
		}
	}
	return set
}

// Points returns the score of a text's best passage in one column, and never less than 0.
func (m *Model) Points(text string, stage decision.Stage, name string) (points float64) {
	t, s := fold.NewText(text), m.scan(m.named(stage, name), 0, 0)
	defer m.scanners.Put(s)
	defer t.Release()
	s.Finish(t)
	for i := range s.scorers {
		points = max(points, s.scorers[i].highest)
	}
	return points
}

func (m *Model) selectColumns(stage decision.Stage, wanted func(*column) bool) (set columnSet) {
	for i := range m.columns {
		if c := &m.columns[i]; c.appliesAt(stage) && wanted(c) {
			set |= 1 << i
		}
	}
	return set
}

// Scanner follows one text, reading each word once. The passages that it finds
// do not depend on how the text arrives.
type Scanner struct {
	model *Model
	// firstColumn is the one in lane 0.
	firstColumn int
	trackers    []tracker
	scorers     []scorer
	batch       batch
	limits      limits
}

// A batch is the latest words of a text, with their weights.
type batch struct {
	extractor
	// previous is the word before them.
	previous fold.Word
	// totals has each word's weights, counting from laneZero.
	totals [batchWords]lanes
	// If linked, first starts the list of each word's features.
	first  [batchWords]uint16
	linked bool
	// last says that no words follow.
	last bool
}

// Scan returns a scanner of the named columns of one file, for a text that is checked at the given stage.
func (m *Model) Scan(stage decision.Stage, names ...string) *Scanner {
	return m.scan(m.named(stage, names...), Wide, 0)
}

func (m *Model) named(stage decision.Stage, names ...string) columnSet {
	return m.selectColumns(stage, func(c *column) bool { return slices.Contains(names, c.Name) }) & m.sameFile(names[0])
}

// scan passes over what cannot reach the least level in a text of that many words. With 0, it passes over nothing.
func (m *Model) scan(set columnSet, least Level, words int) *Scanner {
	s, reused := m.scanners.Get().(*Scanner)
	if !reused {
		s = &Scanner{model: m}
	}
	s.batch.previous, s.trackers, s.scorers = fold.Word{Hash: fold.StopHash}, s.trackers[:0], s.scorers[:0]
	s.firstColumn, s.limits = min(bits.TrailingZeros16(uint16(set)), mostMerged-MostColumns), limits{}
	var kinds Features
	lastFile := -1
	for i := range m.columns {
		if set>>i&1 == 0 {
			continue
		}
		c := &m.columns[i]
		file := m.files[c.file]
		if c.file != lastFile && file.Features&(ConceptPairs|ConceptTriples) != 0 {
			s.trackers = append(s.trackers, newTracker(file.Features, file.Concepts))
		}
		kinds, lastFile = kinds|file.Features, c.file
		s.scorers = slices.Grow(s.scorers, 1)[:len(s.scorers)+1]
		scorer := &s.scorers[len(s.scorers)-1]
		scorer.reset(c, i-s.firstColumn, c.LevelsFor(words).from(least), file.Features&CountOnce != 0)
		s.limits.set(scorer.lane, c.toll, scorer.least)
	}
	s.batch.reset(kinds)
	return s
}

// Advance takes the text so far, and returns the new passages that no further
// text can change. Every later one starts at or after undecided.
func (s *Scanner) Advance(text *fold.Text) (passages []Passage, undecided int) {
	words, settled := text.Words()
	folded := text.View(fold.Full).Text
	passages = s.readWords(folded, words[:settled], false)
	undecided = len(folded)
	if last := s.batch.previous; last.Hash != fold.StopHash {
		undecided = int(last.Start)
	} else if settled < len(words) {
		undecided = int(words[settled].Start)
	} else if len(folded) > 0 && folded[len(folded)-1] == '\\' {
		undecided-- // it may start an escaped line break
	}
	for i := range s.scorers {
		undecided = min(undecided, s.scorers[i].undecided())
	}
	return passages, undecided
}

// Finish takes the whole text, and returns the passages not yet returned.
func (s *Scanner) Finish(text *fold.Text) []Passage {
	if len(s.scorers) == 0 {
		return nil
	}
	words, _ := text.Words()
	passages := s.readWords(text.View(fold.Full).Text, words, true)
	for i := range s.scorers {
		passages = s.scorers[i].finish(passages)
	}
	return passages
}

func (s *Scanner) readWords(folded string, words []fold.Word, complete bool) (passages []Passage) {
	b := &s.batch
	for next := range slices.Chunk(words[b.before+len(b.words):], batchWords) {
		b.read(folded, next)
		b.last = complete && b.before+len(next) == len(words)
		for i := range s.trackers {
			s.trackers[i].read(&b.extractor)
		}
		b.weigh(s.model, s.firstColumn)
		reached := s.limits.peaks(b.totals[:len(next)])
		for i := range s.scorers {
			passages = s.scorers[i].read(b, reached, passages)
		}
		b.previous = next[len(next)-1]
	}
	return passages
}

// weigh looks up the features, and adds them up by word.
func (b *batch) weigh(m *Model, firstColumn int) {
	features := b.features
	if m.weights != nil {
		m.weights.lookUp(features, firstColumn)
	} else {
		for i := range features {
			features[i].weights = uint64(m.format1.get(features[i].hash) >> (8 * firstColumn))
		}
	}
	for i := range b.words {
		b.totals[uint8(i)] = lanes{zeros, zeros}
	}
	for i := range features {
		b.totals[features[i].word].add(features[i].weights)
	}
	b.linked = false
}

// firstFeature returns 1 + the index of a word's first feature, or 0. Few batches are asked.
func (b *batch) firstFeature(word int) uint16 {
	if !b.linked {
		b.first, b.linked = [batchWords]uint16{}, true
		for i := len(b.features) - 1; i >= 0; i-- {
			f := &b.features[i]
			f.next, b.first[f.word] = b.first[f.word], uint16(i+1)
		}
	}
	return b.first[word]
}
