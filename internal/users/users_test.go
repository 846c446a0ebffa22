package users

import (
	"bytes"
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/moderatord/moderatord/e2e/test"
	"github.com/moderatord/moderatord/internal/audit"
	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/ruleset"
	"github.com/moderatord/moderatord/internal/store"
	"github.com/moderatord/moderatord/internal/store/backend"
	"github.com/moderatord/moderatord/internal/store/redistest"
)

// replica is what one process holds.
type replica struct {
	*Registry
	t     *testing.T
	rules *ruleset.RuleSet
	cut   *cutOff
	stop  func()
}

func start(t *testing.T, location string, patience time.Duration) *replica {
	quiet := slog.New(slog.DiscardHandler)
	s := &cutOff{Store: test.Must(backend.Open(t.Context(), location))}
	log := audit.New(s, audit.Options{Logger: quiet, Patience: patience})
	r := &replica{Registry: New(s, log, Options{Logger: quiet, Patience: patience}), t: t, cut: s}
	r.rules = &ruleset.RuleSet{TrustedUsers: []string{"owner"}, Strikes: ruleset.Strikes{Limit: 3, Within: time.Hour, Ban: time.Hour}}
	r.stop = func() {
		r.Close()
		_ = log.Close(t.Context())
		_ = s.Close()
	}
	t.Cleanup(r.stop)
	return r
}

// eachStore also gives what returns all the bytes that the store keeps.
func eachStore(t *testing.T, run func(t *testing.T, location string, saved func() []byte)) {
	t.Parallel()
	t.Run("bolt", func(t *testing.T) {
		folder := t.TempDir()
		run(t, folder, func() []byte { return test.Must(os.ReadFile(filepath.Join(folder, "moderatord.db"))) })
	})
	t.Run("redis", func(t *testing.T) {
		folder := t.TempDir()
		server := redistest.StartStock(t, "--dir", folder, "--rdbcompression", "no")
		// A ban or an erasure has Redis save itself.
		run(t, server.URL(), func() []byte { return test.Must(os.ReadFile(filepath.Join(folder, "dump.rdb"))) })
	})
}

func blocked(user, ruleSet string) decision.Record {
	return decision.Record{
		UserID: user, RuleSet: ruleSet, Stage: decision.StageInput, Verdict: decision.VerdictBlock,
		Findings: []decision.Finding{{RuleID: "fraud", Action: decision.ActionBlock}},
	}
}

func allowed(user string) decision.Record {
	return decision.Record{UserID: user, RuleSet: "shop", Stage: decision.StageInput, Verdict: decision.VerdictAllow}
}

// decide does what a check does with its record, some times.
func (r *replica) decide(times int, record decision.Record) {
	for range times {
		test.NoError(r.t, r.audit.Append(r.t.Context(), &record))
		r.Strike(r.t.Context(), &record, r.rules)
	}
}

func (r *replica) banOf(user, ruleSet string) (Ban, bool) {
	<-r.loaded
	ban, banned, err := r.Banned(r.t.Context(), ruleSet, user)
	test.NoError(r.t, err)
	return ban, banned
}

func (r *replica) banned(user, ruleSet string) bool {
	_, banned := r.banOf(user, ruleSet)
	return banned
}

func (r *replica) await(banned bool, user string) {
	r.t.Helper()
	test.Await(r.t, "the ban or its end", func() bool { return r.banned(user, "shop") == banned })
}

func (r *replica) records(filter audit.Filter) []decision.Record {
	return test.Must(r.audit.List(r.t.Context(), filter, 1000, "")).Records
}

func (r *replica) ranking(query Query) (rows [][]any) {
	ranking, _, err := r.Rank(r.t.Context(), query)
	test.NoError(r.t, err)
	for _, s := range ranking {
		rows = append(rows, []any{s.UserID, int(s.Blocked), s.RuleSets, len(s.Bans)})
	}
	return rows
}

