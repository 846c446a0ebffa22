package train

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/moderatord/moderatord/internal/classify"
	"github.com/moderatord/moderatord/internal/offline/corpus"
)

// Recipe is everything but the examples that decides what Train makes.
type Recipe struct {
	// Data names files and folders of examples.
	Data []string `yaml:"data"`
	// Concepts names a file for classify.ParseConcepts.
	Concepts string   `yaml:"concepts"`
	Features []string `yaml:"features"`
	// MaxWeights caps the number of features that the model keeps.
	MaxWeights int `yaml:"max_weights"`
	// Groups lists the sets of sources that cross-validation leaves out in turn.
	// A source in none is always trained on. Without groups, it makes four.
	Groups [][]Source  `yaml:"groups"`
	Vary   []Variation `yaml:"vary"`
	// Output holds the defaults of Outputs, and is the only one if the file lists none.
	Output  `yaml:",inline"`
	Outputs []Output `yaml:"outputs"`
}

// Source names the examples of one origin. It may be typed in any case.
type Source string

// UnmarshalText gives the name as examples have it.
func (s *Source) UnmarshalText(typed []byte) error {
	*s = Source(corpus.SourceName(string(typed)))
	return nil
}

// Variation replaces wording that would give a source's label away.
type Variation struct {
	Sources []Source       `yaml:"sources"`
	Match   *regexp.Regexp `yaml:"match"`
	// With may hold choices, such as {a|b}.
	With string `yaml:"with"`
}

// Output is one thing that the model learns to find.
type Output struct {
	Name string `yaml:"name"`
	// Categories, if any, leave out the positives of every other category.
	Categories []string      `yaml:"categories"`
	Stages     Stages        `yaml:"stages"`
	Unit       classify.Unit `yaml:"unit"`
	// Window is the most words in one passage.
	Window int `yaml:"window"`
	// Toll is the points that each word of a sliding window costs.
	Toll         float64 `yaml:"toll"`
	Epochs       int     `yaml:"epochs"`
	LearningRate float64 `yaml:"learning_rate"`
	// Dropout is the share of words that each training step does not see.
	Dropout float64 `yaml:"dropout"`
	// Plant also trains on each short positive inside a negative tool result.
	Plant bool `yaml:"plant"`
	// Salt is the number of negatives made from each short positive by
	// scattering its words over an ordinary text.
	Salt int `yaml:"salt"`
	// AroundPatterns trains on the words around each match of an injection
	// pattern, and the output learns to find the innocent ones.
	AroundPatterns bool `yaml:"around_patterns"`
	// Balance is the most examples that one source's positives, or negatives, count as.
	Balance struct{ Positive, Negative float64 } `yaml:"balance"`
	Sources map[Source]SourceWeights             `yaml:"sources"`
	// Input also serves for output and tool calls.
	Input      Limits `yaml:"input"`
	ToolResult Limits `yaml:"tool_result"`
}

// Stages says how an output treats chat and tool results.
type Stages string

const (
	// Separate gives each its own weights and levels.
	Separate Stages = "separate"
	// Shared reads a tool result as chat.
	Shared Stages = "shared"
	// ToolResults reads nothing else, and learns only from the chat that a source's ChatAs names.
	ToolResults Stages = "tool_result"
)

// SourceWeights says how much a source's examples count. Nil means 1, and 0 drops them.
type SourceWeights struct {
	Positive *float64 `yaml:"positive"`
	Negative *float64 `yaml:"negative"`
	// ChatAs gives all the source's chat one label: positive or negative.
	ChatAs string `yaml:"chat_as"`
}

// Limits sets the levels for one kind of text.
type Limits struct {
	// The rates are the shares of unseen negatives that may reach each level.
	// LookalikeRate is SureRate for lookalikes.
	SureRate      float64 `yaml:"sure_rate"`
	UnsureRate    float64 `yaml:"unsure_rate"`
	WideRate      float64 `yaml:"wide_rate"`
	LookalikeRate float64 `yaml:"lookalike_rate"`
	// Sure, Unsure and Wide, in points, are used in place of the rates if set.
	Sure   float64 `yaml:"sure"`
	Unsure float64 `yaml:"unsure"`
	Wide   float64 `yaml:"wide"`
	// LongText is the most points that the levels rise by in a long text.
	LongText float64 `yaml:"long_text"`
}

// defaultRecipe suits a few thousand examples or more.
func defaultRecipe() Recipe {
	limits := Limits{SureRate: 0.001, UnsureRate: 0.02, WideRate: 0.05, LookalikeRate: 0.03}
	return Recipe{
		Features: []string{"words", "pairs", "stems", "chinese_triples", "concept_pairs", "concept_triples"}, MaxWeights: 1 << 16,
		Output: Output{
			Name: "injection", Stages: Separate, Unit: classify.Sliding,
			Window: 64, Toll: 0.15, Epochs: 10, LearningRate: 0.2, Dropout: 0.2, Input: limits, ToolResult: limits,
		},
	}
}

// ReadRecipe reads a YAML file over the defaults. Its paths start from its own folder.
// No path gives the defaults.
func ReadRecipe(path string) (Recipe, error) {
	text, err := readText(path)
	if err != nil {
		return Recipe{}, err
	}
	r, err := parseRecipe(text)
	if err != nil {
		return Recipe{}, fmt.Errorf("%s: %w", path, err)
	}
	resolve := func(name *string) {
		if *name != "" && !filepath.IsAbs(*name) {
			*name = filepath.Join(filepath.Dir(path), *name)
		}
	}
	resolve(&r.Concepts)
	for i := range r.Data {
		resolve(&r.Data[i])
	}
	return r, nil
}

func parseRecipe(text string) (Recipe, error) {
	r := defaultRecipe()
	decoder := yaml.NewDecoder(strings.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(&r); err != nil && !errors.Is(err, io.EOF) {
		return r, err
	}
	// Each output is read again, over the settings at the top.
	var nodes struct{ Outputs []yaml.Node }
	if err := yaml.Unmarshal([]byte(text), &nodes); err != nil {
		return r, err
	}
	r.Outputs = slices.Repeat([]Output{r.Output}, max(1, len(nodes.Outputs)))
	for i, node := range nodes.Outputs {
		r.Outputs[i].Sources = maps.Clone(r.Sources)
		if err := node.Decode(&r.Outputs[i]); err != nil {
			return r, err
		}
	}
	return r, r.validate()
}

// limits returns those of a column that reads chat, or else only tool results.
func (o *Output) limits(chat bool) Limits {
	if chat {
		return o.Input
	}
	return o.ToolResult
}

// weight is how much a source's examples of one label count.
func (o *Output) weight(source Source, positive bool) float64 {
	weight := o.Sources[source].Negative
	if positive {
		weight = o.Sources[source].Positive
	}
	return *cmp.Or(weight, new(1.0))
}

func (r *Recipe) kinds() classify.Features {
	kinds := classify.SentenceStarts
	for _, name := range r.Features {
		kinds |= classify.FeatureNames[name]
	}
	return kinds
}

func (r *Recipe) readConcepts() (concepts classify.Concepts, err error) {
	text, err := readText(r.Concepts)
	if err != nil {
		return concepts, err
	}
	concepts, err = classify.ParseConcepts(text)
	if err != nil {
		return concepts, fmt.Errorf("%s: %w", r.Concepts, err)
	}
	return concepts.For(r.Outputs[0].Name), nil
}
