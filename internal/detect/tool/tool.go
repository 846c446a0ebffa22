// Package tool checks a tool call against a tool rule.
//
// Wherever a tool runner might read a name or a key more loosely than it was
// written, what denies is matched loosely and what allows is matched exactly.
package tool

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/ruleset"
	"github.com/moderatord/moderatord/internal/text/fold"
	"github.com/moderatord/moderatord/internal/text/jsondoc"
	"github.com/moderatord/moderatord/internal/text/match"
)

var (
	notAllowed = i18n.Define("TOOL_NOT_ALLOWED", "the tool is not among those allowed", "此工具不在允许的名单中")
	denied     = i18n.Define("TOOL_DENIED", "the tool is denied", "此工具已被禁止")
	oneString  = i18n.Define("ARGUMENTS_ONE_STRING", "the arguments are one string, not an object", "参数是一个字符串，而不是对象")
	missing    = i18n.Define("ARGUMENT_MISSING", "a required argument is missing", "缺少必需的参数")
	outOfRange = i18n.Define("ARGUMENT_OUT_OF_RANGE",
		"the argument is not a number from {min} to {max}", "参数不是 {min} 到 {max} 之间的数字")
)

const category = "tool"

// Rule is a compiled tool rule.
type Rule struct {
	spec           ruleset.Tool
	names, allowed *regexp.Regexp
	argument       string
	// conditions hit on a value's text.
	conditions []detect.Detector
}

// New compiles a rule. The conditions are its regex and require patterns.
func New(spec ruleset.Tool, conditions []detect.Detector) *Rule {
	r := &Rule{spec: spec, conditions: conditions, argument: plainPath(spec.Argument)}
	if len(spec.Allow) > 0 {
		r.allowed = wildcards("^", spec.Allow, fold.Raw)
	}
	if len(spec.Names) > 0 {
		r.names = wildcards(`(?:^|__|[:./])`, spec.Names, fold.Full)
	}
	return r
}

func wildcards(prefix string, patterns []string, mode fold.Mode) *regexp.Regexp {
	branches := make([]string, len(patterns))
	for i, pattern := range patterns {
		branches[i] = strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(mode.Fold(pattern)))
	}
	return regexp.MustCompile("(?s)" + prefix + "(?:" + strings.Join(branches, "|") + ")$")
}

var index = regexp.MustCompile(`\[\d*\]`)

// plainPath drops what does not tell arguments apart: case and list positions.
// A path that was cut short stands for the argument that it lies in.
func plainPath(path string) string {
	path = strings.TrimSuffix(path, jsondoc.Ellipsis)
	return strings.TrimPrefix(fold.Caseless.Fold(index.ReplaceAllString(path, "")), ".")
}

// Find implements detect.Detector, for a call's structure.
func (r *Rule) Find(s *detect.Subject) []detect.Hit {
	name := s.Call.Name
	switch {
	case r.allowed != nil:
		if !r.allowed.MatchString(name) {
			return []detect.Hit{hit(strings.Join(r.spec.Allow, ", "), notAllowed.With())}
		}
	case r.names != nil && !r.names.MatchString(strings.TrimSpace(fold.Full.Fold(name))):
	case r.argument == "":
		return []detect.Hit{hit(strings.Join(r.spec.Names, ", "), denied.With())}
	default:
		return r.findInArgument(s.Call.Arguments, s.Budget)
	}
	return nil
}

func (r *Rule) findInArgument(arguments *jsondoc.Document, budget *match.Budget) []detect.Hit {
	if all := arguments.Values; len(all) == 1 && all[0].Parent == nil && all[0].Kind == jsondoc.String {
		// Some runners decode such a string again, or take it for the only argument.
		return []detect.Hit{hit(r.spec.Argument, oneString.With())}
	}
	var hits []detect.Hit
	present := false
	for i := range arguments.Values {
		value := &arguments.Values[i]
		if value.IsKey {
			continue
		}
		if path := plainPath(value.Path()); path != r.argument && !strings.HasPrefix(path, r.argument+".") {
			continue
		}
		present = true
		for _, found := range r.findInValue(value.Text, budget) {
			if found.Start == found.End {
				found.Start, found.End = 0, len(value.Text)
			}
			found.Start, found.End = value.RawSpan(found.Start, found.End)
			hits = append(hits, found)
		}
	}
	if !present && len(r.spec.Require) > 0 {
		hits = append(hits, hit(r.spec.Argument, missing.With()))
	}
	return hits
}

func (r *Rule) findInValue(text string, budget *match.Budget) []detect.Hit {
	var hits []detect.Hit
	subject := &detect.Subject{Text: fold.NewText(text), Stage: decision.StageToolCall, Budget: budget}
	for _, condition := range r.conditions {
		hits = append(hits, condition.Find(subject)...)
	}
	if r.spec.Bounded() {
		// Written this way round, NaN is outside too.
		if n, err := strconv.ParseFloat(text, 64); err != nil || math.IsInf(n, 0) || !(n >= r.spec.Min && n <= r.spec.Max) {
			hits = append(hits, hit(r.spec.Argument, outOfRange.With(r.spec.Min, r.spec.Max)))
		}
	}
	return hits
}

func hit(entry string, reason i18n.Text) detect.Hit {
	const longestEntry = 200
	return detect.Hit{Score: 1, Label: &detect.Label{Entry: fmt.Sprintf("%.*s", longestEntry, entry), Category: category, Reason: reason}}
}
