package dialect

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

const deepestGroup = 100

type flags struct{ ignoreCase, multiline, dotAll, verbose, ascii bool }

type parser struct {
	*translator
	rest   string
	python bool
	flags  flags
	depth  int
	// groups and named tell JavaScript's backreferences from its other escapes.
	groups int
	named  bool
	// emojiRuns counts the repeats such as .+ in a JavaScript pattern.
	emojiRuns int
}

// A refusal unwinds the parser.
type refusal struct{ error }

func (p *parser) invalid(what string) {
	panic(refusal{fmt.Errorf("it is not valid in %s: %s; correct it", p.Language, what)})
}

func (p *parser) lacking(what, remedy string) {
	panic(refusal{fmt.Errorf("RE2 has no %s; %s", what, remedy)})
}

var (
	groupOpening = regexp.MustCompile(`(?s)\\.|\[(?:\\.|[^\]\\])*\]|\((?:\?<[^=!]|\?)?`)
	globalFlags  = regexp.MustCompile(`^\(\?([aimsux]+)\)`)
	scopedFlags  = regexp.MustCompile(`^\?([aimsux]*)(?:-([imsx]+))?:`)
	lookOpening  = regexp.MustCompile(`^\?(<?)([=!])`)
	groupName    = regexp.MustCompile(`^\?(P?)<[\pL_$][\pL\pN_$]*>`)
	counts       = regexp.MustCompile(`^\{(\d*)(,?)(\d*)\}`)
	comment      = regexp.MustCompile(`^\(\?#[^)]*\)`)
	verboseGap   = regexp.MustCompile(`^(?:[ \t\n\v\f\r]|#.*)`)
)

func (t *translator) parse(pattern string) (tree *node, err error) {
	if !utf8.ValidString(pattern) {
		return nil, errors.New("it is not Unicode text")
	}
	defer func() {
		switch failure := recover().(type) {
		case nil:
		case refusal:
			err = failure.error
		default:
			panic(failure)
		}
	}()
	p := &parser{translator: t, rest: pattern, python: t.Language == Python, flags: flags{ignoreCase: t.IgnoreCase}}
	for _, opening := range groupOpening.FindAllString(pattern, -1) {
		if named := strings.HasPrefix(opening, "(?<"); named || opening == "(" {
			p.groups, p.named = p.groups+1, p.named || named
		}
	}
	for p.python {
		found := p.take(globalFlags)
		if found == nil {
			break
		}
		p.setFlags(found[1], true)
	}
	t.result.CaseSensitive = !p.flags.ignoreCase
	tree = p.alternation()
	if p.rest != "" {
		p.invalid("a ) closes nothing")
	}
	return tree, nil
}

func (p *parser) accept(prefix string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, prefix)
	return found
}

func (p *parser) take(re *regexp.Regexp) []string {
	found := re.FindStringSubmatch(p.rest)
	if found != nil {
		p.rest = p.rest[len(found[0]):]
	}
	return found
}

func (p *parser) next() rune {
	if p.rest == "" {
		p.invalid(`it ends after a \ or inside [ ]`)
	}
	r, size := utf8.DecodeRuneInString(p.rest)
	p.rest = p.rest[size:]
	return r
}

func (p *parser) setFlags(letters string, on bool) {
	f := &p.flags
	switches := map[rune]*bool{'i': &f.ignoreCase, 'm': &f.multiline, 's': &f.dotAll, 'x': &f.verbose, 'a': &f.ascii}
	for _, letter := range letters {
		switch {
		case !p.python && !strings.ContainsRune("ims", letter):
			p.invalid("a flag is unknown")
		case letter == 'u':
			f.ascii = false
		default:
			*switches[letter] = on
		}
	}
}

func (p *parser) skipComments() {
	for skipped := p.python; skipped; {
		skipped = p.take(comment) != nil || p.flags.verbose && p.take(verboseGap) != nil
	}
}

func (p *parser) alternation() *node {
	branches := []*node{p.sequence()}
	for p.accept("|") {
		branches = append(branches, p.sequence())
	}
	return alt(branches...)
}

func (p *parser) sequence() *node {
	var items []*node
	for p.skipComments(); p.rest != "" && p.rest[0] != '|' && p.rest[0] != ')'; p.skipComments() {
		item := p.repeated(p.atom())
		if last := len(items) - 1; last >= 0 && !p.python {
			if pair := joinHalves(items[last], item); pair != nil {
				items, item = items[:last], pair
			}
		}
		items = append(items, item)
	}
	return seq(items...)
}

