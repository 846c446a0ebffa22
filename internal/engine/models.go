package engine

import (
	"maps"
	"slices"
	"strings"

	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/llm"
	"github.com/moderatord/moderatord/internal/ruleset"
)

var (
	unknownModel = i18n.Define("UNKNOWN_MODEL",
		"model {model:.60q} is not configured; "+
			`add it under "models" in the --config file, or give --judge-url and --judge-model for a model named "judge"`,
		"服务器没有配置模型 {model}，请管理员在配置文件的“models”下添加")
	knownModels   = i18n.Define("KNOWN_MODELS", "the configured models are {models}", "已配置的模型有 {models}")
	guardAsWriter = i18n.Define("GUARD_AS_WRITER",
		"model {model:q} is a guard model and cannot write replies; name a chat model", "{model} 是审核专用模型，不能写回复，请指定对话模型。")
)

// Model returns a configured model, or nil.
func (e *Engine) Model(name string) *llm.Client { return e.models[name] }

// checkModels checks the models that the rules and the review section name.
func (c *compiler) checkModels(l *Layer, offline bool) {
	lookUp := func(ruleID string, name ruleset.Entry) *llm.Client {
		model := l.models[name.Text]
		if model == nil && name.Text != "" && !offline {
			message := unknownModel.With(name.Text)
			if len(l.models) > 0 {
				message = i18n.Join(message, knownModels.With(strings.Join(slices.Sorted(maps.Keys(l.models)), ", ")))
			}
			c.problems = append(c.problems, ruleset.Problem{Line: name.Line, Rule: ruleID, Message: message})
		}
		return model
	}
	for _, r := range l.compiled {
		if r.Judge == nil || r.Disabled {
			continue
		}
		if model := lookUp(r.ID, r.Judge.Model); model != nil {
			if err := l.judges.For(r.Judge.Model.Text, model).Supports(r.forJudge("")); err != nil {
				c.problems = append(c.problems, r.problem(r.Judge.Model.Line, i18n.Of(err)))
			}
		}
	}
	// Where the caller runs the loop, fallback_model is a name of the caller's own.
	if review := l.own.Review; review.Model.Text != "" {
		for _, name := range []ruleset.Entry{review.Model, review.FallbackModel} {
			if model := lookUp("", name); model != nil && model.Endpoint().Guard != "" {
				c.problems = append(c.problems, ruleset.Problem{Line: name.Line, Message: guardAsWriter.With(name.Text)})
			}
		}
	}
}
