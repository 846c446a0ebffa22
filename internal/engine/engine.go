// Package engine compiles a rule set and decides messages with it.
//
// A message goes through the stages in check.go. The package knows nothing of
// servers or stores. An Engine is immutable and safe for concurrent use.
package engine

import (
	_ "embed"
	"regexp"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/detect/builtins"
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
}

// Engine is one revision of one rule set, ready to run.
type Engine struct {
	name, revision string
	set            *ruleset.RuleSet
	trusted        map[string]bool
	rules          []*rule
	// sources lists, by stage, the detectors to run.
	sources map[decision.Stage][]*source
	// markupRules are those that remove tool-call markup.
	markupRules []*rule
	// pseudonyms matches the placeholders that the rules give out, if they give any.
	pseudonyms *regexp.Regexp
	// judged are the judge rules and the builtins that escalate.
	judged []*rule
	models llm.Registry
	judges *judge.Pool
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
}

// acts reports whether the rule can change a message.
func (r *rule) acts() bool { return r.enforced && r.Action != decision.ActionFlag }

// Compile reports every problem in src, as ruleset.Problems. An empty name
// takes the one that the document gives itself.
func Compile(name string, src ruleset.Source, options Options) (*Engine, error) {
	set, problems := ruleset.Parse(src, builtins.Catalogue())
	if name == "" {
		name = set.Name
	}
	e := &Engine{name: name, revision: src.Revision(), set: set, trusted: map[string]bool{}, sources: map[decision.Stage][]*source{}}
	for _, user := range set.TrustedUsers {
		e.trusted[user] = true
	}
	c := &compiler{engine: e, problems: problems}
	for i := range set.Rules {
		r := &rule{Rule: &set.Rules[i], index: i, builtin: builtins.Of(&set.Rules[i])}
		r.enforced = !r.Shadow && set.Mode != ruleset.ModeShadow
		e.rules = append(e.rules, r)
		if r.Action == decision.ActionPseudonymize && r.Matcher == ruleset.MatcherBuiltin && !r.builtin.Reversible {
			r.Action = decision.ActionRedact
		}
		c.add(r)
		c.guardFiles(r)
		c.addPseudonyms(r)
	}
	c.addJudges(options)
	if err := c.problems.Err(); err != nil {
		return nil, err
	}
	c.buildGroups()
	return e, nil
}

// Name returns the rule set's name.
func (e *Engine) Name() string { return e.name }

// Revision returns the hash of the rule set's source.
func (e *Engine) Revision() string { return e.revision }

// RuleSet returns the parsed rule set. The caller must not change it.
func (e *Engine) RuleSet() *ruleset.RuleSet { return e.set }

// skips reports whether no text rule applies to m.
func (e *Engine) skips(m *decision.Message) bool {
	return e.set.Mode == ruleset.ModeOff ||
		e.trusted[m.UserID] && (m.Stage == decision.StageInput || m.Stage == decision.StageOutput)
}

func (r *rule) problem(line int, message i18n.Text) ruleset.Problem {
	return ruleset.Problem{Line: line, Rule: r.ID, Message: message}
}
