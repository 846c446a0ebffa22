package injection

import (
	"embed"
	"fmt"
	"maps"
	"slices"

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

func readPatterns() patternData {
	all := patternData{Terms: map[string]string{}, Known: map[class][]string{}}
	for _, file := range detect.MustRead[patternData](patternFiles, "patterns/*.yaml") {
		all.Rules, all.Misspelt = append(all.Rules, file.Rules...), append(all.Misspelt, file.Misspelt...)
		maps.Copy(all.Terms, file.Terms)
		maps.Copy(all.Known, file.Known)
	}
	return all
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
