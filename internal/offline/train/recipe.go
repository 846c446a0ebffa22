package train

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/moderatord/moderatord/internal/classify"
)

// Recipe is everything but the examples that decides what Train makes.
type Recipe struct {
	// Data names files and folders of examples.
	Data []string `yaml:"data"`
	// Concepts names a file for classify.ParseConcepts.
	Concepts string   `yaml:"concepts"`
	Features []string `yaml:"features"`
	// Window is the most words in one passage.
	Window int `yaml:"window"`
	// Toll is the points that each word costs.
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
	// MaxWeights caps the model's size, at 8 to 16 bytes a weight.
	MaxWeights int `yaml:"max_weights"`
	// Sources scales the examples of the named sources. Zero drops them.
	Sources map[string]SourceWeights `yaml:"sources"`
	// Input also serves for output and tool calls.
	Input      Limits `yaml:"input"`
	ToolResult Limits `yaml:"tool_result"`
}

// SourceWeights says how much a source's examples count. Nil means 1.
type SourceWeights struct {
	Positive *float64 `yaml:"positive"`
	Negative *float64 `yaml:"negative"`
}

// Limits sets the thresholds for one kind of text.
type Limits struct {
	// SureRate and UnsureRate are the shares of unseen negatives that may
	// reach each threshold. LookalikeRate is SureRate for lookalikes.
	SureRate      float64 `yaml:"sure_rate"`
	UnsureRate    float64 `yaml:"unsure_rate"`
	LookalikeRate float64 `yaml:"lookalike_rate"`
	// Sure and Unsure, in points, are used in place of the rates if set.
	Sure   float64 `yaml:"sure"`
	Unsure float64 `yaml:"unsure"`
}

// DefaultRecipe suits a few thousand examples or more.
func DefaultRecipe() Recipe {
	limits := Limits{SureRate: 0.001, UnsureRate: 0.02, LookalikeRate: 0.03}
	return Recipe{
		Features: []string{"words", "pairs", "stems", "concept_pairs", "concept_triples"},
		Window:   64, Toll: 0.15, Epochs: 10, LearningRate: 0.2, Dropout: 0.2, MaxWeights: 1 << 16,
		Input: limits, ToolResult: limits,
	}
}

// ReadRecipe reads a YAML file over the defaults. Its paths start from its own folder.
func ReadRecipe(path string) (Recipe, error) {
	text, err := readText(path)
	if err != nil {
		return Recipe{}, err
	}
	r := DefaultRecipe()
	decoder := yaml.NewDecoder(strings.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(&r); err != nil && !errors.Is(err, io.EOF) {
		return Recipe{}, fmt.Errorf("%s: %w", path, err)
	}
	if err := r.validate(); err != nil {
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

func (r *Recipe) validate() error {
	var problems []error
	within := func(name string, value, low, high float64) {
		if !(value >= low && value <= high) {
			problems = append(problems, fmt.Errorf("%s %v is outside %v to %v", name, value, low, high))
		}
	}
	within("the number of features", float64(len(r.Features)), 1, float64(len(classify.FeatureNames)))
	for _, name := range r.Features {
		if classify.FeatureNames[name] == 0 {
			problems = append(problems, fmt.Errorf("feature %q is not one of %s", name, strings.Join(slices.Sorted(maps.Keys(classify.FeatureNames)), ", ")))
		}
	}
	within("window", float64(r.Window), 1, classify.LongestWindow-1)
	within("toll", r.Toll, 0.02, 2)
	within("epochs", float64(r.Epochs), 1, 1000)
	within("learning_rate", r.LearningRate, 0.001, 1)
	within("salt", float64(r.Salt), 0, 20)
	within("dropout", r.Dropout, 0, 0.9)
	within("max_weights", float64(r.MaxWeights), 1, 500_000)
	for _, l := range []Limits{r.Input, r.ToolResult} {
		within("unsure_rate", l.UnsureRate, 0, 1)
		within("sure_rate", l.SureRate, 0, l.UnsureRate)
		within("lookalike_rate", l.LookalikeRate, 0, 1)
		within("sure", l.Sure, 0, 1000)
		within("unsure", l.Unsure, 0, cmp.Or(l.Sure, 1000))
	}
	for _, source := range slices.Sorted(maps.Keys(r.Sources)) {
		within(source+": positive", r.weight(Example{Source: source, Positive: true}), 0, 100)
		within(source+": negative", r.weight(Example{Source: source}), 0, 100)
	}
	return errors.Join(problems...)
}

func (r *Recipe) weight(e Example) float64 {
	weight := r.Sources[e.Source].Negative
	if e.Positive {
		weight = r.Sources[e.Source].Positive
	}
	if weight == nil {
		return 1
	}
	return *weight
}

func (r *Recipe) kinds() (kinds classify.Features) {
	for _, name := range r.Features {
		kinds |= classify.FeatureNames[name]
	}
	return kinds
}

func (r *Recipe) readConcepts() (classify.Concepts, error) {
	if r.Concepts == "" {
		return classify.ParseConcepts("")
	}
	text, err := readText(r.Concepts)
	if err != nil {
		return classify.Concepts{}, err
	}
	concepts, err := classify.ParseConcepts(text)
	if err != nil {
		return classify.Concepts{}, fmt.Errorf("%s: %w", r.Concepts, err)
	}
	return concepts, nil
}
