package ruleset

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func TestJudgeSettings(t *testing.T) {
	set := mustParse(t, `rules:
- judge: {prompt: No medicine.}
- judge: {model: big, dimension: political, template: T, language: zh, method: text, context: 0, `+
		`with_system_prompt: true, timeout: 3 s, on_error: rewrite, error_text: ""}
- judge: {model: guard, categories: [S1], controversial: pass}
- {builtin: injection, escalate: small}
- {builtin: general, escalate: {model: small, on_error: allow}}
`)
	const usual = 15 * time.Second
	for i, want := range []Judge{
		{Model: Entry{Text: "judge", Line: 2}, Prompt: "No medicine.", Context: 2, Timeout: usual, OnError: OnErrorBlock},
		{Model: Entry{Text: "big", Line: 3}, Dimension: "political", Template: "T", Language: "zh", Method: "text",
			WithSystemPrompt: true, Timeout: 3 * time.Second, OnError: OnErrorRewrite, ErrorText: new("")},
		{Model: Entry{Text: "guard", Line: 4}, Categories: []string{"S1"},
			PassControversial: true, Context: 2, Timeout: usual, OnError: OnErrorBlock},
		{Model: Entry{Text: "small", Line: 5}, Dimension: "injection", Context: 2, Timeout: usual, OnError: OnErrorBlock},
		{Model: Entry{Text: "small", Line: 6}, Dimension: "general", Context: 2, Timeout: usual, OnError: OnErrorAllow},
	} {
		if diff := cmp.Diff(&want, set.Rules[i].Judge, cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("rule %d: %s", i+1, diff)
		}
	}
}

func TestReviewSettings(t *testing.T) {
	const usual = 2 * time.Minute
	for text, want := range map[string]Review{
		"":                            {MaxRetries: 3, Timeout: usual},
		"review:":                     {Given: true, MaxRetries: 3, Timeout: usual},
		"review: {fallback_model: b}": {Given: true, MaxRetries: 3, FallbackModel: Entry{Text: "b"}, FallbackFrom: 3, Timeout: usual},
		`review: {max_retries: 1, fallback_from: 1, fallback_multimodal: true, failure_text: "", timeout: 9s}`: {
			Given: true, MaxRetries: 1, FallbackFrom: 1, FallbackMultimodal: new(true), FailureText: new(""), Timeout: 9 * time.Second,
		},
	} {
		if diff := cmp.Diff(want, mustParse(t, "rules: []\n"+text).Review, cmpopts.IgnoreFields(Entry{}, "Line")); diff != "" {
			t.Errorf("%s: %s", text, diff)
		}
	}
}

func TestJudgeAndReviewMistakes(t *testing.T) {
	for text, want := range map[string]string{
		"- judge: {prompt: p, timeout: 3000}":            "with its unit",
		"- judge: {prompt: p, timeout: 121s}":            "up to 120s",
		"- judge: {prompt: p, context: 1.5}":             "whole number",
		"- judge: {prompt: p, on_error: alow}":           `did you mean "allow"`,
		"- judge: {dimension: politcal}":                 `did you mean "political"`,
		"- judge: {promt: p}":                            `did you mean "prompt"`,
		"- judge: No medicine.":                          "keys with values",
		"- {judge: {prompt: p}, action: redact}":         "no span to redact",
		`- {builtin: general, escalate: ""}`:             "has no name",
		"- {builtin: pii, escalate: small}":              `unknown key "escalate"`,
		" []\nreview: {max_retries: -1}":                 "whole number",
		" []\nreview: {fallback_from: 4}":                "only 3 retries",
		" []\nreview: {model: a, fallback_from: 1}":      "add fallback_model",
		" []\nreview:\n  failure_text: #1 is not for us": `write "" for none`,
	} {
		_, problems := parseWithBuiltins(Source{Text: "rules:\n" + text})
		if len(problems) != 1 || problems[0].Line < 2 || !strings.Contains(problems[0].Message.English, want) {
			t.Errorf("%s: got %v, want %q", text, problems, want)
		}
	}
}
