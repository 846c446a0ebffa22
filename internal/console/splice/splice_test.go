package splice_test

import (
	"encoding/json"
	"errors"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/moderatord/moderatord/internal/console/splice"
)

func edit(t *testing.T, op splice.Op, path, value string) splice.Edit {
	t.Helper()
	e := splice.Edit{Op: op}
	if err := errors.Join(json.Unmarshal([]byte(path), &e.Path), json.Unmarshal([]byte(value), &e.Value)); err != nil {
		t.Fatal(err)
	}
	return e
}

func TestEditsTouchNothingElse(t *testing.T) {
	const rule = `{"keywords": ["刷单", "a, b"], "id": "new", "shadow": true}`
	const written = "- id: new\n  keywords: [刷单, 'a, b']\n  shadow: true\n"
	for _, c := range []struct {
		name, before      string
		op                splice.Op
		path, value, want string
	}{
		{"value", "名字:   旧 # why\nb: 1\n", splice.Set, `["名字"]`, `"新"`, "名字:   新 # why\nb: 1\n"},
		{"quoted value", "a: 'it''s # not' # why\n", splice.Set, `["a"]`, `"off"`, "a: 'off' # why\n"},
		{"block scalar", "a: |\n  one\n  # two\nb: 1\n", splice.Set, `["a"]`, `"x\ny"`, "a: \"x\\ny\"\nb: 1\n"},
		{"empty value", "a: # why\nb: 1\n", splice.Set, `["a"]`, `"x"`, "a: x # why\nb: 1\n"},
		{"null", `{"a": null}`, splice.Append, `["a", "b"]`, `"x"`, `{"a": {"b": ["x"]}}`},
		{"tilde", "a: ~ # why\n", splice.Append, `["a"]`, `"x"`, "a: [x] # why\n"},
		{"new key", "- a: 1 # why\n  # more\n- b: 2", splice.Set, `[1, "c", "d"]`, `"🙂"`, "- a: 1 # why\n  # more\n- b: 2\n  c: {d: '🙂'}"},
		{"rule after comments", "rules:\n- a: 1\n  # of a\n# of z\nz: 1\n", splice.Append,
			`["rules"]`, rule, "rules:\n- a: 1\n  # of a\n\n" + written + "# of z\nz: 1\n"},
		{"rule in a tight list", "rules:\n- a: 1\n- b: |\n    text\n", splice.Append,
			`["rules"]`, rule, "rules:\n- a: 1\n- b: |\n    text\n" + written},
		{"first rule", "rules: [] # none\n", splice.Append, `["rules"]`, `{"id": "a"}`, "rules: # none\n  - id: a\n"},
		{"lone value", "a: one # why\n", splice.Append, `["a"]`, `"two"`, "a: [one, two] # why\n"},
		{"text that is there", "a: [one]\n", splice.Append, `["a"]`, `"one"`, "a: [one]\n"},
		{"flow list", "a: [一, \"二\", 三] # why\n", splice.Set, `["a"]`, `["二", "四"]`, "a: [\"二\", 四] # why\n"},
		{"whole flow list", "a: [x, y]\n", splice.Set, `["a"]`, `["z"]`, "a: [z]\n"},
		{"tall flow list", "a: [\n  x, # 1\n  y, # 2\n  z # 3\n]\n", splice.Set,
			`["a"]`, `["x", "z", "w"]`, "a: [\n  x, # 1\n  z, # 3\n  w\n]\n"},
		{"block list", "a:\n  - x # 1\n  # kept\n  - {k: v}\n  - y\nb: 1\n", splice.Set,
			`["a"]`, `["x", "z"]`, "a:\n  - x # 1\n  # kept\n  - {k: v}\n  - z\nb: 1\n"},
		{"last item", "a: # why\n- x\nb: 1\n", splice.Remove, `["a", 0]`, `null`, "a: [] # why\nb: 1\n"},
		{"spaced item", "- a: 1\n\n- b: 2\n  c: [3]\n\n# of d\n- d: 4\n", splice.Remove, `[1]`, `null`, "- a: 1\n\n# of d\n- d: 4\n"},
		{"key in flow", "{a: 1, b: 2}", splice.Remove, `["b"]`, `null`, "{a: 1}"},
		{"missing key", "a: 1\n", splice.Remove, `["b", "c"]`, `null`, "a: 1\n"},
		{"Windows", "\uFEFFa:\r\n  - x\r\n", splice.Append, `["a"]`, `"y"`, "\uFEFFa:\r\n  - x\r\n  - 'y'\r\n"},
		{"JSON", "{\n\t\"a\": [\n\t\t\"\\ud83d\\ude42\"\n\t]\n}", splice.Append,
			`["a"]`, `{"id": "x"}`, "{\n\t\"a\": [\n\t\t\"🙂\",\n\t\t{\"id\": \"x\"}\n\t]\n}"},
		{"beside an anchor", "- &base {a: 1}\n- <<: *base\n", splice.Set, `[1, "a"]`, `2`, "- &base {a: 1}\n- <<: *base\n  a: 2\n"},
	} {
		if got, err := splice.Apply(c.before, edit(t, c.op, c.path, c.value)); got != c.want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", c.name, got, err, c.want)
		}
	}
}

