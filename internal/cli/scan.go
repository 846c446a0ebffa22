package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/offline/evaluate"
)

type scanCommand struct {
	Files []string `arg:"" name:"file" help:"Files of messages: lines, JSON Lines or CSV. - is standard input."`
	Rules string   `placeholder:"FILE" help:"The rule set to apply (default: the built-in one)."`
	All   bool     `help:"Also list the messages that no rule hit."`
	JSON  bool     `help:"Print a JSON object for each message."`
	corpusFlags
	modelFlags
}

// busiestEntries is how many entries a summary lists.
const busiestEntries = 20

func (c *scanCommand) Run(ctx context.Context, t *terminal) error {
	rules, err := c.compile(c.Rules)
	if err != nil {
		return err
	}
	var tally evaluate.Tally
	b := &batch{terminal: t, paths: c.Files, options: c.corpusOptions()}
	err = b.run(ctx, rules, func(r *evaluate.Result) error {
		tally.Add(r)
		if !c.All && !r.Touched() && len(r.Decision.Errors) == 0 {
			return nil
		}
		b.clearProgress()
		line := evaluate.NewLine(r)
		if c.JSON {
			return t.printJSON(line)
		}
		_, err := fmt.Fprintln(t.out, describeLine(line))
		return err
	})
	if err != nil {
		return err
	}
	// The summary stays out of what a pipe receives.
	if err := printTally(&terminal{out: t.err}, newSummary(&tally)); err != nil {
		return err
	}
	if tally.Blocked+tally.Rewritten > 0 {
		return errFlagged
	}
	return nil
}

// summary is a tally with the entries that fired most.
type summary struct {
	*evaluate.Tally
	Entries []*evaluate.EntryCount `json:"entries"`
}

func newSummary(tally *evaluate.Tally) *summary {
	return &summary{tally, tally.Busiest(busiestEntries)}
}

func printTally(t *terminal, s *summary) error {
	table := t.table()
	fmt.Fprintf(table, "Messages: %d. Blocked: %s. Rewritten: %s. Only flagged: %s.\n",
		s.Messages, shareOf(s.Blocked, s.Messages), shareOf(s.Rewritten, s.Messages), shareOf(s.Flagged, s.Messages))
	printFailed(table, s.Failed)
	if len(s.Entries) > 0 {
		fmt.Fprint(table, "\nMESSAGES\tRULE\tFIRST AT\tENTRY\n")
	}
	for _, e := range s.Entries {
		fmt.Fprintf(table, "%s\t%s\t%s\t%.80s\n", shareOf(e.Messages, s.Messages), printable(e.Rule), printable(e.First), printable(e.Entry))
	}
	return table.Flush()
}

func printFailed(w io.Writer, failed int) {
	if failed > 0 {
		fmt.Fprintf(w, "Messages on which a check could not run: %d. scan lists their errors.\n", failed)
	}
}

func shareOf(part, whole int) string {
	if whole == 0 {
		return "-"
	}
	return fmt.Sprintf("%d (%.2f%%)", part, 100*float64(part)/float64(whole))
}

// describeLine gives a message's place, what became of it and why, and its excerpt.
func describeLine(l evaluate.Line) string {
	const mostCauses = 3
	var causes []string
	for _, f := range l.Findings {
		cause := strings.TrimSuffix(fmt.Sprintf("%s: %.40s", f.RuleID, cmp.Or(f.Entry, f.Category)), ": ")
		if len(causes) < mostCauses && !slices.Contains(causes, cause) {
			causes = append(causes, cause)
		}
	}
	outcome := string(l.Verdict)
	if l.Verdict == decision.VerdictAllow && len(causes) > 0 {
		outcome = "flag"
	}
	causes = append(causes, l.Errors...)
	if len(causes) > 0 {
		outcome += " [" + strings.Join(causes, "; ") + "]"
	}
	return printable(fmt.Sprintf("%s:%d: %s %s", l.File, l.Line, outcome, l.Excerpt))
}
