package minhash

import (
	"flag"
	"fmt"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"

	"github.com/moderatord/moderatord/internal/text/match"
)

// TestMain seeds the property tests. -rapid.seed=N tries other cases.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

func findAll(x *Index, text string) (matches []Match) {
	x.Find(text, match.NewBudget(len(text)), func(m Match) { matches = append(matches, m) })
	return sorted(matches)
}

func sorted(matches []Match) []Match {
	slices.SortFunc(matches, func(a, b Match) int { return (a.Start-b.Start)<<16 + a.Index - b.Index })
	return matches
}

// slowContainment is the share of known's shingles that text has, for two texts
// in one script.
func slowContainment(known, text string, length int) float64 {
	squeeze := func(s string) []rune {
		return slices.DeleteFunc([]rune(s), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	}
	letters, haystack := squeeze(known), string(squeeze(text))
	shingles, found := map[string]bool{}, 0
	for i := 0; i+length <= len(letters); i++ {
		if shingle := string(letters[i : i+length]); !shingles[shingle] {
			shingles[shingle] = true
			if strings.Contains(haystack, shingle) {
				found++
			}
		}
	}
	return float64(found) / float64(len(shingles))
}

// A script makes random texts in which chance shingles are rare.
type script struct {
	*rand.Rand
	first         rune
	size, shingle int
}

func drawScript(t *rapid.T) script {
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	if rapid.Bool().Draw(t, "chinese") {
		return script{random, '一', 3000, 2}
	}
	return script{random, 'a', 26, 5}
}

func (s script) text(length int) string {
	var out strings.Builder
	for range length {
		out.WriteRune(s.first + rune(s.IntN(s.size)))
		out.WriteString([]string{"", "", "", "", " ", ", ", "🙂"}[s.IntN(7)])
	}
	return out.String()
}

// edit changes, adds or drops a character at each of count places.
func (s script) edit(text string, count int) string {
	runes := []rune(text)
	for range count {
		i := s.IntN(len(runes))
		runes = slices.Replace(runes, i, i+s.IntN(2), []rune(s.text(s.IntN(2)))...)
	}
	return string(runes)
}

func TestIndexAgreesWithSlowContainment(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, threshold := drawScript(t), rapid.Float64Range(0.5, 0.95).Draw(t, "threshold")
		var known []string
		for range 4 {
			text := s.text(80 + s.IntN(120))
			known = append(known, text, s.edit(text, 2), s.edit(text, 4))
		}
		text := s.text(s.IntN(300)) + s.edit(known[s.IntN(len(known))], s.IntN(25)) + s.text(s.IntN(300))

		matches := findAll(New(known, threshold), text)
		for _, m := range matches {
			if want := slowContainment(known[m.Index], text[m.Start:m.End], s.shingle); m.Score != want || want < threshold-1e-9 {
				t.Fatalf("got %+v, but its containment is %v", m, want)
			}
		}
		// A few shingles beyond a gap at either end are not "together" with the rest.
		const strays = 0.15
		for _, k := range known {
			if share := slowContainment(k, text, s.shingle); share >= threshold+strays && len(matches) == 0 {
				t.Fatalf("missed a copy with containment %v", share)
			}
		}
	})
}

func TestCursorAgreesWithFind(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawScript(t)
		known := []string{s.text(40), s.text(150)}
		x := New(known, 0.65)
		text := s.text(s.IntN(50)) + s.edit(known[0], s.IntN(4)) + s.text(s.IntN(80)) + s.edit(known[1], s.IntN(12)) + s.text(200)

		var got []Match
		cursor, promised := x.Cursor(), 0
		for end := range text + " " {
			if s.IntN(3) == 0 || end == len(text) {
				promised = max(promised, cursor.Advance(text[:end], match.NewBudget(end), func(m Match) {
					got = append(got, m)
					if m.Start < promised {
						t.Fatalf("%+v starts before %d", m, promised)
					}
				}))
			}
		}
		if want := findAll(x, text); !slices.Equal(sorted(got), want) {
			t.Fatalf("got %+v, want %+v", got, want)
		}
	})
}

