package storetest

import (
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/moderatord/moderatord/e2e/test"
	"github.com/moderatord/moderatord/internal/ruleset"
	"github.com/moderatord/moderatord/internal/store"
)

var anySource = ruleset.Source{Text: "rules: []\n"}

// after returns a publish of src that follows previous.
func after(previous store.Change, src ruleset.Source) store.Change {
	return store.Change{
		Name: previous.Name, Sequence: previous.Sequence + 1, Kind: store.KindPublish,
		Revision: src.Revision(), Author: `运维 "ops"`, Time: time.Now().UTC(), Token: rand.Text(),
	}
}

func publish(t *testing.T, s store.Store, previous store.Change, src ruleset.Source) store.Change {
	t.Helper()
	change := after(previous, src)
	test.NoError(t, s.Commit(t.Context(), change, src, previous.Token))
	return change
}

func emptyStoreHasNothing(t *testing.T, s store.Store) {
	test.Equal(t, test.Must(s.Head(t.Context(), "a")), store.Change{})
	_, err := store.ReadSource(t.Context(), s, "a", anySource.Revision())
	test.ErrorIs(t, err, store.ErrNotFound)
	test.Equal(t, test.Must(s.Heads(t.Context())), nil)
	test.Equal(t, test.Must(s.History(t.Context(), "a", 0, 10)), nil)
	test.Equal(t, test.Must(s.Streams(t.Context())), nil)
	test.Equal(t, test.Must(s.Read(t.Context(), nil)), nil)
	test.NoError(t, s.Trim(t.Context(), store.NewWriter().Stream(store.Plain), 1))
	_, err = s.Warnings(t.Context())
	test.NoError(t, err)
}

func everyRevisionComesBackExactly(t *testing.T, s store.Store) {
	sources := []ruleset.Source{
		{},
		{Text: "\ufeff# 注释\r\nrules: []\r\n"},
		{Text: "a", Files: map[string][]byte{"词表/gbk.txt": {0xb4, 0xfa, 0, 0xff}, "empty": nil, "same": []byte("a")}},
	}
	head := store.Change{Name: "b"}
	for _, src := range sources {
		head = publish(t, s, head, src)
	}
	other := publish(t, s, store.Change{Name: "a"}, anySource)
	for _, src := range sources {
		test.Equal(t, test.Must(store.ReadSource(t.Context(), s, "b", src.Revision())), src)
		_, err := store.ReadSource(t.Context(), s, "a", src.Revision())
		test.ErrorIs(t, err, store.ErrNotFound)
	}
	test.Equal(t, test.Must(s.Heads(t.Context())), []store.Change{other, head})
}

func commitNeedsThePresentToken(t *testing.T, s store.Store) {
	none := store.Change{Name: "a"}
	test.ErrorIs(t, s.Commit(t.Context(), after(none, anySource), anySource, "made-up"), store.ErrConflict)
	first := publish(t, s, none, anySource)
	second := publish(t, s, first, anySource)
	for _, stale := range []store.Change{none, first} {
		test.ErrorIs(t, s.Commit(t.Context(), after(stale, anySource), anySource, stale.Token), store.ErrConflict)
	}
	test.Equal(t, test.Must(s.Head(t.Context(), "a")), second)
}

// A store that is not shared has one writer, which checks inheritance under its own lock.
func childIsRefusedIfItsBaseChanged(t *testing.T, s store.Store) {
	src := ruleset.Source{Text: "extends: base\n"}
	base, child := publish(t, s, store.Change{Name: "base"}, anySource), after(store.Change{Name: "child"}, src)
	child.IfGeneration = new(store.Generation(test.Must(s.Heads(t.Context()))))
	base = publish(t, s, base, anySource)
	if s.Shared() {
		test.ErrorIs(t, s.Commit(t.Context(), child, src, ""), store.ErrConflict)
	}
	child.IfGeneration = new(store.Generation(test.Must(s.Heads(t.Context()))))
	test.NoError(t, s.Commit(t.Context(), child, src, ""))
	child.IfGeneration = nil
	test.Equal(t, test.Must(s.Heads(t.Context())), []store.Change{base, child})
}

func repeatedCommitIsHarmless(t *testing.T, s store.Store) {
	first := publish(t, s, store.Change{Name: "a"}, anySource)
	test.NoError(t, s.Commit(t.Context(), first, anySource, ""))
	second := publish(t, s, first, anySource)
	test.NoError(t, s.Commit(t.Context(), first, anySource, ""))
	test.Equal(t, test.Must(s.Head(t.Context(), "a")), second)
	test.Equal(t, test.Must(s.History(t.Context(), "a", 0, 10)), []store.Change{second, first})
}

func oneOfRacingCommitsWins(t *testing.T, s store.Store) {
	first := publish(t, s, store.Change{Name: "a"}, anySource)
	results := make([]error, 8)
	var racers sync.WaitGroup
	for i := range results {
		racers.Go(func() { results[i] = s.Commit(t.Context(), after(first, anySource), anySource, first.Token) })
	}
	racers.Wait()
	test.Equal(t, slices.DeleteFunc(results, func(err error) bool { return errors.Is(err, store.ErrConflict) }), []error{nil})
	test.Equal(t, len(test.Must(s.History(t.Context(), "a", 0, 10))), 2)
}

func historyPagesAndKeepsTombstones(t *testing.T, s store.Store) {
	var history []store.Change
	head := store.Change{Name: "a"}
	for i := range 11 {
		head = publish(t, s, head, ruleset.Source{Text: fmt.Sprint(i)})
		history = slices.Insert(history, 0, head)
	}
	tombstone := remove(t, s, head)

	test.Equal(t, test.Must(s.Heads(t.Context())), []store.Change{tombstone})
	test.Equal(t, test.Must(s.History(t.Context(), "a", 0, 2)), []store.Change{tombstone, head})
	test.Equal(t, test.Must(s.History(t.Context(), "a", 11, 3)), history[1:4])
	test.Equal(t, test.Must(s.History(t.Context(), "a", 12, 99)), history)
	test.Equal(t, test.Must(s.History(t.Context(), "a", 1, 99)), nil)
	test.Equal(t, test.Must(store.ReadSource(t.Context(), s, "a", head.Revision)).Text, "10")
}

func commitsAreSignalled(t *testing.T, s store.Store) {
	if !s.Shared() {
		t.Skip("there is no other process to tell")
	}
	signals := s.Changes(t.Context())
	head := store.Change{Name: "a"}
	// Subscribing takes a moment and may itself signal, so ask for several.
	for heard, deadline := 0, time.Now().Add(time.Minute); heard < 3; {
		head = publish(t, s, head, anySource)
		select {
		case <-signals:
			heard++
		case <-time.After(100 * time.Millisecond):
			if time.Now().After(deadline) {
				t.Fatalf("heard of %d commits out of %d", heard, head.Sequence)
			}
		}
	}
}
