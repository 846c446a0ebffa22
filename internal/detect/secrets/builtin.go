package secrets

import (
	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/ruleset"
)

// Builtin is the descriptor.
var Builtin = &detect.Builtin{
	Builtin: ruleset.Builtin{
		Name:     "secrets",
		Title:    decision.Wording{En: "Secrets", Zh: "密钥凭据"},
		Category: "secret",
		About:    decision.Wording{En: "API keys, tokens and passwords.", Zh: "API 密钥、令牌和密码。"},
		Guidance: decision.Wording{En: "Leave out every key, password and token.", Zh: "不要写出任何密钥、密码或令牌。"},
		Scope:    []decision.Stage{decision.StageInput, decision.StageOutput, decision.StageToolResult},
		Action:   decision.ActionRedact,
		Severity: decision.SeverityHigh,
		Excuse:   ruleset.ExcuseValue,
	},
	New:          detect.Shared(New),
	Reads:        detect.WholeText,
	Streams:      detect.Always,
	Private:      true,
	Placeholders: func(*ruleset.Rule) []string { return []string{"SECRET"} },
}
