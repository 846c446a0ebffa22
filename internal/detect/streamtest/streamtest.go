// Package streamtest checks the watchers of detectors that weigh evidence.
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
		watcher := d.Watch(subject)
		var hits []detect.Hit
		for _, cut := range append(cuts, len(text)) {
			subject.Append(text[len(subject.Text.Raw()):cut])
			found, undecided := watcher.Advance()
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

// CheckProseFlows streams Prose by the character. Text may be held back after at
// most one character in twenty.
func CheckProseFlows(t *testing.T, d detect.Streamer, prompt string) {
	t.Helper()
	subject := newSubject(prompt)
	watcher := d.Watch(subject)
	held := 0
	for _, r := range Prose {
		subject.Append(string(r))
		if _, undecided := watcher.Advance(); undecided < len(subject.Text.Raw()) {
			held++
		}
	}
	if total := utf8.RuneCountInString(Prose); held > total/20 {
		t.Errorf("text was held after %d of %d characters", held, total)
	}
}
