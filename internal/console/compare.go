package console

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/moderatord/moderatord/internal/detect/builtins"
	"github.com/moderatord/moderatord/internal/ruleset"
)

const contextLines = 3

// A compareRequest leaves out the files that are the same in both, since they can be large.
type compareRequest struct {
	Before draft `json:"before"`
	After  draft `json:"after"`
}

type comparison struct {
	Hunks [][]diffLine `json:"hunks,omitempty"`
	// Lists say what the files do to each rule's keywords, which the hunks cannot show.
	Lists []listChange `json:"lists,omitempty"`
}

type diffLine struct {
	// Kind is "equal", "delete" or "insert".
	Kind string `json:"kind"`
	// Number counts in the later document, and is 0 for a deleted line.
	Number int    `json:"number"`
	Text   string `json:"text"`
}

type listChange struct {
	Rule    string `json:"rule"`
	Added   words  `json:"added"`
	Removed words  `json:"removed"`
}

func compare(_ context.Context, request compareRequest) (c comparison, err error) {
	before, after := request.Before, request.After
	if err := cmp.Or(ruleset.CheckSize(before.Source), ruleset.CheckSize(after.Source)); err != nil {
		return c, err
	}
	if len(before.Files)+len(after.Files) > 0 {
		c.Lists = compareLists(before, after)
	}
	c.Hunks, err = compareLines(before.Source, after.Source)
	return c, err
}

func compareLines(before, after string) (hunks [][]diffLine, err error) {
	diff, err := udiff.ToUnifiedDiff("", "", before, udiff.Lines(before, after), contextLines)
	growth := 0
	for _, hunk := range diff.Hunks {
		var lines []diffLine
		number := hunk.FromLine + growth
		for _, line := range hunk.Lines {
			shown := diffLine{line.Kind.String(), number, strings.TrimRight(line.Content, "\r\n")}
			switch line.Kind {
			case udiff.Delete:
				shown.Number, growth = 0, growth-1
			case udiff.Insert:
				number, growth = number+1, growth+1
			case udiff.Equal:
				number++
			}
			lines = append(lines, shown)
		}
		hunks = append(hunks, lines)
	}
	return hunks, err
}

func compareLists(before, after draft) (changes []listChange) {
	stored := before.source()
	stored.Stored = true
	earlier, _ := ruleset.Parse(stored, builtins.Catalogue())
	later, _ := ruleset.Parse(after.source(), builtins.Catalogue())
	had := map[string][]string{}
	for _, r := range earlier.Rules {
		had[r.ID] = r.Keywords
	}
	for _, r := range later.Rules {
		added, removed := without(r.Keywords, had[r.ID]), without(had[r.ID], r.Keywords)
		if len(added)+len(removed) > 0 {
			changes = append(changes, listChange{r.ID, sample(added), sample(removed)})
		}
	}
	return changes
}

func without(all, some []string) []string {
	drop := make(map[string]bool, len(some))
	for _, word := range some {
		drop[word] = true
	}
	return slices.DeleteFunc(slices.Clone(all), func(word string) bool { return drop[word] })
}
