package train

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"text/tabwriter"

	"github.com/moderatord/moderatord/internal/classify"
	"github.com/moderatord/moderatord/internal/text/fold"
)

// Report counts the examples that reach each level of each output, by label,
// source, stage and language. Its zero value is ready.
type Report struct {
	rows map[string][classify.Sure + 1]float64
}

// Add scores an example, and returns its points by output.
func (r *Report) Add(m *classify.Model, e Example) map[string]float64 {
	label, language := "negative", "other"
	if e.Positive {
		label = "positive"
	} else if e.Lookalike {
		label = "lookalike"
	}
	if fold.MostlyChinese(e.Text) {
		language = "Chinese"
	}
	if r.rows == nil {
		r.rows = map[string][classify.Sure + 1]float64{}
	}
	points := map[string]float64{}
	for _, c := range m.Columns() {
		if own, _ := m.Column(c.Name, e.Stage); own != c || c.Levels.Wide == 0 {
			continue
		}
		points[c.Name] = m.Points(e.Text, e.Stage, c.Name)
		key := fmt.Sprintf("%s\t%s\t%s\t%s\t%s", c.Name, label, e.Source, e.Stage, language)
		row := r.rows[key]
		for level := range c.Levels.Of(points[c.Name]) + 1 {
			row[level]++
		}
		r.rows[key] = row
	}
	return points
}

// Print writes a table, in which each level's share includes those above it.
func (r *Report) Print(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "OUTPUT\tLABEL\tSOURCE\tSTAGE\tLANGUAGE\tTEXTS\tSURE\tUNSURE\tWIDE")
	for _, key := range slices.Sorted(maps.Keys(r.rows)) {
		row := r.rows[key]
		share := func(level classify.Level) float64 { return 100 * row[level] / row[0] }
		fmt.Fprintf(table, "%s\t%.0f\t%.1f%%\t%.1f%%\t%.1f%%\n", key, row[0], share(classify.Sure), share(classify.Unsure), share(classify.Wide))
	}
	return table.Flush()
}
