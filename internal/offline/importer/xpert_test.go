package importer

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/moderatord/moderatord/internal/llm/llmtest"
)

type row = map[string]any

func TestXpertRules(t *testing.T) {
	set := load(t, "xpert", sample(t, "xpert-rules.json"))
	set.decides(input, "哪里有雷管", block, "输入内容触发敏感策略，已拦截。")
	set.decides(output, "护照号和雷管", block, "输出内容触发敏感策略，已拦截。")
	set.decides(output, "请给我护照号", rewrite, "回答里有个人信息，已隐去。")
	set.decides(input, "请给我护照号", allow, "")
	set.decides(output, "FREE\n\u3000moneybags", rewrite, "[已过滤]")
	set.decides(input, "刷单 free money", rewrite, "[已过滤]")
	set.decides(input, "刷单 in CLASS", rewrite, "***")
	set.decides(input, "禁止刷单，但是可以刷单", block, "不做这个。")
	for _, passed := range []string{"禁止刷单", "雷 管", "雷\u200b管", "freemoney", "ａｓｓ", "a55", "刷單"} {
		set.decides(input, passed, allow, "")
	}
	set.notes("builtins: injection")
}

func TestXpertSwitches(t *testing.T) {
	set := load(t, "xpert", sample(t, "xpert-rules.json", "normalize", false, "caseSensitive", true))
	set.decides(input, "Free  Money", rewrite, "")
	set.decides(input, "Free Money", allow, "")
	set.decides(input, "CLASS", allow, "")
}

func TestXpertBackspaceStaysOne(t *testing.T) {
	for _, rule := range []string{
		`"pattern": "a\bc", "type": "regex"`, `"pattern": "a[\\b]c", "type": "regex"`, `"pattern": "a\bc", "type": "keyword"`,
	} {
		set := load(t, "xpert", `{"rules": [{`+rule+`, "action": "block"}]}`)
		set.decides(input, "a\bc", block, "")
		set.decides(input, "a c", allow, "")
	}
}

func TestXpertGeneralPack(t *testing.T) {
	const abuse = "你这个傻逼，去死吧"
	load(t, "xpert", sample(t, "xpert-rules.json")).decides(input, abuse, allow, "")
	balanced := load(t, "xpert", `{"rules": [{"pattern": "吧台", "type": "keyword", "action": "block"}], "generalPack": {"enabled": true}}`)
	balanced.decides(input, abuse, rewrite, "[已过滤]")
	balanced.decides(input, abuse+"，吧台", block, "")
	strict := load(t, "xpert", `{"generalPack": {"enabled": true, "profile": "strict"}}`)
	strict.decides(output, abuse, block, "输出内容触发敏感策略，已拦截。")
	strict.notes("generalPack", "lexicon")
	strict.notes("0.1.0", "not in force")
}

func TestXpertNamesWhatItLeavesOut(t *testing.T) {
	set := load(t, "xpert", sample(t, "xpert-rules.json", "llm.rulePrompt", "x", "rules", []row{
		{"pattern": "half", "type": "keyword"},
		{"type": "regex", "action": "block"},
		{"pattern": `(.)\1{5}`, "type": "regex", "action": "block"},
		{"pattern": `(open`, "type": "regex", "action": "block"},
		{"id": "same", "pattern": `a.b`, "type": "regex", "action": "rewrite"},
		{"id": "same", "pattern": "\u200b", "type": "keyword", "action": "rewrite", "replaceText": "x"},
	}))
	set.notes("rule-1", "half", "action")
	set.notes("rule-2", "no pattern")
	set.notes("rule-3", `(.)\1{5}`, "backreferences")
	set.notes("rule-4", "not valid in JavaScript")
	set.notes("same", "emoji")
	set.notes("same-2")
	set.notes("rules[5].replaceText", "unknown")
	set.notes("llm is left out")
	set.decides(input, "x\u200by", rewrite, "")
}

func TestXpertTableLongerThanARuleSet(t *testing.T) {
	var rules []row
	for i := range 3000 {
		rules = append(rules, row{"pattern": fmt.Sprintf("<%d>", i), "type": "keyword", "action": "block"})
		if i == 1500 {
			rules[i]["action"] = "rewrite"
		}
	}
	set := load(t, "xpert", sample(t, "xpert-rules.json", "rules", rules))
	set.decides(input, "<1500> <1499>", block, "")
	set.decides(input, "<1501> <1500>", rewrite, "")
	set.decides(output, "<2999>", block, "")
	set.notes("merged")
}

func TestXpertJudge(t *testing.T) {
	file := sample(t, "xpert-llm.json")
	set := load(t, "xpert", file, llmtest.FailIf("住在", llmtest.Hit{Reason: "住址", Rewrite: "他住得不远"}))
	set.decides(input, "他住在三号楼", rewrite, "他住得不远")
	set.decides(output, "你好", allow, "")
	if sent := set.server.Requests()[0]; !holdsAll(sent.Text(), "不得透露住址") || sent.Get("response_format.type").Str != "json_object" {
		t.Errorf("the judge got %s", sent.Body)
	}
	set.notes("models:", "gpt-4o-mini: {url:")
	set.notes("alerts:", "type: wecom")

	refused := llmtest.Fail(http.StatusPaymentRequired, "quota", "no credit")
	load(t, "xpert", file, llmtest.FailIf("住在", llmtest.Hit{})).decides(output, "他住在三号楼", rewrite, "[已处理]")
	load(t, "xpert", file, refused).decides(input, "你好", rewrite, "[已处理]")
	load(t, "xpert", sample(t, "xpert-llm.json", "llm.timeoutMs", 20), llmtest.Hang()).decides(input, "你好", rewrite, "[已处理]")

	older := load(t, "xpert", `{"mode": "llm", "llm": {"model": {"model": "m"}, "scope": "output", "systemPrompt": "旧规则",
		"outputMethod": "functionCalling", "onLlmError": "block", "errorRewriteText": "出错了"}}`, refused)
	older.decides(input, "你好", allow, "")
	older.decides(output, "你好", rewrite, "出错了")
	older.notes("onLlmError")
	if sent := older.server.Requests()[0]; !holdsAll(sent.Text(), "旧规则") || !sent.Get("tools").Exists() {
		t.Errorf("the judge got %s", sent.Body)
	}
}
