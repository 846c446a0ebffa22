package e2e_test

import (
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/moderatord/moderatord/e2e"
	"github.com/moderatord/moderatord/e2e/test"
	pb "github.com/moderatord/moderatord/gen/moderator/v1"
	"github.com/moderatord/moderatord/internal/llm/llmtest"
	"github.com/moderatord/moderatord/internal/observe/alert/alerttest"
	"github.com/moderatord/moderatord/internal/store/redistest"
)

const countedRules = `
rules:
  - {id: fraud, keywords: [刷单]}
  - {id: trial, keywords: [退款], shadow: true}
  - {id: medicine, judge: {model: judge, prompt: No medicine.}, scope: output}
`

// makeCountedCalls gives two blocks, one of them a judge's, and two allows.
func makeCountedCalls(t *testing.T, server *e2e.Server) {
	for _, text := range []string{"刷单，刷单", "我要退款", "你好"} {
		test.Must(server.CheckInput(t.Context(), &pb.CheckInputRequest{Text: text, RuleSet: "shop"}))
	}
	exchange(t, http.MethodPost, server.URL+"/v1/check/output", `{"text": "Take aspirin.", "rule_set": "shop"}`)
}

func TestMetricsCountDecisionsAndJudges(t *testing.T) {
	t.Parallel()
	server := e2e.Start(t, "--judge-url", startJudge(t).URL, "--judge-model", "a")
	revision := server.Publish("shop", countedRules)
	makeCountedCalls(t, server)
	makeCountedCalls(t, server)
	_, _ = server.CheckInput(t.Context(), &pb.CheckInputRequest{RuleSet: "missing"})

	series := scrapeSeries(t, server)
	for name, want := range map[string]float64{
		`ready`: 1,
		`rule_set_info{revision="` + revision + `",rule_set="shop"}`:        1,
		`decisions_total{rule_set="shop",stage="input",verdict="allow"}`:    4,
		`decisions_total{rule_set="shop",stage="input",verdict="block"}`:    2,
		`decisions_total{rule_set="shop",stage="output",verdict="block"}`:   2,
		`decisions_total{rule_set="default",stage="input",verdict="block"}`: 0,
		`rule_hits_total{rule="fraud",rule_set="shop"}`:                     2,
		`shadow_hits_total{rule="trial",rule_set="shop"}`:                   2,
		`decision_duration_seconds_count{judged="false",stage="input"}`:     6,
		`decision_duration_seconds_count{judged="true",stage="output"}`:     2,
		`judge_calls_total{cached="false",model="judge"}`:                   1,
		`judge_calls_total{cached="true",model="judge"}`:                    1,
		`judge_tokens_total{model="judge",type="prompt"}`:                   llmtest.PromptTokens,
		`judge_tokens_total{model="judge",type="completion"}`:               llmtest.CompletionTokens,
		`rpcs_total{code="OK",method="CheckOutput"}`:                        2,
		`rpcs_total{code="NotFound",method="CheckInput"}`:                   1,
		`http_requests_total{code="200"}`:                                   2,
	} {
		if got, there := series["moderatord_"+name]; !there || got != want {
			t.Errorf("%s = %v (present: %v), want %v", name, got, there, want)
		}
	}
}

func TestNeitherCallersNorPublishesAddSeries(t *testing.T) {
	t.Parallel()
	server := e2e.Start(t)
	round := func(i int) []string {
		name := fmt.Sprint("name", i)
		server.Publish(name, "rules: [{keywords: [刷单]}]")
		test.Must(server.CheckInput(t.Context(), &pb.CheckInputRequest{Text: "刷单", RuleSet: name}))
		test.Must(server.DeleteRuleSet(t.Context(), &pb.DeleteRuleSetRequest{Name: name}))
		source := fmt.Sprintf("rules: [{id: %s, keywords: [刷单]}]", name)
		server.Publish("shop", source)
		test.Must(server.CheckToolResult(t.Context(),
			&pb.CheckToolResultRequest{RuleSet: "shop", Name: name, UserId: name, ConversationId: name}))
		test.Must(server.CheckInput(t.Context(), &pb.CheckInputRequest{Text: "刷单", RuleSet: "shop"}))
		test.Must(server.CheckInput(t.Context(), &pb.CheckInputRequest{Text: "刷单", Draft: &pb.Draft{Source: "name: " + name + "\n" + source}}))
		_, _ = server.CheckInput(t.Context(), &pb.CheckInputRequest{RuleSet: name})
		_ = server.Conn.Invoke(t.Context(), "/moderator.v1.ModerationService/"+name, &pb.CheckInputRequest{}, &pb.CheckInputResponse{})
		exchange(t, strings.ToUpper(name), server.URL+"/v1/"+name, "")
		return slices.Sorted(maps.Keys(scrapeSeries(t, server)))
	}
	first := round(0)
	for i := 1; i <= 10; i++ {
		if later := round(i); len(later) != len(first) {
			t.Fatalf("%d series became %d, with %q",
				len(first), len(later), slices.DeleteFunc(later, func(s string) bool { return slices.Contains(first, s) }))
		}
	}
	if got := scrapeSeries(t, server)[`moderatord_decisions_total{rule_set="shop",stage="input",verdict="block"}`]; got != 11 {
		t.Errorf("over 11 revisions, %v blocks were counted", got)
	}
}

