package detect

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/text/fold"
)

func regexDetector(regexes ...string) Streamer {
	var patterns []Pattern
	for _, regex := range regexes {
		patterns = append(patterns, Pattern{Regex: MustCompile(regex), Label: &Label{Entry: regex}})
	}
	return NewPatterns(fold.Raw, patterns)
}

func TestExceptAgreesWithTheObviousWayWholeOrStreamed(t *testing.T) {
	detector, exceptions := regexDetector("ab", "b+c", "c"), regexDetector("aab", "cd+a", "dd")
	both := Except(detector, exceptions)
	random := rand.New(rand.NewPCG(1, 1))
	for range 3000 {
		text := make([]byte, random.IntN(20))
		for i := range text {
			text[i] = "abcd"[random.IntN(4)]
		}
		whole := NewSubject(string(text), decision.StageOutput)
		want := slices.DeleteFunc(detector.Find(whole), func(h Hit) bool {
			return slices.ContainsFunc(exceptions.Find(whole), func(e Hit) bool { return e.Start < h.End && h.Start < e.End })
		})
		if got := both.Find(whole); !slices.Equal(got, want) {
			t.Fatalf("%s: got %v, want %v", text, got, want)
		}
		growing := NewSubject("", decision.StageOutput)
		advance := both.Watch(growing)
		for piece := range slices.Chunk(append(text, "  "...), 1+random.IntN(4)) {
			growing.Append(string(piece))
			hits, undecided := advance()
			before := len(want)
			want = slices.DeleteFunc(want, func(h Hit) bool { return slices.Contains(hits, h) })
			if before-len(want) != len(hits) || slices.ContainsFunc(want, func(h Hit) bool { return h.Start < undecided }) {
				t.Fatalf("%s: the stream gave %v and released %d bytes, with %v to come", text, hits, undecided, want)
			}
		}
		if len(want) > 0 {
			t.Fatalf("%s: the stream never gave %v", text, want)
		}
	}
}

func TestExceptionsHoldNoOrdinaryTextBack(t *testing.T) {
	subject := NewSubject("cddd", decision.StageOutput)
	if _, undecided := Except(regexDetector("ab"), regexDetector("cd+ab")).Watch(subject)(); undecided != 4 {
		t.Errorf("released %d bytes of 4", undecided)
	}
}
