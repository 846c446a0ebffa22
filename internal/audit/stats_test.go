package audit

import (
	"testing"
	"time"

	"github.com/moderatord/moderatord/e2e/test"
	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/store"
)

func total(t *testing.T, log *replica, query StatsQuery) (sum Counts) {
	for _, bucket := range test.Must(log.Stats(t.Context(), query)) {
		sum.Add(&bucket.Counts)
	}
	return sum
}

func TestStatsAddUpOverReplicasThoughRepliesAreLost(t *testing.T) {
	eachStore(t, func(t *testing.T, s store.Store) {
		judged := blocked
		judged.Findings = []decision.Finding{{RuleID: "fraud"}, {RuleID: "trial", Shadow: true}, {RuleID: "fraud"}}
		judged.JudgeCalls = []decision.JudgeCall{{PromptTokens: 100, CompletionTokens: 7}, {Cached: true, PromptTokens: 100}}
		judged.Errors = []string{"judge timed out"}
		gone, flaky := start(t, s, Options{}), start(t, &unreliable{Store: s}, Options{})
		gone.add(t, 90, allowed)
		gone.add(t, 2, judged)
		test.NoError(t, gone.Close(t.Context()))
		for range 2 {
			flaky.add(t, 4, blocked)
			for flaky.counter.flush(t.Context()) != nil {
			}
		}
		test.Equal(t, len(flaky.all(t, Filter{}, 50)), 100)

		want := Counts{
			Verdicts: map[decision.Verdict]int64{decision.VerdictBlock: 10},
			Hits:     map[string]int64{"fraud": 10}, ShadowHits: map[string]int64{"trial": 2}, Errors: 2,
			Latencies: map[time.Duration]int64{5 * time.Millisecond: 10}, LatencySum: 30 * time.Millisecond,
			JudgeCalls: 2, CachedJudgeCalls: 2, PromptTokens: 200, CompletionTokens: 14,
		}
		for _, step := range []time.Duration{time.Minute, 15 * time.Minute, 0, 24 * time.Hour} {
			test.Equal(t, total(t, flaky, StatsQuery{Step: step, RuleSets: []string{"support"}}), want)
		}
		all := total(t, flaky, StatsQuery{Since: time.Unix(0, 0), Until: time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)})
		test.Equal(t, all.Decisions(), 100)
		test.Equal(t, []time.Duration{all.Latency(0.9), all.Latency(0.91)}, []time.Duration{50 * time.Microsecond, 5 * time.Millisecond})
	})
}

func TestStatsOverDaysStartAtSince(t *testing.T) {
	eachStore(t, func(t *testing.T, s store.Store) {
		const day = 24 * time.Hour
		log := start(t, s, Options{})
		midnight := time.Now().UTC().Truncate(day).Add(-5*day - 8*time.Hour)
		for _, offset := range []time.Duration{-40 * day, -1, 0, day - 1, day, 3 * day} {
			record := allowed
			record.Time = midnight.Add(offset)
			log.counter.add([]*decision.Record{&record})
		}
		got := map[time.Time]int64{}
		for _, bucket := range test.Must(log.Stats(t.Context(), StatsQuery{Since: midnight, Until: midnight.Add(3 * day), Step: day})) {
			got[bucket.Start] = bucket.Decisions()
		}
		test.Equal(t, got, map[time.Time]int64{midnight: 2, midnight.Add(day): 1})
		kept := total(t, log, StatsQuery{Since: midnight.Add(-50 * day)})
		test.Equal(t, kept.Decisions(), 5)

		for _, query := range []StatsQuery{
			{Step: time.Second}, {Step: -time.Hour}, {Since: time.Now().Add(day)}, {Since: midnight, Step: time.Minute},
		} {
			_, err := log.Stats(t.Context(), query)
			test.ErrorIs(t, err, ErrStatsQuery)
		}
	})
}
