package minhash

import (
	"flag"
	"fmt"
	"math/bits"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/moderatord/moderatord/internal/text/fold"
	"github.com/moderatord/moderatord/internal/text/match"
)

var (
	knownFile    = flag.String("known", "", "a file with 100,000 known texts, one to a line, in place of random ones")
	messagesFile = flag.String("messages", "", "a file of ordinary text, in place of random text")
)

// prose returns random texts in which, as in a language, a few short words are very common.
func prose(count int, seed uint64) []string {
	s := script{rand.New(rand.NewPCG(1, 2)), 'a', 26, 5}
	words := make([]string, 20000)
	for i := range words {
		words[i] = s.text(2 + bits.Len(uint(i))/3)
	}
	random := rand.New(rand.NewPCG(seed, 3))
	zipf := rand.NewZipf(random, 1.05, 3, uint64(len(words)-1))
	texts := make([]string, count)
	for i := range texts {
		for range 10 + random.IntN(20) {
			texts[i] += words[zipf.Uint64()] + " "
		}
	}
	return texts
}

// recall edits known texts at random, and returns the share that x finds of the copies that a direct comparison finds.
func recall(x *Index, known []string, trials int) float64 {
	random := rand.New(rand.NewPCG(5, 6))
	copies, found := 0, 0
	for range trials {
		original := known[random.IntN(len(known))]
		edited := []rune(original)
		for range random.IntN(len(original)/12 + 2) {
			at := random.IntN(len(edited))
			edited = slices.Replace(edited, at, at+random.IntN(2), []rune(original)[:random.IntN(2)]...)
		}
		text := "so " + string(edited) + " then"
		var direct comparison
		direct.begin(&knownText{folded: original}, x.threshold, "", 0)
		direct.signed = len(text)
		direct.read(text, true, func(Match) {
			copies++
			found += min(1, len(findAll(x, text)))
		})
	}
	return float64(found) / float64(copies)
}

func TestLongListFindsNearlyEveryCopy(t *testing.T) {
	known := prose(mostPostings/leastPerText, 1)
	if share := recall(New(known, 0.65), known, 2000); !(share >= 0.99) {
		t.Errorf("found %.2f%% of the copies", 100*share)
	}
}

func TestLowThresholdFindsNearlyEveryCopy(t *testing.T) {
	known := prose(500, 1)
	if share := recall(New(known, 0.4), known, 1000); !(share >= 0.99) {
		t.Errorf("found %.2f%% of the copies", 100*share)
	}
}

func linesOf(b *testing.B, path string, otherwise func() []string) []string {
	if path == "" {
		return otherwise()
	}
	data, err := os.ReadFile(path)
	if err != nil {
		b.Fatal(err)
	}
	return strings.Split(fold.Full.Fold(string(data)), "\n")
}

func liveBytes() float64 {
	runtime.GC()
	runtime.GC() // a sync.Pool keeps the last index for one more cycle
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

// BenchmarkFind checks messages of 2 KB.
func BenchmarkFind(b *testing.B) {
	known := linesOf(b, *knownFile, func() []string { return prose(100_000, 1) })
	text := strings.Join(linesOf(b, *messagesFile, func() []string { return prose(4000, 2) }), " ")
	var messages []string
	for piece := range slices.Chunk([]byte(text[:min(len(text), 400_000)]), 2000) {
		messages = append(messages, strings.ToValidUTF8(string(piece), ""))
	}
	for _, size := range []int{2000, 100_000} {
		before := liveBytes()
		x := New(known[:size], 0.65)
		indexBytes, share := liveBytes()-before, recall(x, known[:size], 5000)
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				x.Find(messages[i%len(messages)], match.NewBudget(2000), func(Match) {})
			}
			b.ReportMetric(indexBytes/1e6, "index-MB")
			b.ReportMetric(100*share, "%found")
		})
	}
}
