package cli

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"strings"
)

// everyItem is the limit of a list that has none.
const everyItem = math.MaxInt32

// pages yields the items of one page after another, up to limit, and ends at an error.
func pages[T any](limit int32, fetch func(token string) (items []T, next string, err error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for token, left := "", limit; ; {
			items, next, err := fetch(token)
			if err != nil {
				var none T
				yield(none, err)
				return
			}
			for _, item := range items {
				left--
				if !yield(item, nil) || left == 0 {
					return
				}
			}
			token = next
			if token == "" {
				return
			}
		}
	}
}

// printList prints items as JSON Lines, or as a table with one row each.
func printList[T any](t *terminal, items iter.Seq2[T, error], asJSON bool, header []string, row func(T) []string) error {
	table := t.table()
	if !asJSON {
		fmt.Fprintln(table, joinCells(header, "\t"))
	}
	for item, err := range items {
		if err != nil {
			return err
		}
		if !asJSON {
			fmt.Fprintln(table, joinCells(row(item), "\t"))
		} else if err := t.printJSON(item); err != nil {
			return err
		}
	}
	return table.Flush()
}

func joinCells(cells []string, separator string) string {
	shown := make([]string, len(cells))
	for i, cell := range cells {
		shown[i] = cmp.Or(printable(cell), "-")
	}
	return strings.Join(shown, separator)
}
