package ruleset

import (
	"math"

	"github.com/moderatord/moderatord/internal/decision/i18n"
)

var (
	allowNotAlone = i18n.Define("ALLOW_NOT_ALONE",
		"allow stands alone; make the other keys a second tool rule", "allow 只能单独使用，请把其他设置写成另一条工具规则。")
	noArgument = i18n.Define("CONDITION_WITHOUT_ARGUMENT",
		"a condition needs the argument that it is about; add argument: NAME", "条件需要指明参数，请添加 argument。")
	noCondition = i18n.Define("ARGUMENT_WITHOUT_CONDITION",
		"argument needs a condition; add regex, require, min or max", "argument 需要一个条件，请添加 regex、require、min 或 max。")
	emptyTool = i18n.Define("EMPTY_TOOL_RULE",
		"tool needs name (the tools to deny), allow (the only tools to let through), or an argument with a condition",
		"tool 需要 name（禁止的工具）、allow（仅允许的工具），或带条件的 argument。")
	minAboveMax = i18n.Define("MIN_ABOVE_MAX", "min {min} is above max {max}; swap them", "min（{min}）大于 max（{max}），请对调。")
)

// Tool is the matcher of a rule on tool calls.
type Tool struct {
	// Names are patterns for the tools that the rule is about. With no
	// condition on an argument, calling one of them is a hit.
	Names []string
	// Allow are patterns for the only tools that may be called.
	Allow []string

	// Argument is the path of the values that the conditions below are about.
	Argument string
	// Regex hits on a value that matches, and Require on one that does not.
	Regex, Require []Entry
	// Min and Max are infinite where the rule sets none.
	Min, Max float64
}

// Bounded reports whether the argument must be a number within limits.
func (t *Tool) Bounded() bool { return !math.IsInf(t.Min, 0) || !math.IsInf(t.Max, 0) }

func readTool(rule *section) Tool {
	s := rule.open(rule.Node("tool"), "tool", `{name: "execute_*"}`)
	t := Tool{
		Names:    s.words("name", s.NonEmptyEntries),
		Allow:    s.words("allow", s.NonEmptyEntries),
		Argument: s.Text("argument", ""),
		Regex:    s.regexes("regex", s.NonEmptyEntries),
		Require:  s.regexes("require", s.NonEmptyEntries),
		Min:      s.Number("min", math.Inf(-1)),
		Max:      s.Number("max", math.Inf(1)),
	}
	s.Close()
	conditional := s.Has("regex") || s.Has("require") || s.Has("min") || s.Has("max")
	switch {
	case s.Has("allow") && len(s.Keys) > 1:
		s.Problem(s.Line, allowNotAlone.With())
	case conditional && t.Argument == "":
		s.Problem(s.Line, noArgument.With())
	case s.Has("argument") && !conditional:
		s.Problem(s.LineOf("argument"), noCondition.With())
	case !s.Has("name") && !s.Has("allow") && !conditional:
		s.Problem(s.Line, emptyTool.With())
	case t.Min > t.Max:
		s.Problem(s.LineOf("min"), minAboveMax.With(t.Min, t.Max))
	}
	return t
}
