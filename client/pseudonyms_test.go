package client

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/moderatord/moderatord/e2e/test"
)

const pseudonymRules = `extends: shop
rules:
- {id: phones, builtin: pii, types: [phone], action: pseudonymize}
- {id: rooms, regex: ['room \w+"\w+'], action: pseudonymize, scope: [input]}
`

func startPseudonymizing(t *testing.T) (*Client, Chat) {
	server, c := start(t)
	server.Publish("shop", "rules: [{builtin: dsml}, {id: fraud, keywords: [代开发票]}]\nreview: {max_retries: 1}")
	server.Publish("private", pseudonymRules)
	return c, Chat{RuleSet: "private", Pseudonyms: map[string]string{}}
}

func TestToolsAndUsersGetValuesAndTheModelPlaceholders(t *testing.T) {
	c, chat := startPseudonymizing(t)
	input := test.Must(c.CheckInput(t.Context(), `Call `+phone+` from room a"b`, chat))
	expect(t, []string{input.Text, input.Bases[0].GetRuleSet()}, []string{"Call [PHONE_1] from [VALUE_1]", "shop"})
	expect(t, test.Must(c.CheckInput(t.Context(), "No, 13987654321", chat)).Text, "No, [PHONE_2]")
	chat.History = []Message{{Role: "user", Text: input.Text}}

	drafts := []Message{{Text: "代开发票 [PHONE_1]"}, {
		Text:      "Calling [PHONE_1]." + dsmlCall("dial", "to", "[PHONE_2]"),
		ToolCalls: []ToolCall{{Name: "dial", Arguments: `{"from":"[VALUE_1]"}`}},
	}}
	var seen, ran []string
	reply := test.Must(c.Review(t.Context(), func(_ context.Context, messages []Message) (Message, error) {
		seen = append(seen, fmt.Sprint(messages))
		return drafts[len(seen)-1], nil
	}, nil, chat))
	expect(t, []string{reply.Text, reply.Message.Text}, []string{"Calling " + phone + ".", "Calling [PHONE_1]."})

	messages := test.Must(c.RunTools(t.Context(), reply, Tools{"dial": func(_ context.Context, arguments string) (string, error) {
		ran = append(ran, arguments)
		return arguments, nil
	}}, chat))
	expect(t, sameJSON(ran[0], `{"from":"room a\"b"}`) && sameJSON(ran[1], `{"to":"13987654321"}`), true)
	expect(t, []string{messages[0].ToolCalls[0].Arguments, messages[1].Text}, []string{`{"from":"[VALUE_1]"}`, `{"from":"[VALUE_1]"}`})

	shown, streamed, err := drain(c.Stream(t.Context(), chunksOf("Now [PHO", "NE_2]."), chat))
	expect(t, []any{shown, streamed.Text, streamed.Message.Text, err}, []any{"Now 13987654321.", "Now 13987654321.", "Now [PHONE_2].", nil})
	for _, value := range []string{phone, "13987654321", "room a"} {
		if history := fmt.Sprint(seen, reply.Message, messages); strings.Contains(history, value) {
			t.Errorf("the model gets %q in %s", value, history)
		}
	}
}

func TestChecksAtOnceNeverShareAPlaceholder(t *testing.T) {
	c, chat := startPseudonymizing(t)
	placeholders := make([]string, 8)
	var checks sync.WaitGroup
	for i := range placeholders {
		checks.Go(func() { placeholders[i] = test.Must(c.CheckInput(t.Context(), fmt.Sprint("1398765432", i), chat)).Text })
	}
	checks.Wait()
	for i, placeholder := range placeholders {
		expect(t, chat.Pseudonyms[placeholder], fmt.Sprint("1398765432", i))
	}
}

func TestShortValueCountsOnlyAsAWord(t *testing.T) {
	c, chat := startPseudonymizing(t)
	chat.Pseudonyms = map[string]string{"[VALUE_1]": "Ann", "[VALUE_10]": "10"}
	expect(t, test.Must(c.CheckToolResult(t.Context(), "search", "Annual fee 2100 for Ann", chat)).Text, "Annual fee 2100 for [VALUE_1]")
	const written = "Annual fee 2100 for room [VALUE_10]B"
	expect(t, test.Must(c.CheckOutput(t.Context(), Message{Text: written}, chat)).Message.Text, written)
}
