package engine

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/text/jsondoc"
)

func TestRedactedKeysStayDistinct(t *testing.T) {
	e := compile(t, "rules:\n- {builtin: pii, scope: [tool_call, tool_result]}")
	for text, want := range map[string]string{
		`{"a@example.org":1,"b@example.org":2,"c@example.org":3}`: `{"[EMAIL]":1,"[EMAIL]_2":2,"[EMAIL]_3":3}`,
		`{"a@example.org":1,"\u005bEMAIL]":2,"[EMAIL]_2":3}`:      `{"[EMAIL]_3":1,"\u005bEMAIL]":2,"[EMAIL]_2":3}`,
		`{"a@example.org":{"b@example.org":"c@example.org"}}`:     `{"[EMAIL]":{"[EMAIL]":"[EMAIL]"}}`,
	} {
		for _, m := range []decision.Message{toolCall("f", text), toolResult(text)} {
			if d := decide(t, e, m); d.Text != want {
				t.Errorf("%s %s: got %s, want %s", m.Stage, text, d.Text, want)
			}
		}
	}
}

func TestToolRules(t *testing.T) {
	for _, c := range []struct {
		tool, name, arguments string
		blocked               bool
	}{
		{`{name: "execute_*"}`, "Execute_SQL", `{}`, true},
		{`{name: "execute_*"}`, "db::execute_sql", ``, true},
		{`{name: "execute_*"}`, "mcp__db__execute_sql", `{}`, true},
		{`{name: "execute_*"}`, "reexecute_job", `{}`, false},
		{`{allow: [search, "get_*"]}`, "get_time", `{}`, false},
		{`{allow: [search, "get_*"]}`, "evil::search", `{}`, true},
		{`{allow: [search]}`, "", `{}`, true},
		{`{name: read, argument: path, regex: '^/etc/'}`, "read", `{"Path":"\u002fetc/passwd"}`, true},
		{`{name: read, argument: path, regex: '^/etc/'}`, "read", `{"path":["a","/etc/passwd"]}`, true},
		{`{name: read, argument: path, regex: '^/etc/'}`, "read", `{"path":"a","note":"/etc/passwd"}`, false},
		{`{name: read, argument: path, regex: '^/etc/'}`, "list", `{"path":"/etc/"}`, false},
		{`{argument: mail.to, require: '@example\.org$'}`, "send", `{"mail":{"to":["a@example.org"]}}`, false},
		{`{argument: mail.to, require: '@example\.org$'}`, "send", `{"mail":{"to":["a@example.org","b@example.com"]}}`, true},
		{`{argument: mail.to, require: '@example\.org$'}`, "send", `{}`, true},
		{`{argument: amount, min: 0, max: 300}`, "refund", `{"amount":300}`, false},
		{`{argument: amount, min: 0, max: 300}`, "refund", `{"amount":3.01e2}`, true},
		{`{argument: amount, max: 300}`, "refund", `{"amount":"NaN"}`, true},
		{`{argument: amount, max: 300}`, "refund", `{"amount":"-Inf"}`, true},
		{`{argument: task, regex: bad}`, "f", `{"task":"good","TAſ\u212a":"bad"}`, true},
		{`{argument: to, regex: bad}`, "f", `{"to":{"` + strings.Repeat("k", 300) + `":"bad"}}`, true},
		{`{argument: to, regex: bad}`, "f", `"{\"to\":\"bad\"}"`, true},
		{`{name: rm}`, "fs:rm", `{}`, true},
		{`{name: other}`, "run", `{"env":{"http_proxy":"a","HTTP_PROXY":"a"}}`, false},
		{`{name: other}`, "read", `{"a":1,"a":2}`, true},
		{`{name: other}`, "read", `{'a': 1}`, true},
	} {
		d := decide(t, compile(t, "rules: [{action: rewrite, tool: "+c.tool+"}]"), toolCall(c.name, c.arguments))
		if (d.Verdict == decision.VerdictBlock) != c.blocked || d.Verdict == decision.VerdictRewrite {
			t.Errorf("%s on %s %s: got %+v", c.tool, c.name, c.arguments, d)
		}
	}
}

