package pii

import (
	"regexp"
	"strings"

	"github.com/moderatord/moderatord/internal/detect/lex"
)

var (
	digitBytes  = lex.ClassOf("0-9")
	letterBytes = lex.ClassOf("A-Za-z")
	hexBytes    = lex.ClassOf("0-9a-fA-F")
	linkBytes   = lex.ClassOf("A-Za-z0-9./:_@~-")
)

// standsAlone reports whether the candidate is a number of its own, and no part
// of a longer token, a time or an amount.
func (c *candidate) standsAlone() bool {
	before, after := c.text[:c.start], c.after()
	if at(after, 0) == '@' && lex.IsAlnum(at(after, 1)) {
		return false // the name of a mailbox
	}
	if c.inHash() || c.overlapsTimestamp() || c.inLinkPath() {
		return false
	}
	if context := c.cues(); context.adjacent && context.cue < cueID {
		return !lex.IsAlnum(at(after, 0)) || !lex.IsDigit(at(after, 1))
	}
	n := len(before)
	if lex.IsAlnum(at(after, 0)) || endsInWord(before) && c.start == c.groups[0].start {
		return false
	}
	if at(before, n-1) == '.' && strings.IndexByte(",([=+*/:- ", at(before, n-2)) >= 0 {
		return false // a fraction with no zero before it
	}
	if joiner := at(before, n-1); (joiner == '-' || joiner == '_') && lex.IsAlnum(at(before, n-2)) && !c.countsInName(joiner) {
		return false
	}
	return !isAmount(before, after)
}

// inHash reports whether the candidate is some digits of a longer hexadecimal
// number, whose letters may spell a label such as "cc".
func (c *candidate) inHash() bool {
	const longestLabel = len("ccd")
	before, after := hexBytes.Suffix(c.text[:c.start], contextBytes), hexBytes.Prefix(c.after())
	wordEnds := !lex.IsAlnum(at(c.text, c.start-before-1)) && !lex.IsAlnum(at(c.after(), after))
	return c.count == 1 && wordEnds && (before > 0 && after > 0 || before > longestLabel)
}

// overlapsTimestamp reports whether the candidate takes its groups from a time or a date.
func (c *candidate) overlapsTimestamp() bool {
	if c.count == 1 {
		return false
	}
	first, last := c.groups[0], c.groups[c.count-1]
	if first.end-first.start == 2 && at(c.text, first.start-1) == ':' && digitBytes.Suffix(c.text[:first.start-1], 3) == 2 ||
		last.end-last.start <= 2 && at(c.text, last.end) == ':' && digitBytes.Prefix(c.text[last.end+1:]) == 2 {
		return true
	}
	for i := 0; i+2 < c.count && c.opening == ""; i++ {
		if isYear(c.group(i)) && c.gap(i) == c.gap(i+1) && c.gap(i) != " " && len(c.group(i+1)) == 2 && len(c.group(i+2)) == 2 &&
			isMonthAndDay(c.group(i+1)+c.group(i+2)) {
			return true
		}
	}
	return false
}

// link matches the start of a URL up to a slash of its path, or that of a paper's DOI.
var link = regexp.MustCompile(`://[^/]*/|[a-z]\.[a-z]{2,6}/|\b10\.\d{4,5}/`)

// inLinkPath reports whether the candidate is in a link's path, where a number
// is an id unless the path says otherwise or it holds a birth date.
func (c *candidate) inLinkPath() bool {
	word := c.wordBefore()
	if !strings.Contains(word, "/") || !link.MatchString(word) || len(c.digits) >= 17 && hasBirthDate(c.digits) {
		return false
	}
	context := contextOf(word)
	return context.cue >= cueID || !context.adjacent
}

