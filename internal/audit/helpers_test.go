package audit

import (
	"cmp"
	"context"
	"encoding/json"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/moderatord/moderatord/e2e/test"
	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/store"
	"github.com/moderatord/moderatord/internal/store/backend"
	"github.com/moderatord/moderatord/internal/store/redistest"
)

func open(t testing.TB, location string) store.Store {
	s := test.Must(backend.Open(t.Context(), location))
	t.Cleanup(func() { s.Close() })
	return s
}

func eachStore(t *testing.T, run func(*testing.T, store.Store)) {
	t.Parallel()
	t.Run("bolt", func(t *testing.T) { run(t, open(t, t.TempDir())) })
	t.Run("redis", func(t *testing.T) { run(t, open(t, redistest.Start(t).URL())) })
}

// replica is a Log with its process log and its trouble on view.
type replica struct {
	*Log
	output   test.Log
	mu       sync.Mutex
	troubles []store.TroubleKind
}

// start gives a log so much patience, unless opts says otherwise, that a slow
// machine is not taken for an outage.
func start(t testing.TB, s store.Store, opts Options) *replica {
	r := &replica{}
	if opts.Logger == nil {
		opts.Logger = slog.New(slog.NewJSONHandler(&r.output, &slog.HandlerOptions{Level: slog.LevelError}))
	}
	opts.Patience = cmp.Or(opts.Patience, time.Minute)
	opts.OnTrouble = func(trouble store.Trouble) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.troubles = append(r.troubles, trouble.Kind)
	}
	r.Log = New(s, opts)
	t.Cleanup(func() { _ = r.Close(t.Context()) })
	return r
}

func (r *replica) awaitTrouble(t *testing.T, kind store.TroubleKind) {
	t.Helper()
	test.Await(t, string(kind), func() bool {
		r.mu.Lock()
		defer r.mu.Unlock()
		return slices.Contains(r.troubles, kind)
	})
}

func (r *replica) awaitReplay(t *testing.T) {
	t.Helper()
	test.Await(t, "the replay", func() bool { return r.Status().Backlog == 0 })
}

func (r *replica) spilled() (records []decision.Record) {
	for line := range strings.Lines(r.output.String()) {
		var parsed struct {
			Msg    string
			Record decision.Record
		}
		if json.Unmarshal([]byte(line), &parsed) == nil && parsed.Msg == spillMessage {
			records = append(records, parsed.Record)
		}
	}
	return records
}

// add appends n copies of a record in one call, and returns them.
func (r *replica) add(t testing.TB, n int, record decision.Record) []decision.Record {
	t.Helper()
	records := slices.Repeat([]decision.Record{record}, n)
	pointers := make([]*decision.Record, n)
	for i := range records {
		pointers[i] = &records[i]
	}
	test.NoError(t, r.Append(context.Background(), pointers...))
	return records
}

// all returns every page's records, oldest first.
func (r *replica) all(t testing.TB, filter Filter, size int) (records []decision.Record) {
	t.Helper()
	for token := ""; ; {
		page, err := r.List(t.Context(), filter, size, token)
		test.NoError(t, err)
		records = append(records, page.Records...)
		token = page.NextToken
		if token == "" {
			slices.Reverse(records)
			return records
		}
	}
}

func ids(records []decision.Record) (ids []string) {
	for _, record := range records {
		ids = append(ids, record.ID)
	}
	slices.Sort(ids)
	return ids
}

var (
	allowed = decision.Record{
		UserID: "10001", ConversationID: "group-20260101", KeyName: "bot", Stage: decision.StageInput, Verdict: decision.VerdictAllow,
		RuleSet: "default", Revision: "0123456789abcdef", Version: "1.0.0", Latency: 40 * time.Microsecond,
	}
	blocked = decision.Record{
		UserID: "用户 \"7\"\n", Stage: decision.StageOutput, Verdict: decision.VerdictBlock,
		RuleSet: "support", Revision: "0123456789abcdef", Version: "1.0.0", Latency: 3 * time.Millisecond,
		Findings: []decision.Finding{
			{RuleID: "fraud", Entry: "代开发票", Severity: decision.SeverityHigh, Action: decision.ActionBlock, Start: 2, End: 6},
		},
		Excerpt: "可以代开发票吗",
	}
	flagged = withEmails(1)
)

// withEmails returns the record of an allowed tool result that holds some addresses.
func withEmails(count int) decision.Record {
	record := allowed
	record.Stage, record.ToolName = decision.StageToolResult, "search"
	record.Excerpt = "name,email\nuser0,[EMAIL]\nuser1,[EMAIL]\nuser2,[EMAIL]…"
	for i := range count {
		record.Findings = append(record.Findings, decision.Finding{
			RuleID: "pii-tool-results", Category: "pii/email", Severity: decision.SeverityMedium, Action: decision.ActionFlag,
			Reason: "an e-mail address", Start: 17 + 26*i, End: 36 + 26*i,
		})
	}
	return record
}
