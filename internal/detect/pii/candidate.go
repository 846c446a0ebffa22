package pii

import (
	"strings"

	"github.com/moderatord/moderatord/internal/detect/lex"
)

const (
	maxGroups = 8
	maxDigits = 19
)

// A candidate is some consecutive groups of a run's digits.
type candidate struct {
	text string
	run  run
	// groups holds the available ones from the candidate's first on.
	groups    [maxGroups]group
	available int
	// allDigits are those of the available groups.
	allDigits string
	opening   string

	// These describe the groups that take has chosen.
	count      int
	digits     string
	start, end int
	// shape has a decimal place for each group's size: 344 for 139 0000 1234.
	// It is 0 if a group has ten digits or more.
	shape int

	context    context
	hasContext bool
}

type group struct{ start, end, digitsThrough int }

// read collects the groups from pos on.
func (c *candidate) read(text string, r run, pos int) {
	c.text, c.run, c.available, c.hasContext = text, r, 0, false
	c.opening = opening(text[:pos])
	var digits [maxDigits]byte
	n := 0
	for pos < r.end && c.available < maxGroups {
		start := pos
		pos += digitBytes.Prefix(text[pos:r.end])
		if n+pos-start > maxDigits {
			if c.available == 0 {
				c.groups[0] = group{start: start, end: pos}
			}
			break
		}
		n += copy(digits[n:], text[start:pos])
		c.groups[c.available] = group{start, pos, n}
		c.available++
		pos += separators.Prefix(text[pos:r.end])
	}
	c.allDigits = text[c.groups[0].start:c.groups[0].end]
	if c.available > 1 {
		c.allDigits = string(digits[:n])
	}
}

// joinsDigits reports whether the byte at i is a lone hyphen or dot before a digit,
// which makes one number of the groups around it.
func joinsDigits(text string, i int) bool {
	return (at(text, i) == '-' || at(text, i) == '.') && lex.IsDigit(at(text, i+1))
}

// nextBoundary returns the first offset after which another value could start.
func (c *candidate) nextBoundary() int {
	pos := c.groups[0].end
	for pos < c.run.end && (lex.IsDigit(c.text[pos]) || joinsDigits(c.text, pos)) {
		pos++
	}
	return pos
}

// take makes the candidate its first count groups, if a value could end there.
func (c *candidate) take(count int) bool {
	last := c.groups[count-1]
	if joinsDigits(c.text, last.end) && !c.beforeSuffix(count) {
		return false
	}
	c.count, c.digits, c.shape = count, c.allDigits[:last.digitsThrough], 0
	c.start, c.end = c.groups[0].start, last.end
	for _, g := range c.groups[:count] {
		if g.end-g.start >= 10 {
			c.shape = 0
			break
		}
		c.shape = c.shape*10 + g.end - g.start
	}
	return true
}

// beforeSuffix reports whether a hyphen after count groups leads to an
// extension, as in 010-12345678-802 and a courier's 13900001234-5678.
func (c *candidate) beforeSuffix(count int) bool {
	last := c.groups[count-1]
	return last.end-last.start >= 7 && last.digitsThrough >= 11 && last.digitsThrough <= 12 &&
		c.text[last.end] == '-' && c.run.end-last.end <= len("-1234") && (c.allDigits[0] == '0' || c.near(cuePhone))
}

func (c *candidate) group(i int) string { return c.text[c.groups[i].start:c.groups[i].end] }

// gap returns what stands between group i and the next.
func (c *candidate) gap(i int) string { return c.text[c.groups[i].end:c.groups[i+1].start] }

// joinedBy reports whether every gap holds only the given characters.
func (c *candidate) joinedBy(characters string) bool {
	for i := range c.count - 1 {
		if strings.Trim(c.gap(i), characters) != "" {
			return false
		}
	}
	return true
}

func (c *candidate) before() string { return c.text[:c.groups[0].start-len(c.opening)] }
func (c *candidate) after() string  { return c.text[c.end:] }

func (c *candidate) cues() context {
	if !c.hasContext {
		c.context, c.hasContext = contextOf(c.before()), true
	}
	return c.context
}

// labelled reports whether the words right before the candidate name its kind.
func (c *candidate) labelled(kind cue) bool { return c.cues() == context{kind, true} }

// near reports whether the candidate's sentence speaks of its kind.
func (c *candidate) near(kind cue) bool { return c.cues().cue == kind }

// labelledAsOther reports whether the candidate is labelled as an order number or the like.
func (c *candidate) labelledAsOther() bool {
	return c.labelled(cueOther) || c.labelled(cueID) || c.labelled(cueVersion)
}

// startsWithDate reports whether the first groups read as a calendar date.
func (c *candidate) startsWithDate() bool {
	if c.count < 3 || c.gap(0) != c.gap(1) || c.gap(0) == " " {
		return false
	}
	first, second, third := c.group(0), c.group(1), c.group(2)
	if len(second) > 2 || decimal(second) > 31 {
		return false
	}
	short := len(first) <= 2 && len(third) == 2 && (c.count == 3 || c.gap(2) != c.gap(1))
	return short || isYear(first) && len(third) <= 2 || len(first) <= 2 && isYear(third)
}

func isYear(digits string) bool { return len(digits) == 4 && lex.HasAnyPrefix(digits, "19", "20") }
