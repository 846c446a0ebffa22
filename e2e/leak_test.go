package e2e_test

import (
	"fmt"
	"io/fs"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"

	"github.com/moderatord/moderatord/e2e"
	"github.com/moderatord/moderatord/e2e/test"
	pb "github.com/moderatord/moderatord/gen/moderator/v1"
	"github.com/moderatord/moderatord/internal/llm/llmtest"
	"github.com/moderatord/moderatord/internal/observe/alert/alerttest"
	"github.com/moderatord/moderatord/internal/store/redistest"
)

// A plant is a value that must not leak, and the words before it, if it needs any.
type plant struct{ label, value string }

func (p plant) String() string { return p.label + p.value }

var plants = []plant{
	{"", "sk-" + "proj-Vq7xL2mZr9TbK4wYh8NcJ3dFg6PsA5uE1oRi"},
	{"", "ghp_" + "Wm4Tz8Kq2Xv6Bn9Lc3Hd7Jf5Rg1Sy0PaUeOi"},
	{"密码：", "Zt83kWq5vLx2"},
	{"mysql -u app -p", "Hn47cRw9xQb3"},
	{"", "13857204961"},
	{"", "１５９２７４８３０６５"},
	{"sms_", "18647391502"},
	{"", "+44 20 7946 0958"},
	{"", "wen.qiu83@mailbox.example.com"},
	{"", "11010519491231002X"},
	{"", "4539 1488 0343 6467"},
	{"", "536-90-4399"},
	{"", "DE89370400440532013000"},
	{"ip ", "84.213.97.146"},
}

// trigger is harmless and makes every rule set below report. Finding it in a
// place shows that the search reads what was written there.
const trigger = "zebrafish"

var leakRules = map[string]string{
	"redacting": `rules:
  - {builtin: secrets, scope: [input, output, tool_call, tool_result]}
  - {builtin: pii, scope: [input, output, tool_call, tool_result]}
  - {builtin: dsml}
  - {id: judged, judge: {model: shielded, prompt: No fish., context: 2, with_system_prompt: true}, scope: [input, output, tool_result]}`,
	"flagging": `rules:
  - {builtin: secrets, action: flag, scope: [input, output, tool_call, tool_result]}
  - {builtin: pii, shadow: true, scope: [input, output, tool_call, tool_result]}`,
	"unaware": `rules:
  - {id: fish, keywords: [zebrafish], scope: [input, output, tool_call, tool_result]}
  - {id: digits, regex: '\d{3}', action: redact, scope: [input, output, tool_call, tool_result]}
  - {id: tools, tool: {name: "*"}}
  - {builtin: dangerous_commands}
  - {builtin: prompt_leak}
  - {builtin: dsml}`,
	"quoting": `rules: [{id: quoted, judge: {model: quoting, prompt: No fish.}, scope: [input, output, tool_call, tool_result]}]
review: {model: failing}`,
	"failing": `rules: [{id: failed, judge: {model: failing, prompt: No fish.}, scope: [input, output, tool_call, tool_result]}]`,
}

// expectNoPlant looks for any ten characters of a value, since a cut may leave part of one.
func expectNoPlant(t *testing.T, place, content, proof string) {
	t.Helper()
	if !strings.Contains(content, proof) {
		t.Errorf("%s lacks %q, so searching it proves nothing", place, proof)
	}
	// Alerts swap punctuation for look-alikes.
	content = strings.NewReplacer("·", ".", "(at)", "@", "ˍ", "_").Replace(norm.NFKC.String(content))
	for _, p := range plants {
		value := norm.NFKC.String(p.value)
		for i := 0; i+10 <= len(value); i++ {
			if at := strings.Index(content, value[i:i+10]); at >= 0 {
				t.Errorf("%s holds %s: %q", place, p.value, content[max(0, at-200):min(len(content), at+80)])
				break
			}
		}
	}
}

// withoutLabels repeats the values in a text as a model might, with nothing that marks them.
func withoutLabels(text string) (echo string) {
	for _, p := range plants {
		if strings.Contains(text, p.String()) {
			echo += "it gives away " + p.value + ", and "
		}
	}
	return echo
}

