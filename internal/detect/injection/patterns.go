package injection

import (
	"bytes"
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/moderatord/moderatord/internal/detect"
)

//go:embed patterns/*.yaml
var patternFiles embed.FS

// patternData is the content of the files in patterns, taken together.
type patternData struct {
	Rules    []rule             `yaml:"rules"`
	Terms    map[string]string  `yaml:"terms"`
	Misspelt []string           `yaml:"misspelt"`
	Known    map[class][]string `yaml:"known"`
}

// A rule is one technique of attack, with its wordings.
type rule struct {
	Name  string `yaml:"name"`
	Class class  `yaml:"class"`
	// Weight holds at every stage, unless InToolResult is greater.
	Weight       weight    `yaml:"weight"`
	InToolResult weight    `yaml:"in_tool_result"`
	Patterns     []pattern `yaml:"patterns"`
	// Innocent lists similar texts that must not be sure hits.
	Innocent []string `yaml:"innocent"`
}

type pattern struct {
	ID string `yaml:"id"`
	// Match is in the syntax of package phrase.
	Match string `yaml:"match"`
	// Example is a text that no other pattern finds with as much weight.
	Example string `yaml:"example"`
}

// UnmarshalText reads a weight by its name.
func (w *weight) UnmarshalText(name []byte) error {
	*w = map[string]weight{"faint": faint, "hint": hint, "suspect": suspect, "sure": sure}[string(name)]
	if *w == 0 {
		return fmt.Errorf("weight %q is not faint, hint, suspect or sure", name)
	}
	return nil
}

func readPatterns() (patternData, error) {
	var all patternData
	names, err := fs.Glob(patternFiles, "patterns/*.yaml")
	if err != nil {
		return all, err
	}
	for _, name := range names {
		text, err := patternFiles.ReadFile(name)
		if err != nil {
			return all, err
		}
		// Each file adds its rules, and only one has each of the other keys.
		earlier := all.Rules
		all.Rules = nil
		decoder := yaml.NewDecoder(bytes.NewReader(text))
		decoder.KnownFields(true)
		if err := decoder.Decode(&all); err != nil {
			return all, fmt.Errorf("%s: %w", name, err)
		}
		all.Rules = append(earlier, all.Rules...)
	}
	return all, nil
}

// A knownAttack is a text whose edited copies are attacks too.
type knownAttack struct {
	text  string
	label *detect.Label
}

func (p patternData) knownAttacks() (attacks []knownAttack) {
	for _, c := range slices.Sorted(maps.Keys(p.Known)) {
		label := c.label("close copy of a known attack")
		for _, text := range p.Known[c] {
			attacks = append(attacks, knownAttack{text, label})
		}
	}
	return attacks
}
