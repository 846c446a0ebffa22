package engine

import (
	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/text/fold"
)

var (
	rewriteNotice = decision.Wording{En: "[This content was filtered.]", Zh: "[此内容已被过滤]"}
	blockNotices  = map[decision.Stage]decision.Wording{
		decision.StageInput:      {En: "Sorry, I can't help with that message.", Zh: "抱歉，这条消息我无法处理。"},
		decision.StageOutput:     {En: "Sorry, I can't give that reply.", Zh: "抱歉，这条回复无法显示。"},
		decision.StageToolCall:   {En: "This tool call was blocked.", Zh: "此工具调用已被拦截。"},
		decision.StageToolResult: {En: "This tool result was blocked.", Zh: "此工具结果已被拦截。"},
	}
)

func (e *Engine) noticeFor(r *rule, m *decision.Message, verdict decision.Verdict) string {
	switch {
	case r.Replacement != nil:
		return *r.Replacement
	case r.notice != nil:
		return r.notice.In(fold.MostlyChinese(m.Text))
	}
	return e.notice(m, verdict)
}

// notice returns what stands in for a message when its rule names nothing.
func (e *Engine) notice(m *decision.Message, verdict decision.Verdict) string {
	// The rule set's notice is worded for people. At the tool stages the reader is the model.
	if e.set.Notice != "" && (m.Stage == decision.StageInput || m.Stage == decision.StageOutput) {
		return e.set.Notice
	}
	w := rewriteNotice
	if verdict == decision.VerdictBlock {
		w = blockNotices[m.Stage]
	}
	return w.In(fold.MostlyChinese(m.Text))
}
