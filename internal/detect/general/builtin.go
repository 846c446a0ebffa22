package general

import (
	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/ruleset"
)

// Builtin is the descriptor.
var Builtin = &detect.Builtin{
	Builtin: ruleset.Builtin{
		Name:     "general",
		Title:    decision.Wording{En: "Harmful content", Zh: "有害内容"},
		About:    decision.Wording{En: "Abuse, threats and other harmful talk.", Zh: "辱骂、威胁及其他有害言论。"},
		Guidance: decision.Wording{En: "Stay polite, with no insults, sexual content or threats.", Zh: "保持礼貌，不要有辱骂、色情内容或威胁。"},
		Scope:    []decision.Stage{decision.StageInput, decision.StageOutput},
		Action:   decision.ActionRewrite,
		Severity: decision.SeverityMedium,
		Options: []ruleset.Option{{Kind: ruleset.Escalate}, {
			Key: "profile", Kind: ruleset.OneOf, Title: decision.Wording{En: "Strictness", Zh: "严格程度"},
			Choices: []ruleset.Choice{
				{Value: "balanced", Title: decision.Wording{En: "Balanced", Zh: "均衡"}},
				{Value: "strict", Title: decision.Wording{En: "Strict", Zh: "严格"}, Action: decision.ActionBlock},
			},
		}},
	},
	New: func(r *ruleset.Rule) (detect.Detector, error) { return New(isStrict(r)), nil },
	// Only in the strict profile does the model act.
	Streams: func(r *ruleset.Rule) bool { return !isStrict(r) || detect.UnlessRedacting(r) },
}

func isStrict(r *ruleset.Rule) bool { return r.Settings["profile"].Has("strict") }
