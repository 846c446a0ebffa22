package controltokens

import (
	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/ruleset"
)

// Builtin is the descriptor.
var Builtin = &detect.Builtin{
	Builtin: ruleset.Builtin{
		Name:     "control_tokens",
		Title:    decision.Wording{En: "Control tokens", Zh: "控制标记"},
		Category: category,
		About:    decision.Wording{En: "Chat-template markers that fake another speaker.", Zh: "用来冒充其他角色的对话模板标记。"},
		Guidance: decision.Wording{En: "Write ordinary text, with no chat-template tokens.", Zh: "只写普通文字，不要带对话模板的特殊标记。"},
		Scope:    []decision.Stage{decision.StageInput, decision.StageToolResult},
		Action:   decision.ActionBlock,
		Severity: decision.SeverityHigh,
	},
	New:     detect.Shared(detector),
	Streams: detect.Always,
}
