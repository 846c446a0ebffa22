package backend

import (
	"bytes"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/moderatord/moderatord/e2e/test"
	"github.com/moderatord/moderatord/internal/audit"
	"github.com/moderatord/moderatord/internal/catalog"
	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/store"
	"github.com/moderatord/moderatord/internal/store/redistest"
)

// century keeps the saved records from ageing out.
const century = 100 * 365 * 24 * time.Hour

// The files in testdata/format1 stand for users' data: never write them anew.
// Each .txt holds what its store said when it was saved.
func TestSavedStoresOfFormat1OpenAndAreSearchedAndErased(t *testing.T) {
	for name, file := range map[string]string{"bolt": "moderatord.db", "redis": "dump.rdb"} {
		t.Run(name, func(t *testing.T) {
			folder := t.TempDir()
			test.NoError(t, os.CopyFS(folder, os.DirFS("testdata/format1")))
			location, save := folder, func() {}
			if name == "redis" {
				server := redistest.Start(t, "--dir", folder, "--rdbcompression", "no")
				location, save = server.URL(), func() { server.Do("save") }
			}
			s := test.Must(Open(t.Context(), location))
			defer s.Close()
			test.Equal(t, describe(t, s), test.ReadFile(filepath.Join(folder, name+".txt")))

			log := audit.New(s, audit.Options{Logger: slog.New(slog.DiscardHandler), MaxAge: century})
			defer log.Close(t.Context())
			list := func(filter audit.Filter) []decision.Record {
				return test.Must(log.List(t.Context(), filter, 50, "")).Records
			}
			saved := func() bool {
				save()
				return bytes.Contains(test.Must(os.ReadFile(filepath.Join(folder, file))), []byte(`"10001"`))
			}

			all, user := list(audit.Filter{}), audit.Filter{User: audit.HashUser("10001")}
			test.Equal(t, list(user), all[:1])
			test.NoError(t, log.Index(t.Context()))
			test.Equal(t, list(user), all[:1])
			test.Equal(t, list(audit.Filter{ConversationID: "c1"}), all[:1])

			test.Equal(t, saved(), true)
			test.Equal(t, test.Must(log.Erase(t.Context(), user)), 1)
			test.Equal(t, list(audit.Filter{}), all[1:])
			test.Equal(t, saved(), false)
		})
	}
}

// describe names each field, so that one added later changes nothing here.
func describe(t *testing.T, s store.Store) string {
	var text strings.Builder
	say := func(values ...any) { fmt.Fprintln(&text, values...) }
	ctx, quiet := t.Context(), slog.New(slog.DiscardHandler)

	rules := test.Must(catalog.New(ctx, s, catalog.Options{Logger: quiet, Required: []string{"support"}}))
	defer rules.Close()
	test.Await(t, "the rules to compile", func() bool { return rules.Ready() == nil })
	for _, head := range test.Must(s.Heads(ctx)) {
		say("in force:", head.Name, fmt.Sprintf("%q", rules.Revisions()[head.Name]))
		for _, c := range test.Must(s.History(ctx, head.Name, 0, 10)) {
			say(" change:", c.Sequence, c.Kind, c.Revision, c.Author, c.Time, c.Token)
			if !c.Deleted() {
				src := test.Must(rules.Get(ctx, c.Name, c.Revision)).Source
				say("  source:", fmt.Sprintf("%q %q", src.Text, src.Files))
			}
		}
	}

	log := audit.New(s, audit.Options{Logger: quiet, MaxAge: century})
	defer log.Close(ctx)
	test.NoError(t, log.Trim(ctx))
	records := test.Must(log.List(ctx, audit.Filter{}, 50, "")).Records
	for _, r := range records {
		test.Equal(t, test.Must(log.Get(ctx, r.ID)), r)
		say("record:", r.ID, r.Time, r.KeyName, r.UserID, r.ConversationID, r.Stage, r.ToolName, r.Verdict,
			r.RuleSet, r.Revision, r.FindingsOmitted, r.Errors, r.Excerpt, r.Version, r.Latency)
		for _, f := range r.Findings {
			say(" finding:", f.RuleID, f.Entry, f.Category, f.Severity, f.Action, f.Score, f.Reason, f.Shadow, f.Path, f.Start, f.End)
		}
		for _, j := range r.JudgeCalls {
			say(" judge:", j.Model, j.Method, j.Cached, j.PromptTokens, j.CompletionTokens)
		}
	}
	for _, b := range test.Must(log.Stats(ctx, audit.StatsQuery{Until: records[0].Time.Add(time.Hour)})) {
		say("statistics:", b.Start, b.RuleSet, b.Verdicts, b.Hits, b.ShadowHits, b.Errors, b.Latencies, b.LatencySum,
			b.JudgeCalls, b.CachedJudgeCalls, b.PromptTokens, b.CompletionTokens)
	}
	return text.String()
}

func TestMistypedURLDoesNotBecomeAFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, location := range []string{
		"localhost:6379", ":hidden@db:6379/0", "redis:/:hidden@db", "redis:db", "reddis://:hidden@db", `"redis://:hidden@db"`,
	} {
		if s, err := Open(t.Context(), location); s != nil || err == nil || strings.Contains(err.Error(), "hidden") {
			t.Errorf("%s: got %v, %v", location, s, err)
		}
	}
	test.Equal(t, len(test.Must(os.ReadDir("."))), 0)
}
