package dsml

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// markup writes « and » as the starts of an opener and a closer.
var markup = strings.NewReplacer("«", "<｜DSML｜", "»", "</｜DSML｜").Replace

const search = "«tool_calls>\n«invoke name=\"search\">\n«parameter name=\"q\" string=\"true\">tea»parameter>\n»invoke>\n»tool_calls>"

func wrap(body string) string {
	return `«tool_calls>«invoke name="f">` + body + `»invoke>»tool_calls>`
}

func describe(calls []Call) string {
	var all string
	for _, call := range calls {
		all += call.Name + call.Arguments
	}
	return all
}

var cases = []struct{ name, text, prose, calls string }{
	{"prose on both sides", "好。\n\n" + search + "\n\nDone.", "好。\n\nDone.", `search{"q":"tea"}`},
	{"two blocks", "a " + search + " b " + search, "a b", `search{"q":"tea"}search{"q":"tea"}`},
	{"V4.1", `« calls>« invoke name="a::b">» invoke>« invoke name="c"/>» calls>`, "", "a::b{}c{}"},
	{"verbatim", wrap("«parameter name=\"z\" string=\"true\"> <a> &amp;\n<|»parameter>"), "", `f{"z":" <a> &amp;\n<|"}`},
	{"typed", wrap(`«parameter name="z" string="false">[1, 1e400]»parameter>«parameter name="a" type="boolean"> true »parameter>«parameter ` +
		`name="n" type="null">»parameter>«parameter name='s' type=string>7»parameter>`), "", `f{"z":[1,1e400],"a":true,"n":null,"s":"7"}`},
	{"JSON body", wrap("\n{\"a\": \"<\"}\n"), "", `f{"a":"<"}`},
	{"bad JSON body", wrap(`{"a": }`), "", ""},
	{"bad JSON value", wrap(`«parameter name="a" string="false">yes»parameter>`), "", ""},
	{"wrong type", wrap(`«parameter name="a" type="number">"1"»parameter>`), "", ""},
	{"value that adds a key", wrap(`«parameter name="a" string="false">1,"b":2»parameter>`), "", ""},
	{"repeated parameter", wrap(`«parameter name="a">1»parameter>«parameter name="a">2»parameter>`), "", ""},
	{"repeated attribute", wrap(`«parameter name="a" name="b">1»parameter>`), "", ""},
	{"misspelt parameter", wrap(`«param name="a">»param>`), "", ""},
	{"unclosed parameter", wrap(`«parameter name="a">1`) + " after", " after", ""},
	{"invoke inside a value", wrap(`«parameter name="a">«invoke name="g">»invoke>»parameter>`), "", ""},
	{"no wrapper", `a «invoke name="f">«parameter name="a">1»parameter>»invoke> b`, "a b", ""},
	{"misspelt wrapper", `a «toolcalls>«invoke name="f">»invoke>»toolcalls> b`, "a b", ""},
	{"unclosed wrapper", "a «tool_calls>«invoke name=\"f\">»invoke>\nb", "a\nb", ""},
	{"stray closers", "a\n»parameter>\n»invoke>\n»tool_calls> b", "a b", ""},
	{"cut tag, then prose", "a «invoke name=\"f\nSorry, no.", "a\nSorry, no.", ""},
	{"cut attribute, then prose", "a «parameter na\n\nSorry, no.", "a\n\nSorry, no.", ""},
	{"cut tag, then prose on its line", "a «invoke Sorry, no. «tool_c抱歉", "a Sorry, no.抱歉", ""},
	{"cut JSON value, then prose", "«invoke name=\"f\">«parameter name=\"a\" string=\"false\">[1]\nSorry.", "\nSorry.", ""},
	{"mentioned tags", "Use `«invoke name=\"f\">` and `«parameter name=\"a\">` here.", "Use `` and `` here.", ""},
	{"marker around markup", "a <｜DS »x>ML｜tool_calls>", "aML｜tool_calls>", ""},
}

func TestMarkupIsRemovedAndCallsAreRead(t *testing.T) {
	bars := []string{"｜DSML｜", "｜｜DSML｜｜", "|DSML|", "||DSML||", " | DSML | ", " | | DSML | | ", "‖DSML‖"}
	for _, c := range cases {
		for _, bar := range bars {
			text := strings.ReplaceAll(markup(c.text), "｜DSML｜", bar)
			if prose, _, calls := Parse(text); prose != c.prose || describe(calls) != c.calls {
				t.Errorf("%s with %q: got %q and %s", c.name, bar, prose, describe(calls))
			}
			checkPromises(t, text, 1)
		}
	}
}

