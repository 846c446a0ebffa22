package pii

import (
	"regexp"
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
		for pos < r.end && lex.IsDigit(text[pos]) {
			pos++
		}
		if n+pos-start > maxDigits {
			if c.available == 0 {
				c.groups[0] = group{start: start, end: pos}
			}
			break
		}
		n += copy(digits[n:], text[start:pos])
		c.groups[c.available] = group{start, pos, n}
		c.available++
		for pos < r.end && !lex.IsDigit(text[pos]) {
			pos++
		}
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
func (c *candidate) nextBoundary(r run) int {
	pos := c.groups[0].end
	for pos < r.end && (lex.IsDigit(c.text[pos]) || joinsDigits(c.text, pos)) {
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
func (c *candidate) joinedBy(separators string) bool {
	for i := range c.count - 1 {
		if strings.Trim(c.gap(i), separators) != "" {
			return false
		}
	}
	return true
}

// wholeRun reports whether no other figures stand beside the candidate.
func (c *candidate) wholeRun() bool {
	return c.groups[0].start == c.run.start && c.groups[c.count-1].end == c.run.end
}

// inRowOfNumbers reports whether the candidate is some of many figures with
// spaces between, and not one of a list of its like.
func (c *candidate) inRowOfNumbers() bool {
	others := c.run.digits - len(c.digits)
	start := c.groups[0].start
	// In a parcel's long number, the group before is like the candidate's own.
	continues := start-c.run.start >= len("9400 ") &&
		strings.Trim(c.text[start-len("9400 "):start-1], "0123456789") == "" && !lex.IsDigit(at(c.text, start-6))
	between := start != c.run.start && c.groups[c.count-1].end != c.run.end
	return c.count > 1 && others%len(c.digits) != 0 && (continues || between || others > 14) && c.joinedBy(" ")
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

// standsAlone reports whether the candidate is neither part of a longer token
// nor an amount.
func (c *candidate) standsAlone() bool {
	before, after := c.text[:c.start], c.after()
	if at(after, 0) == '@' && lex.IsAlnum(at(after, 1)) {
		return false // the name of a mailbox
	}
	if insideDOI(c.text, c.groups[0].start) {
		return false
	}
	if context := c.cues(); context.adjacent && context.cue < cueID {
		return !lex.IsAlnum(at(after, 0)) || !lex.IsDigit(at(after, 1))
	}
	n := len(before)
	if lex.IsAlnum(at(after, 0)) || endsInWord(before) && c.start == c.groups[0].start {
		return false
	}
	if at(before, n-1) == ':' && lex.IsDigit(at(before, n-2)) && c.count > 1 && c.gap(0) == "." {
		return false // a time's seconds and their fraction
	}
	if joiner := at(before, n-1); (joiner == '-' || joiner == '_') && lex.IsAlnum(at(before, n-2)) && !c.countsInName(joiner) {
		return false
	}
	return !isAmount(before, after)
}

var doiPrefix = regexp.MustCompile(`\b10\.\d{4,5}/`)

// insideDOI reports whether pos is in the name of a paper, such as 10.1016/0005-2736.
func insideDOI(text string, pos int) bool {
	word := wordBefore(text, pos)
	return strings.Contains(word, "/") && doiPrefix.MatchString(word)
}

// wordBefore returns the unbroken run of a link's characters that ends at pos.
func wordBefore(text string, pos int) string {
	start := pos
	for start > max(0, pos-contextBytes) && (lex.IsAlnum(text[start-1]) || strings.IndexByte("./:-_", text[start-1]) >= 0) {
		start--
	}
	return text[start:pos]
}

// countsInName reports whether the candidate is so unlikely by chance that it counts
// even as part of a name. A hyphen usually makes a serial number of it, while
// an underscore is the space of file names and cache keys.
func (c *candidate) countsInName(joiner byte) bool {
	if len(c.digits) >= 17 && hasBirthDate(c.digits) {
		return true
	}
	return joiner == '_' && (isChineseMobile(c) || isSSN(c) || isCard(c) && (c.near(cueCard) || c.near(cuePay)))
}

func isAmount(before, after string) bool {
	if lex.HasAnySuffix(before, "$", "¥", "€", "£", "^", "×", "÷") || lex.HasAnyPrefix(after, "^", "×", "÷") {
		return true
	}
	if at(after, 0) == '%' && !lex.IsAlnum(at(after, 1)) {
		return true
	}
	after = strings.TrimPrefix(after, " ")
	word := 0
	for lex.IsLetter(at(after, word)) {
		word++
	}
	switch strings.ToLower(after[:word]) {
	case "bytes", "bits", "kb", "mb", "ms", "ns", "seconds", "km", "meters", "miles", "dollars", "usd", "yuan", "years", "rows",
		"divided", "multiplied", "squared", "prime":
		return true
	}
	return lex.HasAnyPrefix(after, "= ", "元", "美元", "字节", "毫秒", "公里", "千米", "光年", "除以", "乘以", "* ", "× ", "÷ ")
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
