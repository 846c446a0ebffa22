package pii

import (
	"strings"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/ruleset"
)

// Builtin is the descriptor.
var Builtin = &detect.Builtin{
	Builtin: ruleset.Builtin{
		Name:     "pii",
		Title:    decision.Wording{En: "Personal data", Zh: "个人信息"},
		Category: "pii",
		About:    decision.Wording{En: "Phone, e-mail, ID and card numbers.", Zh: "电话、邮箱、证件号和卡号。"},
		Guidance: decision.Wording{
			En: "Leave out personal data such as phone, identity and account numbers and addresses.",
			Zh: "不要写出电话、证件号、账号、地址等个人信息。",
		},
		Scope:    []decision.Stage{decision.StageInput, decision.StageOutput, decision.StageToolResult},
		Action:   decision.ActionRedact,
		Severity: decision.SeverityMedium,
		Excuse:   ruleset.ExcuseValue,
		Options: []ruleset.Option{{
			Key: "types", Kind: ruleset.SomeOf, Title: decision.Wording{En: "What to look for", Zh: "识别哪些信息"},
			Choices: []ruleset.Choice{
				{Value: "phone", Title: decision.Wording{En: "Phone", Zh: "电话"}},
				{Value: "email", Title: decision.Wording{En: "E-mail", Zh: "邮箱"}},
				{Value: "cn_id", Title: decision.Wording{En: "Chinese ID", Zh: "身份证号"}},
				{Value: "card", Title: decision.Wording{En: "Bank card", Zh: "银行卡号"}},
				{Value: "ssn", Title: decision.Wording{En: "US SSN", Zh: "美国社保号"}},
				{Value: "iban", Title: decision.Wording{En: "IBAN", Zh: "IBAN"}},
				{Value: "ip", Title: decision.Wording{En: "IP address", Zh: "IP 地址"}},
			},
		}},
	},
	New:        func(r *ruleset.Rule) (detect.Detector, error) { return New(r.Settings["types"].Values), nil },
	Reads:      detect.WholeText,
	Streams:    detect.Always,
	Private:    true,
	Reversible: true,
	Placeholders: func(r *ruleset.Rule) (names []string) {
		for _, c := range r.Builtin.Options[0].Choices {
			if types := r.Settings["types"]; len(types.Values) == 0 || types.Has(c.Value) {
				names = append(names, strings.ToUpper(c.Value))
			}
		}
		return names
	},
}
