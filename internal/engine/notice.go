package engine

import (
	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/text/fold"
)

type wording struct{ english, chinese string }

var (
	rewriteNotice = wording{"[This content was filtered.]", "[此内容已被过滤]"}
	blockNotices  = map[decision.Stage]wording{
		decision.StageInput:      {"Sorry, I can't help with that message.", "抱歉，这条消息我无法处理。"},
		decision.StageOutput:     {"Sorry, I can't give that reply.", "抱歉，这条回复无法显示。"},
		decision.StageToolCall:   {"This tool call was blocked.", "此工具调用已被拦截。"},
		decision.StageToolResult: {"This tool result was blocked.", "此工具结果已被拦截。"},
	}
)

// notice returns what stands in for a message when its rule names nothing.
func notice(m *decision.Message, verdict decision.Verdict) string {
	w := rewriteNotice
	if verdict == decision.VerdictBlock {
		w = blockNotices[m.Stage]
	}
	if fold.MostlyChinese(m.Text) {
		return w.chinese
	}
	return w.english
}
