package dialect

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/engine"
	"github.com/moderatord/moderatord/internal/ruleset"
)

var (
	python    = Options{Language: Python}
	script    = Options{Language: JavaScript}
	collapsed = Options{Language: JavaScript, IgnoreCase: true, Collapsed: true}
)

// finder returns whether the rules of a translation have a finding in a text.
func finder(t *testing.T, tr Translation) func(text string) bool {
	t.Helper()
	rules := []map[string]any{}
	if tr.Regex != nil {
		rules = append(rules, map[string]any{
			"regex": tr.Regex, "except_regex": tr.Except, "normalize": false, "case_sensitive": tr.CaseSensitive,
		})
	}
	if tr.Require != nil {
		rules = append(rules, map[string]any{"require": tr.Require, "case_sensitive": tr.CaseSensitive})
	}
	source, _ := json.Marshal(map[string]any{"rules": rules})
	e, err := engine.Compile("test", ruleset.Source{Text: string(source)}, engine.Options{})
	if err != nil {
		t.Fatalf("%+v: %v", tr, err)
	}
	return func(text string) bool {
		d, err := e.Check(t.Context(), decision.Message{Stage: decision.StageInput, Text: text})
		if err != nil || len(d.Errors) > 0 {
			t.Fatal(err, d.Errors)
		}
		return d.Verdict != decision.VerdictAllow
	}
}

// The differential test puts these to the real engines too.
var examples = []struct {
	options   Options
	pattern   string
	hit, pass []string
}{
	{python, `^\w+$`, []string{"你好", "é_1\n"}, []string{"你好！", "a\n\n"}},
	{python, `\d{3}`, []string{"１２３"}, []string{"一二三"}},
	{python, `a\sb`, []string{"a\u3000b", "a\x1cb"}, []string{"a\ufeffb"}},
	{python, `\bAI\b`, []string{"AI", "是 AI。"}, []string{"我是AI助手", "ai"}},
	{python, `\b[\w.]+@\w+\b`, []string{"给 a.b@c 写"}, []string{" .@c"}},
	{python, `好\Z`, []string{"好"}, []string{"好\n"}},
	{python, `(?im)^as an ai$`, []string{"x\nAs an AI\ny"}, []string{"x as an ai"}},
	{python, `(?i)a(?-i:b)`, []string{"Ab"}, []string{"AB"}},
	{python, `(?x) a \ b  # why`, []string{"a b"}, []string{"ab"}},
	{python, `(?a)\w\b`, []string{"a你"}, []string{"你"}},
	{python, `^(?P<value>a){,2}[]x]\101\U0001F600`, []string{"aa]A😀"}, []string{"aaa]A😀"}},
	{python, `[[:alpha:]]`, []string{"a]"}, []string{"b"}},
	{python, `(?<!禁止)刷单(?!.*违法)`, []string{"禁止刷单，刷单"}, []string{"禁止刷单", "刷单和刷单都违法"}},
	{python, `(?<!\d)1\d{2}(?!\d)`, []string{"a123", "1234 123"}, []string{"1234"}},
	{python, `a(?!ab)`, []string{"aab"}, []string{"b"}},
	{python, `(?<=价格)\d+(?=元)`, []string{"价格5元"}, []string{"价格5角"}},
	{python, `^(?!.*喵)`, []string{"你好", "好\n喵"}, []string{"好喵"}},
	{python, `^(?!.*喵).*$`, []string{"你好"}, []string{"好喵", "好\n好"}},
	{python, `^((?!AI|模型).)*$`, []string{"你好", "A I\n"}, []string{"我是AI", "模型\n", "好\n好"}},
	{collapsed, `^(?:(?!meow)[\s\S])+$`, []string{"a\nb"}, []string{"a\nMeow", ""}},
	{python, `^(?=.*转账)(?=.*验证码)(?!.*诈骗).*$`, []string{"验证码，转账"}, []string{"转账", "转账验证码是诈骗"}},
	{python, `(?=.*转账)(?=.*验证码)`, []string{"x\n验证码转账"}, []string{"验证码\n转账"}},
	{python, `^.{1500,2600}$`, []string{strings.Repeat("字", 1500), strings.Repeat("字", 2600)},
		[]string{strings.Repeat("字", 1499), strings.Repeat("字", 2601)}},
	{script, `a[^]b[]?`, []string{"a\nb"}, []string{"ab"}},
	{script, `a.b`, []string{"a-b"}, []string{"a\rb", "a\u2028b"}},
	{script, `a{,2}\/\cJ\u4f60[\b]\0`, []string{"a{,2}/\n你\b\x00"}, []string{"a/\n你\b\x00"}},
	{script, `\p{L}\Z`, []string{"p{L}Z"}, []string{"a"}},
	{script, `(?<年>\d)[\w-.]$`, []string{"1-"}, []string{"1-\n", "１-", "1你"}},
	{script, `\bAI\s`, []string{"是AI\ufeff"}, []string{"AI\u0085"}},
	{script, `\ud83d[\ude00-\ude4f]`, []string{"😀"}, []string{"🚀"}},
	{script, `[\ud800-\udfff]`, []string{"🚀"}, []string{"好"}},
	{collapsed, `^free money$`, []string{" FREE \n\tmoney\n"}, []string{"freemoney", "a free money"}},
	{collapsed, `a.{0,2}b`, []string{"a \n\n xb"}, []string{"a x b"}},
	{collapsed, `a\nb|c`, []string{"c"}, []string{"a\nb"}},
	{collapsed, `kill (?!process)`, []string{"kill  him"}, []string{"kill   process", "kill "}},
}

