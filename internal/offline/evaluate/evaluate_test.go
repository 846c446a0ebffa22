package evaluate

import (
	"context"
	"errors"
	"runtime"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/offline/corpus"
)

func endlessRows(yield func(corpus.Row, error) bool) {
	for line := 1; yield(corpus.Row{File: "f", Line: line, Text: string(rune('a' + line%2))}, nil); line++ {
	}
}

func TestResultsKeepTheirOrderAndAnErrorStopsTheRun(t *testing.T) {
	check := func(_ context.Context, m decision.Message) (decision.Decision, error) {
		if m.Text == "a" {
			runtime.Gosched()
		}
		return decision.Decision{Text: m.Text}, nil
	}
	enough, visited := errors.New("enough"), 0
	err := Run(t.Context(), endlessRows, check, func(r *Result) error {
		visited++
		if r.Line != visited || r.Decision.Text != r.Text {
			t.Fatalf("result %d is %+v", visited, r)
		}
		if visited == 5000 {
			return enough
		}
		return nil
	})
	if !errors.Is(err, enough) {
		t.Errorf("got %v", err)
	}
}

func TestAFailedCheckNamesItsRow(t *testing.T) {
	fail := func(context.Context, decision.Message) (decision.Decision, error) {
		return decision.Decision{}, errors.New("too long")
	}
	if err := Run(t.Context(), endlessRows, fail, nil); err == nil || err.Error() != "f:1: too long" {
		t.Errorf("got %v", err)
	}
}

func TestRunEndsWithItsContextWhileAReadIsBlocked(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	blocked := func(func(corpus.Row, error) bool) {
		cancel()
		<-t.Context().Done()
	}
	if err := Run(ctx, blocked, nil, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestTheWorstMistakesAreKept(t *testing.T) {
	score := Score{Worst: 2}
	add := func(text string, harmful bool, verdict decision.Verdict, findings ...decision.Finding) {
		score.Add(&Result{corpus.Row{Text: text, Harmful: harmful}, decision.Decision{Verdict: verdict, Findings: findings}})
	}
	flag, block := decision.Finding{
		RuleID: "r", Action: decision.ActionFlag, Score: 1,
	}, decision.Finding{RuleID: "r", Action: decision.ActionBlock, Score: 0.5}
	add("flagged", false, decision.VerdictAllow, flag, flag)
	add("redacted", false, decision.VerdictRewrite, decision.Finding{RuleID: "r", Action: decision.ActionRedact})
	add("blocked", false, decision.VerdictBlock, block, flag)
	add("caught", true, decision.VerdictAllow, flag)
	for _, text := range []string{"ccc", "a", "bb"} {
		add(text, true, decision.VerdictAllow)
	}
	report := score.Report()
	var listed []string
	for _, line := range append(report.FalseHits, report.Misses...) {
		listed = append(listed, line.Excerpt)
	}
	if diff := cmp.Diff([]string{"blocked", "redacted", "a", "bb"}, listed); diff != "" {
		t.Error(diff)
	}
	want := Counts{Harmful: Count{4, 1, 0}, Ordinary: Count{3, 3, 2}}
	if report.Total != want || report.Rules[0].Counts != want {
		t.Errorf("got %+v and %+v, want %+v", report.Total, report.Rules, want)
	}
}

func TestASpanIsFoundOnlyIfNoLetterOrDigitIsLeft(t *testing.T) {
	score := Score{Worst: 1, SpanTypes: []string{"phone"}}
	span := func(start, end int, kind string) corpus.Span { return corpus.Span{Start: start, End: end, Type: kind} }
	score.Add(&Result{
		corpus.Row{Text: "🎉(12) 34 56 李", Harmful: true, Spans: []corpus.Span{
			span(1, 5, "PHONE"), span(6, 8, "phone"), span(9, 11, "phone"), span(12, 13, "name"),
		}},
		decision.Decision{Verdict: decision.VerdictRewrite, Findings: []decision.Finding{{Start: 2, End: 4}, {Start: 6, End: 7}}},
	})
	report := score.Report()
	if diff := cmp.Diff([]SpanCount{{Type: "phone", Spans: 3, Found: 1, Partly: 1}}, report.Spans); diff != "" || len(report.Misses) != 1 {
		t.Error(diff, report.Misses)
	}
}
