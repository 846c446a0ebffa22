package alert

import (
	"context"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/moderatord/moderatord/internal/store"
)

func (r *rig) types() string {
	var types []string
	for _, post := range r.Posts() {
		types = append(types, post.Get("type").Str)
	}
	return strings.Join(types, " ")
}

// accountedFor counts the findings in the posts from the given one on.
func (r *rig) accountedFor(from int) (findings int64) {
	for _, post := range r.Posts()[from:] {
		findings += post.Get("data.findings").Int()
		if post.Get("type").Str == "finding" {
			findings++
		}
	}
	return findings
}

func TestAFloodBecomesOneSummaryAnInterval(t *testing.T) {
	run(t, targetOf(Webhook), nil, func(t *testing.T, r *rig) {
		r.raise(1000)
		for i := range 10_000 {
			r.Decision(injection(strconv.Itoa(i), ""), rules)
		}
		r.Trouble(store.Trouble{Kind: store.TroubleFull, Message: "the store is full"})
		box := r.outboxes[0]
		box.mu.Lock()
		if users := len(box.held.users); users > maxCounted {
			t.Errorf("the summary holds %d users", users)
		}
		box.mu.Unlock()
		texts := r.after(61 * time.Second)
		want := strings.Repeat("finding ", 5) + "trouble summary"
		if r.types() != want {
			t.Fatalf("got %s, want %s", r.types(), want)
		}
		for _, part := range []string{"10995 more findings", decisionID, "10995 × rule injection of rule set shop", "995 × user ana"} {
			if !strings.Contains(texts[6], part) {
				t.Errorf("the summary lacks %q: %s", part, texts[6])
			}
		}

		r.raise(500)
		r.after(time.Minute)
		if r.types() != want+" summary" || r.accountedFor(0) != 11_500 {
			t.Errorf("as the flood went on, got %s for %d findings", r.types(), r.accountedFor(0))
		}
		r.after(time.Minute)
		r.raise(1)
		r.after(0)
		if r.types() != want+" summary finding" || r.counts() != (Counts{Sent: 9, Summarized: 11_495}) {
			t.Errorf("after the flood, got %s and %+v", r.types(), r.counts())
		}
	})
}

func TestATargetThatWasDownHearsOfEveryFinding(t *testing.T) {
	run(t, targetOf(Webhook), nil, func(t *testing.T, r *rig) {
		r.Answer(answer{Status: 503})
		for range 10 {
			r.raise(100)
			r.after(time.Minute)
		}
		failed := len(r.Posts())
		r.Answer()
		if delivered := len(r.after(5*time.Minute)) - failed; delivered > 8 || r.accountedFor(failed) != 1000 {
			t.Errorf("%d messages told of %d findings", delivered, r.accountedFor(failed))
		}
	})
}

func TestAFlappingStoreEndsInItsPresentState(t *testing.T) {
	run(t, targetOf(Webhook), nil, func(t *testing.T, r *rig) {
		for range 20 {
			r.Trouble(store.Trouble{Kind: store.TroubleOutage, Message: "down"})
			r.Trouble(store.Trouble{Kind: store.TroubleRecovered, Message: "up"})
		}
		if texts := r.after(time.Hour); len(texts) != 6 || !strings.Contains(texts[0], "store_outage\ndown") {
			t.Fatalf("got %q", texts)
		}
		got := r.Posts()[5].Get("[data.troubles.#.kind,data.troubles.#.count]").Raw
		if want := `[["store_recovered","store_outage"],[18,17]]`; got != want {
			t.Errorf("the summary has %s, want %s", got, want)
		}
	})
}

func TestClosingSendsWhatIsHeld(t *testing.T) {
	run(t, targetOf(Webhook), nil, func(t *testing.T, r *rig) {
		r.raise(20)
		r.Close(context.Background())
		if r.accountedFor(0) != 20 {
			t.Errorf("got %s for %d findings", r.types(), r.accountedFor(0))
		}
	})
}

func TestClosingDoesNotWaitForATargetThatIsDown(t *testing.T) {
	run(t, targetOf(Slack), nil, func(t *testing.T, r *rig) {
		r.Answer(answer{Status: 503})
		r.raise(3)
		r.after(0)
		start := time.Now()
		r.Close(context.Background())
		if time.Since(start) > 0 || r.counts().Failed != 3 {
			t.Errorf("closing took %v, and the counts are %+v", time.Since(start), r.counts())
		}
	})
}