func TestTranslationsDecideAsTheOriginals(t *testing.T) {
	for _, c := range examples {
		tr, err := Forbid(c.pattern, c.options)
		if err != nil {
			t.Errorf("%s: %v", c.pattern, err)
			continue
		}
		finds := finder(t, tr)
		for i, text := range append(c.hit, c.pass...) {
			if want := i < len(c.hit); finds(text) != want {
				t.Errorf("%s as %+v on %.40q: want %v", c.pattern, tr, text, want)
			}
		}
	}
}

func TestTranslationsStayReadable(t *testing.T) {
	for pattern, want := range map[string]string{
		`我是AI|(语言)?模型`:  `我是AI|(?:语言)?模型`,
		`(?i)[a-f]x\d+`: `[a-f]x\p{Nd}+`,
		`(?<!禁止)刷单`:     `刷单 except 禁止刷单`,
		`\b(AI|GPT)\b`:  `(?:^|[^\pL\pN_])(?P<value>AI|GPT)(?:$|[^\pL\pN_])`,
	} {
		tr, err := Forbid(pattern, python)
		if got := strings.Join(append(tr.Regex, tr.Except...), " except "); err != nil || got != want {
			t.Errorf("%s: got %s, %v; want %s", pattern, got, err, want)
		}
	}
}

func TestWhatRE2CannotSayIsNamed(t *testing.T) {
	for _, c := range []struct {
		options       Options
		pattern, want string
	}{
		{python, `(.)\1{3}`, "backreferences"},
		{python, `(?P<c>.)(?P=c)`, "backreferences"},
		{script, `(?<c>.)\k<c>`, "backreferences"},
		{python, `(a)?(?(1)b|c)`, "conditional"},
		{python, `(?>a+)b`, "atomic"},
		{python, `a++b`, "possessive"},
		{python, `\N{DASH}`, "character names"},
		{python, `a((?!bc).)*d`, "except_regex"},
		{python, `\p{L}`, "not valid in Python"},
		{script, `(?i)a`, "not valid in JavaScript"},
		{script, `(a`, "not closed"},
		{script, `a|`, "stray |"},
		{script, `(a{900}){900}`, "too large"},
	} {
		if tr, err := Forbid(c.pattern, c.options); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %+v, %v; want %q", c.pattern, tr, err, c.want)
		}
	}
}

func FuzzTranslate(f *testing.F) {
	f.Add("")
	for _, c := range examples {
		f.Add(c.pattern)
	}
	f.Fuzz(func(t *testing.T, pattern string) {
		for _, options := range []Options{python, collapsed} {
			for _, translate := range []func(string, Options) (Translation, error){Forbid, Require} {
				if tr, err := translate(pattern, options); err == nil {
					finder(t, tr)
				}
			}
		}
	})
}
