package e2e_test

import (
	"context"
	"strings"
	"sync"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/moderatord/moderatord/e2e"
	pb "github.com/moderatord/moderatord/gen/moderator/v1"
	"github.com/moderatord/moderatord/internal/store/redistest"
)

// answeredUntil loads a server from 16 callers, calls end once count checks are
// answered, and returns the id of every decision that was answered.
func answeredUntil(t *testing.T, server *e2e.Server, count int, end func()) (ids []string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	var mu sync.Mutex
	var callers sync.WaitGroup
	for range 16 {
		callers.Go(func() {
			for i := range 10 * count {
				response, err := server.CheckInput(ctx, &pb.CheckInputRequest{Text: []string{"什么时候发货？", attack}[i%2]})
				if err != nil {
					return
				}
				mu.Lock()
				ids = append(ids, response.GetDecision().GetId())
				mu.Unlock()
			}
		})
	}
	redistest.Await(t, "enough answers", func() bool {
		mu.Lock()
		defer mu.Unlock()
		return len(ids) >= count
	})
	end()
	callers.Wait()
	return ids
}

// expectRecordedOnce allows for a machine so busy that the writer took the store
// for down: a record that it had not yet replayed is then in its process log.
func expectRecordedOnce(t *testing.T, reader *e2e.Server, answered []string, writer *e2e.Server) {
	t.Helper()
	times := map[string]int{}
	for _, record := range reader.Records() {
		times[record.GetId()]++
		if times[record.GetId()] > 1 {
			t.Errorf("record %s is in the log twice", record.GetId())
		}
	}
	if len(times) == 0 {
		t.Error("the store has no record")
	}
	seen := map[string]bool{}
	for _, id := range answered {
		if seen[id] {
			t.Errorf("two decisions have the id %s", id)
		}
		seen[id] = true
		if times[id] == 0 && !strings.Contains(writer.Output(), id) {
			t.Errorf("decision %s was answered, and is not in the log", id)
		}
	}
}

func TestReplicasShareRulesAndLoseNoRecordToKill(t *testing.T) {
	t.Parallel()
	redis := redistest.Start(t)
	first, second := e2e.Start(t, "--store", redis.URL()), e2e.Start(t, "--store", redis.URL())
	verdict := func() (pb.Verdict, codes.Code) {
		response, err := second.CheckInput(t.Context(), &pb.CheckInputRequest{Text: "可以代开发票吗", RuleSet: "shop"})
		return response.GetDecision().GetVerdict(), status.Code(err)
	}
	if _, code := verdict(); code != codes.NotFound {
		t.Fatalf("before the publish, the check gave %v", code)
	}
	if put := first.Run("rules", "put", e2e.WriteFile(t, "shop.yaml", "rules: [{keywords: [代开发票]}]")); put.ExitCode != 0 {
		t.Fatalf("rules put = %+v", put)
	}
	redistest.Await(t, "the rule on the other replica", func() bool {
		got, _ := verdict()
		return got == pb.Verdict_VERDICT_BLOCK
	})

	var fromFirst []string
	fromSecond := answeredUntil(t, second, 500, func() {
		fromFirst = answeredUntil(t, first, 500, first.Kill)
		second.Kill()
	})
	t.Logf("%d and %d decisions were answered", len(fromFirst), len(fromSecond))
	reader := e2e.Start(t, "--store", redis.URL())
	expectRecordedOnce(t, reader, fromFirst, first)
	expectRecordedOnce(t, reader, fromSecond, second)
}

func TestReplicasShareABase(t *testing.T) {
	t.Parallel()
	redis := redistest.Start(t)
	first, second := e2e.Start(t, "--store", redis.URL()), e2e.Start(t, "--store", redis.URL())
	first.Publish("base", "rules: [{id: fraud, keywords: [刷单]}, {id: refunds, keywords: [退款]}]")
	own := second.Publish("shop", "extends: base\nrules: [{id: refunds, enabled: false}]")
	changed := first.Publish("base", "rules: [{id: fraud, keywords: [刷单, 洗钱]}, {id: refunds, keywords: [退款]}]")

	var d *pb.Decision
	redistest.Await(t, "the base's new word on the other replica", func() bool {
		d = must(second.CheckInput(t.Context(), &pb.CheckInputRequest{Text: "退款还是洗钱", RuleSet: "shop"})).GetDecision()
		return d.GetVerdict() == pb.Verdict_VERDICT_BLOCK
	})
	record := must(first.GetRecord(t.Context(), &pb.GetRecordRequest{Id: d.GetId()})).GetRecord()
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

func TestWithRedisDownChecksGoOnAndNewReplicasWait(t *testing.T) {
	t.Parallel()
	redis := redistest.Start(t)
	running := e2e.Start(t, "--store", redis.URL())
	running.Publish("default", "rules: [{keywords: [刷单]}]")
	redis.Kill()

	request := &pb.CheckInputRequest{Text: "刷单"}
	d := must(running.CheckInput(t.Context(), request)).GetDecision()
	if d.GetVerdict() != pb.Verdict_VERDICT_BLOCK || !strings.Contains(running.Output(), d.GetId()) {
		t.Errorf("decision = %v, want a block whose record is in the process log", d)
	}
	if list := running.Run("audit", "list"); list.ExitCode != 2 || !strings.Contains(list.Stderr, "the store could not be used") {
		t.Errorf("audit list = %+v", list)
	}
	if response, err := e2e.Start(t, "--store", redis.URL()).CheckInput(t.Context(), request); status.Code(err) != codes.Unavailable {
		t.Errorf("a replica with no rules gave %v, %v", response, err)
	}
}
