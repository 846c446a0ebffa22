package match

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/moderatord/moderatord/internal/decision/i18n"
)

var (
	regexTooLarge = i18n.Define("REGEX_TOO_LARGE",
		"it compiles to {steps} steps and the limit is {limit}; split it, or list its words under keywords",
		"它有 {steps} 步，上限是 {limit}。请拆分，或改用关键词。")
	noLookarounds = i18n.Define("REGEX_LOOKAROUND",
		"lookarounds are not supported; match the text itself, and list what must not hit under except or except_regex",
		"不支持环视。请直接匹配文字，并把不应命中的写进例外。")
	noBackreferences = i18n.Define("REGEX_BACKREFERENCE",
		"backreferences are not supported; write the repeated part out, and list what must not hit under except", "不支持反向引用，请把重复的部分写出来。")
	regexSyntax = i18n.Define("REGEX_SYNTAX",
		"{fault} in `{part}`; write \\ before a symbol that stands for itself", `{part} 写法有误。要匹配符号本身，请在它前面加 \。`)
)

// maxRegexSize bounds a compiled regex, in instructions: about one a character
// once counted repeats are written out.
const maxRegexSize = 20_000

// Regex is a compiled RE2 pattern.
type Regex struct {
	program []instruction
	start   uint32
	// valueSlot is the capture slot that opens the group named "value", or 0.
	valueSlot uint32
	// first holds the runes that a match can begin with.
	first        runeSet
	firstBytes   [256]bool
	matchesEmpty bool
	span         byteSpan
	required     requirements
	spansProse   bool
}

type instruction struct {
	op       syntax.InstOp
	out, arg uint32
	runes    runeSet
	// ahead is set for a choice, and holds what any of its paths can consume first.
	ahead *runeFilter
}

var (
	escape = regexp.MustCompile(
		`(?s)\\Q.*?(?:\\E|$)|\\u[dD][89abAB][[:xdigit:]]{2}\\u[dD][c-fC-F][[:xdigit:]]{2}|\\u[[:xdigit:]]{4}|\\.`)
	lookaround    = regexp.MustCompile(`^\(\?<?[=!]`)
	backreference = regexp.MustCompile(`^(\\[1-9k]|\(\?P=)`)
)

// CompileRegex compiles RE2 syntax, plus \uXXXX. Its errors say what to change.
func CompileRegex(pattern string, caseSensitive bool) (*Regex, error) {
	flags := syntax.Perl
	if !caseSensitive {
		flags |= syntax.FoldCase
	}
	tree, err := syntax.Parse(escape.ReplaceAllStringFunc(pattern, bracedEscape), flags)
	if err != nil {
		return nil, explain(err)
	}
	re := &Regex{valueSlot: 2 * uint32(max(0, slices.Index(tree.CapNames(), "value")))}
	program, err := syntax.Compile(tree.Simplify())
	if err != nil {
		return nil, explain(err)
	}
	if len(program.Inst) > maxRegexSize {
		return nil, regexTooLarge.With(len(program.Inst), maxRegexSize)
	}
	re.start = uint32(program.Start)
	re.program = make([]instruction, len(program.Inst))
	for pc, inst := range program.Inst {
		re.program[pc] = instruction{op: inst.Op, out: inst.Out, arg: inst.Arg, runes: newRuneSet(consumed(inst))}
	}
	re.lookAhead()
	re.first = newRuneSet(re.firstRunes(re.start, make([]bool, len(re.program))))
	re.firstBytes = firstBytes(re.first.ranges)
	re.span, re.required, re.spansProse = findByteSpan(tree), findRequirements(tree), spansProse(tree)
	return re, nil
}

// Size returns the number of instructions in the compiled regex.
func (re *Regex) Size() int { return len(re.program) }

// SpansProse reports whether a match can run on through any length of prose,
// as one of a.*b can. Such a regex holds a stream back.
func (re *Regex) SpansProse() bool { return re.spansProse }

func spansProse(tree *syntax.Regexp) bool {
	if repeatsForever(tree) {
		if runes := newRuneSet(appendRanges(nil, tree)); runes.has(' ') && runes.has('e') {
			return true
		}
	}
	return slices.ContainsFunc(tree.Sub, spansProse)
}

// MatchesEverywhere reports whether the regex, like "a*" or "a|", finds an empty
// match in a text that has nothing to do with it.
func (re *Regex) MatchesEverywhere() (everywhere bool) {
	if re.matchesEmpty {
		const unrelated = "Zq 鼐"
		NewRegexSet([]*Regex{re}).Find(unrelated, NewBudget(0), func(found Match) {
			everywhere = everywhere || found.Start == found.End
		})
	}
	return everywhere
}

// bracedEscape turns \uXXXX, or a surrogate pair of them, into RE2's \x{X}.
func bracedEscape(s string) string {
	var high, low rune
	switch n, _ := fmt.Sscanf(s, `\u%4x\u%4x`, &high, &low); n {
	case 1:
		return fmt.Sprintf(`\x{%X}`, high)
	case 2:
		return fmt.Sprintf(`\x{%X}`, utf16.DecodeRune(high, low))
	}
	return s
}

func explain(err error) error {
	switch problem, ok := errors.AsType[*syntax.Error](err); {
	case !ok:
		return err
	case lookaround.MatchString(problem.Expr):
		return noLookarounds.With()
	case backreference.MatchString(problem.Expr):
		return noBackreferences.With()
	default:
		return regexSyntax.With(problem.Code, strings.ToValidUTF8(problem.Expr, "?"))
	}
}

// consumed returns the ranges of runes that inst accepts, if any.
func consumed(inst syntax.Inst) []rune {
	if len(inst.Rune) == 1 {
		return literalRanges(inst.Rune[0], syntax.Flags(inst.Arg))
	}
	return inst.Rune
}

func literalRanges(r rune, flags syntax.Flags) []rune {
	ranges := []rune{r, r}
	if flags&syntax.FoldCase != 0 {
		for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
			ranges = append(ranges, other, other)
		}
	}
	return ranges
}

// firstRunes collects what can be consumed first from pc, whatever the
// assertions on the way, and notes whether nothing need be.
func (re *Regex) firstRunes(pc uint32, seen []bool) []rune {
	if seen[pc] {
		return nil
	}
	seen[pc] = true
	switch inst := &re.program[pc]; inst.op {
	case syntax.InstMatch:
		re.matchesEmpty = true
		return nil
	case syntax.InstAlt, syntax.InstAltMatch:
		return append(re.firstRunes(inst.out, seen), re.firstRunes(inst.arg, seen)...)
	case syntax.InstCapture, syntax.InstEmptyWidth, syntax.InstNop:
		return re.firstRunes(inst.out, seen)
	default:
		return slices.Clone(inst.runes.ranges)
	}
}
