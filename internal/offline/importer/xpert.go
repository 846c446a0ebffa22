package importer

import (
	"cmp"
	"fmt"
	"time"

	"github.com/moderatord/moderatord/internal/ruleset"
	"github.com/moderatord/moderatord/internal/text/yamltext"
)

// Xpert's default notices.
const (
	xpertInputBlocked  = "输入内容触发敏感策略，已拦截。"
	xpertOutputBlocked = "输出内容触发敏感策略，已拦截。"
	xpertRewritten     = "[已过滤]"
)

// longestJudgeWait, in milliseconds, stands in where the original had no limit.
const longestJudgeWait = int(ruleset.MaxJudgeTimeout / time.Millisecond)

func readXpert(d *draft, text string) error {
	s, err := readSettings(d, text, "mode", "rules", "llm", "generalPack", "caseSensitive", "normalize", "wecom")
	if err != nil {
		return err
	}
	if s.choice("mode", "rule", "rule", "llm") == "llm" {
		readXpertJudge(d, s.object("llm"))
		s.skip("caseSensitive", "normalize")
		if hasRules := len(s.items("rules")) > 0; s.object("generalPack").flag("enabled", false) || hasRules {
			d.note("rules and generalPack are left out, since Xpert does not use them in llm mode; to get them, import again with mode set to rule")
		}
	} else {
		readXpertRules(d, s)
		readXpertPack(d, s.object("generalPack"))
		if len(s.object("llm").values) > 0 {
			d.note("llm is left out, since Xpert does not use it in rule mode; to get it, import again with mode set to llm")
		}
	}
	readXpertAlerts(d, s.object("wecom"))
	s.close()
	return nil
}

// An xpertOutcome is where a rule applies and what it does.
type xpertOutcome struct{ scope, severity, action, replacement string }

// addXpert adds two rules where input and output have different notices.
func (d *draft) addXpert(id, comment string, looksFor mapping, o xpertOutcome) {
	switch {
	case o.replacement != "":
	case o.action == "rewrite":
		o.replacement = xpertRewritten
	case o.scope == "input":
		o.replacement = xpertInputBlocked
	case o.scope == "output":
		o.replacement = xpertOutputBlocked
	default:
		o.scope = "input"
		d.addXpert(id, comment, looksFor, o)
		o.scope = "output"
		d.addXpert(id+"-output", "The same, with the notice for replies.", looksFor, o)
		return
	}
	d.add(id, comment, append(looksFor,
		field{"scope", o.scope}, field{"severity", o.severity}, field{"action", o.action}, field{"replacement", o.replacement}))
}

func readXpertPack(d *draft, s *settings) {
	defer s.close()
	profile := s.choice("profile", "balanced", "balanced", "strict")
	if !s.flag("enabled", false) {
		return
	}
	outcome := xpertOutcome{scope: "both", severity: "medium", action: "rewrite"}
	if profile == "strict" {
		outcome.action = "block"
	}
	d.addXpert("general", "In place of generalPack.", mapping{{"builtin", "general"}, {"profile", profile}}, outcome)
	d.note("generalPack became the general builtin, which has a lexicon of its own; list any word that you miss under keywords")
	d.note("Xpert 0.1.0 ignores generalPack, so with that version it was not in force; remove the rule general to keep it so")
}

func readXpertJudge(d *draft, s *settings) {
	defer s.close()
	model := s.object("model")
	name := model.modelName("model", "judge")
	provider := model.modelName("provider", "judge")
	prompt := cmp.Or(s.text("rulePrompt"), s.text("systemPrompt"))
	methods := map[string]string{"functionCalling": "function_calling", "jsonSchema": "json_schema"}
	timeout := s.count("timeoutMs", 0, longestJudgeWait)

	question := mapping{
		{"model", cmp.Or(name, "judge")},
		{"prompt", prompt},
		{"method", unless(methods[s.choice("outputMethod", "jsonMode", "jsonMode", "functionCalling", "jsonSchema")], "")},
		{"context", 0},
		{"timeout", milliseconds(cmp.Or(timeout, longestJudgeWait))},
		{"on_error", "rewrite"},
		{"error_text", unless(s.text("errorRewriteText"), "")},
	}
	outcome := xpertOutcome{s.choice("scope", "both", "input", "output", "both"), "medium", "rewrite", s.text("rewriteFallbackText")}
	if onError := s.text("onLlmError"); s.text("blockMessage") != "" || onError != "" && onError != "rewrite" {
		d.note("llm.onLlmError and llm.blockMessage are left out, " +
			"since Xpert always rewrites in llm mode; to block on an error, set on_error: block and error_text")
	}
	if prompt == "" {
		d.note("the judge is left out, since llm has no rulePrompt; write what it must forbid there and import again")
		return
	}
	d.addXpert("llm", "A hit gives the judge's rewrite, or the replacement if there is none.", mapping{{"judge", question}}, outcome)
	if timeout == 0 {
		d.note("Xpert waited for its judge without limit; the timeout here is the longest allowed, so lower it if your model is quick")
	}
	why := "add the judge's model to the server's --config file"
	if provider != "" {
		why += ", with the address of the provider " + shown(provider)
	}
	if model.has("options") {
		d.note("llm.model.options is left out; put what the model needs under its extra_body in the server's --config file")
	}
	d.models = append(d.models, cmp.Or(name, "judge"))
	d.noteConfig(why, "models", modelEntry(d.models[0], cmp.Or(name, "MODEL"), "JUDGE_KEY", false))
}

func milliseconds(n int) raw {
	if n%1000 == 0 {
		return raw(fmt.Sprintf("%ds", n/1000))
	}
	return raw(fmt.Sprintf("%dms", n))
}

func readXpertAlerts(d *draft, s *settings) {
	defer s.close()
	s.skip("timeoutMs")
	var entries []string
	for i, group := range s.objects("groups") {
		if group.text("webhookUrl") != "" {
			// Xpert told its groups of every hit, whatever its severity.
			entries = append(entries,
				fmt.Sprintf("- {type: wecom, url_env: WECOM_URL_%d, findings: {rule_sets: [%s]}}", i+1, yamltext.Scalar(d.options.Name)))
		}
		group.close()
	}
	if s.flag("enabled", true) && len(entries) > 0 {
		d.noteConfig("a webhook's address holds its key, so it is not copied; "+
			"put each group's webhookUrl in its variable, and add to the server's --config file", "alerts", entries...)
	} else if len(entries) > 0 {
		d.note("wecom is left out, since it is not enabled")
	}
}