func TestBansEndAreLiftedAndSurviveARestart(t *testing.T) {
	eachStore(t, func(t *testing.T, location string, _ func() []byte) {
		r := start(t, location, time.Minute)
		for user, duration := range map[string]time.Duration{"for good": 0, "一小时": time.Hour, "briefly": 50 * time.Millisecond, "lifted": 0} {
			test.Must(r.Ban(t.Context(), Ban{RuleSet: "shop", UserID: user, Reason: "sent 13812345678", Author: "ops"}, duration))
		}
		test.Equal(t, []bool{
			test.Must(r.Unban(t.Context(), "shop", "lifted")), test.Must(r.Unban(t.Context(), "shop", "lifted")),
		}, []bool{true, false})
		r.await(false, "briefly")
		want, _ := r.banOf("一小时", "shop")
		test.Equal(t, []any{want.End.Sub(want.Start), want.Reason}, []any{time.Hour, "sent [PHONE]"})

		r.stop()
		r = start(t, location, time.Minute)
		got, _ := r.banOf("一小时", "shop")
		test.Equal(t, got, want)
		test.Equal(t,
			[]bool{r.banned("for good", "shop"), r.banned("for good", "other"), r.banned("briefly", "shop"), r.banned("lifted", "shop")},
			[]bool{true, false, false, false})
	})
}

func TestOnlyBlockedInputsOfUntrustedUsersAreStrikes(t *testing.T) {
	eachStore(t, func(t *testing.T, location string, _ func() []byte) {
		r := start(t, location, time.Minute)
		output, failed, shadow, refused := blocked("u", "shop"), blocked("u", "shop"), blocked("u", "shop"), blocked("u", "shop")
		output.Stage, failed.Findings, shadow.Findings[0].Shadow = decision.StageOutput, nil, true
		refused.Findings[0].RuleID, refused.Findings[0].Category = RuleID, Category
		for _, record := range []decision.Record{
			output, failed, shadow, refused, allowed("u"), blocked("owner", "shop"), blocked("", "shop"),
		} {
			r.decide(3, record)
		}
		r.decide(2, blocked("u", "other"))
		r.decide(2, blocked("u", "shop"))
		test.Equal(t, r.bans(nil), nil)

		r.stop()
		r = start(t, location, time.Minute)
		<-r.loaded
		r.decide(1, blocked("u", "shop"))
		ban, banned := r.banOf("u", "shop")
		test.Equal(t, []any{banned, ban.Strikes, ban.End.Sub(ban.Start), r.banned("u", "other")}, []any{true, 3, time.Hour, false})
	})
}

func TestStrikesStartAnewAfterTheirTimeABanOrAnUnban(t *testing.T) {
	eachStore(t, func(t *testing.T, location string, _ func() []byte) {
		r := start(t, location, time.Minute)
		r.rules.Strikes.Within = time.Nanosecond
		r.decide(5, blocked("u", "shop"))
		r.rules.Strikes.Within = time.Hour
		r.decide(2, blocked("u", "shop"))
		test.Equal(t, test.Must(r.Unban(t.Context(), "shop", "u")), false)
		r.decide(2, blocked("u", "shop"))
		test.Equal(t, r.banned("u", "shop"), false)

		r.rules.Strikes.Ban = 50 * time.Millisecond
		r.decide(1, blocked("u", "shop"))
		ended, _ := r.banOf("u", "shop")
		test.Equal(t, ended.Strikes, 3)
		r.await(false, "u")
		r.rules.Strikes.Ban = 0
		r.decide(2, blocked("u", "shop"))
		test.Equal(t, r.banned("u", "shop"), false)
		r.decide(1, blocked("u", "shop"))
		ban, banned := r.banOf("u", "shop")
		test.Equal(t, []bool{banned, ban.End.IsZero()}, []bool{true, true})
	})
}

func TestRankingHasTheWorstFirstAndThenTheBanned(t *testing.T) {
	eachStore(t, func(t *testing.T, location string, _ func() []byte) {
		r := start(t, location, time.Minute)
		r.rules.Strikes.Limit = 0
		r.decide(2, blocked("a", "shop"))
		r.decide(1, blocked("b", "shop"))
		between := r.records(audit.Filter{})[0].Time.Add(1)
		r.decide(2, blocked("b", "forum"))
		r.decide(2, blocked("c", "shop"))
		r.decide(5, allowed("d"))
		r.decide(5, blocked("", "shop"))
		test.Must(r.Ban(t.Context(), Ban{RuleSet: "shop", UserID: "quiet"}, 0))
		test.Must(r.Ban(t.Context(), Ban{RuleSet: "forum", UserID: "a"}, 0))

		shop, quiet := []string{"shop"}, []any{"quiet", 0, []string(nil), 1}
		test.Equal(t, r.ranking(Query{}), [][]any{{"b", 3, []string{"forum", "shop"}, 0}, {"c", 2, shop, 0}, {"a", 2, shop, 1}, quiet})
		test.Equal(t, r.ranking(Query{RuleSets: shop, Until: between}), [][]any{{"a", 2, shop, 0}, {"b", 1, shop, 0}, quiet})
		test.Equal(t, r.ranking(Query{RuleSets: shop, Since: between}), [][]any{{"c", 2, shop, 0}, quiet})
		test.Equal(t, r.ranking(Query{BannedOnly: true}), [][]any{{"a", 2, shop, 1}, quiet})
	})
}

