// Package dialect rewrites a JavaScript or Python regex as the RE2 patterns of
// a rule that hits the same texts.
//
// It keeps whether a text matches, and as a rule where. It refuses what RE2
// cannot say, and lists as caveats what it can say only nearly.
package dialect

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/moderatord/moderatord/internal/text/match"
)

// Language is the regex engine that a pattern was written for.
type Language string

// The languages. JavaScript is read as without the u and v flags.
const (
	JavaScript Language = "JavaScript"
	Python     Language = "Python"
)

// Options say how the original ran its pattern.
type Options struct {
	Language   Language
	IgnoreCase bool
	// Collapsed says that the text was trimmed, and that each run of
	// JavaScript's white space became one space.
	Collapsed bool
}

// Translation has a finding where a Regex hits outside every Except, or a
// Require does not match.
type Translation struct {
	Regex, Except, Require []string
	CaseSensitive          bool
	Caveats                []string
}

// The ways in which a translation can differ from its original.
const (
	CaveatSpace = "a run of white space, or white space at either end of a text, can count as more characters here than it did"
	CaveatEmoji = "an emoji is one character here, where JavaScript saw two halves"
	CaveatEmpty = "it also hits an empty text"
)

// maxPatternBytes is well above any pattern that fits match.MaxRegexSize.
const maxPatternBytes = 100_000

var errLookaround = errors.New("RE2 cannot look around, or test for a word's or the text's end, " +
	"at this place in a pattern; match the text itself, and list what must not hit under except_regex")

// Forbid translates a pattern whose match is a finding.
func Forbid(pattern string, options Options) (Translation, error) {
	return translate(pattern, options, (*translator).forbid)
}

// Require translates a pattern that every text must match.
func Require(pattern string, options Options) (Translation, error) {
	return translate(pattern, options, (*translator).require)
}

type translator struct {
	Options
	result Translation
	// work bounds the rewriting, which can multiply a pattern's branches.
	work int
}

func translate(pattern string, options Options, write func(*translator, *node) error) (Translation, error) {
	if len(pattern) > maxPatternBytes {
		return Translation{}, fmt.Errorf("it is %d bytes and the limit is %d; list its words under keywords", len(pattern), maxPatternBytes)
	}
	t := &translator{Options: options}
	tree, err := t.parse(pattern)
	if err == nil {
		err = write(t, tree)
	}
	if err != nil {
		return Translation{}, err
	}
	for i, written := range slices.Concat(t.result.Regex, t.result.Except, t.result.Require) {
		re, err := match.CompileRegex(written, t.result.CaseSensitive)
		if err != nil {
			return Translation{}, errors.New("it is too large for RE2; use smaller repeat counts, or split it")
		}
		if i < len(t.result.Regex) && re.MatchesEverywhere() {
			return Translation{}, errors.New("it hits on nothing at all, and so on ordinary messages; look for a stray |, or write + for *")
		}
	}
	return t.result, nil
}

func (t *translator) caveat(text string) {
	if !slices.Contains(t.result.Caveats, text) {
		t.result.Caveats = append(t.result.Caveats, text)
	}
}

func (t *translator) forbid(tree *node) error {
	if core, exceptions := asExceptions(tree); core != nil && (!t.Collapsed || !countsSpace(core)) {
		return cmp.Or(t.add(&t.result.Regex, core), t.add(&t.result.Except, exceptions...))
	}
	branches, err := t.resolve(seq(hitStart, tree, hitEnd), false)
	if err != nil {
		return t.forbidConditions(tree)
	}
	if len(branches) == 0 {
		return errors.New("it matches no text; correct it")
	}
	if t.Language == JavaScript && slices.ContainsFunc(branches, (*node).nullable) {
		t.caveat(CaveatEmpty)
	}
	t.result.Regex = t.printHits(branches)
	return nil
}

func (t *translator) require(tree *node) error {
	if t.add(&t.result.Require, tree) != nil {
		return t.requireConditions(tree)
	}
	return nil
}

// add appends to a list, for each tree, a pattern without lookarounds that matches in the same texts.
func (t *translator) add(list *[]string, trees ...*node) error {
	for _, tree := range trees {
		branches, err := t.resolve(tree, false)
		if err != nil {
			return err
		}
		*list = append(*list, t.print(alt(branches...)))
	}
	return nil
}
