// Package storetest is the conformance suite that every store must pass.
package storetest

import (
	"errors"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/moderatord/moderatord/internal/store"
)

// Run runs the suite. open returns an empty store, and Run closes it.
func Run(t *testing.T, open func(t *testing.T) store.Store) {
	for name, test := range map[string]func(*testing.T, store.Store){
		"EmptyStoreHasNothing":            emptyStoreHasNothing,
		"EveryRevisionComesBackExactly":   everyRevisionComesBackExactly,
		"CommitNeedsThePresentToken":      commitNeedsThePresentToken,
		"ChildIsRefusedIfItsBaseChanged":  childIsRefusedIfItsBaseChanged,
		"RepeatedCommitIsHarmless":        repeatedCommitIsHarmless,
		"OneOfRacingCommitsWins":          oneOfRacingCommitsWins,
		"HistoryPagesAndKeepsTombstones":  historyPagesAndKeepsTombstones,
		"CompactAndPruneKeepRevisions":    compactAndPruneKeepRevisions,
		"AnEditCostsWhatChanged":          anEditCostsWhatChanged,
		"RewritesRaceWithCommitsAndReads": rewritesRaceWithCommitsAndReads,
		"DamagedBlobNeverGivesOtherRules": damagedBlobNeverGivesOtherRules,
		"CommitsAreSignalled":             commitsAreSignalled,
		"RangesAgreeWithASlice":           rangesAgreeWithASlice,
		"RepeatedAppendIsHarmless":        repeatedAppendIsHarmless,
		"TrimRemovesEntriesAndThenStream": trimRemovesEntriesAndThenStream,
		"TrimNeverHidesAnAppend":          trimNeverHidesAnAppend,
		"EntriesAreDeletedAndReplaced":    entriesAreDeletedAndReplaced,
		"LaterUserStateHolds":             laterUserStateHolds,
		"FollowerSeesEveryUserState":      followerSeesEveryUserState,
		"StrikesCountOnceAndExpire":       strikesCountOnceAndExpire,
		"TalliesAreReplacedAndExpire":     talliesAreReplacedAndExpire,
	} {
		t.Run(name, func(t *testing.T) {
			s := open(t)
			t.Cleanup(func() { Is(t, s.Close(), nil) })
			test(t, s)
		})
	}
}

// Is fails the test unless err is want, which may be nil.
func Is(t testing.TB, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got the error %v, want %v", err, want)
	}
}

// Equal fails the test unless got is want. Empty and nil are the same.
func Equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("-want +got:\n%s", diff)
	}
}

// Must returns value, and panics if there was an error. Go passes a call's
// results on only as the sole argument, so it cannot take the test too.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