func TestErasureLeavesNoByteOfTheID(t *testing.T) {
	eachStore(t, func(t *testing.T, location string, saved func() []byte) {
		const user = "wang.xiaoming"
		r := start(t, location, time.Minute)
		for range 30 {
			r.decide(1, allowed(user))
			r.decide(3, allowed("another"))
		}
		r.decide(2, blocked(user, "shop"))
		r.decide(1, blocked(user, "forum"))
		test.Must(r.Ban(t.Context(), Ban{RuleSet: "forum", UserID: user, Reason: user + " spams"}, 0))
		test.Equal(t, bytes.Contains(saved(), []byte(user)), true)

		erase := func(ruleSets ...string) []any {
			count, banned, err := r.Erase(t.Context(), Erasure{UserID: user, RuleSets: ruleSets, KeyName: "ops"})
			test.NoError(t, err)
			return []any{count, banned}
		}
		test.Equal(t, erase("shop", "blog"), []any{32, []string(nil)})
		test.Equal(t, r.ranking(Query{}), [][]any{{user, 1, []string{"forum"}, 1}})
		test.Equal(t, erase(), []any{1, []string{"forum"}})
		test.Equal(t, r.ranking(Query{}), nil)
		test.Equal(t, bytes.Contains(saved(), []byte(user)), false)

		r.stop()
		r = start(t, location, time.Minute)
		test.Equal(t, len(r.records(audit.Filter{User: audit.HashUser("another")})), 90)
		erasures := r.records(audit.Filter{Stage: decision.StageErasure})
		test.Equal(t, []any{len(erasures), erasures[1].ErasedRecords, erasures[1].KeyName, erasures[1].RuleSet}, []any{2, 32, "ops", "shop"})
		r.decide(2, blocked(user, "shop"))
		test.Equal(t, []bool{r.banned(user, "shop"), r.banned(user, "forum")}, []bool{false, true})
	})
}

func TestEndedStatesAreSweptAfterADay(t *testing.T) {
	eachStore(t, func(t *testing.T, location string, _ func() []byte) {
		r := start(t, location, time.Minute)
		<-r.loaded
		for user, age := range map[string]time.Duration{"old": keepEnded + time.Hour, "recent": keepEnded - time.Hour} {
			end := time.Now().Add(-age)
			test.NoError(t, r.replace(t.Context(), key{audit.HashUser(user), "shop"}, Ban{Start: end, End: end}))
		}
		test.NoError(t, r.sweep(t.Context()))
		states := test.Must(r.store.UserStates(t.Context(), "")).States
		test.Equal(t, []any{len(states), states[0].Key}, []any{1, key{audit.HashUser("recent"), "shop"}.String()})
	})
}

func TestStrikesNeverReplaceABanThatHasNotArrived(t *testing.T) {
	t.Parallel()
	location := redistest.Start(t).URL()
	a, b := start(t, location, time.Minute), start(t, location, time.Minute)
	<-b.loaded
	test.NoError(t, b.refreshing.Acquire(t.Context(), 1))
	test.Must(a.Ban(t.Context(), Ban{RuleSet: "shop", UserID: "u"}, 0))
	b.decide(3, blocked("u", "shop"))
	b.refreshing.Release(1)
	for _, r := range []*replica{a, b} {
		test.NoError(t, r.refresh(t.Context()))
		ban, banned := r.banOf("u", "shop")
		test.Equal(t, []bool{banned, ban.End.IsZero()}, []bool{true, true})
	}
}

