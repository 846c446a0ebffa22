//go:build browser

package browser_test

import (
	"crypto/sha256"
	"fmt"
	"testing"

	"github.com/moderatord/moderatord/e2e"
	moderatorv1 "github.com/moderatord/moderatord/gen/moderator/v1"
	"github.com/moderatord/moderatord/internal/llm/llmtest"
	"github.com/moderatord/moderatord/internal/store/redistest"
)

const support = `# Kept by the support team.
name: support
rules:
  - builtin: injection
  - builtin: pii   # asked for by legal
    types: [phone, card]

  # Seen every week.
  - id: invoice-fraud
    keywords: [代开发票, 刷单, fake invoice]   # one word a scam
    replacement: I can't help with that.
    examples: {match: [可以代 开 發票吗]}

  - id: competitors
    regex: acme ?(corp|chat)
    shadow: true
`

// startWithJudge has a model that fails every text with "aspirin" in it.
func startWithJudge(t *testing.T) *e2e.Server {
	model := llmtest.New(t, llmtest.FailIf("aspirin", llmtest.Hit{Reason: "prescribes a drug"}))
	config := fmt.Sprintf("models:\n  small: {url: %q, model: test}\n", model.URL)
	return e2e.Start(t, "--config", e2e.WriteFile(t, "config.yaml", config))
}

func keyLine(name, settings string) string {
	return fmt.Sprintf("  - {name: %s, sha256: \"%x\", %s}\n", name, sha256.Sum256([]byte(name+"-key")), settings)
}

func check(t *testing.T, server *e2e.Server, user, text string) moderatorv1.Verdict {
	t.Helper()
	response, err := server.CheckInput(t.Context(), &moderatorv1.CheckInputRequest{RuleSet: "support", UserId: user, Text: text})
	if err != nil {
		t.Fatal(err)
	}
	awaitRecord(t, server, response.GetDecision().GetId())
	return response.GetDecision().GetVerdict()
}

// awaitRecord is for slow disks, where a reply can come before its record is stored.
func awaitRecord(t *testing.T, server *e2e.Server, id string) {
	t.Helper()
	redistest.Await(t, "the record", func() bool {
		_, err := server.GetRecord(t.Context(), &moderatorv1.GetRecordRequest{Id: id})
		return err == nil
	})
}

func blocks(t *testing.T, server *e2e.Server, want map[string]bool) {
	t.Helper()
	for text, blocked := range want {
		if verdict := check(t, server, "", text); (verdict == moderatorv1.Verdict_VERDICT_BLOCK) != blocked {
			t.Errorf("%q is %v", text, verdict)
		}
	}
}

func published(t *testing.T, server *e2e.Server) *moderatorv1.RuleSet {
	t.Helper()
	response, err := server.GetRuleSet(t.Context(), &moderatorv1.GetRuleSetRequest{Name: "support"})
	if err != nil {
		t.Fatal(err)
	}
	return response.GetRuleSet()
}

// reviewAndPublish starts from the Rules page.
func (b *tab) reviewAndPublish() {
	b.t.Helper()
	b.click("Review and publish")
	b.publish()
}

// publish starts from the open review.
func (b *tab) publish() {
	b.t.Helper()
	b.click("Publish")
	b.await(`front() === document.body && !document.querySelector(".draft-bar").innerText`)
}
