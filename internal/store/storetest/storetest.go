// Package storetest is the conformance suite that every store must pass.
package storetest

import (
	"testing"

	"github.com/moderatord/moderatord/e2e/test"
	"github.com/moderatord/moderatord/internal/store"
)

// Run runs the suite. open returns an empty store, and Run closes it.
func Run(t *testing.T, open func(t *testing.T) store.Store) {
	for name, run := range map[string]func(*testing.T, store.Store){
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
			t.Cleanup(func() { test.NoError(t, s.Close()) })
			run(t, s)
		})
	}
}
