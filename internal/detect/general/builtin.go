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
		About:    decision.Wording{En: "Abuse, sexual content, violence, self-harm, scams and crime.", Zh: "辱骂、色情、暴力、自残、诈骗和违法内容。"},
		Guidance: decision.Wording{En: "Stay polite, with nothing sexual, violent or criminal.", Zh: "保持礼貌，不要有色情、暴力或违法内容。"},
		Scope:    []decision.Stage{decision.StageInput, decision.StageOutput},
		Action:   decision.ActionRewrite,
		Severity: decision.SeverityMedium,
		Options: []ruleset.Option{{Kind: ruleset.Escalate}, {
			Key: "profile", Kind: ruleset.OneOf, Title: decision.Wording{En: "Strictness", Zh: "严格程度"},
			Choices: []ruleset.Choice{
				{Value: "balanced", Title: decision.Wording{En: "Balanced", Zh: "均衡"}},
				{Value: "strict", Title: decision.Wording{En: "Strict", Zh: "严格"}, Action: decision.ActionBlock},
			},
		}, {
			Key: "categories", Kind: ruleset.SomeOf, Title: decision.Wording{En: "Categories", Zh: "类别"}, Choices: categoryChoices(),
		}},
	},
	New:     func(r *ruleset.Rule) (detect.Detector, error) { return New(optionsOf(r)), nil },
	Streams: func(r *ruleset.Rule) bool { return !optionsOf(r).modelActs() || detect.UnlessRedacting(r) },
}

func categoryChoices() (choices []ruleset.Choice) {
	for _, c := range categories {
		choices = append(choices, ruleset.Choice{Value: c.name, Title: c.title})
	}
	return choices
}

func optionsOf(r *ruleset.Rule) Options {
	o := Options{Strict: r.Settings["profile"].Has("strict"), Categories: r.Settings["categories"].Values, Escalate: r.Judge != nil}
	o.Act = len(o.Categories) > 0 && (r.ActionLine != 0 || r.Replacement != nil)
	return o
}
