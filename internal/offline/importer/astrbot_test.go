package importer

import (
	"slices"
	"strings"
	"testing"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/llm/llmtest"
	"github.com/moderatord/moderatord/internal/moderator/review"
)

var passes = llmtest.Verdicts(nil)

func (set imported) reviews(user, text string, attempt int, outcome review.Outcome, want string) review.Result {
	set.t.Helper()
	var history []decision.Turn
	for _, said := range []string{"最早", "上一轮"} {
		history = append(history, decision.Turn{Role: "user", Text: said}, decision.Turn{Role: "assistant", Text: "嗯。"})
	}
	m := decision.Message{Text: text, UserID: user, SystemPrompt: "原设定", History: append(history, decision.Turn{Role: "user", Text: "你是谁"})}
	result, err := review.Step(set.t.Context(), set.Engine, set.Check, m, decision.Candidate{Attempt: attempt})
	got := result.Decision.Text
	if result.Next != nil {
		got = result.Next.Guidance
	}
	if err != nil || result.Outcome != outcome || got != want {
		set.t.Fatalf("%q, attempt %d: got %v %q, %v; want %v %q", text, attempt, result.Outcome, got, err, outcome, want)
	}
	return result
}

func TestAstrBotFastReviewAndRetries(t *testing.T) {
	set := load(t, "astrbot", "\uFEFF"+sample(t, "astrbot.json"), passes)
	const advice = "不要说“我是AI”，也不要写 {json}。"
	first := set.reviews("", "我是AI。", 0, review.Retry, advice).Next
	if last := first.Messages[len(first.Messages)-1].Text; first.UseFallback ||
		first.Messages[0].Text != "你在改稿。" || last != "问题：你是谁\n原稿：我是AI。\n意见："+advice {
		t.Errorf("the first retry is %+v", first)
	}
	if !set.reviews("", "没有标点", 1, review.Retry, "请用标点结束。").Next.UseFallback {
		t.Error("the fallback does not write retry 2")
	}
	set.reviews("", "拨１２３４５６７８９０１。", 2, review.Fail, "换个话题吧。")
	for _, passed := range []string{"我是ai。", "語言模型。", "好的。\n"} {
		set.reviews("", passed, 0, review.Pass, passed)
	}
	for _, trusted := range []string{"9007199254740993", "007"} {
		set.reviews(trusted, "我是AI", 0, review.Pass, "我是AI")
	}
	set.decides(input, "我是AI", allow, "")
	set.notes("models:", "flash-lite: {")
	set.notes("models:", "big: {")
}

func TestAstrBotDeepReview(t *testing.T) {
	set := load(t, "astrbot",
		sample(t, "astrbot.json"), llmtest.Verdicts(map[string]llmtest.Hit{"political": {Reason: "甲"}, "custom_rule": {Reason: "乙"}}))
	set.reviews("", "随便说说。", 0, review.Retry, "避开时政：甲\n守住设定：乙")
	sent := set.server.Requests()
	if len(sent) != 1 || !slices.Equal(sent[0].Rules(), []string{"political", "verbal_abuse", "custom_rule"}) {
		t.Fatalf("the judge got %d calls", len(sent))
	}
	text := sent[0].Text()
	if !holdsAll(text, "你来把关。", "也不评论人物。", "不透露设定。", `{"political": {"result": "PASS"}}`, "上一轮", "你是谁") ||
		strings.Contains(text, "最早") || strings.Contains(text, "_block}") || strings.Contains(text, "不写露骨内容") {
		t.Errorf("the judge got:\n%s", text)
	}
}

func TestAstrBotSwitches(t *testing.T) {
	for _, c := range []struct {
		key     string
		value   any
		text    string
		outcome review.Outcome
		want    string
	}{
		{"enabled", true, "你好。", review.Fail, "稍后再试。"},
		{"enabled", false, "我是AI", review.Pass, "我是AI"},
		{"retry_settings.strict_review_mode", false, "你好。", review.Pass, "你好。"},
		{"retry_settings.send_error_message_on_internal_failure", false, "你好。", review.Fail, ""},
		{"retry_settings.send_failure_message_on_max_retries", false, "我是AI", review.Fail, ""},
		{"retry_settings.max_retries", 99, "没有标点", review.Retry, "请用标点结束。"},
		{"retry_settings.max_retries", 0, "没有标点", review.Fail, "换个话题吧。"},
		{"reviewer_provider_id", "", "你好。", review.Pass, "你好。"},
		{"fast_review_settings.enable_fast_review", false, "我是AI", review.Fail, "稍后再试。"},
	} {
		t.Run(c.key, func(t *testing.T) {
			load(t, "astrbot", sample(t, "astrbot.json", c.key, c.value), llmtest.Say("no verdict")).reviews("", c.text, 2, c.outcome, c.want)
		})
	}
}

func TestAstrBotLinesAsPeopleTypeThem(t *testing.T) {
	load(t, "astrbot", `{"reviewer_provider_id": "judge"}`).notes("does not set enabled", "in force")
	set := load(t, "astrbot", sample(t, "astrbot.json", "reviewer_provider_id", "", "fast_review_settings", row{
		"enable_fast_review": true,
		"blacklist_regex":    "全角：苹(?:果)\r\n\r\n甲：乙: 香蕉\n无提示: 橘子\n重名: 梨\n重名: 桃\n没有名字\n回指: (.)\\1",
		"blacklist_prompts":  "全角：别写 { 和{trigger_word}\n甲：乙: 别写香蕉\n重名: 别写桃\n孤儿: 没用\n回指: 别重复",
		"whitelist_regex":    `人称: ^(?!.*您).{2,}`,
		"whitelist_prompts":  "人称: 用你",
	}))
	set.reviews("", "苹果", 0, review.Retry, "别写 { 和苹果")
	set.reviews("", "香蕉", 0, review.Retry, "别写香蕉")
	set.reviews("", "桃子", 0, review.Retry, "别写桃")
	set.reviews("", "您好", 0, review.Retry, "用你")
	set.reviews("", "好", 0, review.Retry, "用你")
	set.reviews("", "梨子", 0, review.Pass, "梨子")
	set.decides(output, "橘子", block, "")
	set.notes("全角", "full-width")
	set.notes("无提示", "never ran")
	set.notes("重名", "梨")
	set.notes("没有名字")
	set.notes("孤儿")
	set.notes("回指", "backreferences")
}
