package ruleset

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/moderatord/moderatord/e2e/test"
	"github.com/moderatord/moderatord/internal/decision"
)

func mustParse(t *testing.T, text string) *RuleSet {
	t.Helper()
	set, problems := parseWithBuiltins(Source{Text: text})
	if problems != nil {
		t.Fatal(problems)
	}
	return set
}

func TestDefaults(t *testing.T) {
	set := mustParse(t, `
rules:
  - keywords: one
  - builtin: secrets
  - {builtin: general, profile: strict}
  - tool: {name: sh}
  - {builtin: pii, action: flag, scope: [both, tool_call]}
`)
	var got []string
	for _, r := range set.Rules {
		got = append(got, fmt.Sprint(r.ID, " ", r.Scope, " ", r.Action, " ", r.Severity))
	}
	want := []string{
		"rule-1 [input output] block medium",
		"secrets [input output tool_result] redact high",
		"general [input output] block medium",
		"rule-4 [tool_call] block medium",
		"pii [input output tool_call] flag medium",
	}
	if set.Mode != ModeEnforce || !slices.Equal(got, want) {
		t.Errorf("mode %s, rules %q", set.Mode, got)
	}
}

func TestValuesStayAsTyped(t *testing.T) {
	set := mustParse(t, "mode: off\ntrusted_users: [007, 12345678901234567890]\nrules:\n- keywords: [no, 1e3, 0x1F, null, 1.10]")
	if set.Mode != ModeOff || !slices.Equal(set.TrustedUsers, []string{"007", "12345678901234567890"}) ||
		!slices.Equal(set.Rules[0].Keywords, []string{"no", "1e3", "0x1F", "null", "1.10"}) {
		t.Errorf("got %+v", set)
	}
}

func TestNullIsNoNoticeOrPrompt(t *testing.T) {
	set := mustParse(t, `{"notice": null, "review": {"instruction": null, "system_prompt": null}, "rules": [
		{"judge": {"dimension": "political", "prompt": null, "template": null}, "guidance": null, "category": null},
		{"judge": {"prompt": null}, "guidance": "null"}]}`)
	r := set.Rules[0]
	got := set.Notice + set.Review.Instruction + set.Review.SystemPrompt + r.Judge.Prompt + r.Judge.Template + r.Guidance + r.Category
	if other := set.Rules[1]; got != "" || other.Judge.Prompt != "null" || other.Guidance != "null" {
		t.Errorf("got %q and %+v", got, other)
	}
}

func TestDocumentsAsUsersSaveThem(t *testing.T) {
	for name, text := range map[string]string{
		"BOM and CRLF":      "\uFEFFrules:\r\n  - keywords: [a/b, 🙂]\r\n    action: flag\r\n",
		"JSON with escapes": "{\n\t\"rules\": [\n\t\t{\"keywords\":[\"a\\/b\", \"\\ud83d\\ude42\"], \"action\":\"flag\"}]}",
		"document markers":  "---\nrules: [{keywords: [a/b, 🙂], action: flag}]\n---\n",
		"anchors":           "rules:\n- &base {keywords: [a/b, 🙂], action: flag, <<: *base}\n- {<<: *base, id: again}",
	} {
		for _, r := range mustParse(t, text).Rules {
			if !slices.Equal(r.Keywords, []string{"a/b", "🙂"}) || r.Action != decision.ActionFlag {
				t.Errorf("%s: got %+v", name, r)
			}
		}
	}
}

