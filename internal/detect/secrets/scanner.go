package secrets

import (
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/detect/lex"
	"github.com/moderatord/moderatord/internal/text/fold"
	"github.com/moderatord/moderatord/internal/text/match"
)

const (
	// maxLookback bounds how far before its anchor a value may start.
	maxLookback = 128
	// maxJudged is how much of a value is read to tell whether it is a secret.
	maxJudged = 160
	// maxLine bounds a look at the rest of a line.
	maxLine = 512
	// stepsPerRead is what a read costs of the budget, besides a step for each byte.
	stepsPerRead = 64
)

var (
	blanks     = lex.ClassOf(" \t")
	spaces     = lex.ClassOf(" \t\r\n")
	digits     = lex.ClassOf("0-9")
	letters    = lex.ClassOf("A-Za-z")
	alnums     = lex.ClassOf("A-Za-z0-9")
	quotes     = lex.ClassOf("\"'`")
	chunkBytes = lex.ClassOf("!#-&(-_a-~")
	lineBytes  = lex.ClassOf("\x01-\t\x0b-\xff")
)

// A scanner reads a text once, and calls a reader at each anchor.
//
// Readers may slice the text before their anchor, but look ahead only through
// at, skip and has, which note the furthest offset asked for. If that is past
// the end of a growing text, the read is undone and tried again later. So a
// stream finds what the whole text does, wherever it is split.
type scanner struct {
	view      *fold.View
	text, raw string
	budget    *match.Budget
	isSyntax  func(offset int) bool

	progress
	furthest int
	// found holds the values of the read in progress, and reported those of
	// earlier reads that the scanner has not passed yet.
	found, reported []finding
	hits            []detect.Hit
}

// progress is what a read may change, and what undoing it restores.
type progress struct {
	pos   int
	table table
	// keyLinesEnd is the end of the last block of base64 lines that was read.
	keyLinesEnd int
	// rejected is the format that was last tried in vain, on text up to rejectedEnd.
	rejected    *format
	rejectedEnd int
}

type finding struct {
	start, end int
	label      *detect.Label
}

// scanners keeps a clean text from allocating.
var scanners = sync.Pool{New: func() any { return new(scanner) }}

// scan reads the anchors before limit. If one needs more text, it returns its offset.
func (s *scanner) scan(limit int, complete bool) (from int, finished bool) {
	anchors := loadAnchors()
	limit = min(limit, len(s.text)-gramSize+1)
	for !s.budget.Exhausted() {
		stop := limit
		if s.table.active() {
			stop = min(limit, s.table.nextRow)
		}
		s.pos = anchors.next(s.text, s.pos, stop)
		atRow := s.table.active() && (s.pos >= s.table.nextRow || s.pos >= limit && s.table.nextRow <= limit+gramSize)
		if !atRow && s.pos >= limit {
			break
		}
		before := s.progress
		from, s.found = s.pos, s.found[:0]
		if atRow {
			from = s.table.nextRow
		}
		s.furthest = from
		if atRow {
			s.readRow()
		} else if !s.skipReported() {
			s.pos++
			anchors.read(s, from)
		}
		if s.furthest >= len(s.text) && !complete {
			s.progress = before
			return min(from, s.pos), false
		}
		s.budget.Spend(stepsPerRead + s.furthest - from)
		s.commit()
	}
	return 0, true
}

// skipReported moves past the value that the scanner is in, if any.
func (s *scanner) skipReported() bool {
	for len(s.reported) > 0 && s.reported[0].end <= s.pos {
		s.reported = s.reported[1:]
	}
	if len(s.reported) == 0 || s.reported[0].start > s.pos {
		return false
	}
	s.pos = s.reported[0].end
	return true
}

// commit turns a read's values into hits, unless they were found before.
func (s *scanner) commit() {
	for _, f := range s.found {
		next, _ := slices.BinarySearchFunc(s.reported, f.start+1, func(r finding, start int) int { return r.start - start })
		if next == 0 || s.reported[next-1].end < f.end {
			s.reported = slices.Insert(s.reported, next, f)
			s.hits = append(s.hits, detect.ExactHit(s.view, f.start, f.end, f.label))
		}
	}
}

// report records a value. One of a vendor's format goes by that name, whole.
func (s *scanner) report(start, end int, label *detect.Label) {
	if key, ok := s.keyAround(start, end); ok {
		s.add(key)
	} else {
		s.add(finding{start, end, label})
	}
}

func (s *scanner) add(f finding) {
	s.at(f.end) // an accent may yet follow the last letter
	s.found = append(s.found, f)
}

// at returns the byte at i, or 0 outside the text.
func (s *scanner) at(i int) byte {
	s.furthest = max(s.furthest, i)
	if uint(i) >= uint(len(s.text)) {
		return 0
	}
	return s.text[i]
}

// skip returns the offset after the bytes of a class from i on, at most limit of them.
func (s *scanner) skip(i int, class *lex.Class, limit int) int {
	if i < len(s.text) {
		i += class.Prefix(s.text[i : i+min(limit, len(s.text)-i)])
	}
	s.at(i)
	return i
}

// unlimited is a limit for skip.
const unlimited = 1 << 30

// has reports whether the text at i starts with prefix, which is in lower case.
func (s *scanner) has(i int, prefix string) bool {
	for n := range len(prefix) {
		if b := s.at(i + n); b != prefix[n] && (!lex.IsUpper(b) || b|0x20 != prefix[n]) {
			return false
		}
	}
	return true
}

// skipAny returns the offset after the first of the prefixes that is at i, or else i.
func (s *scanner) skipAny(i int, prefixes ...string) int {
	for _, prefix := range prefixes {
		if s.has(i, prefix) {
			return i + len(prefix)
		}
	}
	return i
}

func (s *scanner) hasAny(i int, prefixes ...string) bool { return s.skipAny(i, prefixes...) > i }

func (s *scanner) skipBlanks(i int) int { return s.skip(i, blanks, maxJudged) }

func (s *scanner) atLineEnd(i int) bool {
	b := s.at(s.skipBlanks(i))
	return b == '\n' || b == '\r' || b == 0
}

// isFullWidth reports whether the mark at i was typed as Chinese punctuation,
// which ends a value although its ASCII form may be part of one.
func (s *scanner) isFullWidth(i int) bool { return s.raw[s.view.Origin(i)] >= utf8.RuneSelf }

// isJSONQuote reports whether the quote at i opens or closes a string of the JSON that the text came in.
func (s *scanner) isJSONQuote(i int) bool {
	return s.isSyntax != nil && s.at(i) == '"' && s.isSyntax(s.view.Origin(i))
}

// lineBefore returns the line up to i, or its last maxLine bytes.
func (s *scanner) lineBefore(i int) string {
	before := s.text[max(0, i-maxLine):i]
	return before[strings.LastIndexByte(before, '\n')+1:]
}

// wordBefore returns the word that one space separates from i.
func (s *scanner) wordBefore(i int) string {
	before, spaced := strings.CutSuffix(s.text[:i], " ")
	if !spaced {
		return ""
	}
	return before[len(before)-alnums.Suffix(before, maxName):]
}
