package console

import (
	"context"
	"fmt"
	"slices"

	"github.com/moderatord/moderatord/internal/console/splice"
	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/engine"
	"github.com/moderatord/moderatord/internal/moderator/access"
	"github.com/moderatord/moderatord/internal/ruleset"
)

// A ruleOutline has its defaults filled in.
type ruleOutline struct {
	ID       string            `json:"id"`
	Line     int               `json:"line"`
	Matcher  ruleset.Matcher   `json:"matcher"`
	Builtin  string            `json:"builtin"`
	Scope    []decision.Stage  `json:"scope"`
	Action   decision.Action   `json:"action"`
	Severity decision.Severity `json:"severity"`
	Shadow   bool              `json:"shadow"`
	Enabled  bool              `json:"enabled"`
	Keywords words             `json:"keywords"`
	// Written is the rule as its author wrote it. An inherited one has the id that a copy needs to take its place.
	Written map[string]any `json:"written"`

	// Index is the rule's place in the draft. For an inherited rule it is that of
	// the entry which switches it off, or else -1.
	Index int `json:"index"`
	// From names the rule set that an inherited rule is written in.
	From string `json:"from"`
	// Overrides says that it takes the place of an inherited rule.
	Overrides bool `json:"overrides"`
	// HasFiles says that an inherited rule may name files of its own rule set.
	HasFiles bool `json:"has_files"`
	// Locked says that the caller may not read an inherited rule. Written then has only its id, and Keywords is empty.
	Locked bool `json:"locked"`
}

func outlineRule(r *ruleset.Rule, index int, written map[string]any) ruleOutline {
	if written == nil {
		written = map[string]any{}
	}
	return ruleOutline{
		ID: r.ID, Line: r.Line, Matcher: r.Matcher, Builtin: r.Builtin.Name, Scope: append([]decision.Stage{}, r.Scope...),
		Action: r.Action, Severity: r.Severity, Shadow: r.Shadow, Enabled: !r.Disabled,
		Keywords: sample(r.Keywords), Written: written, Index: index, From: r.From,
	}
}

// writtenRules gives a document's rules by their place. One that is no mapping is nil.
func writtenRules(tree any) map[int]map[string]any {
	document, _ := tree.(map[string]any)
	items, isList := document["rules"].([]any)
	if !isList {
		items = []any{document["rules"]}
	}
	rules := make(map[int]map[string]any, len(items))
	for i, item := range items {
		rules[i], _ = item.(map[string]any)
	}
	return rules
}

// withOwnRules lists inherited rules and then a draft's, each override in the place of what it overrides.
func withOwnRules(inherited []ruleOutline, own []ruleset.Rule, written map[int]map[string]any) []ruleOutline {
	rules := slices.Clone(inherited)
	for i, r := range own {
		at := slices.IndexFunc(rules, func(other ruleOutline) bool { return other.ID == r.ID && other.Index < 0 })
		switch {
		case at < 0:
			rules = append(rules, outlineRule(&r, i, written[i]))
		case r.Matcher == "" && r.Disabled:
			rules[at].Index, rules[at].Enabled = i, false
		default:
			rules[at] = outlineRule(&r, i, written[i])
			rules[at].Overrides = true
		}
	}
	return rules
}

// inheritance returns what a draft gets from its base, which is nothing if it may not have that base.
func (e editor) inheritance(ctx context.Context, name, extends string) (*ruleset.RuleSet, []ruleOutline) {
	if extends == "" {
		return &ruleset.RuleSet{}, nil
	}
	heir, err := e.compile(ctx, draft{Name: name, Source: fmt.Sprintf("extends: %q", extends)})
	if err != nil {
		return &ruleset.RuleSet{}, nil
	}
	readable := map[string]ruleOutline{}
	e.addReadableRules(ctx, heir.Base(), readable)
	var rules []ruleOutline
	for _, r := range heir.RuleSet().Rules {
		source, ok := readable[r.ID]
		if !ok {
			r.Keywords = nil
		}
		rule := outlineRule(&r, -1, source.Written)
		rule.HasFiles, rule.Locked = source.HasFiles, !ok
		if rule.Written["builtin"] != r.ID {
			rule.Written["id"] = r.ID
		}
		rules = append(rules, rule)
	}
	return heir.Base().RuleSet(), rules
}

// addReadableRules finds how the rules of a base and of its own bases are written, by their ids when inherited.
func (e editor) addReadableRules(ctx context.Context, base *engine.Engine, found map[string]ruleOutline) {
	if base == nil {
		return
	}
	e.addReadableRules(ctx, base.Base(), found)
	src, public := e.rules.SourceOf(base)
	tree, err := splice.Read(src.Text)
	written := writtenRules(tree)
	for i, r := range base.Own().Rules {
		id := r.InheritedID(base.Name())
		delete(found, id)
		if err == nil && (public || access.From(ctx).Sees(base.Name())) {
			found[id] = ruleOutline{Written: written[i], HasFiles: len(src.Files) > 0}
		}
	}
}
