package gateway

import (
	"encoding/base64"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/moderatord/moderatord/e2e/test"
	"github.com/moderatord/moderatord/internal/text/jsontree"
)

// plant puts a secret in a random place: in a string that is there, or in a new member or its key.
func plant(random *rand.Rand, document, secret string) string {
	root := test.Must(jsontree.Parse([]byte(document)))
	var places []*node
	root.Walk(func(n *node) {
		if n.Kind == jsontree.Object || n.Kind == jsontree.String {
			places = append(places, n)
		}
	})
	place, text := places[random.IntN(len(places))], []string{secret, "Use " + secret + " here"}[random.IntN(2)]
	keys := []string{"new", "reasoning_text", "thinking", "annotations", "data", "url", "note", "status", "logprobs"}
	switch key := keys[random.IntN(len(keys))]; {
	case place.Key == "arguments":
		place.Text = `{"a":"` + text + `"}`
	case place.Kind == jsontree.String:
		place.Text = text
		if slices.Contains(idKeys, place.Key) || slices.Contains(signatureKeys, place.Key) {
			place.Text = "Use " + secret // by itself, it would be an id
		}
	default:
		values := []any{text, []string{text}, object{"id": "card:" + text}, object{text: 1}, []object{{"type": text}}}
		place.Set(key, values[random.IntN(len(values))])
	}
	return string(root.Encode())
}

func chatEvents(reply string) (events []string) {
	choice := gjson.Get(reply, "choices.0")
	send := func(delta string) {
		events = append(events, test.Must(sjson.SetRaw(reply, "choices", `[{"index":0,"delta":`+delta+`}]`)))
	}
	for key, value := range choice.Get("message").Map() {
		for _, piece := range pieces(value.Str) {
			send(`{` + quote(key) + `:` + piece + `}`)
		}
		if value.Type != gjson.String {
			send(`{` + quote(key) + `:` + value.Raw + `}`)
		}
	}
	slices.SortStableFunc(events, func(a, b string) int {
		return strings.Compare(gjson.Get(a, "choices.0.delta.@keys").Raw, gjson.Get(b, "choices.0.delta.@keys").Raw)
	})
	return append(events, test.Must(sjson.Delete(reply, "choices.0.message")), done)
}

// spelled joins the strings that share a key, as a client joins deltas.
func spelled(document string) string {
	byKey, all := map[string]string{}, document
	if root, err := jsontree.Parse([]byte(document)); err == nil {
		root.Walk(func(n *node) {
			byKey[n.Key] += n.Str()
		})
	}
	for _, text := range byKey {
		all += "\n" + text
	}
	return all
}

type sample struct {
	request, reply string
	events         func(string) []string
}

// samples has a request and a reply with many kinds of field, for each path.
func samples() map[string]sample {
	const schema = `"description":"Finds.","parameters":{"type":"object","properties":{"a":{"description":"What"}}}`
	return map[string]sample{
		"/": {
			`{"model":"chat","stop":["a"],"prediction":{"content":"a"},"tools":[{"type":"function","function":{"name":"find",` + schema + `}}],` +
				`"messages":[{"role":"system","content":"Be brief."},` + strings.Join(toolTurns("Ann"), ",") + `,{"role":"assistant",` +
				`"content":"a","reasoning_content":"b","reasoning_details":[{"type":"reasoning.text","text":"b"}]},` +
				`{"role":"user","name":"ann","content":[` + textBlock("Hi") + `,{"type":"resource","resource":{"text":"a"}}]}]}`,
			`{"id":"r1","model":"m","provider":"p","usage":{},"choices":[{"finish_reason":"stop",` +
				`"logprobs":{"content":[{"token":"Hi"}]},"message":{` +
				`"content":"Hi","reasoning":"Hm.","refusal":"No","annotations":[{"url_citation":{"title":"a"}}],` +
				`"reasoning_details":[{"type":"reasoning.text","text":"Hm."}],"tool_calls":[` + callOf("find", "{}") + `]}}]}`,
			chatEvents,
		},
		"/responses": {
			`{"model":"chat","instructions":"Be brief.","metadata":{"a":"b"},"tools":[{"type":"function","name":"find",` + schema + `}],"input":[` +
				user("Hi") + `,` + reasoningItem("Hm.", `,"encrypted_content":"c2ln"`) + `,` + outputMessage(outputText("a")) + `,` +
				functionCall("find", "{}") + `,{"type":"function_call_output","call_id":"id-find","output":[{"type":"input_text","text":"a"}]}]}`,
			responseOf(reasoningItem("Hm.", ""), `{"type":"mcp_call","id":"m","output":"a"}`,
				outputMessage(outputText("Hi"), `{"type":"refusal","refusal":"No"}`), functionCall("find", "{}")),
			responseEvents,
		},
		"/messages": {
			`{"model":"claude","system":[` + textBlock("Be brief.") + `],"tools":[{"name":"find",` + schema + `}],"messages":[` + user("Hi") +
				`,{"role":"assistant","content":[` + thinking("Hm.") + `,` + toolUse("find", `{"a":"b"}`) + `]},{"role":"user","content":[` +
				`{"type":"tool_result","tool_use_id":"id-find","content":[` + textBlock("a") + `]},` + textBlock("Hi") +
				`,{"type":"document","title":"a","source":{"type":"text","data":"b"}}]}]}`,
			messageOf("tool_use", thinking("Hm."), `{"type":"text","text":"Hi","citations":[{"cited_text":"a"}]}`,
				`{"type":"web_search_tool_result","content":[{"title":"a"}]}`, toolUse("find", `{"a":"b"}`)),
			messageEvents,
		},
		"/embeddings": {`{"model":"chat","input":["a","b"],"encoding_format":"float"}`, `{"data":[{"embedding":[1]}],"model":"m"}`, nil},
	}
}