func TestEditsThatWouldChangeMoreAreRefused(t *testing.T) {
	const shared = "- &base {a: &words [x]}\n- a: *words\n- <<: *base\n"
	for _, c := range []struct {
		before string
		op     splice.Op
		path   string
	}{
		{shared, splice.Append, `[0, "a"]`},
		{shared, splice.Append, `[1, "a"]`},
		{shared, splice.Append, `[2, "a"]`},
		{shared, splice.Remove, `[0]`},
		{shared, splice.Remove, `[3]`},
		{"a: 1\na: 2\n", splice.Set, `["a"]`},
		{"a: [", splice.Set, `["a"]`},
	} {
		if _, err := splice.Apply(c.before, edit(t, c.op, c.path, `"y"`)); !errors.Is(err, splice.ErrNeedsYAML) {
			t.Errorf("%s %s: got %v", c.op, c.path, err)
		}
	}
}

func TestAnyTextsSurviveInAnyLayout(t *testing.T) {
	layouts := []string{
		"# c1\nk: [a, b, c] # c2\n# c3\nz: 1\n",
		"k: # c1\n  - a\n  # c2\n  - 'b'\n\n  - >-\n    c\nz: 1 # c3",
		"z: 1 # c1\r\nk:\r\n- a\r\n- b\r\n# c2",
		"k: [ # c1\n  a,\n  # c2\n  b, c,\n  ] # c3\n",
		"k: [a\n  , b] # c1\n",
		"k: a # c1\n",
		"k: # c1\n",
		"{z: 1, k: [a,b]} # c1\n",
		"{\n  \"k\": [\n    \"a\",\n    \"b\"\n  ]\n}\n",
		"{\"k\": [\n]}",
	}
	pieces := []string{
		"a", "b", "c", "null", "007", "发票", "🙂", " ", "'", `"`, `\`, ": ", " #", ",",
		"]", "- ", "*", "\t", "x\ny", "\u2028", "\u200b", "<<", strings.Repeat("long ", 9),
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		layout := layouts[random.IntN(len(layouts))]
		text := layout
		for range 3 {
			var want []string
			values := []any{}
			for range random.IntN(5) {
				word := pieces[random.IntN(3)]
				if random.IntN(2) == 0 {
					word = pieces[random.IntN(len(pieces))] + pieces[random.IntN(len(pieces))]
				}
				if !slices.Contains(want, word) {
					want, values = append(want, word), append(values, word)
				}
			}
			after, err := splice.Apply(text, splice.Edit{Op: splice.Set, Path: []any{"k"}, Value: values})
			var read struct{ K yaml.Node }
			err = errors.Join(err, yaml.Unmarshal([]byte(after), &read))
			if err != nil {
				t.Fatalf("setting %q in %q: %v", want, text, err)
			}
			got := []string{read.K.Value}
			if read.K.Kind == yaml.SequenceNode {
				err = read.K.Decode(&got)
			}
			if err != nil || !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
				t.Fatalf("setting %q in %q gave %q", want, text, after)
			}
			text = after
		}
		comments := regexp.MustCompile(`# c\d`)
		if !slices.Equal(comments.FindAllString(text, -1), comments.FindAllString(layout, -1)) {
			t.Fatalf("%q lost a comment: %q", layout, text)
		}
	}
}