const scam = "your parcel is held at customs, pay the release fee with gift cards today to avoid its destruction"

func TestScatteredPiecesAreNoCopy(t *testing.T) {
	filler := strings.Repeat(" and so we went on by bus", 8)
	text := scam[:35] + filler + scam[30:65] + filler + scam[60:]
	if slowContainment(scam, text, 5) < 0.9 {
		t.Fatal("the pieces should add up to the text")
	}
	if matches := findAll(New([]string{scam}, 0.65), text); len(matches) > 0 {
		t.Errorf("got %+v", matches)
	}
}

func variants(count int) (texts []string) {
	for i := range count {
		texts = append(texts, fmt.Sprintf("%s, case %d", scam, 100000+i*37))
	}
	return texts
}

func TestVariantsShareRunsAndTheClosestIsNamed(t *testing.T) {
	known := variants(500)
	x := New(known, 0.65)
	if len(x.clusters) > len(known)/20 {
		t.Errorf("%d variants made %d clusters", len(known), len(x.clusters))
	}
	if matches := findAll(x, "hello. "+known[321]); !slices.ContainsFunc(matches, func(m Match) bool {
		return m.Index == 321 && m.Score == 1
	}) {
		t.Errorf("got %+v, want text 321", matches)
	}
}

func TestRepeatingWhatAllTextsShareExhaustsTheBudget(t *testing.T) {
	s := script{rand.New(rand.NewPCG(1, 2)), 'a', 26, 5}
	known := make([]string, 500)
	for i := range known {
		known[i] = scam[:60] + s.text(40)
	}
	x := New(known, 0.65)
	for text, want := range map[string]bool{strings.Repeat(scam[:60], 300): true, known[7] + s.text(9000): false} {
		budget := match.NewBudget(len(text))
		x.Find(text, budget, func(Match) {})
		if budget.Exhausted() != want {
			t.Errorf("%.70q: exhausted = %v", text, !want)
		}
	}
}

func TestEmptyTextsMatchNothing(t *testing.T) {
	for _, known := range [][]string{nil, {""}, {"?!", "ab"}} {
		if matches := findAll(New(known, 0.65), "?! ab"); len(matches) > 0 {
			t.Errorf("%q: got %+v", known, matches)
		}
	}
}

func BenchmarkFind(b *testing.B) {
	s := script{rand.New(rand.NewPCG(1, 2)), 'a', 26, 5}
	words := make([]string, 20000)
	for i := range words {
		words[i] = s.text(2 + bits.Len(uint(i))/2)
	}
	// As in a language, a few short words are very common.
	zipf := rand.NewZipf(s.Rand, 1.05, 3, uint64(len(words)-1))
	prose := func(count int) string {
		var out strings.Builder
		for range count {
			out.WriteString(words[zipf.Uint64()] + " ")
		}
		return out.String()
	}
	distinct := make([]string, 2000)
	for i := range distinct {
		distinct[i] = prose(20)
	}
	ofDistinct, ofVariants := New(distinct, 0.65), New(variants(2000), 0.65)
	for _, c := range []struct {
		name  string
		index *Index
		unit  string
	}{
		{"prose", ofDistinct, prose(100000)},
		{"all known texts", ofDistinct, strings.Join(distinct, " ")},
		{"near misses of variants", ofVariants, strings.Repeat(scam[:40], 2) + s.text(60)},
		{"copies of variants", ofVariants, scam + s.text(60)},
	} {
		for _, size := range []int{16 << 10, 1 << 20} {
			text := strings.ToValidUTF8(strings.Repeat(c.unit, size/len(c.unit)+1)[:size], "")
			b.Run(fmt.Sprintf("%s/%dKiB", c.name, size>>10), func(b *testing.B) {
				b.SetBytes(int64(size))
				for b.Loop() {
					c.index.Find(text, match.NewBudget(size), func(Match) {})
				}
			})
		}
	}
}
