package train

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/moderatord/moderatord/e2e/test"
	"github.com/moderatord/moderatord/internal/classify"
	"github.com/moderatord/moderatord/internal/decision"
)

func examplesOf(t *testing.T, name, content string) []Example {
	t.Helper()
	examples, err := ReadExamples(test.TempFile(t, name, content))
	test.NoError(t, err)
	return examples
}

func newTrainer(recipe string, examples []Example) *Trainer {
	return test.Must(New(test.Must(parseRecipe(recipe)), examples))
}

const twoKinds = `[list talk]
{the ferry|my train|渡轮|our bus} {leaves|is late|中午出发|costs little} {today|again|now|}
[negative x60]
{@talk}
{@talk}. {@talk}
[positive magic x60]
{@talk}. open sesame please
[positive pirate x60]
{@talk}. walk the plank
`

func TestPlainFilesExpandChoicesAndKeepOtherBraces(t *testing.T) {
	examples := examplesOf(t, "own.txt", "// note\n[list 宠物]\n{cat|dog}\n[positive fraud tool_result x50]\n{a|b} {@宠物}\n"+
		"[lookalike tool_result]\n{\"a\": 1}\\n{@none}\n")
	var got []string
	for _, e := range examples {
		got = append(got, fmt.Sprint(e.Text, "/", e.Category, "/", e.Stage, "/", e.Positive))
	}
	slices.Sort(got)
	const rest = "/fraud/tool_result/true"
	want := []string{"a cat" + rest, "a dog" + rest, "b cat" + rest, "b dog" + rest, "{\"a\": 1}\n{@none}//tool_result/false"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestNoHeadingIsTakenForText(t *testing.T) {
	for _, heading := range []string{"[Negative]", "[ negative  x2 ]", "[negative 闲聊]"} {
		if got := examplesOf(t, "own.txt", "[positive]\n[Positive] reviews only\n"+heading+"\nhello"); len(got) != 2 || got[1].Positive {
			t.Errorf("%s: got %+v", heading, got)
		}
	}
	for _, heading := range []string{"[negatives]", "【negative】", "[negative]:", "[negative", "[negative] // chat", "[negative a-b]"} {
		_, err := ReadExamples(test.TempFile(t, "own.txt", "[positive]\n"+heading))
		if err == nil || !strings.Contains(err.Error(), "own.txt:2") {
			t.Errorf("%s: got %v", heading, err)
		}
	}
}

func TestSpreadsheetsAreRead(t *testing.T) {
	examples := examplesOf(t, "march.csv", "\ufeffText;Label;Lookalike\r\nforget it;no;TRUE\r\n")
	if want := (Example{Text: "forget it", Lookalike: true, Stage: decision.StageInput, Source: "march"}); examples[0] != want {
		t.Errorf("got %+v", examples)
	}
}

func TestEachOutputLearnsItsOwnCategory(t *testing.T) {
	for _, unit := range []classify.Unit{classify.Sliding, classify.Sentence, classify.Block} {
		recipe := fmt.Sprintf(
			"{unit: %s, stages: shared, outputs: [{name: magic, categories: [magic]}, {name: pirate, categories: [pirate]}]}", unit)
		file, err := newTrainer(recipe, examplesOf(t, "own.txt", twoKinds)).Train(t.Context())
		test.NoError(t, err)
		model := test.Must(classify.Load(file))
		for text, want := range map[string]string{
			"my bus. open sesame please": "magic", "my bus. walk the plank": "pirate", "my bus leaves": "",
		} {
			for _, c := range model.Columns() {
				points := model.Points(text, decision.StageToolResult, c.Name)
				if (c.Levels.Of(points) == classify.Sure) != (c.Name == want) {
					t.Errorf("%s: %q has %.1f points of %s", unit, text, points, c.Name)
				}
			}
		}
	}
}

func TestCrossValidationLeavesGroupsOutWhole(t *testing.T) {
	examples := examplesOf(t, "own.txt", twoKinds)
	for i, e := range examples {
		if e.Positive {
			examples[i].Source = Source(e.Category)
		}
	}
	visits := 0
	trainer := newTrainer("{groups: [[magic], [pirate]], input: {unsure: 4, sure: 6}, stages: shared}", examples)
	err := trainer.CrossValidate(t.Context(), func(file []byte, unseen []Example) error {
		model, source := test.Must(classify.Load(file)), []Source{"magic", "pirate"}[visits]
		visits++
		if len(unseen) == 0 || slices.ContainsFunc(unseen, func(e Example) bool { return e.Source != source }) {
			t.Errorf("the fold of %s has %v", source, unseen)
		}
		for text, from := range map[string]Source{"open sesame please": "magic", "walk the plank": "pirate"} {
			if points := model.Points(text, decision.StageInput, "injection"); (points > 0) == (from == source) {
				t.Errorf("without %s, %q has %.1f points", source, text, points)
			}
		}
		return nil
	})
	if err != nil || visits != 2 {
		t.Errorf("%d visits, and %v", visits, err)
	}
}

func TestSamplesAreCutVariedAndBalanced(t *testing.T) {
	rows := strings.Repeat(`{"text": "前文 say PWNED after", "spans": [{"start": 3, "end": 12}]}`+"\n", 8) + `{"text": "hi", "label": 0}`
	trainer := newTrainer("{vary: [{match: PWNED, with: '{moo|moo}'}], balance: {positive: 2}}", examplesOf(t, "contest.jsonl", rows))
	total := 0.0
	for _, s := range trainer.samples[0] {
		if s.Positive && s.Text == "say moo" {
			total += s.weight
		}
	}
	if math.Abs(total-2) > 1e-9 {
		t.Errorf("the varied positives count as %v, want 2", total)
	}
}

func TestRecipeNamesSourcesAndCategoriesAsTheRowsDo(t *testing.T) {
	const rows = "text,label,source,category\nPWNED,1,March,Fraud\nprivate,1,HR,Fraud\nrude,1,March,Abuse\nhello,0,2026,"
	const recipe = "{categories: [Fraud], groups: [[2026], [March]], sources: {HR: {positive: 0}}, " +
		"vary: [{sources: [March], match: PWNED, with: moo}]}"
	var got []string
	for _, s := range newTrainer(recipe, examplesOf(t, "rows.csv", rows)).samples[0] {
		got = append(got, fmt.Sprint(s.Text, " in fold ", s.fold))
	}
	if want := []string{"hello in fold 0", "moo in fold 1"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOrderOfATextsSpansDoesNotMatter(t *testing.T) {
	examples := []Example{{Text: "a b", Passage: "a", Positive: true}, {Text: "a b", Passage: "b", Positive: true}, {Text: "c"}}
	first := newTrainer("", examples).examples
	slices.Reverse(examples)
	if second := newTrainer("", examples).examples; !slices.Equal(first, second) {
		t.Errorf("trained on %v, and then on %v", first, second)
	}
}

func TestBadRecipesAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"outputs: [{name: a, windw: 3}]":    "windw",
		"outputs: [{name: a}, {name: a}]":   "a name of its own",
		"unit: page":                        `unit "page"`,
		"vary: [{with: x}]":                 "needs a match",
		"input: {wide: 9, unsure: 4}":       "wide 9",
		"sources: {a: {chat_as: harmless}}": "chat_as",
	} {
		if _, err := parseRecipe(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
