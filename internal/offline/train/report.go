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

// Report writes a table of how many examples reach each threshold, by label,
// source, stage and language.
func Report(w io.Writer, m *classify.Model, examples []Example) error {
	type tally struct{ texts, sure, unsure float64 }
	rows := map[string]tally{}
	for _, e := range examples {
		label, language := "negative", "other"
		if e.Positive {
			label = "positive"
		} else if e.Lookalike {
			label = "lookalike"
		}
		if fold.MostlyChinese(e.Text) {
			language = "Chinese"
		}
		key := fmt.Sprintf("%s\t%s\t%s\t%s", label, e.Source, e.Stage, language)
		row := rows[key]
		row.texts++
		unsure, sure := m.Thresholds(e.Stage)
		if points := m.Points(fold.Full.Fold(e.Text), e.Stage); points >= sure {
			row.sure++
		} else if points >= unsure {
			row.unsure++
		}
		rows[key] = row
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "LABEL\tSOURCE\tSTAGE\tLANGUAGE\tTEXTS\tSURE\tUNSURE")
	for _, key := range slices.Sorted(maps.Keys(rows)) {
		row := rows[key]
		fmt.Fprintf(table, "%s\t%.0f\t%.1f%%\t%.1f%%\n", key, row.texts, 100*row.sure/row.texts, 100*row.unsure/row.texts)
	}
	return table.Flush()
}
