package classify

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/moderatord/moderatord/internal/decision"
)

var words = strings.Fields("the ferry leaves at noon tickets cost little . , 渡轮 中午 出发")

func smallModel(t testing.TB) *Model {
	var hashes []uint64
	for lexical := range Extract("open sesame", Words|Pairs, Concepts{}) {
		hashes = append(hashes, lexical...)
	}
	concepts, err := ParseConcepts("")
	if err != nil {
		t.Fatal(err)
	}
	model := New(Words|Pairs|CountOnce, concepts, 64, 0.15, slices.Repeat([][2]float32{{2, 2}}, len(hashes)), hashes, 100)
	model.SetThresholds(chat, 3, 6)
	model.SetThresholds(toolResult, 3, 6)
	return model
}

func TestPassagesDoNotDependOnHowTextArrives(t *testing.T) {
	model, random := smallModel(t), rand.New(rand.NewPCG(1, 1))
	pieces := append([]string{"open", "sesame", "open sesame", "\n", `\n`}, words...)
	found := 0
	for range 300 {
		var text string
		for range random.IntN(80) {
			text += pieces[random.IntN(len(pieces))] + " "
		}
		want := model.Scan(decision.StageInput).Finish(text)
		var got []Passage
		scanner := model.Scan(decision.StageInput)
		for end := range text {
			passages, _ := scanner.Advance(text[:end])
			got = append(got, passages...)
		}
		got = append(got, scanner.Finish(text)...)
		if !slices.Equal(got, want) {
			t.Fatalf("%q: got %v in pieces, and %v whole", text, got, want)
		}
		found += len(want)
	}
	if found == 0 {
		t.Error("no text had a passage")
	}
}

func TestWindowsAgreeWithTryingEveryStart(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 100 {
		w := Windows{Length: 1 + random.IntN(LongestWindow-1)}
		var weights []int
		for i := range 400 {
			weights = append(weights, random.IntN(21)-9)
			want, sum := weights[i], 0
			for start := i; start >= max(0, i+1-w.Length); start-- {
				sum += weights[start]
				want = max(want, sum)
			}
			if got, _ := w.Add(weights[i], i); got != want {
				t.Fatalf("window %d over %v: got %d, want %d", w.Length, weights, got, want)
			}
		}
	}
}

func TestDamagedModelIsRefused(t *testing.T) {
	file := smallModel(t).Bytes()
	if _, err := Load(file); err != nil {
		t.Fatal(err)
	}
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

func TestBatchedLookupsAgreeWithSingleOnes(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	for _, slots := range []int{1, 4, 256} {
		weights, hashes := newTable(slots), make([]uint64, 1000)
		for i := range hashes {
			hashes[i] = rng.Uint64()
			if i < slots*9/10 {
				weights.put(hashes[i], uint16(i+1))
			}
		}
		values := make([]uint32, len(hashes))
		weights.getAll(hashes, values)
		for i, hash := range hashes {
			if want := uint32(weights.get(hash)); values[i] != want {
				t.Fatalf("in %d slots, hash %x gives %d, want %d", slots, hash, values[i], want)
			}
		}
	}
}