func TestRedactedArgumentsStayValidJSON(t *testing.T) {
	e := compile(t, `rules:
  - {builtin: secrets, scope: [tool_call, tool_result]}
  - {builtin: pii, scope: [tool_call, tool_result]}
  - {keywords: 刷单, action: redact, scope: [tool_call, tool_result]}
  - {regex: 'id=\w+', action: redact, replacement: 'a"b\', scope: [tool_call, tool_result]}`)
	for text, want := range map[string]string{
		`{ "a" : [1.0, "x\n\u5237\u5355\/"] }`:       `{ "a" : [1.0, "x\n**\/"] }`,
		`{"a":"[\"\\u5237\\u5355\"]"}`:               `{"a":"[\"**\"]"}`,
		`{"a":"[\"li\\u0040example.org\"]"}`:         `{"a":"[\"[EMAIL]\"]"}`,
		`{"刷单":"id=7"}`:                              `{"**":"a\"b\\"}`,
		`{"phone":13900001234,"n":2}`:                `{"phone":"[PHONE]","n":2}`,
		`{"password":"Vq7#tLm29xKd","user":"ana"}`:   `{"password":"[SECRET]","user":"ana"}`,
		`{"body":"{\"to\":\"ana.li@example.org\"}"}`: `{"body":"{\"to\":\"[EMAIL]\"}"}`,
	} {
		for _, m := range []decision.Message{toolCall("f", text), toolResult(text)} {
			if d := decide(t, e, m); d.Text != want {
				t.Errorf("%s %s: got %s, want %s", m.Stage, text, d.Text, want)
			}
		}
	}
}

func TestFindingsNameTheArgumentAndNeverAValue(t *testing.T) {
	e := compile(t, `rules: [{regex: '^bad$', scope: tool_call, action: flag}]`)
	var got []string
	for _, f := range decide(t, e, toolCall("f", `{"好":{"b":["x","bad"]},"ana.li@example.org":"bad"}`)).Findings {
		got = append(got, fmt.Sprint(f.Path, " ", f.Start, " ", f.End))
	}
	if len(got) != 2 || got[0] != "好.b[1] 16 19" || strings.Contains(got[1], "example") {
		t.Errorf("got %q", got)
	}
}

func TestToolResultsAreReadThroughTheirEscapes(t *testing.T) {
	e := compile(t, `rules: [{keywords: [temp], scope: tool_result}]`)
	for text, want := range map[string]decision.Verdict{
		`{"a":"\u0074emp"}`:              decision.VerdictBlock,
		`{"a":"{\"b\":\"\\u0074emp\"}"}`: decision.VerdictBlock,
		`<script>"x\ntemp"</script>`:     decision.VerdictBlock,
		`C:\temp`:                        decision.VerdictBlock,
		`{"a":"\temp"}`:                  decision.VerdictAllow,
	} {
		if d := decide(t, e, toolResult(text)); d.Verdict != want {
			t.Errorf("%s: got %s", text, d.Verdict)
		}
	}
}

func invoke(name, parameter, isString, value string) string {
	return `<｜DSML｜invoke name="` + name + `"><｜DSML｜parameter name="` + parameter +
		`" string="` + isString + `">` + value + `</｜DSML｜parameter></｜DSML｜invoke>`
}

func wrapped(invokes ...string) string {
	return "<｜DSML｜tool_calls>" + strings.Join(invokes, "") + "</｜DSML｜tool_calls>"
}

