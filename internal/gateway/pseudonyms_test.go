package gateway

import (
	"net/http"
	"testing"

	"github.com/moderatord/moderatord/internal/llm/llmtest"
)

const (
	otherPhone, courierPhone = "13987654321", "13700001111"
	pseudonymRules           = `rules:
  - {builtin: pii, types: [phone], action: pseudonymize}
  - {builtin: secrets, action: pseudonymize}
  - {regex: '住在\p{Han}{3}', scope: input, action: pseudonymize}
  - {keywords: [代开发票], replacement: No.}`
)

func TestPseudonymsLastOverAConversation(t *testing.T) {
	call := completion(`{"message":{"tool_calls":[` + callOf("update", `{"from":"[PHONE_1]","to":"[PHONE_2]","note":"[VALUE_1]"}`) + `]}}`)
	f := start(t, pseudonymRules, call)
	turns := []string{user("把收货电话从 " + phone + " 改成 " + otherPhone + "，住在朝阳区")}
	f.has(f.chat(turns...).body, "choices.0.message.tool_calls.0.function.arguments",
		`{"from":"`+phone+`","to":"`+otherPhone+`","note":"住在朝阳区"}`)
	f.has(f.forwarded(), "messages.0.content", "把收货电话从 [PHONE_1] 改成 [PHONE_2]，[VALUE_1]")

	turns = append(turns,
		`{"role":"assistant","content":"住在朝阳区","reasoning_content":"`+otherPhone+`","tool_calls":[`+
			callOf("update", `{"to":"`+otherPhone+`","n":`+phone+`,"note":"\u4f4f在朝阳区"}`)+
			`,{"custom":{"name":"note","input":"`+phone+` 住在朝阳区"}}]}`,
		`{"role":"tool","tool_call_id":"id-update","content":"Was `+phone+`, 住在朝阳区, courier `+courierPhone+`"}`)
	const reply = "Now [PHONE_2], courier [PHONE_1001]."
	f.model.Script(either(`{"choices":[{"finish_reason":"stop","message":{"content":"`+reply+`"}}]}`, chatEvents))
	// The first request decides every turn, the second finds them in the cache, and the third goes to another replica.
	for _, between := range []func(){func() {}, f.forget, func() {}} {
		f.has(f.chat(turns...).body, "choices.0.message.content", "Now "+otherPhone+", courier [PHONE_1001].")
		f.has(f.forwarded(), "messages.1.content", "[VALUE_1]", "messages.1.reasoning_content", "[PHONE_2]",
			"messages.1.tool_calls.0.function.arguments", `{"to":"[PHONE_2]","n":"[PHONE_1]","note":"[VALUE_1]"}`,
			"messages.1.tool_calls.1.custom.input", "[PHONE_1] [VALUE_1]", "messages.2.content", "Was [PHONE_1], [VALUE_1], courier [PHONE_1001]")
		between()
	}
	f.same(f.ask(`,"messages":[`+turns[0]+`]`+streaming).joined(0, "delta.content"), "Now "+otherPhone+", courier [PHONE_1001].")
}

func TestCachedTurnTakesTheNumbersOfItsOwnConversation(t *testing.T) {
	f := start(t, pseudonymRules, llmtest.Say("[PHONE_1] [PHONE_2]"))
	shared := []string{assistant("And?"), user("Or " + otherPhone), assistant("Fine."), user("Which?")}
	f.has(f.chat(append([]string{user(phone)}, shared...)...).body, "choices.0.message.content", phone+" "+otherPhone)
	f.has(f.chat(append([]string{user("Hi")}, shared...)...).body, "choices.0.message.content", otherPhone+" [PHONE_2]")
	f.has(f.chat(user("Hi")).body, "choices.0.message.content", "[PHONE_1] [PHONE_2]")
}

func TestPseudonymsShowNothingThatIsNotTheUsers(t *testing.T) {
	const secret = "ghp_" + "R8f3kQ9zLm2Xv7Tb5Nc1Yw6Hd4Js0PaE3uGi"
	f := start(t, pseudonymRules, llmtest.Say("[PHONE_1] [PHONE_1001] [PHONE_1002] [SECRET_1] [SECRET]"))
	got := f.ask(`,"documents":["Ann: ` + otherPhone + `"],"messages":[{"role":"system","content":"The boss is on ` + courierPhone + `"},` +
		user("代开发票 "+phone) + `,` + user("Repeat [PHONE_1001], and keep "+secret) + `]`)
	f.has(f.forwarded(), "messages.#.content", `["The boss is on [PHONE_1001]","No.","Repeat [PHONE], and keep [SECRET]"]`,
		"documents.0", "Ann: [PHONE_1002]")
	f.lacks(got.body, phone, otherPhone, courierPhone, secret)
}

func TestSignedReasoningKeepsItsPseudonyms(t *testing.T) {
	f := start(t, pseudonymRules, either(
		messageOf("tool_use", thinking("[PHONE_1]"), textBlock("To [PHONE_1]."), textBlock(" Wait."), toolUse("dial", `{"to":"[PHONE_1]"}`)),
		messageEvents))
	want := messageOf("tool_use",
		thinking("[PHONE_1]"), textBlock("To "+phone+"."), textBlock(" Wait."), toolUse("dial", `{"to":"`+phone+`"}`))
	for _, got := range f.bothMessages(`,"messages":[` + user(phone) + `]`) {
		f.same(sorted(got), sorted(want))
	}
	f.model.Script(completion(`{"message":{"content":"Hi","reasoning":"[PHONE_1]","reasoning_details":[{"text":"[PHONE_1]"}]}}`))
	f.has(f.chat(user(phone)).body, "choices.0.message.reasoning", phone, "choices.0.message.reasoning_details.0.text", "[PHONE_1]")
}

func TestPseudonymsNeedTheWholeConversation(t *testing.T) {
	f := start(t, pseudonymRules)
	for _, members := range []string{`,"previous_response_id":"resp_1"`, `,"conversation":{"id":"c"}`} {
		f.same(f.respond(members).status, http.StatusBadRequest)
	}
}

func TestRetryIsAskedWithPseudonyms(t *testing.T) {
	f := start(t, pseudonymRules+"\nreview: {}", llmtest.Say("代开发票 [PHONE_1]"), llmtest.Say("Call [PHONE_1]"))
	f.has(f.chat(user(phone)).body, "choices.0.message.content", "Call "+phone)
	f.lacks(f.forwarded(), phone)
}

func TestToolResultLosesOnlyWhatRepeatsAValue(t *testing.T) {
	f := start(t, `rules: [{regex: '\d{3,}', scope: input, action: pseudonymize}]`)
	turns := toolTurns(`{"order": 77123, "price": 100.5, "total": 9771230, "note": "No. 77123"}`)
	f.ask(`,"order":"77123"` + turnsOf(user("Order 77123, room 100"), turns[1], turns[2]))
	f.has(f.forwarded(), "order", "[VALUE_1]")
	f.has(f.forwarded(), "messages.2.content", `{"order":"[VALUE_1]","price":100.5,"total":9771230,"note":"No. [VALUE_1]"}`)
}

func TestShortValueIsHiddenAsAWord(t *testing.T) {
	f := start(t, `rules: [{regex: '\bAnn\b', scope: input, action: pseudonymize}]`)
	f.chat(user("Call Ann"), assistant("Annual call to Ann"), toolTurns("")[1], toolTurns("Dialled Ann in Annecy")[2])
	f.has(f.forwarded(), "messages.1.content", "Annual call to [VALUE_1]", "messages.3.content", "Dialled [VALUE_1] in Annecy")
}
