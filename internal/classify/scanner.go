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
	features extractor
	trackers []tracker
	scorers  []scorer
	// read counts the words so far, and last is the latest of them.
	read int
	last fold.Word

	// These hold the features of a batch of words, and where each word's end.
	hashes []uint64
	rows   []row
	ends   [64]int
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
	s.read, s.last, s.trackers, s.scorers = 0, fold.Word{Hash: fold.StopHash}, s.trackers[:0], s.scorers[:0]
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
	s.features = newExtractor(kinds)
	return s
}

// Advance takes the text so far, and returns the new passages that no further
// text can change. Every later one starts at or after undecided.
func (s *Scanner) Advance(text *fold.Text) (passages []Passage, undecided int) {
	words, settled := text.Words()
	folded := text.View(fold.Full).Text
	passages = s.readWords(folded, words[:settled])
	undecided = len(folded)
	if s.last.Hash != fold.StopHash {
		undecided = int(s.last.Start)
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
	for s.read < len(words) {
		batch := words[s.read:min(len(words), s.read+len(s.ends))]
		s.lookUp(folded, batch)
		from := 0
		for i, w := range batch {
			rows := s.rows[from:s.ends[i]]
			totals, zero := sum(rows), zeroWeight*len(rows)
			for j := range s.scorers {
				c := &s.scorers[j]
				weight := totals.at(c.lane) - zero
				// Most words of ordinary text leave a sliding window empty.
				if weight <= c.idleUpTo {
					continue
				}
				if c.whole {
					passages = c.addToWhole(w, weight, passages)
					continue
				}
				if c.once {
					weight -= c.repeated(s.read, s.hashes[from:s.ends[i]], rows)
				}
				passages = c.slide(s.read, s.last, w, weight-c.toll, passages)
			}
			s.read, s.last, from = s.read+1, w, s.ends[i]
		}
	}
	return passages
}

func (s *Scanner) lookUp(folded string, batch []fold.Word) {
	hashes := s.hashes[:0]
	for i, w := range batch {
		hashes = s.features.lexical(hashes, folded, w)
		for j := range s.trackers {
			hashes = s.trackers[j].conceptual(hashes, &s.features, w)
		}
		s.ends[i] = len(hashes)
	}
	s.hashes, s.rows = hashes, slices.Grow(s.rows[:0], len(hashes))[:len(hashes)]
	if s.model.weights != nil {
		s.model.weights.getAll(hashes, s.rows)
		return
	}
	for i, hash := range hashes {
		s.rows[i] = row{uint64(s.model.format1.get(hash)) ^ zeroWeights, zeroWeights}
	}
}
