package review

import (
	"cmp"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/ruleset"
	"github.com/moderatord/moderatord/internal/text/fold"
)

// wording is the default texts in one language.
type wording struct {
	instruction, failure, internalError string
	comma, semicolon                    string
	// avoid is the guidance of a rule that has no entry in guidance.
	avoid    string
	guidance map[ruleset.Matcher]string
}

var english = wording{
	instruction: "Your last reply was not sent, because it breaks this service's rules:\n{review_comment}\n\n" +
		"Answer my previous message again with that put right, as helpfully as you can and in the same voice. " +
		"Write only the new reply, and do not mention this note or the earlier draft.",
	failure:       "Sorry, I couldn't find a suitable answer to that. Could you ask it another way?",
	internalError: "Sorry, I can't answer right now. Please try again in a moment.",
	comma:         ", ",
	semicolon:     "; ",
	avoid:         `Leave out "{trigger_word}", and do not say the same in other words or spellings.`,
	guidance: map[ruleset.Matcher]string{
		ruleset.MatcherRequire: "The reply must match this regular expression: {trigger_word}",
		ruleset.MatcherJudge:   "Put right what the reviewer found: {reason}",
	},
}

var chinese = wording{
	instruction: "你上一条回复不符合本服务的规则，没有发出：\n{review_comment}\n\n" +
		"请改正这些问题，重新回答我之前的消息，尽量给出有用的内容，并保持原来的口吻。只写新的回复，不要提到这条说明或之前的草稿。",
	failure:       "抱歉，这个问题我没能想出合适的回答，可以换个问法吗？",
	internalError: "抱歉，我暂时无法回答，请稍后再试。",
	comma:         "、",
	semicolon:     "；",
	avoid:         "不要出现“{trigger_word}”，也不要换一种说法或写法表达同样的内容。",
	guidance: map[ruleset.Matcher]string{
		ruleset.MatcherRequire: "回复必须匹配这个正则表达式：{trigger_word}",
		ruleset.MatcherJudge:   "请改正审核发现的问题：{reason}",
	},
}

func (w *wording) guidanceFor(r *ruleset.Rule) string {
	return cmp.Or(r.Builtin.Guidance.In(w == &chinese), w.guidance[r.Matcher], w.avoid)
}

// wordingFor follows the user's last message, or else the reply.
func wordingFor(m decision.Message) *wording {
	text := m.Text
	if at := lastUserTurn(m.History); at >= 0 {
		text = cmp.Or(m.History[at].Text, text)
	}
	if fold.MostlyChinese(text) {
		return &chinese
	}
	return &english
}
