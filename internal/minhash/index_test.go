package minhash

import (
	"flag"
	"fmt"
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

func TestOnlyTheClosestVariantIsNamed(t *testing.T) {
	known := variants(5000)
	x := New(known, 0.65)
	if matches := findAll(x, "hello. "+known[4321]); len(matches) != 1 || matches[0].Index != 4321 || matches[0].Score != 1 {
		t.Errorf("got %+v, want text 4321", matches)
	}
	text := strings.Repeat(scam+" and so we went on by bus, for an hour or two, until the road came to an end. ", 200)
	budget, copies := match.NewBudget(len(text)), 0
	x.Find(text, budget, func(Match) { copies++ })
	if copies != 200 || budget.Exhausted() {
		t.Errorf("found %d of 200 copies, and exhausted = %v", copies, budget.Exhausted())
	}
}

func TestATextThatOthersContainIsFound(t *testing.T) {
	s := script{rand.New(rand.NewPCG(1, 2)), 'a', 26, 5}
	var known []string
	for range 500 {
		known = append(known, scam+s.text(300))
	}
	if matches := findAll(New(append(known, scam), 0.65), scam); len(matches) != 1 || matches[0].Index != 500 {
		t.Errorf("got %+v", matches)
	}
}

func TestFindStopsWithTheBudget(t *testing.T) {
	budget := match.NewBudget(0)
	budget.Spend(1 << 30)
	New([]string{scam}, 0.65).Find(scam, budget, func(m Match) { t.Errorf("got %+v", m) })
}

func TestEmptyTextsMatchNothing(t *testing.T) {
	for _, known := range [][]string{nil, {""}, {"?!", "ab"}} {
		if matches := findAll(New(known, 0.65), "?! ab"); len(matches) > 0 {
			t.Errorf("%q: got %+v", known, matches)
		}
	}
}
