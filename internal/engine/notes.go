package engine

import (
	"slices"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/detect/builtins"
	"github.com/moderatord/moderatord/internal/ruleset"
	"github.com/moderatord/moderatord/internal/ruleset/lint"
)

var (
	holdsStream = i18n.Define("HOLDS_STREAM",
		"it needs the whole reply, so it delays a stream until its end", "它需要完整的回复，因此流式回复要等生成完毕才会显示。")
	delaysStream = i18n.Define("DELAYS_STREAM",
		"`{regex:.80s}` can match text of any length, so it delays a stream from where a match could start until that is decided; "+
			"bound it, as in .{0,20}",
		"{regex} 能匹配任意长的文字，会拖慢流式回复。请限定长度，例如 .{0,20}。")
	textsLeftOut = i18n.Define("KNOWN_TEXTS_LEFT_OUT",
		"{count} texts of to_file, such as {text:.60q}, are too short or repetitive to tell from ordinary talk and are left out; "+
			"list such words under keywords",
		"to_file 中有 {count} 条文本（如 {text}）太短或只是重复，会误伤日常对话，已被略过。这类词请改用关键词。")
	modelAbsent = i18n.Define("MODEL_ABSENT",
		"model {model:q} is not configured here, so its name is not checked and no example is put to it",
		"这里没有配置模型 {model}，因此不检查它的名称，也不用它试示例。")
)

// Notes returns what an author should know about a rule set that is valid.
func (e *Engine) Notes() (notes ruleset.Problems) {
	notes = slices.Concat(e.unmatched, e.inheritanceNotes)
	for _, r := range e.rules {
		if r.From != "" {
			continue // the base's author was told
		}
		for _, note := range slices.Concat(lint.Rule(r.Rule), e.streamNotes(r)) {
			notes = append(notes, r.problem(r.Line, note))
		}
		if len(r.shortTexts) > 0 {
			notes = append(notes, r.problem(r.Line, textsLeftOut.With(len(r.shortTexts), r.shortTexts[0])))
		}
		if r.Judge != nil && e.models[r.Judge.Model.Text] == nil {
			notes = append(notes, r.problem(r.Line, modelAbsent.With(r.Judge.Model.Text)))
		}
	}
	for _, note := range lint.MissingBuiltins(e.set, builtins.Catalogue()) {
		notes = append(notes, ruleset.Problem{Message: note})
	}
	return notes
}

func (e *Engine) streamNotes(r *rule) []i18n.Text {
	switch {
	case e.set.Mode == ruleset.ModeOff || !r.Covers(decision.StageOutput):
	case r.holdsWholeReply():
		return []i18n.Text{holdsStream.With()}
	case r.acts() && r.longMatch != "":
		return []i18n.Text{delaysStream.With(r.longMatch)}
	}
	return nil
}