func (p *parser) repeated(atom *node) *node {
	p.skipComments()
	least, most, found := p.quantifier()
	if !p.python && atom.set.meets(astral) {
		switch {
		case atom.typed != 0 && found:
			// JavaScript repeats only the second half, so the first must be there.
			least = max(least, 1)
			p.caveat(CaveatEmoji)
		case atom.typed == 0 && (most != unbounded || least > 1):
			p.caveat(CaveatEmoji)
		case atom.typed == 0 && least == 1:
			// Two such repeats could take half an emoji each.
			p.emojiRuns++
			if p.emojiRuns > 1 {
				p.caveat(CaveatEmoji)
			}
		}
	}
	if !found {
		return atom
	}
	if p.python && p.accept("+") {
		p.lacking("possessive repeats", "remove the + after the repeat")
	}
	return repeat(atom, least, most, p.accept("?"))
}

func (p *parser) quantifier() (least, most int, found bool) {
	switch {
	case p.accept("*"):
		return 0, unbounded, true
	case p.accept("+"):
		return 1, unbounded, true
	case p.accept("?"):
		return 0, 1, true
	}
	// {,3} is plain text in JavaScript.
	parts := counts.FindStringSubmatch(p.rest)
	if parts == nil || parts[1] == "" && (!p.python || parts[2] == "") {
		return 0, 0, false
	}
	p.take(counts)
	least, most = p.count(parts[1], 0), p.count(parts[3], unbounded)
	if parts[2] == "" {
		most = least
	}
	if most != unbounded && most < least {
		p.invalid("a repeat's counts are out of order")
	}
	return least, most, true
}

func (p *parser) count(digits string, otherwise int) int {
	if digits == "" {
		return otherwise
	}
	n, err := strconv.Atoi(digits)
	if err != nil || n > largestCount {
		p.lacking(fmt.Sprintf("room for a repeat count above %d", largestCount), "use a smaller one")
	}
	return n
}

func (p *parser) atom() *node {
	if _, _, found := p.quantifier(); found {
		p.invalid("a repeat has nothing to repeat")
	}
	switch r := p.next(); r {
	case '(':
		return p.group()
	case '[':
		return p.class()
	case '\\':
		return p.escape()
	case '^', '$':
		return p.edge(r == '^')
	case '.':
		if p.flags.dotAll {
			return p.characters(anyRune)
		}
		return p.characters(p.lineEnds().not())
	default:
		return p.literal(r)
	}
}

func (p *parser) lineEnds() runes {
	if p.python {
		return one('\n')
	}
	return javaScriptLineEnds
}

func (p *parser) edge(start bool) *node {
	switch {
	case p.flags.multiline && !p.python:
		return look(p.characters(p.lineEnds().not()), start, true)
	case p.flags.multiline && start:
		return anchor(`(?m:^)`)
	case p.flags.multiline:
		return anchor(`(?m:$)`)
	case start:
		return textStart
	case p.python:
		return pythonEnd
	}
	return textEnd
}

// pythonEnd also matches before a final newline.
var pythonEnd = look(seq(repeat(oneOf(one('\n')), 0, 1, false), textEnd), false, false)

func (p *parser) group() *node {
	outer := p.flags
	p.depth++
	if p.depth > deepestGroup {
		p.lacking("room for groups nested this deep", "flatten them")
	}
	opening := p.take(lookOpening)
	if opening == nil && strings.HasPrefix(p.rest, "?") {
		p.groupOptions()
	}
	body := p.alternation()
	if !p.accept(")") {
		p.invalid("a ( is not closed")
	}
	p.flags, p.depth = outer, p.depth-1
	if opening != nil {
		return look(body, opening[1] == "<", opening[2] == "!")
	}
	return body
}

// groupOptions drops a group's name, since "value" has a meaning of its own here.
func (p *parser) groupOptions() {
	if found := p.take(scopedFlags); found != nil {
		p.setFlags(found[1], true)
		p.setFlags(found[2], false)
		p.result.CaseSensitive = p.result.CaseSensitive || !p.flags.ignoreCase
		return
	}
	switch name := p.take(groupName); {
	case name != nil && (name[1] == "P") == p.python:
	case p.python && p.accept("?P="):
		p.backreference()
	case p.python && p.accept("?("):
		p.lacking("conditional groups", "write each case as a branch of its own")
	case p.python && p.accept("?>"):
		p.lacking("atomic groups", "write (?: for (?>")
	default:
		p.invalid("a group starts with an unknown or misplaced (? form")
	}
}

func (p *parser) backreference() { p.lacking("backreferences", "write the repeated part out") }
