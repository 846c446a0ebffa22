package moderator

import (
	"context"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/moderatord/moderatord/e2e/test"
	"github.com/moderatord/moderatord/internal/audit"
	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/engine"
	"github.com/moderatord/moderatord/internal/llm"
	"github.com/moderatord/moderatord/internal/llm/llmtest"
	"github.com/moderatord/moderatord/internal/moderator/review"
	"github.com/moderatord/moderatord/internal/ruleset"
	"github.com/moderatord/moderatord/internal/store/bolt"
)

func TestARetryThatWasNeverWrittenHasARecord(t *testing.T) {
	storage := test.Must(bolt.Open(t.TempDir()))
	defer storage.Close()
	logger := slog.New(slog.DiscardHandler)
	log := audit.New(storage, audit.Options{Logger: logger, Patience: time.Minute})
	defer func() { test.NoError(t, log.Close(context.Background())) }()
	models := llm.NewRegistry(map[string]llm.Endpoint{"chat": llmtest.New(t, llmtest.NoBalance).Endpoint()})
	rules, err := engine.Compile("test",
		ruleset.Source{Text: "rules: [{keywords: bomb}]\nreview: {model: chat, error_text: E}"}, engine.Options{Models: models})
	test.NoError(t, err)
	s := Exchange{moderator: &Moderator{Audit: log, Logger: logger}, rules: rules}

	result, err := s.Review(t.Context(), decision.Message{Text: "bomb", ConversationID: "c1"}, 0, review.Author{})
	test.NoError(t, err)
	d := result.Decision
	record, err := log.Get(t.Context(), d.ID)
	test.NoError(t, err)
	if d.Text != "E" || record.Verdict != decision.VerdictBlock || record.ConversationID != "c1" || len(record.Findings) > 0 ||
		!strings.Contains(strings.Join(record.Errors, ""), "402") {
		t.Errorf("got %+v, recorded as %+v", d, record)
	}
}
