// Package masktest holds the checks that the tests of the secret and personal
// data detectors share.
package masktest

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/detect/streamtest"
)

// Unmarked returns an example without the « and » around its values.
func Unmarked(example string) string { return strings.NewReplacer("«", "", "»", "").Replace(example) }

// Find returns a detector's hits in order.
func Find(t testing.TB, detector detect.Detector, text string) []detect.Hit {
	t.Helper()
	subject := detect.NewSubject(text, decision.StageInput)
	hits := detector.Find(subject)
	if subject.Budget.Exhausted() {
		t.Fatalf("out of budget on %.60q", text)
	}
	slices.SortFunc(hits, func(a, b detect.Hit) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
	return hits
}

// CheckExample fails unless detector finds just the values that example marks,
// each once and with a label that passes the checks.
func CheckExample(t *testing.T, detector detect.Detector, example string, checks ...func(*detect.Label) bool) {
	t.Helper()
	text, got, copied := Unmarked(example), "", 0
	for _, hit := range Find(t, detector, text) {
		got += text[copied:max(copied, hit.Start)] + "«" + text[hit.Start:hit.End] + "»"
		copied = max(copied, hit.End)
		if slices.ContainsFunc(checks, func(passes func(*detect.Label) bool) bool { return !passes(hit.Label) }) {
			t.Errorf("%q has a hit for %s", example, hit.Entry)
		}
		if !strings.Contains(hit.Reason.English, hit.Entry) {
			t.Errorf("the reason %q does not name %s", hit.Reason, hit.Entry)
		}
	}
	got += text[copied:]
	if got != example {
		t.Errorf("\n got %q\nwant %q", got, example)
	}
}

// CheckStreams runs streamtest.Check on each example, split after every character,
// and on seeded splices of the examples in pieces of random size.
func CheckStreams(t *testing.T, detector detect.Streamer, examples []string) {
	t.Helper()
	for _, example := range examples {
		text := Unmarked(example)
		streamtest.Check(t, detector, text+" and that is all there is to say about it today.", func() int { return 1 })
	}
	random := rand.New(rand.NewPCG(1, 2))
	separators := []string{"", "", " ", "\n", "，", "。", "-", ".", ":", "&", "(", "+", "\u200b", "\u0301", "7", "x", "\""}
	for range 700 {
		var text strings.Builder
		for range 1 + random.IntN(5) {
			part := []rune(Unmarked(examples[random.IntN(len(examples))]))
			if cut := random.IntN(3 * len(part)); cut < len(part) {
				part = [][]rune{part[:cut], part[cut:]}[random.IntN(2)]
			}
			text.WriteString(string(part) + separators[random.IntN(len(separators))])
		}
		longest := 2 << random.IntN(6)
		streamtest.Check(t, detector, text.String(), func() int { return 1 + random.IntN(longest) })
	}
}

// FuzzStreams runs streamtest.Check on texts that grow from the examples.
func FuzzStreams(f *testing.F, detector detect.Streamer, examples []string) {
	for _, example := range examples {
		f.Add(Unmarked(example))
	}
	f.Fuzz(func(t *testing.T, text string) {
		if utf8.ValidString(text) {
			streamtest.Check(t, detector, text, func() int { return 1 })
		}
	})
}
