package e2e_test

import (
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/moderatord/moderatord/e2e"
	"github.com/moderatord/moderatord/e2e/test"
	pb "github.com/moderatord/moderatord/gen/moderator/v1"
	"github.com/moderatord/moderatord/internal/store/redistest"
)

func TestReplicasShareABase(t *testing.T) {
	t.Parallel()
	redis := redistest.Start(t)
	first, second := e2e.Start(t, "--store", redis.URL()), e2e.Start(t, "--store", redis.URL())
	first.Publish("base", "rules: [{id: fraud, keywords: [刷单]}, {id: refunds, keywords: [退款]}]")
	own := second.Publish("shop", "extends: base\nrules: [{id: refunds, enabled: false}]")
	changed := first.Publish("base", "rules: [{id: fraud, keywords: [刷单, 洗钱]}, {id: refunds, keywords: [退款]}]")

	var d *pb.Decision
	test.Await(t, "the base's new word on the other replica", func() bool {
		d = test.Must(second.CheckInput(t.Context(), &pb.CheckInputRequest{Text: "退款还是洗钱", RuleSet: "shop"})).GetDecision()
		return d.GetVerdict() == pb.Verdict_VERDICT_BLOCK
	})
	record := test.Must(first.GetRecord(t.Context(), &pb.GetRecordRequest{Id: d.GetId()})).GetRecord()
	for _, bases := range [][]*pb.Base{d.GetBases(), record.GetBases()} {
		if len(bases) != 1 || bases[0].GetRuleSet() != "base" || bases[0].GetRevision() != changed {
			t.Errorf("bases = %v, want base at %s", bases, changed)
		}
	}
	if d.GetRevision() != own || len(d.GetFindings()) != 1 {
		t.Errorf("decision = %v", d)
	}
	if _, err := first.DeleteRuleSet(t.Context(), &pb.DeleteRuleSetRequest{Name: "base"}); status.Code(err) != codes.FailedPrecondition {
		t.Errorf("deleting the base gave %v", err)
	}
}
