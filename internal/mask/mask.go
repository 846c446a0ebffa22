// Package mask takes secrets and personal data out of a text before it is
// logged, recorded or sent in an alert, whatever the rule set says.
//
// It hides only what the built-in detectors can find. Mask a whole text and
// then cut it: half a value is no longer recognised.
package mask

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/detect/pii"
	"github.com/moderatord/moderatord/internal/detect/secrets"
	"github.com/moderatord/moderatord/internal/text/dsml"
	"github.com/moderatord/moderatord/internal/text/read"
)

var unchecked = &detect.Label{Entry: "unchecked text", Category: "unchecked", Placeholder: "[MASKED]"}

// find yields the secrets and personal data in every reading of a valid UTF-8
// text, each with its value as read.
func find(text string, yield func(hit detect.Hit, value string)) {
	if prose, removed, _ := dsml.Parse(text); len(removed) > 0 {
		offsets := dsml.Offsets(removed)
		find(prose, func(hit detect.Hit, value string) {
			hit.Start, hit.End = offsets.Span(hit.Start, hit.End)
			yield(hit, value)
		})
	}
	reader := read.NewValue(text)
	for level := read.Plain; level == read.Plain || level == read.Decoded && reader.Differs(level); level++ {
		reading := reader.At(level)
		for _, hit := range hitsIn(detect.NewSubject(reading.Text, decision.StageInput)) {
			value := reading.Text[hit.Start:hit.End]
			hit.Start, hit.End = reading.Span(hit.Start, hit.End)
			yield(hit, value)
		}
	}
}

// Hits returns the secrets and personal data in a valid UTF-8 text, merged and
// in order. If the search runs out of budget, one hit covers the whole text.
func Hits(text string) (hits []detect.Hit) {
	find(text, func(hit detect.Hit, _ string) { hits = append(hits, hit) })
	return merge(hits)
}

func hitsIn(s *detect.Subject) []detect.Hit {
	defer s.Text.Release()
	hits := detect.All{secrets.New(), pii.New(nil)}.Find(s)
	if s.Budget.Exhausted() {
		return []detect.Hit{{End: len(s.Text.Raw()), Label: unchecked, Score: 1}}
	}
	return merge(hits)
}

func merge(hits []detect.Hit) []detect.Hit {
	slices.SortStableFunc(hits, func(a, b detect.Hit) int { return cmp.Compare(a.Start, b.Start) })
	return detect.Merge(hits, func(hit *detect.Hit) *detect.Hit { return hit })
}

// Text returns text with a placeholder for each of its Hits. It takes any
// bytes, as a provider's error may hold them, and returns valid UTF-8.
func Text(text string) string {
	text = strings.ToValidUTF8(text, "\uFFFD")
	return apply(text, Hits(text))
}

// Echo is Text for what was written in answer to the sources. It also hides
// their values where it repeats them without the label that gave them away.
func Echo(text string, sources ...string) string { return Echoes(sources...)(text) }

// Echoes is Echo for many texts, and reads the sources once.
func Echoes(sources ...string) func(text string) string {
	placeholders := map[string]string{}
	for _, source := range sources {
		find(source, func(hit detect.Hit, value string) {
			placeholders[source[hit.Start:hit.End]], placeholders[value] = hit.Placeholder, hit.Placeholder
		})
	}
	var pairs []string
	for _, value := range slices.SortedFunc(maps.Keys(placeholders), func(a, b string) int { return len(b) - len(a) }) {
		pairs = append(pairs, value, placeholders[value])
	}
	values := strings.NewReplacer(pairs...)
	return func(text string) string { return values.Replace(Text(text)) }
}

// apply replaces hits, which are merged and in order.
func apply(text string, hits []detect.Hit) string {
	if len(hits) == 0 {
		return text
	}
	var out strings.Builder
	out.Grow(len(text))
	copied := 0
	for _, hit := range hits {
		out.WriteString(text[copied:hit.Start])
		out.WriteString(hit.StandIn(text[hit.Start:hit.End]))
		copied = hit.End
	}
	out.WriteString(text[copied:])
	return out.String()
}
