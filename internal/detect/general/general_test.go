package general

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/detect/streamtest"
)

func isSure(h detect.Hit) bool { return !h.Unsure }

func TestTheModelFlagsInBalancedAndActsInStrict(t *testing.T) {
	for _, text := range []string{"such an ignorant, pathetic hypocrite and liar", "这帮人又蠢又恶心，一群下贱的蛀虫"} {
		for _, stage := range []decision.Stage{decision.StageInput, decision.StageOutput, decision.StageToolResult} {
			if hits := New(Options{}).Find(detect.NewSubject(text, stage)); len(hits) == 0 || slices.ContainsFunc(hits, isSure) {
				t.Errorf("balanced, %s: %q gives %+v", stage, text, hits)
			}
			if hits := New(Options{Strict: true}).Find(detect.NewSubject(text, stage)); !slices.ContainsFunc(hits, isSure) {
				t.Errorf("strict, %s: %q gives %+v", stage, text, hits)
			}
		}
	}
}

func TestTheModelDoesNotRepeatTheLexicon(t *testing.T) {
	if hits := New(Options{}).Find(detect.NewSubject("fuck off", decision.StageInput)); len(hits) != 1 || hits[0].Unsure {
		t.Errorf("got %+v", hits)
	}
}

func TestStreamsReleaseNoPartOfASureHit(t *testing.T) {
	parts := []string{" ", "\n", "“", "”", `"`, "，"}
	for _, l := range languages() {
		parts = slices.Concat(parts, l.Except, l.Prose)
		for _, g := range l.Groups {
			parts = slices.Concat(parts, g.Match, g.Match)
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		text := ""
		for range 4 {
			text += unmark.Replace(parts[random.IntN(len(parts))]) + parts[random.IntN(6)]
		}
		size := 1 + random.IntN(6)
		streamtest.Check(t, New(Options{}), text, func() int { return size })
	}
}

func prose() string {
	var lines []string
	for _, l := range languages() {
		lines = append(lines, l.Prose...)
	}
	return strings.Join(lines, "\n")
}

func TestStreamsHoldProseBackByAFewCharacters(t *testing.T) {
	lags := streamtest.Lags(New(Options{}), "", prose())
	if median, worst := lags[len(lags)/2], lags[len(lags)-1]; median > 3 || worst > 32 {
		t.Errorf("the median lag is %d characters and the worst %d", median, worst)
	}
}

func TestRepeatedOpeningsStayWithinTheBudget(t *testing.T) {
	for _, unit := range []string{"你真是个", "you are so ", "我要", "fuck ", "操你妈", ". "} {
		subject := detect.NewSubject(strings.Repeat(unit, 48<<10/len(unit)), decision.StageInput)
		New(Options{}).Find(subject)
		if subject.Budget.Exhausted() {
			t.Errorf("%q exhausts it", unit)
		}
	}
}
