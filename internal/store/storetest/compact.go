package storetest

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/moderatord/moderatord/e2e/test"
	"github.com/moderatord/moderatord/internal/ruleset"
	"github.com/moderatord/moderatord/internal/store"
)

// Words returns the same n made-up words each time, of 15 bytes each.
func Words(n int) []string {
	random := rand.New(rand.NewPCG(1, 2))
	words := make([]string, n)
	for i := range words {
		for range 5 {
			words[i] += string('一' + random.Int32N(3000))
		}
	}
	return words
}

// Listing returns a rule set that blocks the words of a file named "list".
func Listing(words []string) ruleset.Source {
	return ruleset.Source{Text: "rules: [{keywords_file: list}]", Files: map[string][]byte{"list": []byte(strings.Join(words, "\n"))}}
}

func storedBlobs(t *testing.T, s store.Store) map[string][]byte {
	return test.Must(s.Blobs(t.Context(), "a", test.Must(s.BlobKeys(t.Context(), "a"))))
}

func storedBytes(t *testing.T, s store.Store) (size int) {
	for key, blob := range storedBlobs(t, s) {
		size += len(key) + len(blob)
	}
	return size
}

func expectHistoryOpens(t *testing.T, s store.Store, length int) {
	t.Helper()
	history := test.Must(s.History(t.Context(), "a", 0, length+1))
	test.Equal(t, len(history), length)
	for _, change := range history {
		if !change.Deleted() {
			test.Equal(t, test.Must(store.ReadSource(t.Context(), s, "a", change.Revision)).Revision(), change.Revision)
		}
	}
}

func remove(t *testing.T, s store.Store, head store.Change) store.Change {
	tombstone := after(head, anySource)
	tombstone.Kind, tombstone.Revision = store.KindDelete, ""
	test.NoError(t, s.Commit(t.Context(), tombstone, ruleset.Source{}, head.Token))
	return tombstone
}

func compactAndPruneKeepRevisions(t *testing.T, s store.Store) {
	random, all := rand.New(rand.NewPCG(3, 4)), Words(3000)
	words, head, length := all, store.Change{Name: "a"}, 0
	var past [][]string
	for step := range 80 {
		past, words = append(past, words), slices.Clone(words)
		switch random.IntN(6) {
		case 0:
			words = past[random.IntN(len(past))]
		case 1:
			words = all[random.IntN(len(all)):]
		default:
			words = slices.Insert(words, random.IntN(len(words)), fmt.Sprint(step))
		}
		src := Listing(words)
		if step%7 == 0 {
			src.Text = string(src.Files["list"]) + "#"
		}
		head, length = publish(t, s, head, src), length+1
		if step%9 == 0 {
			head, length = remove(t, s, head), length+1
		}
		// A replica may die before it compacts.
		if random.IntN(3) > 0 {
			test.NoError(t, store.Compact(t.Context(), s, "a"))
		}
		if keep := 1 + random.IntN(8); random.IntN(5) == 0 {
			test.Equal(t, test.Must(store.Prune(t.Context(), s, "a", keep)), max(0, length-keep))
			length = min(length, keep)
		}
		expectHistoryOpens(t, s, length)
	}
	remove(t, s, head)
	test.Must(store.Prune(t.Context(), s, "a", 1))
	test.Equal(t, test.Must(s.BlobKeys(t.Context(), "a")), []string{store.IndexKey})
}

func anEditCostsWhatChanged(t *testing.T, s store.Store) {
	const backlog, edits, perEdit = 9, 3, 15_000
	words, head := Words(20_000), store.Change{Name: "a"}
	size := len(Listing(words).Files["list"])
	for i := range backlog + edits {
		words[i*1500] = fmt.Sprint(i)
		head = publish(t, s, head, Listing(words))
		if i < backlog {
			continue
		}
		test.NoError(t, store.Compact(t.Context(), s, "a"))
		if stored := storedBytes(t, s); stored > size+i*perEdit {
			t.Fatalf("a list of %d bytes and %d edits take %d", size, i, stored)
		}
	}
	expectHistoryOpens(t, s, backlog+edits)
	test.Must(store.Prune(t.Context(), s, "a", 1))
	if stored := storedBytes(t, s); stored > size+1000 {
		t.Fatalf("once pruned, a list of %d bytes takes %d", size, stored)
	}
}

func rewritesRaceWithCommitsAndReads(t *testing.T, s store.Store) {
	const commits, keep = 30, 6
	words := Words(2000)
	head := publish(t, s, store.Change{Name: "a"}, Listing(words))
	first, rounds := head.Revision, make(chan struct{})
	var racers sync.WaitGroup
	for _, race := range []func() error{
		func() error { return store.Compact(t.Context(), s, "a") },
		func() error { _, err := store.Prune(t.Context(), s, "a", keep); return err },
		func() error { _, err := store.ReadSource(t.Context(), s, "a", first); return err },
	} {
		racers.Go(func() {
			for range rounds {
				if err := race(); err != nil {
					t.Error(err)
				}
			}
		})
	}
	for i := range commits {
		// The first revision keeps coming back, so it is never pruned.
		head = publish(t, s, head, Listing(words[:len(words)-i%4*(100+i)]))
		for range 4 {
			rounds <- struct{}{}
		}
	}
	close(rounds)
	racers.Wait()
	test.Must(store.Prune(t.Context(), s, "a", keep))
	expectHistoryOpens(t, s, keep)
}

func damagedBlobNeverGivesOtherRules(t *testing.T, s store.Store) {
	words := Words(2000)
	old := publish(t, s, store.Change{Name: "a"}, Listing(words))
	head := publish(t, s, old, Listing(words[1:]))
	test.NoError(t, store.Compact(t.Context(), s, "a"))
	put := func(key string, blob []byte) {
		index := storedBlobs(t, s)[store.IndexKey]
		test.NoError(t, s.Rewrite(t.Context(), store.Rewrite{Name: "a", Token: head.Token, Index: index, Put: map[string][]byte{key: blob}}))
	}
	for key, blob := range storedBlobs(t, s) {
		put(key, blob[:len(blob)/2])
		_, oldErr := store.ReadSource(t.Context(), s, "a", old.Revision)
		_, headErr := store.ReadSource(t.Context(), s, "a", head.Revision)
		if err := errors.Join(oldErr, headErr); !errors.Is(err, store.ErrDamaged) && !errors.Is(err, store.ErrNotFound) {
			t.Errorf("with half of %s: got %v", key, err)
		}
		put(key, blob)
	}
	test.ErrorIs(t, s.Rewrite(t.Context(), store.Rewrite{Name: "a", Token: head.Token}), store.ErrConflict)
	stale := store.Rewrite{Name: "a", Token: old.Token, Index: storedBlobs(t, s)[store.IndexKey]}
	test.ErrorIs(t, s.Rewrite(t.Context(), stale), store.ErrConflict)
}
