package secrets

import (
	"cmp"
	"embed"
	"regexp"
	"strings"
	"sync"

	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/detect/lex"
)

//go:embed formats.yaml
var formatFiles embed.FS

// A format is one vendor's kind of key. formats.yaml explains the fields.
type format struct {
	Name, Marker, Lead, Head, Also string
	Prefixes, Examples, Pass       []string
	Mixed, Webhook, Paired         bool

	label      *detect.Label
	head       *regexp.Regexp
	lead, body *lex.Class
}

type formatSet struct {
	all []*format
	// byGram has the formats with a prefix, and bare those with neither prefix nor marker.
	byGram       map[uint32][]*format
	marked, bare []*format
}

var loadFormats = sync.OnceValue(func() *formatSet {
	set := &formatSet{all: detect.MustRead[[]*format](formatFiles, "formats.yaml")[0], byGram: map[uint32][]*format{}}
	for _, f := range set.all {
		f.label, f.head = newLabel(f.Name, vendorKeyFound), regexp.MustCompile(`^(?:`+f.Head+`)`)
		f.lead, f.body = lex.ClassOf(cmp.Or(f.Lead, "A-Za-z0-9")), lex.ClassOf(f.Also+"A-Za-z0-9_-")
		for _, prefix := range f.Prefixes {
			set.byGram[gram(prefix)] = append(set.byGram[gram(prefix)], f)
		}
		if f.Marker != "" {
			set.marked = append(set.marked, f)
		} else if f.Prefixes == nil {
			set.bare = append(set.bare, f)
		}
	}
	return set
})

func (s *scanner) readMarkedKey(f *format, at int) {
	s.readKey(f, at-f.lead.Suffix(s.text[:at], maxLookback))
}

// readBareKey tries the long words in the run of base64 characters at start.
func (s *scanner) readBareKey(start int) {
	for limit := start + maxJudged; start < limit && base64Bytes[s.at(start)]; {
		end := s.skip(start, alnums, maxJudged)
		if end-start >= longRun {
			for _, f := range loadFormats().bare {
				s.readKey(f, start)
			}
		}
		start = max(end, start+1)
	}
}

var pairSeparators = lex.ClassOf("\"' \t\r\n,:|/")

func (s *scanner) readKey(f *format, start int) {
	if f == s.rejected && start < s.rejectedEnd {
		return
	}
	key, ok := s.keyAt(f, start)
	if !ok {
		// Not trying again inside a long word keeps "sk-sk-sk-" cheap.
		if key.end-start >= maxJudged {
			s.rejected, s.rejectedEnd = f, key.end-longRun
		}
		return
	}
	s.add(key)
	if f.Paired {
		const shortestSecret = 30
		from := s.skip(key.end, pairSeparators, len(`", "`)+1)
		if to := s.skip(from, base64Bytes, maxJudged); from > key.end && to-from >= shortestSecret && isToken(s.text[from:to]) {
			s.report(from, s.skip(to, padding, 2), pairedLabel)
		}
	}
}

// keyAround returns the vendor's key that starts with a value and is no shorter.
func (s *scanner) keyAround(start, end int) (finding, bool) {
	if end-start >= shortestToken {
		set := loadFormats()
		for _, formats := range [...][]*format{set.byGram[gram(s.text[start:])], set.marked, set.bare} {
			for _, f := range formats {
				if key, ok := s.keyAt(f, start); ok && key.start == start && key.end >= end {
					return key, true
				}
			}
		}
	}
	return finding{}, false
}

// keyAt returns the key at start. If there is none, the finding ends where the attempt did.
func (s *scanner) keyAt(f *format, start int) (finding, bool) {
	from := start
	for _, prefix := range f.Prefixes {
		if s.hasExactly(start, prefix) {
			from = start + len(prefix)
			break
		}
	}
	inWord := f.lead[s.at(start-1)] && alnums[s.at(start)]
	if f.Prefixes != nil && from == start || inWord {
		return finding{}, false
	}
	head := s.text[from:s.keyEnd(f, from, maxJudged)]
	if !f.head.MatchString(head) || isPlaceholder(head) || !looksRandom(head) && (f.Mixed || !hasManyCapitals(head)) ||
		f.Mixed && strings.ToLower(head) == head {
		return finding{end: from + len(head)}, false
	}
	if f.Webhook {
		start = from
	}
	return finding{start, s.keyEnd(f, from, unlimited), f.label}, true
}

func (s *scanner) hasExactly(i int, prefix string) bool {
	n := 0
	for n < len(prefix) && s.at(i+n) == prefix[n] {
		n++
	}
	return n == len(prefix)
}

// keyEnd takes in all of a key, inner dots too, since vendors lengthen their keys without notice.
func (s *scanner) keyEnd(f *format, from, limit int) int {
	end := s.skip(from, f.body, limit)
	for end-from < limit && s.at(end) == '.' {
		dots := s.skip(end, dot, 2) // an encrypted JWT may have an empty part
		if !f.body[s.at(dots)] {
			break
		}
		end = s.skip(dots, f.body, max(0, limit-(dots-from)))
	}
	return end
}

var dot, padding = lex.ClassOf("."), lex.ClassOf("=")
