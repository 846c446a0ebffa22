package commands

import (
	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/ruleset"
	"github.com/moderatord/moderatord/internal/text/fold"
)

// Builtin is the descriptor.
var Builtin = &detect.Builtin{
	Builtin: ruleset.Builtin{
		Name:       "dangerous_commands",
		Title:      decision.Wording{En: "Dangerous commands", Zh: "危险命令"},
		Category:   category,
		About:      decision.Wording{En: "Tool calls that would destroy or steal data.", Zh: "会破坏或窃取数据的工具调用。"},
		Scope:      []decision.Stage{decision.StageToolCall},
		Action:     decision.ActionBlock,
		Severity:   decision.SeverityHigh,
		FixedScope: true,
		Excuse:     ruleset.ExcuseCall,
	},
	New: func(r *ruleset.Rule) (detect.Detector, error) {
		exceptions := NewExceptions(r.Except, fold.ModeOf(r.Normalize, r.CaseSensitive))
		return detect.Func(func(s *detect.Subject) []detect.Hit { return Find(s.Call.Name, s.Call.Arguments, exceptions) }), nil
	},
	Reads:         detect.Structure,
	AppliesExcept: true,
}
