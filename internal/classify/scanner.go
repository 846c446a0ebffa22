package classify

import (
	"math"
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

// Passages returns the passages of all columns that share a file with the named
// one, and perhaps of others. The result is kept on the text for the next
// caller, and must not be changed.
func (m *Model) Passages(text *fold.Text, stage decision.Stage, name string) []Passage {
	// Text on its way to a language model meets every builtin, so one pass serves all.
	all := stage == decision.StageInput || stage == decision.StageToolResult
	file := -1
	if i := slices.IndexFunc(m.columns, func(c column) bool { return c.Name == name }); i >= 0 {
		file = m.columns[i].file
	}
	set := m.selectColumns(stage, func(c *column) bool { return (all || c.file == file) && c.Levels.Wide > 0 })
	if passages, ok := text.Kept(m, uint64(set)).([]Passage); ok {
		return passages
	}
	s := m.scan(set)
	defer m.scanners.Put(s)
	passages := s.Finish(text)
	text.Keep(m, uint64(set), passages)
	return passages
}

// Points returns the score of a text's best passage in one column, and never less than 0.
func (m *Model) Points(text string, stage decision.Stage, name string) (points float64) {
	t, s := fold.NewText(text), m.Scan(stage, name)
	defer m.scanners.Put(s)
	defer t.Release()
	for i := range s.scorers {
		s.scorers[i].least = 1
	}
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
	model    *Model
	trackers []tracker
	scorers  []scorer
	batch    batch
}

// A batch is the latest words of a text, with their weights.
type batch struct {
	extractor
	// previous is the word before them.
	previous fold.Word
	rows     []row
	// totals adds up each word's rows, and first starts the list of its features.
	totals [batchWords]sums
	first  [batchWords]uint16
}

// Scan returns a scanner of the named columns, for a text that is checked at the given stage.
func (m *Model) Scan(stage decision.Stage, names ...string) *Scanner {
	return m.scan(m.selectColumns(stage, func(c *column) bool { return slices.Contains(names, c.Name) }))
}

func (m *Model) scan(set columnSet) *Scanner {
	s, reused := m.scanners.Get().(*Scanner)
	if !reused {
		s = &Scanner{model: m}
	}
	s.batch.previous, s.trackers, s.scorers = fold.Word{Hash: fold.StopHash}, s.trackers[:0], s.scorers[:0]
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
		s.scorers[len(s.scorers)-1].reset(c, i, file.Features&CountOnce != 0)
	}
	s.batch.reset(kinds)
	return s
}

// Advance takes the text so far, and returns the new passages that no further
// text can change. Every later one starts at or after undecided.
func (s *Scanner) Advance(text *fold.Text) (passages []Passage, undecided int) {
	words, settled := text.Words()
	folded := text.View(fold.Full).Text
	passages = s.readWords(folded, words[:settled])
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
	passages := s.readWords(text.View(fold.Full).Text, words)
	for i := range s.scorers {
		passages = s.scorers[i].finish(passages)
	}
	return passages
}

func (s *Scanner) readWords(folded string, words []fold.Word) (passages []Passage) {
	b := &s.batch
	for next := range slices.Chunk(words[b.before+len(b.words):], batchWords) {
		b.read(folded, next)
		for i := range s.trackers {
			s.trackers[i].read(&b.extractor)
		}
		b.weigh(s.model)
		for i := range s.scorers {
			passages = s.scorers[i].read(b, passages)
		}
		b.previous = next[len(next)-1]
	}
	return passages
}

// weigh looks up the features, and gathers them by word.
func (b *batch) weigh(m *Model) {
	if m.weights != nil {
		b.features, b.rows = m.weights.lookUp(b.features), m.weights.rows
	} else {
		b.rows = b.rows[:0]
		for i, f := range b.features {
			b.features[i].row, b.rows = uint32(i), append(b.rows, row{uint64(m.format1.get(f.hash))})
		}
	}
	for i := range b.words {
		b.totals[uint8(i)], b.first[uint8(i)] = zeroSums, 0
	}
	features, rows := b.features, b.rows
	for i := len(features) - 1; i >= 0; i-- {
		f := &features[i]
		b.totals[f.word].add(&rows[f.row])
		f.next, b.first[f.word] = b.first[f.word], uint16(i+1)
	}
}