// wordBefore returns the unbroken run of a link's characters before the candidate.
func (c *candidate) wordBefore() string {
	const longestLink = 256
	before := c.text[:c.groups[0].start]
	return before[len(before)-linkBytes.Suffix(before, longestLink):]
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

var units = lex.SetOf("bytes bits kb mb ms ns seconds km meters miles dollars usd yuan years rows divided multiplied squared prime")

func isAmount(before, after string) bool {
	if lex.HasAnySuffix(before, "$", "¥", "€", "£", "^", "×", "÷") || lex.HasAnyPrefix(after, "^", "×", "÷") {
		return true
	}
	if at(after, 0) == '%' && !lex.IsAlnum(at(after, 1)) {
		return true
	}
	after = strings.TrimPrefix(after, " ")
	return units.HasFold(after[:letterBytes.Prefix(after)]) ||
		lex.HasAnyPrefix(after, "= ", "元", "美元", "字节", "毫秒", "公里", "千米", "光年", "除以", "乘以", "* ", "× ", "÷ ")
}

// wholeRun reports whether no other numbers stand beside the candidate.
func (c *candidate) wholeRun() bool {
	return c.groups[0].start == c.run.start && c.groups[c.count-1].end == c.run.end
}

// inRowOfNumbers reports whether the candidate is some of many numbers with
// spaces between, and not one of a list of its like.
func (c *candidate) inRowOfNumbers() bool {
	others := c.run.digits - len(c.digits)
	start := c.groups[0].start
	// In a parcel's long number, the group before is like the candidate's own.
	continues := start-c.run.start >= len("9400 ") && digitBytes.Suffix(c.text[:start-1], 5) == 4
	between := start != c.run.start && c.groups[c.count-1].end != c.run.end
	return c.count > 1 && (others%len(c.digits) != 0 && (continues || between || others > 14) && c.joinedBy(" ") || c.inHexDump())
}

// inHexDump reports whether a group beside the candidate is hexadecimal, such as 4F7C.
func (c *candidate) inHexDump() bool {
	isGroup := func(text string) bool {
		return len(text) >= 4 && len(text) <= 5 && !digitBytes.HasAll(text) && lex.IsDigit(text[0])
	}
	before, after := c.text[:max(0, c.start-1)], c.text[min(len(c.text), c.end+1):]
	return isGroup(before[len(before)-hexBytes.Suffix(before, 6):]) || isGroup(after[:hexBytes.Prefix(after)])
}

// isTableCells reports whether the candidate's groups are the cells of a table:
// they are padded to columns, or the line above has as many fields and is no
// value like it. A header counts only with headers set, as any sentence may have as many words.
func (c *candidate) isTableCells(headers bool) bool {
	if c.count < 3 || !c.joinedBy(" ") {
		return false
	}
	for i := range c.count - 1 {
		if len(c.gap(i)) > 1 {
			return true
		}
	}
	above, line := lastLines(c.text[:c.end])
	if next := at(c.text, c.end); next != '\n' && next != '\r' && next != 0 || above == "" {
		return false
	}
	fields, own := strings.Fields(above), strings.Fields(line)
	if len(fields) != len(own) {
		return false
	}
	sameShape := true
	for i := len(fields) - c.count; i < len(fields); i++ {
		if i < 0 || !digitBytes.HasAll(fields[i]) {
			return headers && len(own) == c.count && !strings.ContainsAny(above, ":,.?!")
		}
		sameShape = sameShape && len(fields[i]) == len(own[i])
	}
	return !sameShape
}

// lastLines returns the last line of text and the one above it.
func lastLines(text string) (above, line string) {
	const longestRows = 256
	text = text[max(0, len(text)-longestRows):]
	end := strings.LastIndexByte(text, '\n')
	if end < 0 {
		return "", text
	}
	return text[strings.LastIndexByte(text[:end], '\n')+1 : end], text[end+1:]
}

var listSeparators = lex.ClassOf(" \t\r\n,\"'-")

// inListOfIDs reports whether two long numbers before the candidate are no cards, as in a
// list of ids or constants, where one in ten passes a card's check by chance.
func (c *candidate) inListOfIDs() bool {
	before := c.text[:c.start]
	for range 2 {
		before = before[:len(before)-listSeparators.Suffix(before, 12)]
		number := before[len(before)-digitBytes.Suffix(before, maxDigits+1):]
		if len(number) < len(c.digits)-2 || passesLuhn(number) && hasIssuer(number) {
			return false
		}
		before = before[:len(before)-len(number)]
	}
	return c.count == 1
}
