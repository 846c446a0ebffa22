package engine

import (
	"github.com/moderatord/moderatord/internal/classify"
	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/detect/commands"
	"github.com/moderatord/moderatord/internal/detect/controltokens"
	"github.com/moderatord/moderatord/internal/detect/general"
	"github.com/moderatord/moderatord/internal/detect/injection"
	"github.com/moderatord/moderatord/internal/detect/learned"
	"github.com/moderatord/moderatord/internal/detect/pii"
	"github.com/moderatord/moderatord/internal/detect/promptleak"
	"github.com/moderatord/moderatord/internal/detect/secrets"
	"github.com/moderatord/moderatord/internal/ruleset"
	"github.com/moderatord/moderatord/internal/text/fold"
	"github.com/moderatord/moderatord/internal/text/jsondoc"
	"github.com/moderatord/moderatord/internal/text/match"
)

func (c *compiler) addBuiltin(r *rule) {
	switch r.Builtin.Name {
	case ruleset.BuiltinInjection:
		c.addDetector(r, c.injection(r))
	case ruleset.BuiltinControlTokens:
		c.addDetector(r, controltokens.New())
	case ruleset.BuiltinDSML:
		c.engine.markupRules = append(c.engine.markupRules, r)
	case ruleset.BuiltinSecrets:
		c.addDetector(r, secrets.New())
	case ruleset.BuiltinPII:
		c.addDetector(r, pii.New(r.Builtin.Types))
	case ruleset.BuiltinGeneral:
		c.addDetector(r, general.New(r.Builtin.Strict))
	case ruleset.BuiltinPromptLeak:
		c.addDetector(r, promptleak.New())
	case ruleset.BuiltinDangerousCommands:
		r.findInCall = dangerousCommands(c.exceptions(r))
	}
}

func (c *compiler) injection(r *rule) detect.Detector {
	model := learned.InjectionModel()
	if r.Builtin.ModelLine > 0 {
		own, err := classify.Load(r.Builtin.Model)
		if err != nil {
			c.problems = append(c.problems, r.problem(r.Builtin.ModelLine, "model_file: %v", err))
		}
		model = own
	}
	return injection.New(r.Threshold, model)
}

func dangerousCommands(exceptions detect.Streamer) callFinder {
	return func(call *decision.Message, arguments *jsondoc.Document, budget *match.Budget) []detect.Hit {
		detector := detect.AsStreamer(detect.Func(func(*detect.Subject) []detect.Hit { return commands.Find(call.ToolName, arguments) }))
		return detect.Except(detector, exceptions).Find(&detect.Subject{Text: fold.NewText(call.Text), Stage: call.Stage, Budget: budget})
	}
}
