package importer

import (
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/moderatord/moderatord/e2e/test"
	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/detect/builtins"
	"github.com/moderatord/moderatord/internal/engine"
	"github.com/moderatord/moderatord/internal/ruleset"
	"github.com/moderatord/moderatord/internal/text/yamltext"
)

var jsonSamples = map[string]string{"xpert-rules.json": "xpert", "xpert-llm.json": "xpert", "astrbot.json": "astrbot"}

func paths(prefix string, value gjson.Result) (all []string) {
	if value.IsObject() || value.IsArray() {
		for key, inner := range value.ForEach {
			all = append(append(all, prefix+key.String()), paths(prefix+key.String()+".", inner)...)
		}
	}
	return all
}

func TestAnyOneKeyMayBeMissingOrWrong(t *testing.T) {
	for name, format := range jsonSamples {
		file := sample(t, name)
		for _, path := range paths("", gjson.Parse(file)) {
			missing, _ := sjson.Delete(file, path)
			changed := []string{missing}
			for _, value := range []any{"", []any{row{}}} {
				changed = append(changed, sample(t, name, path, value))
			}
			for _, file := range changed {
				if _, err := Import(format, []byte(file), Options{}); err != nil {
					t.Errorf("%s, %s: %v", name, path, err)
				}
			}
		}
		load(t, format, sample(t, name, "surprise", 1), passes).notes("surprise", "unknown")
	}
}

func TestWrongFilesAreRefusedWithTheCause(t *testing.T) {
	for file, want := range map[string]string{
		"":                            "empty",
		"{\n\"rules\": [],\n}":        "line 3",
		`{"rules": []} {"rules": []}`: "not valid JSON",
		"[]":                          "not a config of",
		sample(t, "astrbot.json"):     "not a config of",
		"{\"rules\": \"\xb5\xa5\"}":   "--encoding",
	} {
		if _, err := Import("xpert", []byte(file), Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q: got %v, want %q", file, err, want)
		}
	}
}

func TestNoSecretIsPrinted(t *testing.T) {
	const part = "private-part"
	key := "sk-" + strings.Repeat("aB3dE5gH7j", 4)
	for _, c := range []struct{ format, file string }{
		{"xpert", sample(t, "xpert-llm.json", "llm.model.options.apiKey", part, "llm.model.copilot", part, "token", part)},
		{"xpert", sample(t, "xpert-llm.json", "wecom.groups", "https://wecom.example/?key="+part, "llm.scope", part, "llm.timeoutMs", part)},
		{"xpert", sample(t, "xpert-llm.json", "llm.model.provider", "https://"+part+"@llm.example", "llm.model.model", key)},
		{"xpert", sample(t, "xpert-rules.json", "rules.0", row{"pattern": key})},
		{"xpert", `{"wecom": {"groups": [{"webhookUrl": ` + part},
		{"astrbot", sample(t, "astrbot.json", "reviewer_provider_id", key, "api_key", part)},
		{"amrita", sample(t, "amrita.env") + "BROKEN='" + part + "\nSECURITY_INVOKE=" + part},
	} {
		result, err := Import(c.format, []byte(c.file), Options{})
		printed := result.Source.Text + strings.Join(result.Notes, "")
		if err != nil {
			printed = err.Error()
		}
		if strings.Contains(printed, part) || strings.Contains(printed, key) {
			t.Errorf("printed:\n%s", printed)
		}
	}
}

var harnessRules = regexp.MustCompile("(?s)```yaml\n(name: harness.*?)```")

func TestHarnessRulesOfTheManual(t *testing.T) {
	page := test.ReadFile("../../../docs/migrating.md")
	e, err := engine.Compile("", ruleset.Source{Text: harnessRules.FindStringSubmatch(page)[1]}, engine.Options{})
	test.NoError(t, err)
	set := imported{Engine: e, t: t}
	for _, key := range []string{"sk-" + strings.Repeat("12345abcde", 3), "sk-proj-" + strings.Repeat("aB3dE5gH7j", 8)} {
		set.decides(output, "Bearer "+key, rewrite, "Bearer ***REDACTED***")
	}
	set.decides(input, "/login?PASSWORD=abc&next=1", rewrite, "/login?***REDACTED***&next=1")
	for arguments, want := range map[string]decision.Verdict{
		`{"command": "rm -rf /"}`:               block,
		`{"command": "cd app && rm -rf build"}`: block,
		`{"command": "rm -r -f /"}`:             block,
		`{"command": ["rm", "-fr", "/home"]}`:   block,
		`{"command": "echo \"rm -rf\""}`:        allow,
	} {
		d, err := e.Check(t.Context(), decision.Message{Stage: decision.StageToolCall, ToolName: "execute_system_command", Text: arguments})
		if err != nil || d.Verdict != want {
			t.Errorf("%s: got %v, %v", arguments, d.Verdict, err)
		}
	}
}

func FuzzTextStaysText(f *testing.F) {
	for _, text := range []string{
		"a\nmode: off", "x\u2028rules: []", "x\u0085y", "\x1b[2J", "\b", "it's \"so\" # \\", " a\n  b\n", "a\n\n  \n---\n\tb", "a\n \n...\nb",
		"null", "~", "007", "*a", "&a", "- a", "{a}", "a: b", "👩‍💻\u202e", "\uFFFE", "", strings.Repeat("long words ", 30) + "\nname: x",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) {
			return
		}
		d := &draft{ids: map[string]int{}}
		d.note("%s", text)
		// Known texts may hold anything, which regexes and keywords may not.
		d.add("one", text, mapping{{"similar", mapping{{"to", []string{"a" + text, "b"}}}}, {"replacement", text}})
		source := d.source()
		set, problems := ruleset.Parse(source, builtins.Catalogue())
		if len(problems) > 0 || len(set.Rules) != 1 || set.Mode != ruleset.ModeEnforce ||
			*set.Rules[0].Replacement != text || set.Rules[0].KnownTexts[0].Text != "a"+text {
			t.Errorf("%v in:\n%s", problems, source.Text)
		}
		if !yamltext.Visible(strings.ReplaceAll(source.Text, "\n", "")) {
			t.Errorf("invisible characters in %q", source.Text)
		}
	})
}

// fuzzFormat expects every small file that can be read to give a rule set.
func fuzzFormat(f *testing.F, format string, samples ...string) {
	for _, name := range samples {
		f.Add([]byte(sample(f, name)))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		if _, err := Import(format, file, Options{}); err != nil && strings.Contains(err.Error(), "does not fit") {
			t.Error(err)
		}
	})
}

func FuzzXpert(f *testing.F)   { fuzzFormat(f, "xpert", "xpert-rules.json", "xpert-llm.json") }
func FuzzAstrBot(f *testing.F) { fuzzFormat(f, "astrbot", "astrbot.json") }
func FuzzAmrita(f *testing.F)  { fuzzFormat(f, "amrita", "amrita.env") }
func FuzzWords(f *testing.F)   { fuzzFormat(f, "words", "words.txt") }
