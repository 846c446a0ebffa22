package config

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/moderatord/moderatord/e2e/test"
	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/observe/alert"
)

func TestAlerts(t *testing.T) {
	folder := t.TempDir()
	test.WriteFile(t, filepath.Join(folder, "url"), "\uFEFFhttps://hooks.example/a\r\n")
	t.Setenv("TEST_TOKEN", "token")
	c, err := Parse(filepath.Join(folder, "c.yaml"), []byte(`
alerts:
  - {type: slack, url_file: url}
  - {type: onebot, name: qq, url: "http://bot.example", secret_env: TEST_TOKEN, user_id: "10001", findings: false, burst: 2, interval: 5m}
  - type: webhook
    url: https://hooks.example/b
    findings: {severity: medium, categories: [secret, pii], rule_sets: shop, shadow: true}
    trouble: false
    excerpt: false
`))
	test.NoError(t, err)
	usual := alert.NewTarget()
	usual.Kind, usual.Name, usual.URL = alert.Slack, "slack-1", "https://hooks.example/a"
	want := []alert.Target{
		usual,
		{Kind: alert.OneBot, Name: "qq", URL: "http://bot.example", Secret: "token",
			UserID: 10001, Trouble: true, Excerpt: true, Burst: 2, Interval: 5 * time.Minute},
		{Kind: alert.Webhook, Name: "webhook-3", URL: "https://hooks.example/b", Burst: 5, Interval: time.Minute, Findings: &alert.Filter{
			Severity: decision.SeverityMedium, Categories: []string{"secret", "pii"}, RuleSets: []string{"shop"}, Shadow: true,
		}},
	}
	if diff := cmp.Diff(want, c.Alerts); diff != "" {
		t.Error(diff)
	}
}

func TestAlertMistakesNeverQuoteTheURL(t *testing.T) {
	t.Setenv("TEST_SECRET", "whsec_!"+fakeKey)
	for entry, want := range map[string]string{
		"URL":                                 "must be keys with values",
		"{url: URL}":                          "needs a type and a URL",
		"{type: URL}":                         "use one of webhook, slack",
		"{type: slack, url_env: URL}":         "environment variable",
		"{type: slack, url: " + fakeKey + "}": "whole http or https address",
		"{type: slack, url: URL, url_env: TEST_SECRET}":      "has one URL",
		"{type: slack, url: URL, secret_env: TEST_SECRET}":   "no secret beside its URL",
		"{type: webhook, url: URL, secret_env: TEST_SECRET}": "must be base64",
		"{type: onebot, url: URL}":                           "needs user_id",
		"{type: onebot, url: URL, user_id: [1, 2]}":          "one QQ number",
		"{type: slack, url: URL, interval: 60}":              "such as 5m",
		"{type: slack, url: URL, findings: {rules: a，b}}":    "ASCII commas",
		"{type: slack, url: URL, findings: no, trouble: no}": "would send nothing",
	} {
		_, err := Parse("c.yaml", []byte("alerts:\n  - "+strings.ReplaceAll(entry, "URL", `"https://hooks.example/`+fakeKey+`"`)))
		if err == nil || !strings.Contains(err.Error(), "c.yaml:2: ") ||
			!strings.Contains(err.Error(), want) || strings.Contains(err.Error(), fakeKey[:8]) {
			t.Errorf("%s: got %v, want %s", entry, err, want)
		}
	}
}
