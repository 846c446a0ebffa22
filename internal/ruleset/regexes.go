package ruleset

import (
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/text/yamlread"
)

var (
	classTakenForList = i18n.Define("CLASS_TAKEN_FOR_LIST",
		"{key} [{regex:.60s}] is read as a list, without its brackets; put 'single quotes' around it",
		"{key} 的 [{regex}] 被当成了列表，请给它加上英文单引号。")
	backspaceInRegex = i18n.Define("BACKSPACE_IN_REGEX",
		`in double quotes \b is a backspace; put 'single quotes' around the regex, or write \\b`, `双引号里的 \b 是退格符。请给正则加英文单引号，或写成 \\b。`)
	lineBreakInRegex = i18n.Define("LINE_BREAK_IN_REGEX",
		"the line breaks of this block would be part of the regex; give each regex a line of its own, as - 'one'",
		"这里的换行会成为正则的一部分。请每行写一个正则，如 - 'one'。")
)

var (
	// classBody is what is left of [0-9] or [。！？] once YAML has taken it for a list.
	classBody = regexp.MustCompile(`^\^?(?:(?:\w-\w|\p{Han}-\p{Han}|\\u\w{4}-\\u\w{4})+|[。！？，、；：…～~]{2,})$`)
	// backspace is what double quotes make of \b. It may still end a range.
	backspace = regexp.MustCompile(`(?:^|[^-])\x08`)
)

// regexes reads a list of regexes with read. It refuses those that YAML has
// turned into others, which would compile and then miss what they were meant for.
func (s *section) regexes(key string, read func(key string) []Entry) []Entry {
	list := s.Node(key)
	if list == nil || s.OverLimit() {
		return nil
	}
	for _, item := range yamlread.ItemsOf(list) {
		isBlock := item.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0
		if isBlock {
			item.Value = strings.TrimRight(item.Value, "\n")
		}
		switch {
		case list.Style&yaml.FlowStyle != 0 && len(list.Content) == 1 && item.Style == 0 && classBody.MatchString(item.Value):
			s.Problem(item.Line, classTakenForList.With(key, item.Value))
		case item.Style&yaml.DoubleQuotedStyle != 0 && backspace.MatchString(item.Value):
			s.Problem(item.Line, backspaceInRegex.With())
		case isBlock && strings.Contains(item.Value, "\n"):
			s.Problem(item.Line, lineBreakInRegex.With())
		}
	}
	return read(key)
}