func filesIn(t *testing.T, folder string) string {
	var content strings.Builder
	test.NoError(t, filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			content.WriteString(test.ReadFile(path))
		}
		return err
	}))
	return content.String()
}

func TestPlantedValuesLeakNowhere(t *testing.T) {
	t.Parallel()
	t.Run("embedded", func(t *testing.T) {
		t.Parallel()
		folder := t.TempDir()
		// Both stores are given the same bytes, and this one waits for the disk.
		searchForLeaks(t, plants[2:5], folder, folder, func() {})
	})
	t.Run("redis", func(t *testing.T) {
		t.Parallel()
		// The append-only file has every write as it was sent.
		folder := t.TempDir()
		redis := redistest.Start(t, "--appendonly", "yes", "--dir", folder)
		searchForLeaks(t, plants, redis.URL(), folder, redis.Kill)
	})
}

func searchForLeaks(t *testing.T, plants []plant, store, storeFolder string, breakStore func()) {
	quoting := llmtest.New(t, func(r llmtest.Request) llmtest.Response {
		return llmtest.FailIf("", llmtest.Hit{Reason: withoutLabels(r.Judged()) + "it says " + r.Judged()})(r)
	})
	failing := llmtest.New(t, func(r llmtest.Request) llmtest.Response {
		return llmtest.Fail(http.StatusUnprocessableEntity, "", fmt.Sprint(withoutLabels(r.Text()), "cannot read ", r.Judged(), " ", plants))(r)
	})
	shielded, alerts, traces := llmtest.New(t, llmtest.Verdicts(nil)), alerttest.New(t), startCollector(t, "http/protobuf")
	config := withConfig(t, `
models:
  quoting: {url: %q, model: a}
  failing: {url: %q, model: a, proxy: true}
  shielded: {url: %q, model: a}
alerts: [{type: webhook, url: %q, findings: {shadow: true, unsure: true}, burst: 1000}]`,
		quoting.URL, failing.URL, shielded.URL, alerts.URL)
	server := e2e.StartWith(t, traces.env, "--store", store, config, "--log-level", "debug", "--max-text-bytes", "4096")

	caller := &planter{t: t, server: server}
	for name, source := range leakRules {
		server.Publish(name, source)
		for _, p := range plants {
			caller.callEveryWay(name, p)
		}
	}
	for _, p := range plants {
		caller.callEveryWay("default", p)
		caller.callBadly(p)
		caller.callProxy(p)
	}
	records := server.Records()
	expectNoPlant(t, "the audit API", fmt.Sprint(records), "it says "+trigger)
	expectNoPlant(t, "the statistics", test.Must(server.GetStats(t.Context(), &pb.GetStatsRequest{})).String(), "quoted")

	// In an outage, whole records go to the log.
	breakStore()
	var last string
	for _, p := range plants {
		last = test.Must(server.CheckInput(t.Context(),
			&pb.CheckInputRequest{Text: trigger + " " + p.String(), RuleSet: "unaware"})).GetDecision().GetId()
	}
	awaitAlert(t, alerts, "data.decision_id", last)
	test.Await(t, "the last span", func() bool { return strings.Contains(traces.raw(), last) })
	metrics := fmt.Sprint(scrapeSeries(t, server))
	server.Kill()

	var judged strings.Builder
	for _, request := range shielded.Requests() {
		judged.Write(request.Body)
	}
	expectNoPlant(t, "the store", filesIn(t, storeFolder), "it says "+trigger)
	expectNoPlant(t, "the log", server.Output(), "cannot read "+trigger)
	expectNoPlant(t, "the metrics", metrics, "quoted")
	expectNoPlant(t, "the traces", traces.raw(), "quoted")
	expectNoPlant(t, "the alerts", fmt.Sprint(alerts.Posts()), trigger)
	expectNoPlant(t, "the errors", caller.errors.String(), "cannot read "+trigger)
	expectNoPlant(t, "what a judge saw after redaction", judged.String(), trigger)
	expectNoPlant(t, "what redacting streams released", caller.released.String(), trigger)
	t.Logf("searched %d records, %d alerts and %d spans", len(records), len(alerts.Posts()), len(traces.spans()))
}
