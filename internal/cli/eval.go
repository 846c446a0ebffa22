package cli

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/moderatord/moderatord/internal/offline/evaluate"
)

type evalCommand struct {
	Files       []string `arg:"" name:"file" help:"Files of labelled messages: lines, JSON Lines or CSV. - is standard input."`
	Rules       string   `placeholder:"FILE" help:"The rule set to score (default: the built-in one)."`
	LabelColumn string   `placeholder:"NAME" help:"The column or key of the label, which is 1 for a message to catch and 0 for an ordinary one (default: label)."`
	Label       string   `enum:",0,1" default:"" placeholder:"0|1" help:"The label of messages that have none, such as plain lines."`
	SpanTypes   []string `placeholder:"TYPE" help:"Score only the labelled spans of these types."`
	Worst       uint16   `default:"10" help:"How many mistakes of each kind to list."`
	JSON        bool     `help:"Print the report as JSON."`
	corpusFlags
	modelFlags
}

func (c *evalCommand) Run(ctx context.Context, t *terminal) error {
	rules, err := c.compile(c.Rules)
	if err != nil {
		return err
	}
	b := &batch{terminal: t, paths: c.Files, options: c.corpusOptions()}
	b.options.Labelled, b.options.LabelColumn, b.options.Label = true, c.LabelColumn, c.Label
	score := evaluate.Score{Worst: int(c.Worst), SpanTypes: c.SpanTypes}
	if err := b.run(ctx, rules, func(r *evaluate.Result) error { score.Add(r); return nil }); err != nil {
		return err
	}
	report := score.Report()
	switch {
	case len(report.Sources) == 0:
		return errors.New("there are no messages to score")
	case c.JSON:
		return t.printJSON(report)
	}
	return printReport(t, report)
}

func printReport(t *terminal, r evaluate.Report) error {
	const header = "HARMFUL\tCAUGHT\tACTED ON\tORDINARY\tTOUCHED\tACTED ON"
	table := t.table()
	fmt.Fprintf(table, "SOURCE\tLANG\t%s\n", header)
	for _, s := range r.Sources {
		fmt.Fprintf(table, "%s\t%s\t%s\n", printable(s.Source), printable(s.Lang), countCells(s.Counts))
	}
	fmt.Fprintf(table, "all\t\t%s\n", countCells(r.Total))
	printFailed(table, r.Failed)
	if len(r.Rules) > 0 {
		fmt.Fprintf(table, "\nRULE\t%s\n", header)
	}
	for _, rule := range r.Rules {
		fmt.Fprintf(table, "%s\t%s\n", printable(rule.Rule), countCells(rule.Counts))
	}
	if len(r.Spans) > 0 {
		fmt.Fprint(table, "\nSPAN TYPE\tSPANS\tFOUND\tPARTLY\n")
	}
	for _, s := range r.Spans {
		fmt.Fprintf(table, "%s\t%d\t%s\t%s\n", printable(s.Type), s.Spans, shareOf(s.Found, s.Spans), shareOf(s.Partly, s.Spans))
	}
	printMistakes(table, "Ordinary messages touched, the harshest first:", r.FalseHits)
	printMistakes(table, "Harmful messages missed, the shortest first:", r.Misses)
	return table.Flush()
}

func countCells(c evaluate.Counts) string {
	cells := func(c evaluate.Count) string {
		return fmt.Sprintf("%d\t%s\t%s", c.Messages, shareOf(c.Touched, c.Messages), shareOf(c.Acted, c.Messages))
	}
	return cells(c.Harmful) + "\t" + cells(c.Ordinary)
}

func printMistakes(w io.Writer, title string, lines []evaluate.Line) {
	if len(lines) > 0 {
		fmt.Fprintf(w, "\n%s\n", title)
	}
	for _, line := range lines {
		fmt.Fprintln(w, describeLine(line))
	}
}
