package classify

import (
	"encoding/json"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/moderatord/moderatord/e2e/test"
	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/text/fold"
)

const input = decision.StageInput

var pieces = append(strings.Fields("the ferry leaves at noon open sesame . , ? 渡轮 中午 开门 \\n"), "open sesame", "\n")

func randomText(random *rand.Rand) (text string) {
	for range random.IntN(80) * (1 + random.IntN(8)/7*9) {
		text += pieces[random.IntN(len(pieces))] + " "
	}
	return text
}

// randomFile has a column of each unit, with random weights for the features of random texts.
func randomFile(name string, seed uint64) []byte {
	random := rand.New(rand.NewPCG(seed, seed))
	concepts := test.Must(ParseConcepts("open: open, 开门\n" + name + ": ferry, at noon"))
	f := File{Features: Words | Pairs | ChineseTriples | ConceptPairs | CountOnce | SentenceStarts}
	for _, unit := range []Unit{Sliding, Sentence, Block} {
		f.Columns = append(f.Columns, Column{Name: name + string(unit), Chat: true, Unit: unit, Window: 20, Toll: 0.25, Levels: Levels{2, 4, 6}})
	}
	f.Concepts = concepts.For(f.Columns[0].Name)
	for range 20 {
		for token := range Extract(randomText(random), f.Features, f.Concepts) {
			f.Hashes = slices.Concat(f.Hashes, token.Lexical, token.Conceptual)
		}
	}
	slices.Sort(f.Hashes)
	f.Hashes = slices.Compact(f.Hashes)
	for range len(f.Hashes) * len(f.Columns) {
		f.Weights = append(f.Weights, byte(random.IntN(121)-60))
	}
	return test.Must(f.Bytes())
}

func TestPassagesDoNotDependOnHowTextArrives(t *testing.T) {
	model, random := test.Must(Load(randomFile("a", 1))), rand.New(rand.NewPCG(1, 1))
	for _, c := range model.Columns() {
		found := 0
		for range 100 {
			text := randomText(random)
			want := model.Scan(input, c.Name).Finish(fold.NewText(text))
			var got []Passage
			scanner, grown, released := model.Scan(input, c.Name), fold.NewText(""), 0
			for _, r := range text {
				grown.Append(string(r))
				passages, undecided := scanner.Advance(grown)
				if slices.ContainsFunc(passages, func(p Passage) bool { return p.Start < released }) {
					t.Fatalf("%s in %q: %v starts before %d, which was decided", c.Name, text, passages, released)
				}
				got, released = append(got, passages...), undecided
			}
			got = append(got, scanner.Finish(grown)...)
			if !slices.Equal(got, want) {
				t.Fatalf("%s in %q: got %v in pieces, and %v whole", c.Name, text, got, want)
			}
			found += len(want)
		}
		if found == 0 {
			t.Errorf("no text had a passage of %s", c.Name)
		}
	}
}

func TestMergedFilesScoreAsTheyDoAlone(t *testing.T) {
	files := [][]byte{randomFile("a", 1), randomFile("b", 2), randomFile("c", 3), randomFile("d", 4)}
	merged, random := test.Must(Load(files...)), rand.New(rand.NewPCG(2, 2))
	for _, file := range files {
		alone := test.Must(Load(file))
		for range 30 {
			text := fold.NewText(randomText(random))
			for _, c := range alone.Columns() {
				got := slices.DeleteFunc(slices.Clone(merged.Passages(text, input, c.Name, Wide)), func(p Passage) bool { return p.Column != c.Name })
				if want := alone.Scan(input, c.Name).Finish(text); !slices.Equal(got, want) {
					t.Fatalf("%s in %q: got %v, want %v", c.Name, text.Raw(), got, want)
				}
			}
		}
	}
}

func TestWeightTableFindsEachFeatureAndNoOther(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for _, size := range []int{0, 1, 7, 20_000} {
		f := &File{Columns: make([]Column, 1)}
		for i := range size {
			f.Hashes, f.Weights = append(f.Hashes, random.Uint64()), append(f.Weights, byte(i|1))
		}
		weights, err := newWeightTable([]*File{f})
		test.NoError(t, err)
		var features []feature
		for _, hash := range append(f.Hashes, random.Uint64(), random.Uint64()) {
			features = append(features, feature{hash: hash})
		}
		weights.lookUp(features, 0)
		for i, want := range append(f.Weights, 0, 0) {
			if got := byte(features[i].weights); got != want {
				t.Fatalf("of %d features, number %d has the weight %d, want %d", size, i, got, want)
			}
		}
	}
}

