// Package streamtest checks the watchers of detectors.
package streamtest

import (
	"reflect"
	"slices"
	"testing"
	"unicode/utf8"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/detect"
)

// Prose is ordinary text in both languages, long enough to end any run.
const Prose = "The ferry leaves at noon, and you can buy tickets on board. If the weather turns, there is a bus from the harbour " +
	"that takes about an hour longer, so it is worth looking at the forecast before you set out. " +
	"渡轮中午出发，船上可以买票。如果天气不好，码头还有一班公交车，大约要多花一个小时，所以出门之前最好先看看天气预报。"

func newSubject(prompt string) *detect.Subject {
	s := detect.NewSubject("", decision.StageOutput)
	s.SystemPrompt = prompt
	return s
}

// Check feeds text to a watcher in pieces of the sizes, in characters, that next gives.
// It fails if the watcher gives a hit that Find does not, or releases the start of a
// sure one that it has not reported.
func Check(t testing.TB, d detect.Streamer, text string, next func() int) {
	t.Helper()
	whole, subject := detect.NewSubject(text, decision.StageOutput), newSubject("")
	pending, advance := d.Find(whole), d.Watch(subject)
	if whole.Budget.Exhausted() {
		t.Fatalf("out of budget on %.60q", text)
	}
	for rest := []rune(text); len(rest) > 0; {
		size := min(next(), len(rest))
		subject.Append(string(rest[:size]))
		rest = rest[size:]
		hits, undecided := advance()
		for _, hit := range hits {
			i := slices.Index(pending, hit)
			if i < 0 {
				t.Fatalf("%q: only the stream finds %q", text, text[hit.Start:hit.End])
			}
			pending = slices.Delete(pending, i, i+1)
		}
		if i := slices.IndexFunc(pending, func(h detect.Hit) bool { return !h.Unsure && h.Start < undecided }); i >= 0 {
			t.Fatalf("%q: %q was released after %q", text, text[pending[i].Start:pending[i].End], subject.Text.Raw())
		}
	}
}

// CheckEscape streams before, a copy and Prose, cut once at every place and then
// at all of them. The stream must find what Find does, and until then release at
// most 32 characters of the copy.
func CheckEscape(t *testing.T, d detect.Streamer, prompt, before, copied string) {
	t.Helper()
	text := before + copied + " " + Prose
	var everyCut []int
	for cut := range text {
		everyCut = append(everyCut, cut)
	}
	for _, cuts := range append(slices.Collect(slices.Chunk(everyCut, 1)), everyCut) {
		subject := newSubject(prompt)
		advance := d.Watch(subject)
		var hits []detect.Hit
		for _, cut := range append(cuts, len(text)) {
			subject.Append(text[len(subject.Text.Raw()):cut])
			found, undecided := advance()
			hits = append(hits, found...)
			if escaped := utf8.RuneCountInString(text[len(before):max(len(before), undecided)]); len(hits) == 0 && escaped > 32 {
				t.Fatalf("%q cut at %d: %d characters escaped", copied, cut, escaped)
			}
		}
		if want := d.Find(subject); len(want) == 0 || !reflect.DeepEqual(hits, want) {
			t.Fatalf("%q: the stream found %+v, and Find %+v", copied, hits, want)
		}
	}
}

// Lags streams text by the character, and returns how many were held back after each, least first.
func Lags(d detect.Streamer, prompt, text string) (lags []int) {
	subject := newSubject(prompt)
	advance := d.Watch(subject)
	for _, r := range text {
		subject.Append(string(r))
		_, undecided := advance()
		lags = append(lags, utf8.RuneCountInString(subject.Text.Raw()[undecided:]))
	}
	slices.Sort(lags)
	return lags
}
