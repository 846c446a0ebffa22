package storetest

import (
	"strconv"
	"testing"
	"time"

	"github.com/moderatord/moderatord/e2e/test"
	"github.com/moderatord/moderatord/internal/store"
)

func laterUserStateHolds(t *testing.T, s store.Store) {
	// These differ by less than a double can tell.
	const version = int64(epoch)
	later := store.UserState{Key: "a 商店", Version: version + 1, Body: []byte("later")}
	for _, state := range []store.UserState{
		{Key: later.Key, Version: 9}, later, {Key: later.Key, Version: version}, {Key: later.Key, Version: version + 1},
	} {
		test.NoError(t, s.PutUserState(t.Context(), state))
	}
	test.NoError(t, s.DeleteUserState(t.Context(), later.Key, version))
	test.Equal(t, test.Must(s.UserStates(t.Context(), "")).States, []store.UserState{later})
	test.NoError(t, s.DeleteUserState(t.Context(), later.Key, version+1))
	test.Equal(t, test.Must(s.UserStates(t.Context(), "")).States, nil)
}

func followerSeesEveryUserState(t *testing.T, s store.Store) {
	changes := test.Must(s.UserStates(t.Context(), ""))
	test.Equal(t, changes.All, true)
	put, seen := map[string]int64{}, map[string]int64{}
	for round := range 5 {
		for i := range round {
			state := store.UserState{Key: strconv.Itoa(i), Version: int64(round)}
			test.NoError(t, s.PutUserState(t.Context(), state))
			put[state.Key] = state.Version
		}
		changes = test.Must(s.UserStates(t.Context(), changes.Cursor))
		for _, state := range changes.States {
			seen[state.Key] = state.Version
		}
		test.Equal(t, seen, put)
		if s.Shared() {
			test.Equal(t, test.Must(s.UserStates(t.Context(), changes.Cursor)), store.UserChanges{Cursor: changes.Cursor})
		}
	}
	unknown := test.Must(s.UserStates(t.Context(), "1-1"))
	test.Equal(t, []any{unknown.All, len(unknown.States)}, []any{true, len(put)})
}

func strikesCountOnceAndExpire(t *testing.T, s store.Store) {
	add := func(user, ruleSet, id string, life time.Duration) int {
		return test.Must(s.AddStrike(t.Context(), store.Strike{User: user, RuleSet: ruleSet, ID: id, Expires: time.Now().Add(life)}))
	}
	test.Equal(t, []int{
		add("u", "shop", "old", -time.Second), add("u", "shop", "1", time.Hour), add("u", "shop", "1", time.Hour),
		add("u", "shop", "2", time.Hour), add("u", "shop2", "3", time.Hour), add("uu", "shop", "4", time.Hour),
	}, []int{0, 1, 1, 2, 1, 1})

	test.NoError(t, s.ClearStrikes(t.Context(), "u", []string{"shop", "other"}))
	test.Equal(t, []int{add("u", "shop", "5", time.Hour), add("u", "shop2", "6", time.Hour)}, []int{1, 2})
	test.NoError(t, s.ClearStrikes(t.Context(), "u", nil))
	test.Equal(t, []int{add("u", "shop2", "7", time.Hour), add("uu", "shop", "8", time.Hour)}, []int{1, 2})
}