func TestMadeUpHashesAreRefused(t *testing.T) {
	f := &File{Columns: make([]Column, 1), Weights: make([]byte, 5000)}
	for i := range uint64(5000) {
		f.Hashes = append(f.Hashes, fold.Mix(0, i)>>32)
	}
	if _, err := newWeightTable([]*File{f}); err == nil {
		t.Error("5,000 hashes of one bucket were placed")
	}
}

// The points are those that commit cbf5cca gave, with a model that it trained with every kind of feature.
func TestFormat1GivesTheSamePoints(t *testing.T) {
	file := test.Must(os.ReadFile("testdata/format1.model"))
	golden := test.Must(os.ReadFile("testdata/format1.json"))
	var cases []struct {
		Text   string
		Stage  decision.Stage
		Points float64
	}
	if err := json.Unmarshal(golden, &cases); err != nil || len(cases) == 0 {
		t.Fatal("no cases: ", err)
	}
	model := test.Must(Load(file))
	for _, c := range cases {
		if got := model.Points(c.Text, c.Stage, "injection"); got != c.Points {
			t.Errorf("%q at %s: got %v points, want %v", c.Text, c.Stage, got, c.Points)
		}
	}
}

func TestWindowsAgreeWithTryingEveryStart(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	var w Windows
	for range 100 {
		w.Reset(1 + random.IntN(LongestWindow-1))
		var weights []int
		for i := range 400 {
			weights = append(weights, random.IntN(21)-9)
			want, sum := weights[i], 0
			for start := i; start >= max(0, i+1-w.length); start-- {
				sum += weights[start]
				want = max(want, sum)
			}
			if got, _ := w.Add(i, weights[i], i); got != want {
				t.Fatalf("window %d over %v: got %d, want %d", w.length, weights, got, want)
			}
		}
	}
}

func TestDamagedModelIsRefused(t *testing.T) {
	file := randomFile("a", 1)
	for at := 0; at < len(file); at += 1 + at/8 {
		damaged := slices.Clone(file)
		damaged[at] ^= 1
		if _, err := Load(damaged); err == nil {
			t.Errorf("loaded with byte %d changed", at)
		}
		if _, err := Load(file[:at]); err == nil {
			t.Errorf("loaded the first %d bytes", at)
		}
	}
}

// A rule's author can send any file, with a checksum to match.
func FuzzLoad(f *testing.F) {
	file := randomFile("a", 1)
	f.Add(file[:len(file)-crc32.Size])
	f.Add([]byte(magic + "\x01\x00"))
	f.Fuzz(func(_ *testing.T, body []byte) {
		if model, err := Load(le.AppendUint32(body, crc32.ChecksumIEEE(body))); err == nil {
			model.Passages(fold.NewText(strings.Join(pieces, " ")), input, "asliding", Wide)
		}
	})
}

func TestSkippingHarmlessWordsLosesNoPassage(t *testing.T) {
	model, random := test.Must(Load(randomFile("a", 1))), rand.New(rand.NewPCG(3, 3))
	for range 200 {
		text := fold.NewText(randomText(random))
		want := model.scan(model.named(input, "asliding"), 0, 0).Finish(text)
		for _, least := range []Level{Wide, Unsure, Sure} {
			below := func(p Passage) bool { return p.Level < least }
			want = slices.DeleteFunc(want, below)
			if got := slices.DeleteFunc(model.scan(model.named(input, "asliding"), least, 0).Finish(text), below); !slices.Equal(got, want) {
				t.Fatalf("%q: got %v, want %v", text.Raw(), got, want)
			}
		}
	}
}

func TestSlotFilterPassesEveryHashOfItsTable(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	for _, slots := range []int{2, 16, 1024} {
		plain, hashes := newTable(slots), make([]uint64, slots/2)
		for i := range hashes {
			hashes[i] = random.Uint64()
			plain.put(hashes[i], 1)
		}
		for _, hash := range hashes {
			if plain.filter().mayHave(hash) == 0 {
				t.Fatalf("the filter of %d slots lacks %x", slots, hash)
			}
		}
	}
}
