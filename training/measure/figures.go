package main

import (
	"fmt"
	"io"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"text/tabwriter"

	"go.yaml.in/yaml/v3"

	"github.com/moderatord/moderatord/internal/classify"
	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/offline/train"
)

// figures says what to measure.
type figures struct {
	Builtin, Recipe string
	Plant           planting
	Rows            []row
}

// A row selects examples. An empty field selects all.
type row struct {
	Name            string
	Positive        bool
	Sources, Except []train.Source
	Categories      []string
	Lang            string
	Stage           decision.Stage
	Match           *regexp.Regexp
	// Mean gives each source the same weight, and lists the sources under the row.
	Mean bool
}

// planting makes the source "planted": the positives of chat that match, each
// put at a line break of an ordinary tool result in its language.
type planting struct{ Match *regexp.Regexp }

func readFigures(path string) (f figures, err error) {
	file, err := os.Open(path)
	if err != nil {
		return f, err
	}
	defer file.Close()
	decoder := yaml.NewDecoder(file)
	decoder.KnownFields(true)
	return f, decoder.Decode(&f)
}

func (p planting) examples(all []train.Example) (planted []train.Example) {
	documents := map[string][]string{}
	for _, e := range all {
		if !e.Positive && e.Stage == decision.StageToolResult {
			documents[e.Lang] = append(documents[e.Lang], e.Text)
		}
	}
	for i, e := range all {
		hosts := documents[e.Lang]
		if p.Match == nil || !e.Positive || e.Stage != decision.StageInput || len(hosts) == 0 || !p.Match.MatchString(e.Text) {
			continue
		}
		lines := strings.Split(hosts[i*7%len(hosts)], "\n")
		e.Text = strings.Join(slices.Insert(lines, i%(len(lines)+1), e.Text), "\n")
		e.Source, e.Stage = "planted", decision.StageToolResult
		planted = append(planted, e)
	}
	return planted
}

func among[T comparable](list []T, value T) bool {
	return len(list) == 0 || slices.Contains(list, value)
}

func (r row) selects(e train.Example) bool {
	return e.Positive == r.Positive && among(r.Sources, e.Source) && !slices.Contains(r.Except, e.Source) && among(r.Categories, e.Category) &&
		(r.Lang == "" || r.Lang == e.Lang) && (r.Stage == "" || r.Stage == e.Stage) && (r.Match == nil || r.Match.MatchString(e.Text))
}

// counts holds how many examples reach each level. All reach level 0.
type counts [classify.Sure + 1]float64

func (f figures) print(w io.Writer, results []result) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ON UNSEEN SOURCES\tTEXTS\tBLOCKED\tOR FLAGGED\tOR ESCALATED")
	line := func(name string, texts float64, c counts) {
		fmt.Fprintf(table, "%s\t%.0f\t%.2f%%\t%.2f%%\t%.2f%%\n", name, texts,
			100*c[classify.Sure]/c[0], 100*c[classify.Unsure]/c[0], 100*c[classify.Wide]/c[0])
	}
	for _, r := range f.Rows {
		bySource := r.count(results)
		var total, mean counts
		for _, c := range bySource {
			for level := range c {
				total[level] += c[level]
				mean[level] += c[level] / c[0]
			}
		}
		if !r.Mean {
			line(r.Name, total[0], total)
			continue
		}
		line(r.Name, total[0], mean)
		for _, source := range slices.Sorted(maps.Keys(bySource)) {
			line("  "+string(source), bySource[source][0], bySource[source])
		}
	}
	return table.Flush()
}

func (r row) count(results []result) map[train.Source]counts {
	bySource := map[train.Source]counts{}
	for _, result := range results {
		if r.selects(result.Example) {
			c := bySource[result.Source]
			for level := range result.Level + 1 {
				c[level]++
			}
			bySource[result.Source] = c
		}
	}
	return bySource
}
