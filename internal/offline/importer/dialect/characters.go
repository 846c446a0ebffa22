package dialect

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
)

var (
	hexEscape  = regexp.MustCompile(`^(?:x[[:xdigit:]]{2}|u[[:xdigit:]]{4})`)
	longEscape = regexp.MustCompile(`^U00(?:0[[:xdigit:]]|10)[[:xdigit:]]{4}`)
	octal      = regexp.MustCompile(`^(?:[0-3][0-7]{0,2}|[4-7][0-7]?)`)
	longOctal  = regexp.MustCompile(`^[0-3][0-7]{2}`)
	number     = regexp.MustCompile(`^[1-9]\d*`)
	control    = regexp.MustCompile(`^c([A-Za-z])`)
	classStart = regexp.MustCompile(`^[dDsSwW]`)

	namedControls = map[rune]rune{'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t', 'v': '\v'}
)

// characters returns the node for a set, less what the text cannot hold.
func (p *parser) characters(set runes) *node {
	if p.Collapsed {
		set = set.minus(javaScriptSpace.minus(blank))
	}
	return oneOf(set)
}

func (p *parser) literal(r rune) *node {
	n := p.characters(p.matchedBy(one(r)))
	if !utf16.IsSurrogate(r) && len(n.set) > 0 {
		n.typed = r
	}
	return n
}

// matchedBy returns all that the characters of a pattern match in a text.
func (p *parser) matchedBy(set runes) runes {
	switch {
	case p.flags.ignoreCase && p.flags.ascii:
		set = set.union(set.and(asciiWord).inAnyCase().and(asciiWord))
	case p.flags.ignoreCase:
		set = set.inAnyCase()
	}
	if !p.python {
		for _, high := range set.and(highHalves) {
			set = set.union(runes{{utf16.DecodeRune(high.lo, 0xDC00), utf16.DecodeRune(high.hi, 0xDFFF)}})
		}
	}
	return set
}

// joinHalves returns the characters that two sets of UTF-16 halves spell, if
// that is what the nodes are.
func joinHalves(high, low *node) *node {
	if !high.set.meets(highHalves) || !high.set.within(highHalves.union(astral)) || len(low.set) == 0 || !low.set.within(lowHalves) {
		return nil
	}
	var set runes
	for _, highs := range high.set.and(highHalves) {
		for r := highs.lo; r <= highs.hi; r++ {
			for _, lows := range low.set {
				set = append(set, span{utf16.DecodeRune(r, lows.lo), utf16.DecodeRune(r, lows.hi)})
			}
		}
	}
	return oneOf(set.union())
}

func (p *parser) escape() *node {
	switch {
	case p.accept("b"):
		return p.boundary(true)
	case p.accept("B"):
		return p.boundary(false)
	case p.python && p.accept("A"):
		return textStart
	case p.python && (p.accept("Z") || p.accept("z")):
		return textEnd
	case !p.python && p.named && p.accept("k"):
		p.backreference()
	}
	if digits := number.FindString(p.rest); digits != "" {
		n, err := strconv.Atoi(digits)
		if p.python && !longOctal.MatchString(digits) || !p.python && err == nil && n <= p.groups {
			p.backreference()
		}
	}
	if letter := p.take(classStart); letter != nil {
		return p.characters(p.shorthand(letter[0]))
	}
	return p.literal(p.escaped())
}

func (p *parser) unicodeClasses() bool { return p.python && !p.flags.ascii }

func (p *parser) boundary(wanted bool) *node {
	switch {
	case p.unicodeClasses():
		word := oneOf(pythonWord)
		return alt(seq(look(word, true, true), look(word, false, !wanted)), seq(look(word, true, false), look(word, false, wanted)))
	case wanted:
		return anchor(`\b`)
	}
	return anchor(`\B`)
}

func (p *parser) shorthand(letter string) runes {
	sets := map[string]runes{"d": asciiDigit, "w": asciiWord, "s": javaScriptSpace}
	if p.unicodeClasses() {
		sets = map[string]runes{"d": pythonDigit, "w": pythonWord, "s": pythonSpace}
	} else if p.python {
		sets["s"] = asciiSpace
	}
	if set, ok := sets[letter]; ok {
		return set
	}
	return sets[strings.ToLower(letter)].not()
}

// escaped reads the one character that follows a backslash.
func (p *parser) escaped() rune {
	code := func(digits string, base int) rune {
		n, _ := strconv.ParseInt(digits, base, 32) // the patterns admit only digits
		return rune(n)
	}
	if found := p.take(hexEscape); found != nil {
		return code(found[0][1:], 16)
	}
	if found := p.take(octal); found != nil {
		return code(found[0], 8)
	}
	if p.python {
		if found := p.take(longEscape); found != nil {
			return code(found[0][1:], 16)
		}
	} else if found := p.take(control); found != nil {
		return rune(found[1][0] % 32)
	} else if strings.HasPrefix(p.rest, "c") {
		return '\\'
	}
	r := p.next()
	switch named, ok := namedControls[r]; {
	case ok:
		return named
	case r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r):
	case !p.python:
		p.caveat(fmt.Sprintf(`JavaScript read \%c as a plain %[1]c, and so does the translation; check that this was meant`, r))
	case r == 'a':
		return '\a'
	case r == 'N':
		p.lacking("character names", `write the character itself for \N{...}`)
	default:
		p.invalid(fmt.Sprintf(`\%c is unknown or incomplete`, r))
	}
	return r
}

func (p *parser) class() *node {
	negated := p.accept("^")
	var set, shorthands runes
	add := func(r rune, shorthand runes) {
		if shorthand == nil {
			set = append(set, span{r, r})
		} else {
			shorthands = shorthands.union(shorthand)
		}
	}
	// In Python a ] that comes first is a member; in JavaScript it closes the class.
	for first := p.python; first || !p.accept("]"); first = false {
		lo, loClass := p.member()
		if strings.HasPrefix(p.rest, "-]") || !p.accept("-") {
			add(lo, loClass)
			continue
		}
		switch hi, hiClass := p.member(); {
		case loClass == nil && hiClass == nil && lo <= hi && (p.python || hi < astral[0].lo):
			set = append(set, span{lo, hi})
		case p.python || loClass == nil && hiClass == nil:
			p.invalid("a range in [ ] is out of order or has a bad end")
		default:
			add(lo, loClass)
			add('-', nil)
			add(hi, hiClass)
		}
	}
	set = set.union()
	if !p.python && set.meets(astral.union(surrogates)) {
		p.caveat(CaveatEmoji)
	}
	set = p.matchedBy(set).union(shorthands)
	if negated {
		set = set.not()
	}
	return p.characters(set)
}

// member reads one character of a class, or a shorthand such as \d.
func (p *parser) member() (r rune, shorthand runes) {
	r = p.next()
	if r != '\\' {
		return r, nil
	}
	if letter := p.take(classStart); letter != nil {
		return 0, p.shorthand(letter[0])
	}
	return p.escaped(), nil
}
