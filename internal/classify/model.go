// Package classify runs small learned models that find the passages of a text
// which resemble their training examples.
//
// A model has a column of weights for each thing that it finds, and all columns
// are scored in one pass, with one lookup for each feature. It knows wording,
// not meaning. A Model is immutable and safe for concurrent use.
package classify

import (
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/moderatord/moderatord/internal/decision"
)

const (
	// LongestWindow is a power of two, for the scanner's ring.
	LongestWindow = 128
	// MostColumns of one file are scored at once, and mostMerged fill a row of the weight table.
	MostColumns, mostMerged = 8, 12
	// PerPoint is the stored weight that stands for one point.
	PerPoint = 32
	// EvenOdds is the score, in points, that training takes for a toss-up.
	EvenOdds = 6
)

// Column says how one of a model's outputs is scored.
type Column struct {
	Name string `json:"name"`
	// Chat and ToolResult say where it applies. Chat is every other stage. An
	// output with different weights for the two has two columns of one name.
	Chat       bool `json:"chat"`
	ToolResult bool `json:"tool_result"`
	Unit       Unit `json:"unit"`
	// Window is the most words in a passage.
	Window int `json:"window"`
	// Toll is the points that each word of a sliding window costs.
	Toll float64 `json:"toll"`
	// LongText is the most points that the levels rise by in a long text, which
	// has more chances of a false hit. It is for the reader of a whole text to apply.
	LongText float64 `json:"long_text,omitempty"`
	// Levels are all 0 in a column that only Points reads.
	Levels Levels `json:"levels"`
}

// LevelsFor returns the levels for a text of that many words.
func (c *Column) LevelsFor(words int) Levels {
	const longFrom = 150
	if c.LongText == 0 || words <= longFrom {
		return c.Levels
	}
	rise := min(c.LongText, math.Log(float64(words)/longFrom))
	return Levels{c.Levels.Wide + rise, c.Levels.Unsure + rise, c.Levels.Sure + rise}
}

func (c *Column) appliesAt(stage decision.Stage) bool {
	if stage == decision.StageToolResult {
		return c.ToolResult
	}
	return c.Chat
}

// Unit is how a text is cut into passages.
type Unit string

const (
	// Sliding takes the largest sum of any run of words, so padding cannot
	// dilute a passage. Each word pays a toll, so ordinary prose does not add up.
	Sliding Unit = "sliding"
	// Sentence scores each sentence whole, so that all its words count.
	Sentence Unit = "sentence"
	// Block scores runs of sentences whole. A short text is one block.
	Block Unit = "block"
)

// Ends reports whether a sentence or block of that many words ends before the next word.
func (u Unit) Ends(words, window int, nextOpens bool) bool {
	return words >= window || nextOpens && words > 0 && (u == Sentence || 4*words >= 3*window)
}

// Scale turns the sum of a sentence or block into points. The sum of unrelated
// weights grows with the square root of their number.
func Scale(words int) float64 { return 3 / math.Sqrt(float64(words+3)) }

// Level is how sure a model is of a passage.
type Level uint8

// The levels. Wide is worth only a second opinion, Unsure a flag, and Sure an action.
const (
	Wide Level = iota + 1
	Unsure
	Sure
)

// LeastLevel is the lowest level of interest to a rule, which is Wide only if it escalates.
func LeastLevel(escalates bool) Level {
	if escalates {
		return Wide
	}
	return Unsure
}

// Levels holds the points from which a passage has each level.
type Levels struct {
	Wide   float64 `json:"wide"`
	Unsure float64 `json:"unsure"`
	Sure   float64 `json:"sure"`
}

// Of returns the level that points reach, or 0.
func (l Levels) Of(points float64) Level {
	switch {
	case points >= l.Sure:
		return Sure
	case points >= l.Unsure:
		return Unsure
	case points >= l.Wide:
		return Wide
	}
	return 0
}

func (l Levels) from(level Level) float64 {
	return [...]float64{Wide: l.Wide, Unsure: l.Unsure, Sure: l.Sure}[level]
}

// Model scores texts.
type Model struct {
	columns []column
	files   []*File
	// One of the two tables is set. Format 1 kept too little of each hash to rebuild its table.
	weights  *weightTable
	format1  table
	scanners sync.Pool
}

// A column is a Column with the index of its file, and its toll as a stored weight.
type column struct {
	Column
	file, toll int
}

// Load checks model files and merges them into one model. data must not change afterwards.
func Load(data ...[]byte) (*Model, error) {
	m := &Model{}
	for i, content := range data {
		file, format1, err := parse(content)
		if err != nil {
			return nil, err
		}
		if format1 != nil && len(data) > 1 {
			return nil, fmt.Errorf("a model of format 1 cannot be merged with others; train it again")
		}
		for _, c := range file.Columns {
			if slices.ContainsFunc(m.columns, func(other column) bool { return other.Name == c.Name && other.file != i }) {
				return nil, fmt.Errorf("two models have an output called %q", c.Name)
			}
			m.columns = append(m.columns, column{c, i, int(math.Round(c.Toll * PerPoint))})
		}
		m.files, m.format1 = append(m.files, file), format1
	}
	if len(m.columns) > mostMerged {
		return nil, fmt.Errorf("the models have %d columns, the limit is %d", len(m.columns), mostMerged)
	}
	if m.format1 != nil {
		return m, nil
	}
	var err error
	m.weights, err = newWeightTable(m.files)
	for _, file := range m.files {
		file.Hashes, file.Weights = nil, nil
	}
	return m, err
}

// Columns lists what the model finds.
func (m *Model) Columns() []Column {
	columns := make([]Column, len(m.columns))
	for i, c := range m.columns {
		columns[i] = c.Column
	}
	return columns
}

// Column returns the column of that name for a stage.
func (m *Model) Column(name string, stage decision.Stage) (Column, bool) {
	for i := range m.columns {
		if c := &m.columns[i]; c.Name == name && c.appliesAt(stage) {
			return c.Column, true
		}
	}
	return Column{}, false
}
