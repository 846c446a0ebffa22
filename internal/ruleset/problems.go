package ruleset

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/moderatord/moderatord/internal/decision/i18n"
)

var (
	inRule       = i18n.Define("IN_RULE", "rule {rule:q}: {message}", "规则 {rule}：{message}")
	onLine       = i18n.Define("ON_LINE", "line {line}: {message}", "第 {line} 行，{message}")
	inFile       = i18n.Define("IN_FILE", "{file}: {message}", "{file}：{message}")
	moreProblems = i18n.Define("MORE_PROBLEMS", "and {count} more problems from here on", "从这里起还有 {count} 个问题。")
)

// Problem is one reason to refuse a rule set, or a note on one that is valid.
type Problem struct {
	// File names the rule set's document, where that is known.
	File string `json:"-"`
	// Line counts from 1, and is 0 for the document as a whole.
	Line int `json:"line"`
	// Rule is the id of the rule at fault, if any.
	Rule string `json:"rule"`
	// Message says what is wrong and what to do.
	Message i18n.Text `json:"message"`
}

// Text returns the message after its place.
func (p Problem) Text() i18n.Text {
	text := p.Message
	if p.Rule != "" {
		text = inRule.With(p.Rule, text)
	}
	switch {
	case p.File != "" && p.Line > 0:
		return inFile.With(fmt.Sprint(p.File, ":", p.Line), text)
	case p.File != "":
		return inFile.With(p.File, text)
	case p.Line > 0:
		return onLine.With(p.Line, text)
	}
	return text
}

func (p Problem) Error() string { return p.Text().English }

// Problems is the error for a bad rule set.
type Problems []Problem

func (p Problems) Error() string { return strings.Join(i18n.Strings(p.Texts()), "\n") }

// Texts returns each message after its place.
func (p Problems) Texts() (texts []i18n.Text) {
	for _, problem := range p {
		texts = append(texts, problem.Text())
	}
	return texts
}

// In returns the problems as found in the named file.
func (p Problems) In(file string) Problems {
	named := slices.Clone(p)
	for i := range named {
		named[i].File = file
	}
	return named
}

// maxProblems keeps a report within an error message's size.
const maxProblems = 100

// Err returns the problems in order of their lines, or nil if there are none.
func (p Problems) Err() error {
	if len(p) == 0 {
		return nil
	}
	slices.SortStableFunc(p, func(a, b Problem) int { return cmp.Compare(a.Line, b.Line) })
	if len(p) > maxProblems {
		return append(p[:maxProblems], Problem{Line: p[maxProblems].Line, Message: moreProblems.With(len(p) - maxProblems)})
	}
	return p
}
