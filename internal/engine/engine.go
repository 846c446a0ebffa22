// Package engine compiles a rule set and decides messages with it.
//
// A message goes through the stages in check.go. The package knows nothing of
// servers or stores. An Engine is immutable and safe for concurrent use.
package engine

import (
	_ "embed"
	"regexp"
	"slices"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/judge"
	"github.com/moderatord/moderatord/internal/llm"
	"github.com/moderatord/moderatord/internal/ruleset"
)

//go:embed default.yaml
var defaultRuleSet string

// Default returns the rule set that ships with the program.
func Default() ruleset.Source { return ruleset.Source{Text: defaultRuleSet} }

// Options holds what a rule set may use but cannot define itself.
type Options struct {
	// Models are those of the config file.
	Models llm.Registry
	// Judges lets rule sets share cached verdicts. If it is nil, each has its own.
	Judges *judge.Pool
	// Offline accepts the name of any model, to look over a rule set away from
	// its server. Asking a model that is missing is a judge's error.
	Offline bool
	// Base returns the rule set that a document extends, or nil if there is none
	// of that name. Without it, only the built-in default can be extended.
	Base func(name string) (*Engine, error)
}

// Engine is one revision of one rule set, on one revision of each of its bases, ready to run.
type Engine struct {
	*Layer
	base *Engine
	// bases names base and its own bases.
	bases []decision.Base
	// set has the rules in force, inherited ones included.
	set *ruleset.RuleSet
	// unmatched and inheritanceNotes are those of its ruleset.Extension.
	unmatched, inheritanceNotes ruleset.Problems
	trusted                     map[string]bool
	rules                       []*rule
	// sources lists, by stage, the detectors to run.
	sources map[decision.Stage][]*source
	// markupRules are those that remove tool-call markup.
	markupRules []*rule
	// pseudonyms matches the placeholders that the rules give out, if they give any.
	pseudonyms *regexp.Regexp
	// judged are the judge rules and the builtins that escalate.
	judged []*rule
}

// A rule is a parsed rule with what compiling adds to it.
type rule struct {
	*ruleset.Rule
	index int
	// builtin is empty for a rule that is not one.
	builtin *detect.Builtin
	// enforced is false if the rule, or the whole rule set, is in shadow.
	enforced bool
	// defuses marks the rule that takes the numbers off typed pseudonyms.
	defuses bool
	// notice, if set, takes the place of the usual one.
	notice *decision.Wording
	// longMatch is a regex or exception of the rule's that can hold a stream back for long.
	longMatch string
	// shortTexts are the known texts that were left out.
	shortTexts []string

	// These are compiled once, and shared with every rule set that inherits the rule.
	detector   detect.Detector
	exceptions detect.Streamer
	// group, if set, finds the rule's hits, which have member for their owner.
	group      *group
	member     int
	regexSteps int
}

// acts reports whether the rule can change a message.
func (r *rule) acts() bool { return r.enforced && r.Action != decision.ActionFlag }

// Compile reports every problem in src, as ruleset.Problems. An empty name
// takes the one that the document gives itself.
func Compile(name string, src ruleset.Source, options Options) (*Engine, error) {
	layer, err := CompileLayer(name, src, options)
	if err != nil {
		return nil, err
	}
	var base *Engine
	switch extends := layer.Extends(); {
	case extends == "":
	case extends == ruleset.DefaultName && (options.Base == nil || layer.name == extends):
		base, err = Compile(extends, Default(), options)
	case extends == layer.name:
		err = layer.Cycle()
	case options.Base != nil:
		base, err = options.Base(extends)
	}
	if err != nil {
		return nil, err
	}
	if base != nil && slices.ContainsFunc(base.bases, func(b decision.Base) bool { return b.RuleSet == layer.name }) {
		return nil, layer.Cycle()
	}
	e, err := layer.Link(base)
	if err == nil && e.unmatched != nil && !src.Stored {
		return nil, e.unmatched.Err()
	}
	return e, err
}

// RuleSet returns the rules in force, inherited ones included. The caller must not change it.
func (e *Engine) RuleSet() *ruleset.RuleSet { return e.set }

// Base returns the rule set that it extends, or nil.
func (e *Engine) Base() *Engine { return e.base }

// Bases names every rule set that it inherits from, nearest first. The caller must not change it.
func (e *Engine) Bases() []decision.Base { return e.bases }

// Version changes with its own revision and with that of any base, for keys of caches.
func (e *Engine) Version() string {
	if e.base == nil {
		return e.revision
	}
	return e.revision + "+" + e.base.Version()
}

// skips reports whether no text rule applies to m.
func (e *Engine) skips(m *decision.Message) bool {
	return e.set.Mode == ruleset.ModeOff ||
		e.trusted[m.UserID] && (m.Stage == decision.StageInput || m.Stage == decision.StageOutput)
}

func (r *rule) problem(line int, message i18n.Text) ruleset.Problem {
	return ruleset.Problem{Line: line, Rule: r.ID, Message: message}
}
