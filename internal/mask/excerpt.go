package mask

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/text/dsml"
)

// An excerpt's size, in characters of the text.
const excerptContext, longestExcerptHit = 40, 120

// Excerpt returns text[start:end] with a little of what surrounds it. The whole
// text is masked first, so that cutting cannot leave half of a secret
// unrecognised. The redacted hits are masked too.
func Excerpt(text string, start, end int, redacted ...detect.Hit) string {
	from := skipBack(text, start, excerptContext)
	to := skipForward(text, min(end, skipForward(text, start, longestExcerptHit)), excerptContext)

	hidden := append(escapedHits(text, 2), redacted...)
	if prose, removed, _ := dsml.Parse(text); len(removed) > 0 {
		offsets := dsml.NewOffsets(removed)
		for _, hit := range Hits(prose) {
			hit.Start, hit.End = offsets.Origin(hit.Start, hit.End)
			hidden = append(hidden, hit)
		}
	}

	var excerpt strings.Builder
	if from > 0 {
		excerpt.WriteString("…")
	}
	for _, hit := range merge(hidden) {
		if start, end := max(hit.Start, from), min(hit.End, to); start < end {
			excerpt.WriteString(text[from:start] + fmt.Sprintf("%.200s", hit.StandIn(text[start:end])))
			from = end
		}
	}
	excerpt.WriteString(text[from:to])
	if to < len(text) {
		excerpt.WriteString("…")
	}
	return excerpt.String()
}

func skipForward(text string, offset, characters int) int {
	for ; characters > 0 && offset < len(text); characters-- {
		_, size := utf8.DecodeRuneInString(text[offset:])
		offset += size
	}
	return offset
}

func skipBack(text string, offset, characters int) int {
	for ; characters > 0 && offset > 0; characters-- {
		_, size := utf8.DecodeLastRuneInString(text[:offset])
		offset -= size
	}
	return offset
}
