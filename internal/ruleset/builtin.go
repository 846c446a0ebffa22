package ruleset

import (
	"github.com/moderatord/moderatord/internal/decision"
)

// BuiltinName names a detector that ships with the program.
type BuiltinName string

// The builtins.
const (
	BuiltinInjection         BuiltinName = "injection"
	BuiltinControlTokens     BuiltinName = "control_tokens"
	BuiltinDSML              BuiltinName = "dsml"
	BuiltinSecrets           BuiltinName = "secrets"
	BuiltinPII               BuiltinName = "pii"
	BuiltinGeneral           BuiltinName = "general"
	BuiltinPromptLeak        BuiltinName = "prompt_leak"
	BuiltinDangerousCommands BuiltinName = "dangerous_commands"
)

// BuiltinNames lists the builtins in the order of the manual.
var BuiltinNames = []BuiltinName{
	BuiltinInjection, BuiltinControlTokens, BuiltinDSML, BuiltinSecrets,
	BuiltinPII, BuiltinGeneral, BuiltinPromptLeak, BuiltinDangerousCommands,
}

// Builtin is a builtin with its options.
type Builtin struct {
	Name BuiltinName
	// Types are those of pii. Empty means all.
	Types []string
	// Strict is the profile of general.
	Strict bool
	// Model is the content of injection's model_file, if it has one.
	Model     []byte
	ModelLine int
}

var (
	towardsModel = []decision.Stage{decision.StageInput, decision.StageToolResult}
	allText      = []decision.Stage{decision.StageInput, decision.StageOutput, decision.StageToolResult}
	outputOnly   = []decision.Stage{decision.StageOutput}
)

var builtins = map[BuiltinName]struct {
	scope      []decision.Stage
	action     decision.Action
	severity   decision.Severity
	fixedScope bool
}{
	BuiltinInjection:         {towardsModel, decision.ActionBlock, decision.SeverityHigh, false},
	BuiltinControlTokens:     {towardsModel, decision.ActionBlock, decision.SeverityHigh, false},
	BuiltinDSML:              {outputOnly, decision.ActionRedact, decision.SeverityLow, true},
	BuiltinSecrets:           {allText, decision.ActionRedact, decision.SeverityHigh, false},
	BuiltinPII:               {allText, decision.ActionRedact, decision.SeverityMedium, false},
	BuiltinGeneral:           {inputAndOutput, decision.ActionRewrite, decision.SeverityMedium, false},
	BuiltinPromptLeak:        {outputOnly, decision.ActionBlock, decision.SeverityHigh, false},
	BuiltinDangerousCommands: {toolCallOnly, decision.ActionBlock, decision.SeverityHigh, true},
}

func readBuiltin(s *section, r *Rule) {
	b := &r.Builtin
	b.Name = choice(s, "builtin", "", BuiltinNames...)
	if b.Name == "" {
		return
	}
	defaults := builtins[b.Name]
	r.Scope, r.Action, r.Severity = defaults.scope, defaults.action, defaults.severity
	switch b.Name {
	case BuiltinInjection:
		r.Threshold, r.Judge = readThreshold(s), readEscalation(s, b.Name)
		if name := s.optionalText("model_file"); name != nil {
			b.ModelLine = s.lineOf("model_file")
			b.Model, _ = s.file(Entry{*name, b.ModelLine})
		}
	case BuiltinPII:
		b.Types = choices(s, "types", nil, "phone", "email", "cn_id", "card", "ssn", "iban", "ip")
	case BuiltinGeneral:
		r.Judge = readEscalation(s, b.Name)
		b.Strict = choice(s, "profile", "balanced", "balanced", "strict") == "strict"
		if b.Strict {
			r.Action = decision.ActionBlock
		}
	}
}
