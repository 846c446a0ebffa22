package ruleset

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Problem is one reason to refuse a rule set.
type Problem struct {
	// File names the rule set's document, where that is known.
	File string
	// Line counts from 1, and is 0 for the document as a whole.
	Line int
	// Rule is the id of the rule at fault, if any.
	Rule string
	// Message says what is wrong and what to do.
	Message string
}

func (p Problem) Error() string {
	var text strings.Builder
	switch {
	case p.File != "" && p.Line > 0:
		fmt.Fprintf(&text, "%s:%d: ", p.File, p.Line)
	case p.File != "":
		fmt.Fprintf(&text, "%s: ", p.File)
	case p.Line > 0:
		fmt.Fprintf(&text, "line %d: ", p.Line)
	}
	if p.Rule != "" {
		fmt.Fprintf(&text, "rule %q: ", p.Rule)
	}
	return text.String() + p.Message
}

// Problems is the error for a bad rule set.
type Problems []Problem

func (p Problems) Error() string {
	lines := make([]string, len(p))
	for i, problem := range p {
		lines[i] = problem.Error()
	}
	return strings.Join(lines, "\n")
}

// In returns the problems as found in the named file.
func (p Problems) In(file string) Problems {
	named := slices.Clone(p)
	for i := range named {
		named[i].File = file
	}
	return named
}

// mostProblems keeps a report within an error message's size.
const mostProblems = 100

// Err returns the problems in order of their lines, or nil if there are none.
func (p Problems) Err() error {
	if len(p) == 0 {
		return nil
	}
	slices.SortStableFunc(p, func(a, b Problem) int { return cmp.Compare(a.Line, b.Line) })
	if len(p) > mostProblems {
		more := fmt.Sprintf("and %d more problems from here on", len(p)-mostProblems)
		return append(p[:mostProblems], Problem{Line: p[mostProblems].Line, Message: more})
	}
	return p
}
