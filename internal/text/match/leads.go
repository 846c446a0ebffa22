package match

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// When every match starts with one of a few characters, such as < or [, vector
// instructions find them several times faster than the prefilter reads a text.
const mostLeads, bytesPerTry = 3, 32

// leadsOf returns those characters, or "" if there are more.
func leadsOf(regexes []*Regex) (leads string) {
	for _, re := range regexes {
		if re.matchesEmpty {
			return ""
		}
		for b, starts := range re.firstBytes {
			if starts && !strings.ContainsRune(leads, rune(b)) {
				leads += string(rune(b))
				if b >= utf8.RuneSelf || len(leads) > mostLeads {
					return ""
				}
			}
		}
	}
	return leads
}

// findLeads appends the offsets of the leads in order, and reports whether they are few enough to try every regex at each.
func (s *RegexSet) findLeads(text string, offsets []int) (_ []int, few bool) {
	for i := range len(s.leads) {
		for at := 0; ; at++ {
			skipped := strings.IndexByte(text[at:], s.leads[i])
			if skipped < 0 {
				break
			}
			if len(offsets)*len(s.regexes) > len(text)/bytesPerTry {
				return offsets, false
			}
			at += skipped
			offsets = append(offsets, at)
		}
	}
	slices.Sort(offsets)
	return offsets, s.leads != ""
}