func TestProseIsUntouched(t *testing.T) {
	for _, text := range []string{
		"", "DSML uses ｜DSML｜ marks. ", "a < b || c <| d |> e <", "<DSML>", "<｜User｜>", "| < | DSML | markup |", "f <| DSML |> g", "f <| DS",
	} {
		if prose, removed, _ := Parse(text); prose != text || removed != nil {
			t.Errorf("%q became %q", text, prose)
		}
		checkPromises(t, text, 1)
	}
	if n := testing.AllocsPerRun(10, func() { Parse("if a < b, 就用 <|x|> 和 DSML") }); n != 0 {
		t.Errorf("plain text took %v allocations", n)
	}
}

func TestBlockCutAnywhereLeavesOnlyProse(t *testing.T) {
	block := markup(search)
	for end := range block {
		if end < len("<｜") {
			continue
		}
		if prose, _, calls := Parse("Hi.\n" + block[:end]); prose != "Hi." || calls != nil {
			t.Errorf("cut to %q: got %q and %v", block[:end], prose, calls)
		}
	}
}

func TestOnlyPossibleMarkupIsHeld(t *testing.T) {
	var p Parser
	for _, step := range [][2]string{{"Hi there ", "Hi there"}, {"<", ""}, {"b> <｜", " <b>"}, {"DSML｜calls> ", ""}, {"okay", " okay"}} {
		if got := p.Write(step[0]); got != step[1] {
			t.Errorf("after %q: got %q", step[0], got)
		}
	}
}

func TestPromisesHoldForRandomTexts(t *testing.T) {
	parts := strings.Split(markup(`«,»,«,<,</,｜,|, | ,< | DSML | ,DS,ML,DSML, ,`+"\n"+
		`,>,/,",=,{,},1,x,好,na,inv,invoke,calls>,«calls>,»calls>,«invoke name="f">,»invoke>,«parameter `+
		`name="a">,«parameter name="b" string="false">,»parameter>,`+search), ",")
	random := rand.New(rand.NewPCG(5, 5))
	for range 30000 {
		var text string
		for range random.IntN(14) {
			text += parts[random.IntN(len(parts))]
		}
		checkPromises(t, text, 1+random.IntN(9))
	}
}

func hostileTexts(size int) map[string]string {
	texts := map[string]string{}
	for _, prefix := range []string{"", "«invoke ", `«invoke name="f">«parameter name="a" string="false">`} {
		for _, unit := range []string{"<", " ", "<｜DSM", "a", "n ", "[", "«", `«invoke name="f">{`} {
			texts[prefix+unit] = markup(prefix) + strings.Repeat(markup(unit), size/len(markup(unit)))
		}
	}
	return texts
}

func TestHostileTextsKeepThePromises(t *testing.T) {
	for _, text := range hostileTexts(1 << 15) {
		checkPromises(t, text, 1)
	}
}

func BenchmarkHostileStream(b *testing.B) {
	for name, text := range hostileTexts(1 << 20) {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				stream(text, 1)
			}
		})
	}
}

func FuzzParser(f *testing.F) {
	for _, c := range cases {
		f.Add(markup(c.text), uint8(2))
	}
	f.Fuzz(func(t *testing.T, text string, size uint8) { checkPromises(t, text, int(size)+1) })
}

func stream(text string, size int) (string, *Parser) {
	var p Parser
	var prose strings.Builder
	for at := 0; at < len(text); at += size {
		prose.WriteString(p.Write(text[at:min(at+size, len(text))]))
	}
	return prose.String() + p.Close(), &p
}

func checkPromises(t *testing.T, text string, pieceSize int) {
	t.Helper()
	prose, removed, calls := Parse(text)
	streamed, p := stream(text, pieceSize)
	if streamed != prose || !slices.Equal(p.Removed(), removed) || !slices.Equal(p.Calls(), calls) {
		t.Fatalf("%q: streamed %q, whole %q", text, streamed, prose)
	}
	var rest strings.Builder
	at := 0
	for _, span := range removed {
		rest.WriteString(text[at:span.Start])
		at = span.End
	}
	if rest.String()+text[at:] != prose {
		t.Fatalf("%q minus %v is not %q", text, removed, prose)
	}
	if again, _, _ := Parse(prose); again != prose && strings.ToValidUTF8(text, "") == text {
		t.Fatalf("%q left markup: %q", text, prose)
	}
	for _, call := range calls {
		if !json.Valid([]byte(call.Arguments)) || call.Arguments[0] != '{' || text[call.Start] != '<' || text[call.End-1] != '>' {
			t.Fatalf("%q gave %+v", text, call)
		}
	}
}