func TestAlertingRulesAndDocsNameRealMetrics(t *testing.T) {
	t.Parallel()
	config := withConfig(t, "alerts: [{type: webhook, url: %q}]", alerttest.New(t).URL)
	server := e2e.Start(t, config, "--judge-url", startJudge(t).URL, "--judge-model", "a")
	server.Publish("shop", countedRules)
	makeCountedCalls(t, server)
	series := slices.Collect(maps.Keys(scrapeSeries(t, server)))
	selector, equality := regexp.MustCompile(`(moderatord_\w+)(\{.*?\})?`), regexp.MustCompile(`\w+="[^"]*"`)

	used := selector.FindAllStringSubmatch(test.ReadFile("../deploy/prometheus/rules.yaml"), -1)
	if len(used) == 0 {
		t.Error("the rules name no metric")
	}
	for _, use := range used {
		if !slices.ContainsFunc(series, func(s string) bool {
			lacks := func(label string) bool { return !strings.Contains(s, label) }
			name, _, _ := strings.Cut(s, "{")
			return name == use[1] && !slices.ContainsFunc(equality.FindAllString(use[2], -1), lacks)
		}) {
			t.Errorf("the rules use %s, which selects nothing", use[0])
		}
	}

	_, page := exchange(t, http.MethodGet, server.URL+"/metrics", "")
	names := func(pattern, text string) (found []string) {
		for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
			found = append(found, match[1])
		}
		slices.Sort(found)
		return slices.Compact(found)
	}
	served, documented := names(`# TYPE (moderatord_\w+)`, page), names("`(moderatord_\\w+)`", test.ReadFile("../docs/observability.md"))
	if !slices.Equal(served, documented) {
		t.Errorf("the server has %q\nthe docs have  %q", served, documented)
	}
}

func TestStatsCoverEveryReplica(t *testing.T) {
	t.Parallel()
	flags := []string{"--store", redistest.Start(t).URL(), "--judge-url", startJudge(t).URL, "--judge-model", "a"}
	first := e2e.Start(t, flags...)
	first.Publish("shop", countedRules)
	second := e2e.Start(t, flags...)
	test.Await(t, "the rules", func() bool { return scrapeSeries(t, second)["moderatord_ready"] == 1 })
	makeCountedCalls(t, first)
	makeCountedCalls(t, second)
	test.Must(second.CheckInput(t.Context(), &pb.CheckInputRequest{Text: "another rule set's"}))

	expectBoth := func(reader *e2e.Server) {
		t.Helper()
		var total *pb.Counts
		test.Await(t, "both replicas' counts", func() bool {
			total = test.Must(reader.GetStats(t.Context(), &pb.GetStatsRequest{RuleSet: "shop"})).GetTotal()
			return total.GetAllowed()+total.GetBlocked() >= 8
		})
		got := fmt.Sprint(total.GetAllowed(), total.GetBlocked(), total.GetHits(),
			total.GetShadowHits(), total.GetJudgeCalls(), total.GetPromptTokens())
		want := fmt.Sprint("4 4 map[fraud:2 medicine:2] map[trial:2] 2 ", 2*llmtest.PromptTokens)
		if got != want || total.GetLatencyP99().AsDuration() <= 0 {
			t.Errorf("the total is %v, want %s", total, want)
		}
	}
	expectBoth(first)
	expectBoth(second)
	first.Terminate()
	first.Wait()
	expectBoth(second)
}
