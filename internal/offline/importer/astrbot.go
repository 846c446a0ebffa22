package importer

import (
	"strings"

	"github.com/moderatord/moderatord/internal/judge"
	"github.com/moderatord/moderatord/internal/ruleset"
	"github.com/moderatord/moderatord/internal/ruleset/wordlist"
)

// undoubled reads the escapes of Python's str.format.
var undoubled = strings.NewReplacer("{{", "{", "}}", "}")

func readAstrBot(d *draft, text string) error {
	s, err := readSettings(d, text, "reviewer_provider_id", "retry_settings", "fast_review_settings", "review_levels", "enabled",
		"enable_console_logging", "whitelisted_user_ids", "reviewer_is_multimodal", "deep_review_context_depth",
		"reviewer_system_prompt", "retry_system_prompt", "retry_instruction_prompt", "retry_guidance", "user_facing_messages")
	if err != nil {
		return err
	}
	s.skip("enable_console_logging")
	if !s.flag("enabled", true) {
		d.head = append(d.head, field{"mode", "off"})
		d.note("the plugin was not enabled, so the mode is off and nothing is checked; remove that line to enforce the rules")
	} else if !s.has("enabled") {
		d.note("the file does not set enabled, which the plugin takes for false, so none of this was in force; add mode: off to keep it so")
	}
	var trusted []string
	for _, item := range s.items("whitelisted_user_ids") {
		if id := strings.TrimSpace(s.untrimmed("whitelisted_user_ids", item)); !wordlist.ShowsNothing(id) {
			trusted = append(trusted, id)
		}
	}
	d.head = append(d.head, field{"trusted_users", trusted})

	retries := s.object("retry_settings")
	readFastReview(d, s.object("fast_review_settings"))
	readDeepReview(d, s, retries.flag("strict_review_mode", true))
	readRetries(d, s, retries)
	retries.close()
	s.close()
	return nil
}

var astrBotDimensions = []struct {
	id, promptKey, placeholder string
	// readyMade ones are on by default, and have a prompt of ours to fall back on.
	readyMade bool
}{
	{"political", "political_rule_prompt", "{political_rules_block}", true},
	{"pornographic", "pornographic_rule_prompt", "{pornographic_rules_block}", true},
	{"verbal_abuse", "verbal_abuse_rule_prompt", "{verbal_abuse_rules_block}", true},
	{"custom_rule", "custom_rule_prompt", "{custom_rules_block}", false},
}

func readDeepReview(d *draft, s *settings, strict bool) {
	provider := s.modelName("reviewer_provider_id", "judge")
	multimodal := s.flag("reviewer_is_multimodal", false)
	exchanges := s.count("deep_review_context_depth", 2, ruleset.MaxJudgeContext)
	template := judgeTemplate(s.text("reviewer_system_prompt"))
	levels, guidance := s.object("review_levels"), s.object("retry_guidance")
	before := len(d.rules)
	for _, dimension := range astrBotDimensions {
		prompt, advice := levels.text(dimension.promptKey), guidance.text(dimension.id)
		if !levels.flag("enable_"+dimension.id, dimension.readyMade) || provider == "" {
			if provider != "" && prompt != "" {
				d.note("%s is left out, since enable_%s is off; to get it, turn that on and import again", dimension.promptKey, dimension.id)
			}
			continue
		}
		if prompt == "" && !dimension.readyMade {
			d.note("the custom rule is left out, since custom_rule_prompt is empty; write it and import again")
			continue
		}
		question := mapping{{"model", provider}}
		if dimension.readyMade {
			question = append(question, field{"dimension", dimension.id})
		}
		question = append(question,
			field{"prompt", unless(prompt, "")}, field{"context", exchanges}, field{"timeout", milliseconds(longestJudgeWait)})
		if !strict {
			question = append(question, field{"on_error", "allow"})
		}
		comment, shared := "", any(raw("*reviewer"))
		if len(d.rules) == before {
			comment, shared = "Deep review. These rules share one call.", anchored{"reviewer", template}
		}
		if template != "" {
			question = append(question, field{"template", shared})
		}
		d.add(dimension.id, comment, mapping{{"judge", question}, {"scope", "output"}, {"guidance", unless(undoubled.Replace(advice), "")}})
	}
	levels.close()
	guidance.close()

	if provider == "" {
		d.note("deep review is left out, since reviewer_provider_id is empty; to get it, name a provider there and import again")
	} else if len(d.rules) > before {
		d.models = append(d.models, provider)
		d.noteConfig("add the judge to the server's --config file, with the address, "+
			"model and key that AstrBot's main config has for the provider "+shown(provider),
			"models", modelEntry(provider, "MODEL", "JUDGE_KEY", multimodal))
	}
}

// judgeTemplate puts the list of rules where the first dimension's block stood.
func judgeTemplate(prompt string) string {
	for _, dimension := range astrBotDimensions {
		prompt = strings.ReplaceAll(prompt, dimension.placeholder, judge.RulesPlaceholder)
	}
	before, after, found := strings.Cut(prompt, judge.RulesPlaceholder)
	if !found {
		return prompt
	}
	after = strings.NewReplacer("\n"+judge.RulesPlaceholder, "", judge.RulesPlaceholder, "").Replace(after)
	return strings.TrimSpace(before + judge.RulesPlaceholder + after)
}

func readRetries(d *draft, s, retries *settings) {
	most := retries.count("max_retries", 3, ruleset.MaxRetries)
	d.review = mapping{{"max_retries", most}}

	fallback := retries.modelName("fallback_provider_id", "fallback")
	multimodal := retries.flag("fallback_provider_is_multimodal", false)
	switch from := retries.count("switch_provider_after_retries", 0, ruleset.MaxRetries+1); {
	case fallback == "":
	case from == 0 || from > most:
		d.note("the fallback provider %s is left out, since switch_provider_after_retries never lets it write; "+
			"to use it, set fallback_model and fallback_from under review", shown(fallback))
	default:
		d.review = append(d.review, field{"fallback_model", fallback}, field{"fallback_from", from}, field{"fallback_multimodal", multimodal})
		why := "your bot or the proxy writes the retries, and turns to " + shown(fallback) +
			" when Review says use_fallback; for the server to write them, set model under review and have both models in its --config file"
		if len(d.models) > 0 && d.models[0] == fallback {
			d.note("%s", why)
		} else {
			d.noteConfig(why, "models", modelEntry(fallback, "MODEL", "FALLBACK_KEY", multimodal))
		}
	}

	d.review = append(d.review,
		field{"system_prompt", unless(s.text("retry_system_prompt"), "")},
		field{"instruction", unless(undoubled.Replace(s.text("retry_instruction_prompt")), "")})
	messages := s.object("user_facing_messages")
	for _, m := range []struct{ key, from, switchKey string }{
		{"failure_text", "final_failure", "send_failure_message_on_max_retries"},
		{"error_text", "internal_error", "send_error_message_on_internal_failure"},
	} {
		text := messages.text(m.from)
		if !retries.flag(m.switchKey, true) {
			d.review = append(d.review, field{m.key, ""})
		} else if messages.has(m.from) {
			d.review = append(d.review, field{m.key, text})
		}
	}
	messages.close()
}