func TestEachMistakeNamesItsLineAndRemedy(t *testing.T) {
	for text, want := range map[string]string{
		"":                          `line 1: the rule set is empty`,
		"name: a":                   `rules: []`,
		"- keywords: [a]":           `must be keys with values`,
		"rules: []\n---\nrules: []": `line 2: a second document`,
		"rules: []\nmod: shadow":    `line 2: unknown key "mod" here; did you mean "mode"?`,
		"rules: []\nname: a b":      `line 2: "a b" is not a rule-set name`,
		"rules:\n- keywords: [a]\n  action：block\n": `line 3: a key ends in a full-width`,
		"rules：[]":                                       `line 1: a key ends in a full-width`,
		"rules:\n\t- keywords: [a]":                      `line 2: the line is indented with a tab`,
		"```yaml\nrules: []\n```":                        `line 1: the rule set is inside a Markdown code fence`,
		"name:\u00a0a\nrules: []":                        `line 1: a special space follows the key`,
		"{\n// ours\n\"name\": \"a\": 1}":                `line 2: a comment starts with "#"`,
		"rules:\n- regex: \"\\d\"":                       `line 2: not valid YAML`,
		"rules:\n- regex: [a]\n  regex: [b]":             `line 3: rule "rule-1": key "regex" appears twice`,
		"rules:\n- {id: x, keyword: [a]}":                `line 2: rule "x": unknown key "keyword" here; did you mean "keywords"?`,
		"rules:\n- {action: block}":                      `no matcher`,
		"rules:\n- {}":                                   `no matcher`,
		"rules:\n- word":                                 `a rule must be keys with values`,
		"rules:\n- {keywords: a, regex: b}":              `has keywords and regex`,
		"rules:\n- keywords: []":                         `no keywords`,
		"rules:\n- keywords: [a, '']":                    `empty entry`,
		"rules:\n- keywords: [\"\\u200b\"]":              `nothing visible`,
		"rules:\n- keywords: [刷单，赌博]":                    `looks like several`,
		"rules:\n- keywords: a, b":                       `looks like several`,
		"rules:\n- keywords: |\n    a\n    b":            `looks like several`,
		"rules:\n- keywords_file: a.txt":                 `cannot read a.txt`,
		"rules:\n- {regex: a, action: deny}":             `action "deny" is unknown; use one of block, rewrite, redact, pseudonymize, flag`,
		"rules:\n- {regex: a, scope: []}":                `scope is empty`,
		"rules:\n- {regex: a, shadow: maybe}":            `write true or false`,
		"rules:\n- {regex: a, homophones: true}":         `unknown key "homophones"`,
		"rules:\n- regex: a\n  replacement: [X]":         `line 3: rule "rule-1": replacement must be one text`,
		"rules:\n- regex: a\n  replacement: ###":         `replacement has no value`,
		"rules:\n- {require: a, action: redact}":         `no span to redact`,
		"rules:\n- builtin: secrets\n- builtin: secrets": `line 3: rule "secrets": the rule on line 2 has this id too`,
		"rules:\n- builtin: secret":                      `did you mean "secrets"?`,
		"rules:\n- builtin: null":                        `builtin "null" is unknown`,
		"rules:\n- {builtin: pii, types: [mail]}":        `did you mean "email"?`,
		"rules:\n- {builtin: secrets, profile: strict}":  `unknown key "profile"`,
		"rules:\n- {builtin: dsml, scope: input}":        `only with scope output`,
		"rules:\n- similar: {to: [a], threshold: 1.4}":   `threshold 1.4 is outside 0 to 1`,
		"rules:\n- tool: {}":                             `tool needs name`,
		"rules:\n- tool: {name: a, regex: b}":            `add argument: NAME`,
		"rules:\n- tool: {name: a, allow: b}":            `allow stands alone`,
		"rules:\n- {regex: a, examples: {matches: [a]}}": `did you mean "match"?`,
		"rules:\n- regex: &a [" + strings.Repeat("a,", 2000) + "]" + strings.Repeat("\n- regex: *a", 600): `entries in all`,
	} {
		if _, problems := parseWithBuiltins(Source{Text: text}); !strings.Contains(problems.Error(), want) {
			t.Errorf("%.80q:\n got %v\nwant %s", text, problems, want)
		}
	}
}

func TestEntriesThatCouldNeverHitAreRefused(t *testing.T) {
	for rule, want := range map[string]string{
		`regex: "\bscam\b"`:                    "backspace",
		`tool: {argument: a, regex: ["\brm"]}`: "backspace",
		`regex: [0-9]`:                         "read as a list",
		`regex: [\u4e00-\u9fa5]`:               "read as a list",
		`require: [。！？~]`:                      "read as a list",
		"regex: |\n    one\n    two":           "a line of its own",
		`keywords: [!ban user]`:                "takes !ban for a tag",
		`keywords: [“刷单”, “赌博”]`:               "curly quotes",
		`keywords: [刷单；赌博]`:                    "looks like several",
	} {
		if _, problems := parseWithBuiltins(Source{Text: "rules:\n- " + rule}); !strings.Contains(problems.Error(), want) {
			t.Errorf("%s: got %v, want %s", rule, problems, want)
		}
	}
}

func TestRegexesAsUsersMeanThem(t *testing.T) {
	for typed, want := range map[string]string{
		"|\n    a.b\n": "a.b", ">\n    a.b\n\n": "a.b", `[e-mail]`: "e-mail", `['0-9']`: "0-9", `"[\x00-\x08]"`: "[\x00-\b]", `'“a”'`: "“a”",
	} {
		if got := mustParse(t, "rules:\n- regex: "+typed).Rules[0].Patterns[0].Text; got != want {
			t.Errorf("%q gives %q, want %q", typed, got, want)
		}
	}
}

