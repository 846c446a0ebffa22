package ruleset

import (
	"cmp"
	"slices"
	"strings"

	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/text/yamlread"
)

var (
	nothingInherited = i18n.Define("NOTHING_INHERITED",
		"the rule has no matcher, and there is no inherited rule to drop; add extends: with the rule set that has it",
		"这条规则没有匹配方式，也没有可关闭的继承规则。请添加 extends，或删除它。")
	notInherited = i18n.Define("NOT_INHERITED",
		"{base:q} has no rule with this id to drop; {hint}", "{base} 里没有同名的规则可以关闭。{hint}")
	removeIt        = i18n.Define("REMOVE_RULE", "remove this one", "请删除这一条。")
	baseNotEnforced = i18n.Define("BASE_NOT_ENFORCED",
		"{base:q} has mode {mode}, so the rules inherited from it do not act", "{base} 的模式是 {mode}，从它继承的规则不会生效。")
	narrowsInherited = i18n.Define("NARROWS_INHERITED",
		"it takes the place of the inherited rule with this id, which also looked for {lost}; give it an id of its own to keep both",
		"它取代了同名的继承规则，而那条规则还会识别 {lost}。要同时保留，请给它另起一个名称。")
)

// Extension is a rule set together with what it inherits.
type Extension struct {
	// Set has the rules that are in force: the base's, and then its own.
	Set *RuleSet
	// Origins gives each rule's index among the base's rules followed by the document's.
	Origins []int
	// Unmatched are the rules that drop an inherited one which is not there.
	Unmatched Problems
	// Notes say what an author might not expect of the base.
	Notes Problems
}

// Extend applies a document to the rules in force under the name in its extends
// key. For one that extends nothing, base is empty.
func Extend(own, base *RuleSet) Extension {
	set := *own
	if own.TrustedUsers == nil {
		set.TrustedUsers = base.TrustedUsers
	}
	if own.Extends.Text != "" && !own.Review.Given {
		set.Review = base.Review
	}
	set.Notice = cmp.Or(own.Notice, base.Notice)
	if !own.Strikes.Given {
		set.Strikes = base.Strikes
	}

	x := Extension{Set: &set}
	all := slices.Concat(base.Rules, own.Rules)
	places := map[string]int{}
	for i := range base.Rules {
		// A rule with no id of its own may be named as rule-1 or as base/rule-1.
		places[all[i].ID] = i
		all[i].inherit(own.Extends.Text, base.Mode)
		places[all[i].ID] = i
		x.Origins = append(x.Origins, i)
	}
	for i, r := range own.Rules {
		at, inherited := places[r.ID]
		switch {
		case inherited && !r.Unnamed && x.Origins[at] == at:
			x.Origins[at] = len(base.Rules) + i
			x.noteNarrowing(&r, &base.Rules[at])
		case r.Matcher == "" && slices.Contains(base.Off, r.ID):
		case r.Matcher == "" && own.Extends.Text == "":
			x.Unmatched = append(x.Unmatched, Problem{Line: r.Line, Rule: r.ID, Message: nothingInherited.With()})
		case r.Matcher == "":
			hint := removeIt.With()
			if len(base.Rules) > 0 {
				hint = yamlread.Suggest(r.ID, idsOf(all[:min(len(base.Rules), maxSuggested)]))
			}
			x.Unmatched = append(x.Unmatched, Problem{Line: r.Line, Rule: r.ID, Message: notInherited.With(own.Extends.Text, hint)})
		default:
			x.Origins = append(x.Origins, len(base.Rules)+i)
		}
	}
	set.Off = slices.Clone(base.Off)
	for _, at := range x.Origins {
		if all[at].Disabled {
			set.Off = append(set.Off, all[at].ID)
		}
	}
	x.Origins = slices.DeleteFunc(x.Origins, func(at int) bool { return all[at].Disabled })
	set.Rules = make([]Rule, len(x.Origins))
	for i, at := range x.Origins {
		set.Rules[i] = all[at]
	}
	if base.Mode == ModeShadow || base.Mode == ModeOff {
		x.Notes = append(x.Notes, Problem{Line: own.Extends.Line, Message: baseNotEnforced.With(own.Extends.Text, base.Mode)})
	}
	return x
}

// maxSuggested keeps a message short.
const maxSuggested = 30

// InheritedID returns the id that a rule of base has in the rule sets that extend it.
func (r *Rule) InheritedID(base string) string {
	// Rules with no id are numbered from 1 in every document.
	if r.Unnamed && r.From == "" {
		return base + "/" + r.ID
	}
	return r.ID
}

// inherit makes a copy of a base's rule fit for the rule set that extends it.
func (r *Rule) inherit(base string, mode Mode) {
	r.ID, r.From = r.InheritedID(base), cmp.Or(r.From, base)
	r.Shadow, r.Disabled = r.Shadow || mode == ModeShadow, mode == ModeOff
	// They were tried when the base was published.
	r.Examples = nil
}

func idsOf(rules []Rule) (ids []string) {
	for _, r := range rules {
		ids = append(ids, r.ID)
	}
	return ids
}

// noteNarrowing warns of a builtin that looks for less than the one it replaces,
// since its id is its name unless the author thinks to give it another.
func (x *Extension) noteNarrowing(r, replaced *Rule) {
	if r.Disabled || r.Builtin.Name != replaced.Builtin.Name {
		return
	}
	for _, option := range r.Builtin.Options {
		now, before := r.Settings[option.Key], replaced.Settings[option.Key]
		var lost []string
		for _, c := range option.Choices {
			if option.Kind == SomeOf && now.Values != nil && !now.Has(c.Value) && (before.Values == nil || before.Has(c.Value)) {
				lost = append(lost, c.Value)
			}
		}
		if lost != nil {
			x.Notes = append(x.Notes, Problem{Line: r.Line, Rule: r.ID, Message: narrowsInherited.With(strings.Join(lost, ", "))})
		}
	}
}

func readExtends(s *section) Entry {
	name := s.OptionalText("extends")
	if name == nil {
		return Entry{}
	}
	if err := CheckName(*name); err != nil {
		s.Problem(s.LineOf("extends"), i18n.Of(err))
	}
	return Entry{Text: *name, Line: s.LineOf("extends")}
}