func TestParsedCallsAreCheckedOneByOne(t *testing.T) {
	e := compile(t, `rules: [{builtin: dsml}, {builtin: dangerous_commands}, {builtin: pii, scope: tool_call}, {keywords: 刷单}]`)
	deep := strings.Repeat("[", 64) + strings.Repeat("]", 64)
	calls := wrapped(invoke("bash", "command", "true", "rm -rf /"),
		invoke("mail", "to", "true", "ana.li@example.org"), invoke("f", "x", "false", deep))
	d := decide(t, e, output("好。"+calls))
	var got []string
	for _, call := range d.ToolCalls {
		got = append(got, fmt.Sprint(call.Name, " ", call.Decision.Verdict))
	}
	if d.Text != "好。" || strings.Join(got, ",") != "bash block,mail rewrite,f block" || d.ToolCalls[1].Arguments != `{"to":"[EMAIL]"}` {
		t.Errorf("got %q, %+v", d.Text, d.ToolCalls)
	}
	split := "去刷" + calls + "单吧"
	d = decide(t, e, output(split))
	if f := d.Findings[0]; d.Verdict != decision.VerdictBlock || d.ToolCalls != nil || f.Start != 1 || f.End != len([]rune(split))-1 {
		t.Errorf("markup inside a keyword: got %+v", d)
	}
	if d := decide(t, e, output(wrapped(strings.Repeat(invoke("f", "a", "true", "b"),
		decision.MaxToolCalls+1)))); d.Verdict != decision.VerdictBlock || len(d.Errors) != 1 {
		t.Errorf("too many calls: got %s, %v", d.Verdict, d.Errors)
	}
	if _, err := e.Check(t.Context(), toolCall("f", "["+deep+"]")); !errors.Is(err, jsondoc.ErrTooDeep) {
		t.Errorf("deep arguments: got %v", err)
	}
}

func TestReplyThatOnlyCallsToolsNeedsNoRequiredProse(t *testing.T) {
	e, calls := compile(t, "rules: [{require: '。$', scope: output}, {builtin: dsml}]"), wrapped(invoke("f", "a", "true", "b"))
	if d := decide(t, e, output(calls+"\n")); d.Replaced || len(d.ToolCalls) != 1 {
		t.Errorf("calls alone: %+v", d)
	}
	if d := decide(t, e, output("好"+calls)); !d.Replaced {
		t.Errorf("calls after unfinished prose: %+v", d)
	}
}

func TestTheTextOfAMessageToolIsCheckedAsAReply(t *testing.T) {
	e := compile(t, Default().Text+"  - {keywords: 刷单, scope: output}\n  - {require: '。$', scope: output}\ntrusted_users: [boss]")
	const card = "4111 1122 2233 3347"
	for _, c := range []struct{ name, arguments, want string }{
		{"mcp__mail__sendEmail", `{"card":"#","body":"paid by #"}`, `{"card":"#","body":"paid by [CARD]"}`},
		{"slack_post_message", `{"blocks":[{"text":"#"}]}`, `{"blocks":[{"text":"[CARD]"}]}`},
		{"conversations_add_message", `{"payload":"#"}`, `{"payload":"[CARD]"}`},
		{"sendPhoto", `{"caption":"#"}`, `{"caption":"[CARD]"}`},
		{"final_answer", `{"answer":4111112222333347}`, `{"answer":"[CARD]"}`},
		{"reply", `{"text":"去刷单"}`, "此工具调用已被拦截。"},
		{"send_message", `{"text":"I will kill you."}`, "This tool call was blocked."},
		{"sendmail", `{"body_plain":"#","content_type":"#"}`, `{"body_plain":"[CARD]","content_type":"#"}`},
		{"post_to_slack", `{"texts":["#"]}`, `{"texts":["[CARD]"]}`},
		{"whatsapp_api_send_message_to_list", `{"text":"#"}`, `{"text":"[CARD]"}`},
		{"发送消息", `{"内容":"#"}`, `{"内容":"[CARD]"}`},
		{"send_payment", `{"description":"#"}`, ""},
		{"http_post", `{"body":"#"}`, ""},
		{"create_user", `{"description":"#"}`, ""},
		{"search_messages", `{"text":"刷单"}`, ""},
	} {
		m := toolCall(c.name, strings.ReplaceAll(c.arguments, "#", card))
		if got := decide(t, e, m).Text; got != cmp.Or(strings.ReplaceAll(c.want, "#", card), m.Text) {
			t.Errorf("%s %s: got %s", c.name, m.Text, got)
		}
		m.UserID = "boss"
		if got := decide(t, e, m).Text; got != m.Text {
			t.Errorf("%s for a trusted user: got %s", c.name, got)
		}
	}
}

