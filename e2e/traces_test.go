package e2e_test

import (
	"encoding/hex"
	"net/http"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/metadata"

	"github.com/moderatord/moderatord/e2e"
	"github.com/moderatord/moderatord/e2e/test"
	pb "github.com/moderatord/moderatord/gen/moderator/v1"
)

const callersTrace, callersSpan = "0af7651916cd43dd8448eb211c80319c", "b7ad6b7169203331"

func traceparent(flags string) string { return "00-" + callersTrace + "-" + callersSpan + "-" + flags }

func TestSpansJoinTheCallersTrace(t *testing.T) {
	t.Parallel()
	for _, protocol := range []string{"http/protobuf", "grpc"} {
		t.Run(protocol, func(t *testing.T) {
			t.Parallel()
			traces := startCollector(t, protocol)
			server := e2e.StartWith(t, traces.env, "--judge-url", startJudge(t).URL, "--judge-model", "a")
			sampled := metadata.AppendToOutgoingContext(t.Context(), "traceparent", traceparent("01"))
			unsampled := metadata.AppendToOutgoingContext(t.Context(), "traceparent", traceparent("00"))
			test.Must(server.PutRuleSet(unsampled, &pb.PutRuleSetRequest{Name: "shop", Source: countedRules}))
			test.Must(grpc_health_v1.NewHealthClient(server.Conn).Check(sampled, &grpc_health_v1.HealthCheckRequest{}))
			id := test.Must(server.CheckInput(sampled, &pb.CheckInputRequest{Text: "刷单", RuleSet: "shop"})).GetDecision().GetId()
			exchange(t, http.MethodPost, server.URL+"/v1/check/output", `{"text": "Take aspirin.", "rule_set": "shop"}`,
				"traceparent", traceparent("01"))
			exchange(t, http.MethodPost, server.URL+"/v1/moderations", `{"input": "你好"}`, "traceparent", traceparent("01"))
			test.Await(t, "the spans", func() bool { return len(traces.spans()) >= 9 })

			names := map[string]string{callersSpan: "caller"}
			for _, span := range traces.spans() {
				names[hex.EncodeToString(span.GetSpanId())] = strings.TrimPrefix(span.GetName(), "moderator.v1.ModerationService/")
			}
			var tree []string
			for _, span := range traces.spans() {
				line := names[hex.EncodeToString(span.GetParentSpanId())] + " > " + names[hex.EncodeToString(span.GetSpanId())]
				for _, event := range span.GetEvents() {
					line += " + " + event.GetName()
				}
				tree = append(tree, line)
				if hex.EncodeToString(span.GetTraceId()) != callersTrace {
					t.Errorf("%s is in a trace of its own", line)
				}
			}
			slices.Sort(tree)
			want := []string{
				"CheckInput > decide input", "CheckInput > record", "CheckOutput > decide output + judge", "CheckOutput > record",
				"POST /v1/moderations > decide input", "POST /v1/moderations > record",
				"caller > CheckInput", "caller > CheckOutput", "caller > POST /v1/moderations",
			}
			if !slices.Equal(tree, want) {
				t.Errorf("the spans are %q, want %q", tree, want)
			}
			for _, part := range []string{id, "fraud", "service.name"} {
				if !strings.Contains(traces.raw(), part) {
					t.Errorf("no span holds %s", part)
				}
			}
		})
	}
}

func TestDebugLogExplainsEachDecision(t *testing.T) {
	t.Parallel()
	server, quiet := e2e.StartWith(t, startCollector(t, "http/protobuf").env, "--log-level", "debug"), e2e.Start(t)
	revision := server.Publish("shop", "rules: [{id: fraud, keywords: [刷单]}]")
	ctx := metadata.AppendToOutgoingContext(t.Context(), "traceparent", traceparent("01"))
	id := test.Must(server.CheckInput(ctx, &pb.CheckInputRequest{Text: "可以刷单吗", RuleSet: "shop", UserId: "13900001234"})).GetDecision().GetId()
	test.Must(server.CheckInput(ctx, &pb.CheckInputRequest{Text: "什么时候发货", RuleSet: "shop"}))
	test.Must(quiet.CheckInput(ctx, &pb.CheckInputRequest{Text: attack}))

	entries := logLines(server, "decided")
	if len(entries) != 2 || len(logLines(quiet, "decided")) > 0 {
		t.Fatalf("the debug level explained %d decisions, and the default level %d", len(entries), len(logLines(quiet, "decided")))
	}
	for path, want := range map[string]string{
		"level": "DEBUG", "trace_id": callersTrace, "decision.id": id, "decision.verdict": "block", "decision.revision": revision,
		"decision.user": "[PHONE]", "decision.excerpt": "可以刷单吗", "decision.findings.0.[rule,entry,start,end]": `["fraud","刷单",2,4]`,
	} {
		if got := entries[0].Get(path).String(); got != want {
			t.Errorf("%s = %s, want %s", path, got, want)
		}
	}
	if allowed := entries[1]; allowed.Get("decision.verdict").Str != "allow" || strings.Contains(allowed.Raw, "发货") {
		t.Errorf("an allow was logged as %s", allowed.Raw)
	}
}
