package dialect

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// Each oracle reads trials and prints, for each, whether its texts match, or
// null for a pattern that the language refuses.
const (
	pythonOracle = `
import json, re, sys, warnings
warnings.simplefilter("ignore")
def run(trial):
    try:
        regex = re.compile(trial["Pattern"])
    except re.error:
        return None
    return [bool(regex.search(text)) for text in trial["Texts"]]
print(json.dumps([run(trial) for trial in json.load(sys.stdin.buffer)]))`

	nodeOracle = `
const run = ({Pattern, Texts, IgnoreCase, Collapsed}) => {
  let regex
  try { regex = new RegExp(Pattern, IgnoreCase ? "i" : "") } catch { return null }
  return Texts.map(text => regex.test(Collapsed ? text.trim().split(/\s+/).join(" ") : text))
}
console.log(JSON.stringify(JSON.parse(require("fs").readFileSync(0, "utf8")).map(run)))`
)

type trial struct {
	Options
	Pattern string
	Texts   []string
}

type generator struct {
	*rand.Rand
	language Language
}

func (g generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g generator) atom(depth int) string {
	switch n := g.IntN(20); {
	case n < 9:
		return g.pick("a", "b", "A", "你", "好", "1", " ", "-", "é", `\n`)
	case n < 14:
		return g.pick(".", `\w`, `\W`, `\d`, `\D`, `\s`, `\S`, "[ab]", "[^a]", `[^\W\d]`, `[\s\S]`, `[a-c你-]`, `[^\s1]`, `\x61`, `\u4f60`, `\-`)
	case n < 15 && g.language == Python:
		return g.pick(`[]a]`, `\141`, `(?i:a)`, `(?s:.)`, `(?a:\w)`, `a(?#why)`, `😀`, `{`, `(?P<value>b)`)
	case n < 15:
		return g.pick(`[^]`, `[]`, `\141`, `\cJ`, `\A`, `[\d-a]`, `😀`, `{`, `(?<value>b)`, `\8`)
	case depth > 0:
		return g.pick("(", "(?:") + g.sequence(depth-1) + g.pick("", "|"+g.sequence(depth-1)) + ")"
	}
	return g.pick("a", "b")
}

func (g generator) look() string {
	if g.IntN(2) == 0 {
		return g.pick("(?<=", "(?<!") + g.atom(0) + g.pick("", g.atom(0)) + ")"
	}
	return g.pick("(?=", "(?!") + g.pick("", "", ".*") + g.sequence(0) + ")"
}

func (g generator) sequence(depth int) (pattern string) {
	for range 1 + g.IntN(3) {
		pattern += g.atom(depth)
		if g.IntN(4) == 0 {
			pattern += g.pick("*", "+", "?", "{2}", "{1,2}", "{,2}", "{2,}", "+?")
		}
		if g.IntN(12) == 0 {
			pattern += g.pick(`\b`, `\B`, g.look())
		}
	}
	return pattern
}

func (g generator) pattern() string {
	pattern := g.pick("", "", "", "^", `\b`,
		g.look(), "^"+g.look(), g.look()+g.look()) + g.sequence(1) + g.pick("", "", "", "$", `\b`, `\Z`, g.look())
	if g.IntN(10) == 0 {
		pattern = g.pick("", "^") + "(?=.*" + g.atom(0) + ")(?" + g.pick("=", "!") + ".*" + g.atom(0) + ")" + g.pick("", ".*", ".+", ".*$")
	}
	if g.language == Python {
		return g.pick("", "", "", "(?i)", "(?m)", "(?s)", "(?a)", "(?x)") + pattern
	}
	return pattern
}

func (g generator) text() (text string) {
	for range 1 + g.IntN(6) {
		text += g.pick("a", "a", "a", "b", "b", "A", "你", "好", "1", "１", " ", " ", "\n", "\r", "\u3000", "-", "É", "_", "😀")
	}
	return text
}

func ask(t *testing.T, command []string, trials []trial) (answers [][]bool) {
	t.Helper()
	input, _ := json.Marshal(trials)
	oracle := exec.CommandContext(t.Context(), command[0], command[1:]...)
	oracle.Stdin = bytes.NewReader(input)
	output, err := oracle.Output()
	if err == nil {
		err = json.Unmarshal(output, &answers)
	}
	if err != nil || len(answers) != len(trials) {
		t.Fatalf("%s gave %d answers to %d trials: %v", command[0], len(answers), len(trials), err)
	}
	return answers
}

// excused reports whether a translation's caveats cover a text.
func excused(tr Translation, text string) bool {
	return slices.Contains(tr.Caveats, CaveatEmoji) && strings.Contains(text, "😀") ||
		slices.Contains(tr.Caveats, CaveatSpace) && len([]rune(text)) != len([]rune(strings.Join(strings.Fields(text), " ")))
}

func TestAgainstTheRealEngines(t *testing.T) {
	if testing.Short() {
		t.Skip("needs node and python3")
	}
	const patterns, texts = 200, 50
	node := []string{"node", "-e", nodeOracle}
	for name, c := range map[string]struct {
		options Options
		command []string
	}{
		"python":               {python, []string{"python3", "-c", pythonOracle}},
		"javascript":           {script, node},
		"javascript collapsed": {collapsed, node},
	} {
		t.Run(name, func(t *testing.T) {
			g := generator{rand.New(rand.NewPCG(1, 2)), c.options.Language}
			var trials []trial
			for _, example := range examples {
				if example.options == c.options {
					trials = append(trials, trial{c.options, example.pattern, slices.Concat(example.hit, example.pass)})
				}
			}
			for range patterns {
				next := trial{Options: c.options, Pattern: g.pattern()}
				for range texts {
					next.Texts = append(next.Texts, g.text())
				}
				trials = append(trials, next)
			}
			translated, compared, matches := 0, 0, 0
			for i, answers := range ask(t, c.command, trials) {
				for _, forbid := range []bool{true, false} {
					tr, err := map[bool]func(string, Options) (Translation, error){true: Forbid, false: Require}[forbid](trials[i].Pattern, c.options)
					if err != nil && answers != nil && strings.Contains(err.Error(), "not valid") {
						t.Errorf("%s is valid: %v", trials[i].Pattern, err)
					}
					if err != nil || answers == nil {
						continue
					}
					translated++
					finds := finder(t, tr)
					for j, text := range trials[i].Texts {
						if excused(tr, text) {
							continue
						}
						compared++
						if answers[j] {
							matches++
						}
						if finds(text) != (answers[j] == forbid) {
							t.Errorf("%s as %+v on %q: the original matches: %v", trials[i].Pattern, tr, text, answers[j])
							break
						}
					}
				}
			}
			t.Logf("%d translations of %d, %d texts, %d matches", translated, 2*len(trials), compared, matches)
			if translated < len(trials) || matches < compared/50 {
				t.Error("too few patterns were translated, or too few texts match, to show anything")
			}
		})
	}
}
