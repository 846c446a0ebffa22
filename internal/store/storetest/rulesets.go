package storetest

import (
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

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
	Is(t, s.Commit(t.Context(), change, src, previous.Token), nil)
	return change
}

func emptyStoreHasNothing(t *testing.T, s store.Store) {
	Equal(t, Must(s.Head(t.Context(), "a")), store.Change{})
	_, err := store.ReadSource(t.Context(), s, "a", anySource.Revision())
	Is(t, err, store.ErrNotFound)
	Equal(t, Must(s.Heads(t.Context())), nil)
	Equal(t, Must(s.History(t.Context(), "a", 0, 10)), nil)
	Equal(t, Must(s.Streams(t.Context())), nil)
	Equal(t, Must(s.Read(t.Context(), nil)), nil)
	Is(t, s.Trim(t.Context(), store.NewWriter().Stream(store.Plain), 1), nil)
	_, err = s.Warnings(t.Context())
	Is(t, err, nil)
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
		Equal(t, Must(store.ReadSource(t.Context(), s, "b", src.Revision())), src)
		_, err := store.ReadSource(t.Context(), s, "a", src.Revision())
		Is(t, err, store.ErrNotFound)
	}
	Equal(t, Must(s.Heads(t.Context())), []store.Change{other, head})
}

func commitNeedsThePresentToken(t *testing.T, s store.Store) {
	none := store.Change{Name: "a"}
	Is(t, s.Commit(t.Context(), after(none, anySource), anySource, "made-up"), store.ErrConflict)
	first := publish(t, s, none, anySource)
	second := publish(t, s, first, anySource)
	for _, stale := range []store.Change{none, first} {
		Is(t, s.Commit(t.Context(), after(stale, anySource), anySource, stale.Token), store.ErrConflict)
	}
	Equal(t, Must(s.Head(t.Context(), "a")), second)
}

// A store that is not shared has one writer, which checks inheritance under its own lock.
func childIsRefusedIfItsBaseChanged(t *testing.T, s store.Store) {
	src := ruleset.Source{Text: "extends: base\n"}
	base, child := publish(t, s, store.Change{Name: "base"}, anySource), after(store.Change{Name: "child"}, src)
	child.IfGeneration = new(store.Generation(Must(s.Heads(t.Context()))))
	base = publish(t, s, base, anySource)
	if s.Shared() {
		Is(t, s.Commit(t.Context(), child, src, ""), store.ErrConflict)
	}
	child.IfGeneration = new(store.Generation(Must(s.Heads(t.Context()))))
	Is(t, s.Commit(t.Context(), child, src, ""), nil)
	child.IfGeneration = nil
	Equal(t, Must(s.Heads(t.Context())), []store.Change{base, child})
}

func repeatedCommitIsHarmless(t *testing.T, s store.Store) {
	first := publish(t, s, store.Change{Name: "a"}, anySource)
	Is(t, s.Commit(t.Context(), first, anySource, ""), nil)
	second := publish(t, s, first, anySource)
	Is(t, s.Commit(t.Context(), first, anySource, ""), nil)
	Equal(t, Must(s.Head(t.Context(), "a")), second)
	Equal(t, Must(s.History(t.Context(), "a", 0, 10)), []store.Change{second, first})
}

func oneOfRacingCommitsWins(t *testing.T, s store.Store) {
	first := publish(t, s, store.Change{Name: "a"}, anySource)
	results := make([]error, 8)
	var racers sync.WaitGroup
	for i := range results {
		racers.Go(func() { results[i] = s.Commit(t.Context(), after(first, anySource), anySource, first.Token) })
	}
	racers.Wait()
	Equal(t, slices.DeleteFunc(results, func(err error) bool { return errors.Is(err, store.ErrConflict) }), []error{nil})
	Equal(t, len(Must(s.History(t.Context(), "a", 0, 10))), 2)
}

func historyPagesAndKeepsTombstones(t *testing.T, s store.Store) {
	var history []store.Change
	head := store.Change{Name: "a"}
	for i := range 11 {
		head = publish(t, s, head, ruleset.Source{Text: fmt.Sprint(i)})
		history = slices.Insert(history, 0, head)
	}
	tombstone := remove(t, s, head)

	Equal(t, Must(s.Heads(t.Context())), []store.Change{tombstone})
	Equal(t, Must(s.History(t.Context(), "a", 0, 2)), []store.Change{tombstone, head})
	Equal(t, Must(s.History(t.Context(), "a", 11, 3)), history[1:4])
	Equal(t, Must(s.History(t.Context(), "a", 12, 99)), history)
	Equal(t, Must(s.History(t.Context(), "a", 1, 99)), nil)
	Equal(t, Must(store.ReadSource(t.Context(), s, "a", head.Revision)).Text, "10")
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
