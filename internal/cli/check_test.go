package cli

import (
	"strings"
	"testing"

	"github.com/moderatord/moderatord/internal/llm/llmtest"
)

const shopRuleSet = `# The shop's rules.
trusted_users: [boss]
rules:
  - {id: fraud, keywords: [代开发票], replacement: 不行。, examples: {match: [代开發票]}}
  - {id: invoice, keywords: [发票], action: flag}
  - {id: ends, require: '？$', scope: output}
  - {id: no-shell, tool: {name: "execute_*"}}
`

func TestCheckMarksEachHitAndItsRule(t *testing.T) {
	rules := saveFiles(t, "shop.yaml", shopRuleSet)
	runWithInput(t, "", "check", "--rules", rules, "😀可以代 开发票吗，发票").expect(t, exitFlagged,
		"BLOCK  (rule set shop,", "  😀可以«代 开发票»[1,2]吗，«发票»[3]\n", "[1] fraud (block, medium", "[3] invoice (flag", "Text to use:\n  不行。")
}

func TestCheckExitCodes(t *testing.T) {
	rules := saveFiles(t, "shop.yaml", shopRuleSet)
	for _, c := range []struct {
		code        int
		stdin, want string
		args        []string
	}{
		{exitOK, "", "ALLOW", []string{"要发票"}},
		{exitOK, "代开发票", "ALLOW", []string{""}},
		{exitOK, "", "ALLOW", []string{"--user", "boss", "代开发票"}},
		{exitFlagged, "", "-a, b, «代开发票»", []string{"--", "-a, b,", "代开发票"}},
		{exitFlagged, "代开发票", "BLOCK", []string{"-"}},
		{exitFlagged, "", "[1] ends", []string{"--stage", "output", "好"}},
		{exitFlagged, "", "[1] no-shell", []string{"--stage", "tool_call", "--tool", "execute_sql", "{}"}},
		{exitError, "", "--tool", []string{"--stage", "tool_call", "{}"}},
		{exitError, "", "--stage", []string{"--tool", "execute_sql", "{}"}},
		{exitError, "", "--stage must be one of", []string{"--stage", "reply"}},
		{exitError, "\xba\xc3\xa3\xbf", "--encoding", nil},
		{exitError, "", "--encoding", []string{"\xba\xc3\xa3\xbf"}},
		{exitError, strings.Repeat("a", 2<<20), "the limit is 1048576", nil},
	} {
		runWithInput(t, c.stdin, append([]string{"check", "--rules", rules}, c.args...)...).expect(t, c.code, c.want)
	}
	runWithInput(t, "", "check", "--rules", rules+".missing", "a").expect(t, exitError, "shop.yaml.missing")
}

func TestCheckReadsInputAsUsersSaveIt(t *testing.T) {
	rules := saveFiles(t, "shop.yaml", shopRuleSet)
	for input, encoding := range map[string]string{
		"好？": "", "好？\n": "", "\uFEFF好？\r\n": "", "\xff\xfe\x7d\x59\x1f\xff\r\x00\n\x00": "", "\xba\xc3\xa3\xbf\r\n": "gbk",
	} {
		got := runWithInput(t, input, "check", "--rules", rules, "--stage=output", "--json", "--encoding="+encoding)
		got.expectJSON(t, exitOK, "decision.text", `"好？"`)
	}
}

func TestCheckAsksAJudge(t *testing.T) {
	model := llmtest.New(t, llmtest.FailIf("aspirin", llmtest.Hit{Reason: "names a drug\x1b[2J"}))
	rules := saveFiles(t, "clinic.yaml", "rules: [{id: drugs, judge: {model: judge, prompt: No medicine.}, examples: {match: [Take a nap.]}}]")
	judge := []string{"--judge-url", model.URL, "--judge-model", "small"}
	runWithInput(t, "Take aspirin.", append([]string{"check", "--rules", rules}, judge...)...).expect(t, exitFlagged, `names a drug\u001b[2J`)
	runWithInput(t, "a", "check", "--rules", rules).expect(t, exitError, "--judge-url")
	runWithInput(t, "", "rules", "test", rules).expect(t, exitOK, "not configured here")
	runWithInput(t, "", append([]string{"rules", "test", rules}, judge...)...).expect(t, exitError, "the judge passes it")
}

func TestRulesTestListsEveryProblem(t *testing.T) {
	runWithInput(t, "", "rules", "test", saveFiles(t, "shop.yaml", shopRuleSet)).expect(t, exitOK, "shop is valid",
		"Rules: 4, examples: 1", "note:")
	bad := saveFiles(t, "bad.yaml", "rules:\n- regex: '('\n- {keywords: [a], acton: flag}")
	runWithInput(t, "", "rules", "test", bad).expect(t, exitError, bad+":2:", bad+":3:")
	runWithInput(t, "", "rules", "test", "--json", bad).expectJSON(t, exitError, "[valid,problems.#.line]", "[false,[2,3]]")
}

func TestHelpAndUsage(t *testing.T) {
	runWithInput(t, "", "check", "--help").expect(t, exitOK, "--rules")
	runWithInput(t, "", "chek").expect(t, exitError, "chek", "--help")
	for flag, want := range map[string]string{
		"--max-text-bytes=0": "outside 1 to", "--audit-max-age=soon": "not an age", "--judge-model=a": "--judge-url",
	} {
		runWithInput(t, "", "--grpc-addr=127.0.0.1:0", "--http-addr=127.0.0.1:0", "--store", t.TempDir(), flag).expect(t, exitError, want)
	}
}
