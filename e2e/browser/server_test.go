//go:build browser

package browser_test

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"github.com/moderatord/moderatord/e2e"
	"github.com/moderatord/moderatord/e2e/test"
	moderatorv1 "github.com/moderatord/moderatord/gen/moderator/v1"
	"github.com/moderatord/moderatord/internal/llm/llmtest"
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

// startWith publishes source as the rule set "support".
func startWith(t *testing.T, source string, flags ...string) *e2e.Server {
	server := e2e.Start(t, flags...)
	server.Publish("support", source)
	return server
}

// startWithJudge has a model that fails every text with "aspirin" in it.
func startWithJudge(t *testing.T) *e2e.Server {
	model := llmtest.New(t, llmtest.FailIf("aspirin", llmtest.Hit{Reason: "prescribes a drug"}))
	config := fmt.Sprintf("models:\n  small: {url: %q, model: test}\n", model.URL)
	return e2e.Start(t, "--config", test.TempFile(t, "config.yaml", config))
}

// startWithKeys takes each key's settings by its name. The key itself is the name and "-key".
func startWithKeys(t *testing.T, keys map[string]string) *e2e.Server {
	config := "keys:\n"
	for name, settings := range keys {
		config += fmt.Sprintf("  - {name: %s, sha256: \"%x\", %s}\n", name, sha256.Sum256([]byte(name+"-key")), settings)
	}
	return e2e.Start(t, "--config", test.TempFile(t, "config.yaml", config))
}

// decide takes JSON for the arguments of a call, and any other text for input.
func decide(t *testing.T, server *e2e.Server, user, text string) *moderatorv1.Decision {
	t.Helper()
	var response interface{ GetDecision() *moderatorv1.Decision }
	var err error
	if strings.HasPrefix(text, "{") {
		response, err = server.CheckToolCall(t.Context(), &moderatorv1.CheckToolCallRequest{RuleSet: "support", Name: "bash", Arguments: text})
	} else {
		response, err = server.CheckInput(t.Context(), &moderatorv1.CheckInputRequest{RuleSet: "support", UserId: user, Text: text})
	}
	test.NoError(t, err)
	// On a slow disk, a reply can come before its record is stored.
	test.Await(t, "the record", func() bool {
		_, err := server.GetRecord(t.Context(), &moderatorv1.GetRecordRequest{Id: response.GetDecision().GetId()})
		return err == nil
	})
	return response.GetDecision()
}

func isBlocked(t *testing.T, server *e2e.Server, user, text string) bool {
	t.Helper()
	return decide(t, server, user, text).GetVerdict() == moderatorv1.Verdict_VERDICT_BLOCK
}

func blocks(t *testing.T, server *e2e.Server, want map[string]bool) {
	t.Helper()
	for text, blocked := range want {
		if isBlocked(t, server, "", text) != blocked {
			t.Errorf("%q is blocked: %v", text, !blocked)
		}
	}
}

func published(t *testing.T, server *e2e.Server) *moderatorv1.RuleSet {
	t.Helper()
	response, err := server.GetRuleSet(t.Context(), &moderatorv1.GetRuleSetRequest{Name: "support"})
	test.NoError(t, err)
	return response.GetRuleSet()
}

// draftSupport starts from the Rules page.
func (b *tab) draftSupport() {
	b.t.Helper()
	b.click("New rule set")
	b.fill("name", "support")
	b.click("Create draft")
	b.sees("select", "support")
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