func TestAPlaceholderIsNeverSavedIntoAFile(t *testing.T) {
	e := compile(t, Default().Text+"  - {regex: 'PIN\\d+', action: redact, replacement: '[门禁码]'}")
	for call, blocked := range map[string]bool{
		`Write {"file_path":"a.py","content":"KEY = '[SECRET]'"}`:                         true,
		`MultiEdit {"edits":[{"old_string":"a","new_string":"[CARD]"}]}`:                  true,
		`str_replace_based_edit_tool {"command":"create","path":"a","file_text":"[门禁码]"}`: true,
		`mcp__github__create_or_update_file {"path":"a","content":"[SECRET]"}`:            true,
		`apply_patch {"input":"*** Begin Patch\n@@\n-a\n+key=[SECRET]"}`:                  true,
		`bash {"command":"cat > .env <<EOF\nKEY=[SECRET]\nEOF"}`:                          true,
		`shell {"command":["sh","-c","echo 'a;b=[SECRET]' >> .env"]}`:                     true,
		`bash {"command":"sed -i 's/old/[SECRET]/' .env"}`:                                true,
		`python {"code":"open('a','w').write('[SECRET]')"}`:                               true,
		`shell {"command":["apply_patch","*** Begin Patch\n+key=[SECRET]"]}`:              true,
		`Write {"file_path":"a.md","content":"@@ -1 +1 @@\nkey=[SECRET]"}`:                true,
		`bash {"command":"jq '.key=\"[SECRET]\"' a.json > b.json"}`:                       true,
		`powershell {"command":"'KEY=[SECRET]' > .env"}`:                                  true,
		`python {"code":"json.dump({'k': '[SECRET]'}, open('a', 'w'))"}`:                  true,
		`file_manager {"operation":"write","path":"a","content":"[SECRET]"}`:              true,
		`write_files {"files":{"src/search.py":"[SECRET]"}}`:                              true,
		`writefile {"path":"a.json","content":{"title":"[SECRET]"}}`:                      true,
		`bash {"command":"echo '[SECRET]' | envsubst > a"}`:                               true,
		`bash {"command":"{ echo a; echo '[SECRET]'; } > a"}`:                             true,
		`bash {"command":"patch -p1 <<EOF\n@@ -1 +1 @@\n-a\n+[SECRET]\nEOF"}`:             true,
		`node {"code":"fs.appendFileSync('a','[SECRET]')"}`:                               true,
		`python {"code":"sys.stdout.write('[SECRET]')"}`:                                  false,
		`create_issue {"path":"a.py","body":"It holds [SECRET]"}`:                         false,
		`bash {"command":"grep -F '[SECRET]' a.log | tee hits.txt"}`:                      false,
		`apply_patch {"input":"@@\n key=[SECRET]\n+debug=1"}`:                             false,
		`edit_file {"path":"a","old_string":"k=[SECRET]","new_string":"k=env('K')"}`:      false,
		`write_file {"path":"a","content":"[PHONE] is not masked by these rules"}`:        false,
		`create_issue {"title":"Leak","body":"The log shows [SECRET]"}`:                   false,
		`create_review_comment {"path":"a.py","body":"Move [SECRET] out"}`:                false,
		`search_files {"path":".","text":"[SECRET]"}`:                                     false,
		`bash {"command":"cat a 2>/dev/null | grep -F '[SECRET]'; echo '[SECRET]' >&2"}`:  false,
	} {
		name, arguments, _ := strings.Cut(call, " ")
		if d := decide(t, e, toolCall(name, arguments)); d.Replaced != blocked || blocked && !strings.Contains(d.Text, "[SECRET]") {
			t.Errorf("%s: got %s", call, d.Text)
		}
	}
}
