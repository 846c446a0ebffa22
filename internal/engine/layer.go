package engine

import (
	"cmp"
	"slices"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/detect/builtins"
	"github.com/moderatord/moderatord/internal/judge"
	"github.com/moderatord/moderatord/internal/llm"
	"github.com/moderatord/moderatord/internal/ruleset"
)

var (
	missingBase = i18n.Define("BASE_MISSING",
		"extends names {base:q}, which is not published; publish it first, or correct the name", "extends 写的 {base} 尚未发布。请先发布它，或改正名称。")
	extendsItself = i18n.Define("BASE_CYCLE",
		"extending {base:q} makes a cycle, since that leads back to this rule set; extend another", "继承 {base} 会绕回这个规则集自己，请换一个。")
	tooManyBases = i18n.Define("TOO_MANY_BASES",
		"the chain of bases is longer than {limit}; extend one that is nearer its start", "继承链超过了 {limit} 层，请改为继承更靠前的规则集。")
	tooLargeWithBase = i18n.Define("TOO_LARGE_WITH_BASE",
		"with its base it has {rules} rules and {steps} regex steps, and the limits are {max_rules} and {max_steps}; drop some",
		"连同继承的规则共有 {rules} 条规则、{steps} 步正则，上限是 {max_rules} 和 {max_steps}，请删减。")
)

// maxBases bounds a chain of rule sets, each of which adds its own searches to a check.
const maxBases = 8

// Layer is one document, compiled apart from its base. Compiling is slow and
// linking is quick, so a change to a base recompiles nothing else.
type Layer struct {
	name, revision string
	own            *ruleset.RuleSet
	// compiled is indexed as own.Rules is.
	compiled []*rule
	models   llm.Registry
	judges   *judge.Pool
}

// CompileLayer is Compile for all that does not depend on the base.
func CompileLayer(name string, src ruleset.Source, options Options) (*Layer, error) {
	set, problems := ruleset.Parse(src, builtins.Catalogue())
	l := &Layer{
		name: cmp.Or(name, set.Name), revision: src.Revision(), own: set,
		models: options.Models, judges: cmp.Or(options.Judges, &judge.Pool{}),
	}
	c := &compiler{problems: problems}
	for i := range set.Rules {
		r := &rule{Rule: &set.Rules[i], builtin: builtins.Of(&set.Rules[i])}
		r.enforced = !r.Shadow && set.Mode != ruleset.ModeShadow
		if r.Action == decision.ActionPseudonymize && r.Matcher == ruleset.MatcherBuiltin && !r.builtin.Reversible {
			r.Action = decision.ActionRedact
		}
		l.compiled = append(l.compiled, r)
		if !r.Disabled {
			c.add(r)
		}
	}
	c.checkModels(l, options.Offline)
	if err := c.problems.Err(); err != nil {
		return nil, err
	}
	for _, g := range c.groups {
		g.build()
	}
	return l, nil
}

// Name returns the rule set's name.
func (l *Layer) Name() string { return l.name }

// Revision returns the hash of the rule set's own source.
func (l *Layer) Revision() string { return l.revision }

// Own returns the document as it was written, rules that are off included. The caller must not change it.
func (l *Layer) Own() *ruleset.RuleSet { return l.own }

// Extends returns the base's name, if there is one.
func (l *Layer) Extends() string { return l.own.Extends.Text }

// Cycle returns the error for a base that leads back to this rule set.
func (l *Layer) Cycle() error { return l.badBase(extendsItself.With(l.Extends())) }

func (l *Layer) badBase(message i18n.Text) error {
	return ruleset.Problems{{Line: l.own.Extends.Line, Message: message}}
}

// Link puts the layer on its base, which is nil if it has none or that is missing.
// The engine shares the detectors of both. An error is ruleset.Problems.
func (l *Layer) Link(base *Engine) (*Engine, error) {
	e := &Engine{Layer: l, base: base, trusted: map[string]bool{}, sources: map[decision.Stage][]*source{}}
	inherited, candidates := &ruleset.RuleSet{}, l.compiled
	if base != nil {
		e.bases = slices.Concat([]decision.Base{{RuleSet: base.name, Revision: base.revision}}, base.bases)
		inherited, candidates = base.set, slices.Concat(base.rules, l.compiled)
	}
	extension := ruleset.Extend(l.own, inherited)
	e.set, e.unmatched, e.inheritanceNotes = extension.Set, extension.Unmatched, extension.Notes
	for _, user := range e.set.TrustedUsers {
		e.trusted[user] = true
	}
	k, regexSteps := &linker{engine: e, groups: map[*group]*source{}}, 0
	for i, origin := range extension.Origins {
		r := *candidates[origin]
		r.Rule, r.index = &e.set.Rules[i], i
		r.enforced = !r.Shadow && e.set.Mode != ruleset.ModeShadow
		k.add(&r)
		regexSteps += r.regexSteps
	}
	switch {
	case base == nil && l.Extends() != "":
		return nil, l.badBase(missingBase.With(l.Extends()))
	case len(e.bases) > maxBases:
		return nil, l.badBase(tooManyBases.With(maxBases))
	case len(e.rules) > ruleset.MaxRules || regexSteps > maxRegexSteps:
		return nil, l.badBase(tooLargeWithBase.With(len(e.rules), regexSteps, ruleset.MaxRules, maxRegexSteps))
	}
	return e, nil
}

// A linker gives an engine's rules their places in its stages.
type linker struct {
	engine         *Engine
	groups         map[*group]*source
	pseudonymNames []string
}

func (k *linker) add(r *rule) {
	e := k.engine
	e.rules = append(e.rules, r)
	if r.builtin.Markup {
		e.markupRules = append(e.markupRules, r)
	}
	if r.Judge != nil {
		e.judged = append(e.judged, r)
	}
	switch {
	case r.group != nil:
		k.addMember(r)
	case r.Matcher == ruleset.MatcherRequire:
		k.addSource(&source{detector: r.detector, rule: r, acts: r.acts(), reads: detect.WholeText}, r.Scope)
	case r.Matcher == ruleset.MatcherTool:
		k.addSource(&source{detector: r.detector, rule: r, acts: r.acts(), reads: detect.Structure}, r.Scope)
	case r.detector != nil:
		k.addDetector(r, r.detector)
	}
	k.guardFiles(r)
	k.addPseudonyms(r)
}

// addMember adds a rule that shares its detector. The group's rules that were
// dropped or replaced are still searched for, but their hits have no owner.
func (k *linker) addMember(r *rule) {
	s := k.groups[r.group]
	if s == nil {
		s = &source{detector: r.group.detector, members: make([]*rule, len(r.group.rules)), isRegex: r.Matcher == ruleset.MatcherRegex}
		k.groups[r.group] = s
	}
	s.members[r.member], s.acts = r, r.acts()
	k.addSource(s, r.Scope)
}

// addDetector adds a detector that serves r alone.
func (k *linker) addDetector(r *rule, detector detect.Detector) {
	if r.exceptions != nil {
		detector = detect.Except(detect.AsStreamer(detector), r.exceptions)
	}
	k.addSource(&source{detector: detector, rule: r, acts: r.acts(), reads: r.builtin.Reads}, r.Scope)
}

func (k *linker) addSource(s *source, stages []decision.Stage) {
	for _, stage := range stages {
		if !slices.Contains(k.engine.sources[stage], s) {
			k.engine.sources[stage] = append(k.engine.sources[stage], s)
		}
	}
}
