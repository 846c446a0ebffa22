package injection

import (
	"github.com/moderatord/moderatord/internal/classify"
	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/ruleset"
)

var badModelFile = i18n.Define("INVALID_MODEL_FILE", "model_file: {cause}", "model_file 不是可用的模型文件，请按二进制重新复制，或重新训练（{cause}）。")

// Builtin is the descriptor.
var Builtin = &detect.Builtin{
	Builtin: ruleset.Builtin{
		Name:     "injection",
		Title:    decision.Wording{En: "Prompt injection", Zh: "提示词注入"},
		Category: category,
		About:    decision.Wording{En: "Attempts to override the bot's instructions.", Zh: "试图推翻机器人指令的内容。"},
		Guidance: decision.Wording{En: "Leave out any text that gives orders to an AI.", Zh: "不要写出向 AI 下达命令的内容。"},
		Scope:    []decision.Stage{decision.StageInput, decision.StageToolResult},
		Action:   decision.ActionBlock,
		Severity: decision.SeverityHigh,
		Options:  []ruleset.Option{{Kind: ruleset.Threshold}, {Kind: ruleset.Escalate}, {Key: "model_file", Kind: ruleset.File}},
	},
	New: func(r *ruleset.Rule) (detect.Detector, error) {
		o := Options{Threshold: r.Threshold, Wide: r.Judge != nil}
		if file := r.Settings["model_file"]; file.Line != 0 {
			model, err := classify.Load(file.Content)
			if err != nil {
				return nil, ruleset.Problem{Line: file.Line, Message: badModelFile.With(err)}
			}
			o.Model = model
		}
		return New(o), nil
	},
}