func TestSyntaxErrorNamesItsOwnLine(t *testing.T) {
	good := strings.Repeat("  - keywords: [a]\n    action: flag\n", 10)
	for _, bad := range []string{"   action: block", " - regex: a", "    except: [a, b", "    except: *none", "    replacement: a: b"} {
		_, problems := parseWithBuiltins(Source{Text: "name: a\nrules:\n" + good + bad + "\n" + good})
		if len(problems) != 1 || problems[0].Line != 23 {
			t.Errorf("%q on line 23: got %v", bad, problems)
		}
	}
}

func TestEveryProblemIsListed(t *testing.T) {
	_, problems := parseWithBuiltins(Source{Text: "mode: on\nrules:\n- {regex: a, action: x}\n- {regex: b, scope: y}\nextra: 1"})
	var lines []int
	for _, p := range problems {
		lines = append(lines, p.Line)
	}
	if !slices.Equal(lines, []int{1, 3, 4, 5}) {
		t.Errorf("got %v", problems)
	}
}

func TestReadFileBringsTheListsAlong(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "rules.yaml")
	test.WriteFile(t, path, "name: shop\nrules:\n- keywords: [one]\n  keywords_file: lists/a.txt")
	if _, err := ReadFile(path, Catalogue); err == nil || !strings.HasPrefix(err.Error(), path+`:4: rule "rule-1": cannot read lists/a.txt`) {
		t.Errorf("without the list: %v", err)
	}
	test.WriteFile(t, filepath.Join(dir, "lists", "a.txt"), "one\ntwo\n")
	src, err := ReadFile(path, Catalogue)
	set, problems := parseWithBuiltins(src)
	if err != nil || problems != nil || NameOf(src) != "shop" || !slices.Equal(set.Rules[0].Keywords, []string{"one", "two"}) {
		t.Errorf("got %+v, %v, %v", set, err, problems)
	}
}

func TestStoredWordListsStillCompile(t *testing.T) {
	for _, c := range []struct {
		keys, file string
		want       []string
		unclear    bool
	}{
		{"", "scam\nno, thank you\nspam", []string{"scam", "no, thank you", "spam"}, true},
		{"", "windows 10\ncatch 22", []string{"windows 10", "catch 22"}, true},
		{"", "# 1", []string{"# 1"}, true},
		{"separator: comma", "a,x\nb,x", []string{"a", "x", "b"}, true},
		{"separator: comma", "a,b\nc,d", []string{"a", "b", "c", "d"}, false},
		{"separator: comma", "id,word\n1,scam", []string{"scam"}, false},
	} {
		src := Source{Text: "rules: [{keywords_file: l, " + c.keys + "}]", Files: map[string][]byte{"l": []byte(c.file)}}
		if _, problems := Parse(src, nil); (problems != nil) != c.unclear {
			t.Errorf("%q when new: %v", c.file, problems)
		}
		src.Stored = true
		if set, problems := Parse(src, nil); problems != nil || !slices.Equal(set.Rules[0].Keywords, c.want) {
			t.Errorf("%q when stored: got %q, %v", c.file, set.Rules[0].Keywords, problems)
		}
	}
}

func TestRevisionIsFixedAndCoversTheFiles(t *testing.T) {
	src := Source{Text: "rules: []", Files: map[string][]byte{"a": []byte("bc")}}
	other := Source{Text: "rules: []", Files: map[string][]byte{"ab": []byte("c")}}
	if got := src.Revision(); got != "1083514b4cc1b1a6" || got == other.Revision() {
		t.Errorf("revisions are %s and %s", got, other.Revision())
	}
}

func FuzzParse(f *testing.F) {
	f.Add("name: a\nrules:\n- &x {keywords: [a], except: b, examples: {match: [a, {text: b}]}}\n- {<<: *x, id: y}")
	f.Add(`{"rules":[{"tool":{"name":"a","argument":"n","max":3}},{"similar":{"to":"\ud83d\ude42"}}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		set, problems := parseWithBuiltins(Source{Text: text})
		for _, r := range set.Rules {
			if problems == nil && (r.Matcher == "" || len(r.Scope) == 0 || r.Matcher == MatcherBuiltin && r.Builtin.Name == "") {
				t.Errorf("accepted a rule that can never hit: %+v", r)
			}
		}
	})
}
