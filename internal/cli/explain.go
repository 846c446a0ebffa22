package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/moderatord/moderatord/internal/decision"
)

const (
	highlight = "\x1b[1;31m"
	plain     = "\x1b[0m"
)

// explain shows a person a decision: the text with each hit marked and
// numbered, the rule behind each number, and the text to use instead.
func explain(text string, d decision.Decision, colored bool) string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s  (rule set %s, revision %s%s)\n",
		strings.ToUpper(string(d.Verdict)), printable(d.RuleSet), d.Revision, describeBases(d.Bases))
	if len(d.Findings) > 0 {
		fmt.Fprintf(&out, "\n%s\n\n", indent(markHits(text, d.Findings, colored)))
	}
	explainFindings(&out, d)
	if d.Verdict != decision.VerdictAllow {
		fmt.Fprintf(&out, "\nText to use:\n%s\n", indent(printableLines(d.Text)))
	}
	for _, call := range d.ToolCalls {
		fmt.Fprintf(&out, "\nTool call: %s %s %s\n",
			strings.ToUpper(string(call.Decision.Verdict)), printable(call.Name), printable(call.Arguments))
		explainFindings(&out, call.Decision)
	}
	return out.String()
}

func explainFindings(out *strings.Builder, d decision.Decision) {
	for i, f := range d.Findings {
		traits := []string{string(f.Action), string(f.Severity)}
		if f.Shadow {
			traits[0] = "would " + traits[0]
		}
		if f.Category != "" && f.Category != f.RuleID {
			traits = append(traits, f.Category)
		}
		if f.Path != "" {
			traits = append(traits, "in "+f.Path)
		}
		line := fmt.Sprintf("[%d] %s (%s)", i+1, f.RuleID, strings.Join(traits, ", "))
		if why := cmp.Or(f.Reason, f.Entry); why != "" {
			line += ": " + why
		}
		fmt.Fprintln(out, printable(line))
	}
	if d.FindingsOmitted > 0 {
		fmt.Fprintf(out, "and %d more\n", d.FindingsOmitted)
	}
	for _, failure := range d.Errors {
		fmt.Fprintln(out, "error:", printable(failure.English))
	}
}

// markHits puts «» around each stretch of hits, with their numbers after it.
func markHits(text string, findings []decision.Finding, colored bool) string {
	var order []int
	for i, f := range findings {
		if f.End > f.Start {
			order = append(order, i)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(findings[a].Start, findings[b].Start) })

	var out strings.Builder
	runes, shown := []rune(text), 0
	for len(order) > 0 {
		start, end := findings[order[0]].Start, findings[order[0]].End
		var numbers []string
		for ; len(order) > 0 && findings[order[0]].Start < end; order = order[1:] {
			end = max(end, findings[order[0]].End)
			numbers = append(numbers, strconv.Itoa(order[0]+1))
		}
		hit := "«" + printableLines(string(runes[start:end])) + "»"
		if colored {
			hit = highlight + hit + plain
		}
		fmt.Fprintf(&out, "%s%s[%s]", printableLines(string(runes[shown:start])), hit, strings.Join(numbers, ","))
		shown = end
	}
	return out.String() + printableLines(string(runes[shown:]))
}

// indent sets a message apart, so that none of its lines can pose as a verdict.
func indent(text string) string { return "  " + strings.ReplaceAll(text, "\n", "\n  ") }

func describeBases(bases []decision.Base) (text string) {
	for _, base := range bases {
		text += fmt.Sprintf(", on %s %s", printable(base.RuleSet), base.Revision)
	}
	return text
}