func TestSecretInAnyFieldNeverComesOut(t *testing.T) {
	for path, p := range samples() {
		t.Run(path, func(t *testing.T) {
			const scope = "scope: [input, output, tool_call, tool_result]"
			f := start(t, "rules: [{builtin: secrets, "+scope+"}, {builtin: pii, "+scope+"}]")
			random, answered := rand.New(rand.NewPCG(15, 1)), 0
			const rounds = 150
			for round := range rounds {
				secret := []string{card, "ghp_" + "R8f3kQ9zLm2Xv7Tb5Nc1Yw6Hd4Js0PaE3uGi"}[random.IntN(2)]
				request, reply := plant(random, p.request, secret), p.reply
				if round%3 > 0 {
					request, reply = p.request, plant(random, p.reply, secret)
				}
				streamed := round%3 == 2 && p.events != nil
				f.model.Script(either(reply, p.events))
				before, got := len(f.model.Requests()), f.post(path, test.Must(sjson.Set(request, "stream", streamed)))
				if streamed && got.status == http.StatusOK {
					got.body = got.chunks()
				}
				if len(f.model.Requests()) > before {
					got.body = "[" + got.body + "," + f.forwarded() + "]"
				}
				if strings.Contains(spelled(got.body), secret[4:14]) {
					t.Errorf("request %s\nreply %s\ngave %s", request, reply, got.body)
				}
				if got.status == http.StatusOK && !strings.Contains(got.body, "bad_model_reply") {
					answered++
				}
			}
			if answered < rounds*3/4 {
				t.Errorf("only %d of %d requests were answered", answered, rounds)
			}
		})
	}
}

// damage gives a random value another type, or takes it away.
func damage(random *rand.Rand, document string) string {
	root, err := jsontree.Parse([]byte(document))
	if err != nil {
		return document
	}
	var values []*node
	root.Walk(func(n *node) {
		values = append(values, n)
	})
	value := values[random.IntN(len(values))]
	other := jsontree.New([]any{nil, -1, 1, "", "a", object{}, []any{}, []any{nil}, []object{{}}}[random.IntN(9)])
	value.Kind, value.Text, value.Items = other.Kind, other.Text, other.Items
	if random.IntN(4) == 0 {
		value.Key = "gone"
	}
	return string(root.Encode())
}

func TestDamagedBodyGetsAnAnswerOrAClearError(t *testing.T) {
	for path, p := range samples() {
		t.Run(path, func(t *testing.T) {
			f, random := start(t, shopRules), rand.New(rand.NewPCG(15, 2))
			const rounds = 90
			for round := range rounds {
				request, step := p.request, whole(p.reply)
				switch {
				case round%3 == 0:
					request = damage(random, request)
				case round%3 == 1 || p.events == nil:
					step = whole(damage(random, p.reply))
				default:
					events := p.events(p.reply)
					at := random.IntN(len(events))
					events[at] = damage(random, events[random.IntN(2)*at])
					request, step = test.Must(sjson.Set(request, "stream", true)), streams(events...)
				}
				f.model.Script(step)
				if got := f.post(path, request); got.status == http.StatusInternalServerError || got.body == "" {
					t.Errorf("round %d: got %d %s", round, got.status, got.body)
				}
			}
		})
	}
}

