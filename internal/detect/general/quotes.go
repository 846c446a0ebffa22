package general

import (
	"slices"
	"unicode/utf8"

	"github.com/moderatord/moderatord/internal/detect"
)

// longestQuote is how many bytes before a hit its quotation may open.
const longestQuote = 400

// outsideQuotes drops the hits of some groups where they stand in a quotation.
// It looks only backwards, so it holds nothing back in a stream.
type outsideQuotes struct {
	detector detect.Streamer
	// quotable is keyed by a group's name.
	quotable map[string]bool
}

func (o outsideQuotes) Find(s *detect.Subject) []detect.Hit { return o.filter(s, o.detector.Find(s)) }

func (o outsideQuotes) filter(s *detect.Subject, hits []detect.Hit) []detect.Hit {
	return slices.DeleteFunc(hits, func(hit detect.Hit) bool {
		return o.quotable[hit.Reason.English] && inQuotation(s, hit.Start)
	})
}

func (o outsideQuotes) Watch(s *detect.Subject) detect.Watcher {
	advance := o.detector.Watch(s)
	return func() ([]detect.Hit, int) {
		hits, undecided := advance()
		return o.filter(s, hits), undecided
	}
}

// inQuotation reports whether the last quotation mark before an offset, on its
// line, opens one. The quotes around a JSON string quote nobody.
func inQuotation(s *detect.Subject, offset int) bool {
	text, straight := s.Text.Raw()[:offset], 0
	for floor := max(0, len(text)-longestQuote); len(text) > floor; {
		r, size := utf8.DecodeLastRuneInString(text)
		text = text[:len(text)-size]
		switch r {
		case '"':
			if s.IsSyntax != nil && s.IsSyntax(len(text)) {
				return straight%2 == 1
			}
			straight++
		case '“', '「', '『', '《':
			return true
		case '”', '」', '』', '》', '\n':
			return straight%2 == 1
		}
	}
	return straight%2 == 1
}