func TestStrikesCountDuringAnOutageAndAreSharedAfterIt(t *testing.T) {
	t.Parallel()
	server := redistest.StartDurable(t)
	a, b := start(t, server.URL(), 50*time.Millisecond), start(t, server.URL(), 50*time.Millisecond)
	<-a.loaded
	<-b.loaded
	server.Kill()
	a.decide(3, blocked("alone", "shop"))
	a.decide(2, blocked("spread", "shop"))
	b.decide(1, blocked("spread", "shop"))
	test.Equal(t, []bool{a.banned("alone", "shop"), a.banned("spread", "shop")}, []bool{true, false})
	_, _, err := start(t, server.URL(), time.Minute).Banned(t.Context(), "shop", "alone")
	test.ErrorIs(t, err, ErrNotLoaded)

	server.Restart()
	for _, r := range []*replica{a, b} {
		r.await(true, "alone")
		r.await(true, "spread")
	}
}

func TestBansUnbansAndErasuresThatRedisLosesArePutBack(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	server := redistest.StartStock(t, "--dir", folder)
	r := start(t, server.URL(), time.Minute)
	r.decide(2, allowed("erased"))
	test.Must(r.Ban(t.Context(), Ban{RuleSet: "shop", UserID: "lifted"}, 0))
	snapshot := test.Must(os.ReadFile(filepath.Join(folder, "dump.rdb")))
	test.Must(r.Unban(t.Context(), "shop", "lifted"))
	test.Must(r.Ban(t.Context(), Ban{RuleSet: "shop", UserID: "new"}, 0))
	_, _, err := r.Erase(t.Context(), Erasure{UserID: "erased"})
	test.NoError(t, err)

	server.Kill()
	test.NoError(t, os.WriteFile(filepath.Join(folder, "dump.rdb"), snapshot, 0o600))
	server.Restart()
	late := start(t, server.URL(), time.Minute)
	late.await(true, "new")
	late.await(false, "lifted")
	test.Await(t, "the erasure", func() bool { return len(late.records(audit.Filter{User: audit.HashUser("erased")})) == 0 })
}

// cutOff is a store whose audit log cannot be written, or whose bans cannot be read, while a flag is set.
type cutOff struct {
	store.Store
	records, states atomic.Bool
}

func (c *cutOff) AppendAfter(ctx context.Context, writer store.Writer, previous store.Position, entries []store.Entry) error {
	if c.records.Load() {
		return os.ErrDeadlineExceeded
	}
	return c.Store.AppendAfter(ctx, writer, previous, entries)
}

func (c *cutOff) UserStates(ctx context.Context, cursor string) (store.UserChanges, error) {
	if c.states.Load() {
		return store.UserChanges{}, os.ErrDeadlineExceeded
	}
	return c.Store.UserStates(ctx, cursor)
}

func TestErasureReachesAnotherReplicasBuffer(t *testing.T) {
	t.Parallel()
	location := redistest.Start(t).URL()
	eraser, other := start(t, location, time.Minute), start(t, location, time.Millisecond)
	<-other.loaded
	other.cut.records.Store(true)
	other.decide(4, allowed("u"))
	other.decide(1, allowed("another"))

	_, _, err := eraser.Erase(t.Context(), Erasure{UserID: "u"})
	test.NoError(t, err)
	other.decide(1, blocked("u", "shop"))
	test.Await(t, "the buffer to shrink", func() bool { return other.audit.Status().Backlog == 2 })
	other.cut.records.Store(false)
	test.Await(t, "the replay", func() bool { return other.audit.Status().Backlog == 0 })
	kept := eraser.records(audit.Filter{User: audit.HashUser("u")})
	test.Equal(t, []any{len(kept), kept[0].Verdict}, []any{1, decision.VerdictBlock})
}

func TestErasureReachesABanThatAnotherReplicaHadNotShared(t *testing.T) {
	t.Parallel()
	location := redistest.Start(t).URL()
	eraser, other := start(t, location, time.Minute), start(t, location, time.Minute)
	<-other.loaded
	other.cut.states.Store(true)
	test.Await(t, "the outage", other.down.Load)
	other.decide(3, blocked("u", "shop"))

	_, _, err := eraser.Erase(t.Context(), Erasure{UserID: "u"})
	test.NoError(t, err)
	other.cut.states.Store(false)
	eraser.await(true, "u")
	ban, _ := eraser.banOf("u", "shop")
	test.Equal(t, ban.UserID, "")
}