func TestNothingIsSentOnceACheckFails(t *testing.T) {
	f := start(t, shopRules)
	tooMany := `"new":[` + strings.Repeat(`"`+card+`",`, maxItems) + `"a"],"title":"a"`
	for path, p := range samples() {
		reply := strings.NewReplacer(`"title":"a"`, tooMany, `"output":"a"`, tooMany, `"model":"m"}`, tooMany+"}").Replace(p.reply)
		f.model.Script(either(reply, p.events))
		for _, streamed := range []bool{false, p.events != nil} {
			got := f.post(path, test.Must(sjson.Set(p.request, "stream", streamed))).body
			f.lacks(got, card, "id-find", done)
			f.same(strings.Contains(got, "the limit of 50,000 strings"), true)
		}
	}
}

func TestTextCannotPassAsMedia(t *testing.T) {
	f := start(t, shopRules)
	for _, member := range []string{
		`"a":"data:` + card + `;base64,"`, `"source":"https://example.org/?card=` + card + `"`, `"image_url":"http，` + card + `"`,
		`"source":{"url":"https://example.org/?card=` + card + `"}`, `"result":"` + strings.Repeat(card+`\n`, 8) + `"`,
	} {
		f.model.Script(completion(`{"message":{"content":"Hi",` + member + `}}`))
		f.lacks(f.ask(`,"new":{`+member+`}`).body+f.forwarded(), card)
	}
}

func TestLongNumbersAreCheckedUnlessTheyMeasure(t *testing.T) {
	const sent = `{"card":` + card + `,"list":[1,2,` + phone + `,` + card + `,0.5],"order":900000001}`
	const masked = `{"card":"[CARD]","list":[1,2,"[PHONE]","[CARD]",0.5],"order":900000001}`
	const measures = `{"seed":` + card + `,"total_duration":` + phone + `,"usage":{"ticks":` + phone + `},"maximum":` + card + `}`
	const members = `"new":` + sent + `,"metadata":` + sent + `,"measures":` + measures
	f := start(t, shopRules, completion(`{"logprobs":{"a":`+card+`},"message":{"content":"Hi",`+members+`}}`))
	got := f.ask(`,"user":` + phone + `,` + members).body
	for _, holder := range []string{f.forwarded(), gjson.Get(got, "choices.0.message").Raw} {
		f.has(holder, "new", masked, "metadata", masked, "measures", measures)
	}
	f.has(got, "choices.0.logprobs", "")
	f.same(gjson.Get(f.forwarded(), "user").Raw, phone)
}

func TestNumberIsReadWithItsKey(t *testing.T) {
	const others = `"size":` + phone + `,"evalDuration":` + phone + `,"request_id":` + card
	const sent = `"new":{"手机":` + phone + `,"qq":900000001,` + others + `}`
	f := start(t, shopRules+"  - {keywords: ['900000001'], replacement: No.}", completion(`{"message":{"content":"Hi",`+sent+`}}`))
	got := f.ask(`,` + sent).body
	for _, holder := range []string{f.forwarded(), gjson.Get(got, "choices.0.message").Raw} {
		f.has(holder, "new", `{"手机":"[PHONE]","qq":"No.",`+others+`}`)
	}
}

func TestTextFilesAreOpenedAndOtherMediaPass(t *testing.T) {
	f := start(t, shopRules)
	encode := func(content string) string { return base64.StdEncoding.EncodeToString([]byte(content)) }
	photo, pdf := encode("\xff\xd8\xff"+strings.Repeat(card, textLimit)), encode("%PDF-1.4\n"+card)
	for _, c := range []struct{ part, sent, want string }{
		{`{"file":{"file_data":"data:text/csv;base64,@"}}`, encode("名字,卡号\nAnn," + card), encode("名字,卡号\nAnn,[CARD]")},
		{`{"resource":{"blob":"@"}}`, encode("代开发票"), encode("No.")},
		{`{"file":{"file_data":"data:application/pdf;base64,@"}}`, pdf, pdf},
		{`{"input_audio":{"data":"data:audio/webm;codecs=opus,pcm;base64,@"}}`, photo, photo},
		{`{"image_url":{"url":"@"}}`, photo, photo},
	} {
		f.model.Script(completion(`{"message":{"content":"Hi","new":` + strings.Replace(c.part, "@", c.sent, 1) + `}}`))
		got := f.chat(`{"role":"user","content":[` + strings.Replace(c.part, "@", c.sent, 1) + `]}`)
		f.has(f.forwarded(), "messages.0.content.0", strings.Replace(c.part, "@", c.want, 1))
		f.has(got.body, "choices.0.message.new", strings.Replace(c.part, "@", c.want, 1))
	}
}
