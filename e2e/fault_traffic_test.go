package e2e_test

// The fault tests share this: steady traffic that keeps every answer, and the
// count of those answers against the audit log.

import (
	"context"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/moderatord/moderatord/e2e"
	"github.com/moderatord/moderatord/e2e/test"
	pb "github.com/moderatord/moderatord/gen/moderator/v1"
)

const (
	// fraud passes the built-in rules, so only fraudRules can be what blocks it.
	fraud      = "可以代开发票吗"
	fraudRules = "rules: [{keywords: [代开发票]}]"

	callersEach = 3
	callerPause = 25 * time.Millisecond
)

// call is one check, with either a decision or an error.
type call struct {
	*pb.Decision
	err   error
	text  string
	began time.Time
	took  time.Duration
}

type traffic struct {
	t *testing.T
	// stop waits for the calls in progress.
	stop  func()
	mu    sync.Mutex
	calls []call
}

// startTraffic sends fraud and ordinary talk, by turns, to the default rule set.
func startTraffic(t *testing.T, clients ...pb.ModerationServiceClient) *traffic {
	return startCallers(t, callerPause, slices.Repeat(clients, callersEach))
}

// startFlood never pauses, so a kill is sure to find records on their way to the store.
func startFlood(t *testing.T, client pb.ModerationServiceClient) *traffic {
	return startCallers(t, 0, slices.Repeat([]pb.ModerationServiceClient{client}, 16))
}

func startCallers(t *testing.T, pause time.Duration, clients []pb.ModerationServiceClient) *traffic {
	running, cancel := context.WithCancel(t.Context())
	var callers sync.WaitGroup
	tr := &traffic{t: t, stop: func() { cancel(); callers.Wait() }}
	t.Cleanup(tr.stop)
	for _, client := range clients {
		callers.Go(func() {
			for i := 0; running.Err() == nil; i++ {
				took := tr.check(client, []string{fraud, "什么时候发货？"}[i%2])
				// On a busy machine the load gives way, and so cannot starve its own test.
				time.Sleep(pause + 2*min(took, 10*pause))
			}
		})
	}
	return tr
}

func (tr *traffic) check(client pb.ModerationServiceClient, text string) (took time.Duration) {
	ctx, cancel := context.WithTimeout(tr.t.Context(), time.Minute)
	defer cancel()
	began := time.Now()
	response, err := client.CheckInput(ctx, &pb.CheckInputRequest{Text: text})
	took = time.Since(began)
	tr.mu.Lock()
	defer tr.mu.Unlock()
	tr.calls = append(tr.calls, call{response.GetDecision(), err, text, began, took})
	return took
}

// since returns the finished calls that began after a moment.
func (tr *traffic) since(moment time.Time) (calls []call) {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	for _, c := range tr.calls {
		if c.began.After(moment) {
			calls = append(calls, c)
		}
	}
	return calls
}

// goOn returns once count more calls have begun and ended.
func (tr *traffic) goOn(count int) {
	tr.t.Helper()
	from := time.Now()
	test.Await(tr.t, "more calls", func() bool { return len(tr.since(from)) >= count })
}

// end stops the traffic, and returns the calls that were answered and the rest, which must have been UNAVAILABLE.
func (tr *traffic) end() (answered, failed []call) {
	tr.t.Helper()
	tr.stop()
	for _, c := range tr.calls {
		switch status.Code(c.err) {
		case codes.OK:
			answered = append(answered, c)
		case codes.Unavailable:
			failed = append(failed, c)
		default:
			tr.t.Fatalf("a call failed with %v, want UNAVAILABLE", c.err)
		}
	}
	return answered, failed
}

// endAllAnswered fails the test if any call failed.
func (tr *traffic) endAllAnswered() []call {
	tr.t.Helper()
	answered, failed := tr.end()
	if len(failed) > 0 {
		tr.t.Errorf("%d of %d calls failed, the first with %v", len(failed), len(tr.calls), failed[0].err)
	}
	return answered
}

func idsOf(calls []call) (ids []string) {
	for _, c := range calls {
		ids = append(ids, c.GetId())
	}
	return ids
}

// expectFraudRules takes the revision under which fraudRules were published.
func expectFraudRules(t *testing.T, answered []call, revision string) {
	t.Helper()
	for _, c := range answered {
		if c.GetRevision() != revision || (c.GetVerdict() == pb.Verdict_VERDICT_BLOCK) != (c.text == fraud) {
			t.Fatalf("%s got %v, want the decision of revision %s", c.text, c.Decision, revision)
		}
	}
}

// storedIDs returns the ids of all the store's records. No id may be twice among them, or among the answered.
func storedIDs(t *testing.T, reader *e2e.Server, answered []string) map[string]bool {
	t.Helper()
	if distinct := slices.Compact(slices.Sorted(slices.Values(answered))); len(answered) == 0 || len(distinct) != len(answered) {
		t.Fatalf("%d decisions have %d ids", len(answered), len(distinct))
	}
	stored := map[string]bool{}
	for _, record := range reader.Records() {
		if stored[record.GetId()] {
			t.Fatalf("record %s is in the log twice", record.GetId())
		}
		stored[record.GetId()] = true
	}
	return stored
}

// awaitStored waits until the store itself has a record of each id, and returns the ids of all its records.
func awaitStored(t *testing.T, reader *e2e.Server, ids []string) (stored map[string]bool) {
	t.Helper()
	test.Await(t, "a record of every decision", func() bool {
		time.Sleep(200 * time.Millisecond)
		if _, err := reader.ListRecords(t.Context(), &pb.ListRecordsRequest{PageSize: 1}); err != nil {
			return false
		}
		stored = storedIDs(t, reader, ids)
		return !slices.ContainsFunc(ids, func(id string) bool { return !stored[id] })
	})
	return stored
}

// expectRecordedOnce allows for a machine so busy that the writer took the store
// for down: a record that it had not yet replayed is then in its process log.
func expectRecordedOnce(t *testing.T, reader *e2e.Server, answered []string, writer *e2e.Server) {
	t.Helper()
	stored, logged := storedIDs(t, reader, answered), writer.Output()
	if len(stored) == 0 {
		t.Error("the store has no record")
	}
	for _, id := range answered {
		if !stored[id] && !strings.Contains(logged, id) {
			t.Errorf("decision %s was answered, and is not in the log", id)
		}
	}
}

// expectExactlyStored also fails for a record that repeats one under another id.
func expectExactlyStored(t *testing.T, reader *e2e.Server, ids []string) {
	t.Helper()
	stored := awaitStored(t, reader, ids)
	t.Logf("%d decisions, %d records", len(ids), len(stored))
	if len(stored) != len(ids) {
		t.Error("the log has records of no decision")
	}
}

func awaitRevision(t *testing.T, server *e2e.Server, revision string) (ids []string) {
	t.Helper()
	test.Await(t, "revision "+revision, func() bool {
		response, err := server.CheckInput(t.Context(), &pb.CheckInputRequest{})
		if err == nil {
			ids = append(ids, response.GetDecision().GetId())
		}
		return response.GetDecision().GetRevision() == revision
	})
	return ids
}
