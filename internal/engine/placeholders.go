package engine

import (
	"regexp"
	"strings"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/detect/tool"
)

var editAroundNotice = decision.Wording{
	En: "This tool call was blocked: it would save a placeholder, such as [SECRET], over the real value that it hides. " +
		"Edit around that value instead, and leave the lines that hold a placeholder as they are in the file.",
	Zh: "此工具调用已被拦截：它会把 [SECRET] 之类的占位符写进文件，覆盖被隐藏的真实值。请只修改其他部分，不要改写含有占位符的行。",
}

var bracketedName = regexp.MustCompile(`^\[([^\[\]]+)\]$`)

// placeholderNames returns what the rule's masks have between their brackets.
// Masks of another form, such as stars, cannot be told from ordinary text.
func (r *rule) placeholderNames() []string {
	if r.Replacement != nil {
		if found := bracketedName.FindStringSubmatch(*r.Replacement); found != nil {
			return found[1:]
		}
	} else if r.builtin.Placeholders != nil {
		return r.builtin.Placeholders(r.Rule)
	}
	return nil
}

// guardFiles makes a rule that masks what a model reads also block the calls
// that would save its placeholders.
func (k *linker) guardFiles(r *rule) {
	names := r.placeholderNames()
	if !r.Action.Masks() || len(names) == 0 || !r.Covers(decision.StageInput) && !r.Covers(decision.StageToolResult) {
		return
	}
	guard := r.variant()
	guard.builtin, guard.notice = &detect.Builtin{Reads: detect.Structure, Private: r.builtin.Private}, &editAroundNotice
	guard.Scope, guard.Action = []decision.Stage{decision.StageToolCall}, decision.ActionBlock
	guard.Replacement, guard.Judge, guard.Category = nil, nil, ""
	k.addDetector(guard, tool.SavedPlaceholders(regexp.MustCompile(`\[`+anyOf(names)+`(?:_\d+)?\]`)))
}

func anyOf(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = regexp.QuoteMeta(text)
	}
	return "(?:" + strings.Join(quoted, "|") + ")"
}
