package cli

import (
	"slices"
	"strconv"
	"testing"
)

func TestPagesAreFetchedUntilTheLimitOrTheLast(t *testing.T) {
	// A search may give an empty page that is not its last.
	served := [][]int{{1, 2}, {}, {3, 4}}
	for limit, wantFetches := range map[int32]int{2: 1, 3: 3, everyItem: 3} {
		var got []int
		fetches := 0
		for item, err := range pages(limit, func(token string) ([]int, string, error) {
			fetches++
			page, _ := strconv.Atoi(token)
			return served[page], []string{"1", "2", ""}[page], nil
		}) {
			if err != nil {
				t.Fatal(err)
			}
			got = append(got, item)
		}
		if !slices.Equal(got, []int{1, 2, 3, 4}[:min(limit, 4)]) || fetches != wantFetches {
			t.Errorf("the limit %d gave %v in %d fetches", limit, got, fetches)
		}
	}
}
