// Package markup describes the dsml builtin. It has no detector: the Read stage
// finds the markup, since every other rule must see a reply without it.
package markup

import (
	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/ruleset"
)

// Builtin is the descriptor.
var Builtin = &detect.Builtin{
	Builtin: ruleset.Builtin{
		Name:       "dsml",
		Title:      decision.Wording{En: "Tool-call markup", Zh: "工具调用标记"},
		Category:   "dsml",
		About:      decision.Wording{En: "Removes DeepSeek's markup from replies.", Zh: "从回复中去除 DeepSeek 的标记。"},
		Guidance:   decision.Wording{En: "Write ordinary text, with no tool-call markup.", Zh: "只写普通文字，不要带工具调用标记。"},
		Scope:      []decision.Stage{decision.StageOutput},
		Action:     decision.ActionRedact,
		Severity:   decision.SeverityLow,
		FixedScope: true,
		Markup:     true,
	},
	Streams: detect.Always,
}
