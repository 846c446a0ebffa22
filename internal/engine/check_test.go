package engine

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/ruleset"
)

func TestOutcomes(t *testing.T) {
	for _, c := range []struct{ rules, text, want string }{
		{`[{keywords: bad}]`, "so bad", "block Sorry, I can't help with that message."},
		{`[{keywords: bad}]`, "太bad了", "block 抱歉，这条消息我无法处理。"},
		{`[{keywords: bad, action: rewrite}]`, "so bad", "rewrite [This content was filtered.]"},
		{`[{keywords: bad, replacement: ""}]`, "so bad", "block "},
		{`[{keywords: bad, action: flag}]`, "so bad", "allow so bad"},
		{`[{keywords: bad, shadow: true}]`, "so bad", "allow so bad"},
		{`[{keywords: bad, action: redact, replacement: ""}]`, "so bad!", "rewrite so !"},
		{`[{keywords: a, action: rewrite, replacement: one}, {keywords: b, replacement: two}]`, "b a", "rewrite one"},
		{`[{keywords: 甲乙, action: redact, replacement: X}, {keywords: 乙丙丁, action: redact, replacement: Y}]`, "0甲乙丙丁1", "rewrite 0Y1"},
		{`[{keywords: 甲, action: redact, replacement: X}]`, "甲甲", "rewrite XX"},
		{`[{keywords: Bad, case_sensitive: true, action: redact}]`, "bad Ｂad", "rewrite bad ***"},
		{`[{keywords: Bad, normalize: false, action: redact}]`, "bad b a d ｂad", "rewrite *** b a d ｂad"},
		{`[{keywords: bad, whole_word: false, action: redact}]`, "badge", "rewrite ***ge"},
		{`[{keywords: 刷单, homophones: true, action: redact}]`, "shua蛋吗", "rewrite *****吗"},
		{`[{keywords: cafe, action: redact}]`, "cafe\u0301!", "rewrite *****!"},
		{`[{regex: 'vx\d+', action: redact}]`, "加ＶＸ１２３吧", "rewrite 加*****吧"},
		{`[{regex: 'vx\d+', action: redact, normalize: false}]`, "ＶＸ１ VX1", "rewrite ＶＸ１ ***"},
		{`[{regex: 'vx', action: redact, case_sensitive: true}]`, "VX vx", "rewrite VX **"},
		{`[{regex: 身份證, action: redact}]`, "身份證", "rewrite ***"},
		{`[{regex: 'pin (?P<value>\d+)', action: redact}]`, "pin 123", "rewrite pin ***"},
		{`[{regex: '\d+', except_regex: '#\d+', action: redact}]`, "#12 34", "rewrite #12 **"},
		{`[{regex: '^\s*$', replacement: empty}]`, "", "block empty"},
		{`[{require: ['^a', 'b$'], replacement: no}]`, "ac", "block no"},
		{`[{require: ['^a', 'b$']}]`, "ab", "allow ab"},
		{`[{keywords: 大麻, except: 大麻烦}, {keywords: 麻烦, action: redact}]`, "大麻烦", "rewrite 大**"},
		{`[{keywords: a, scope: tool_call}, {keywords: b, scope: input}]`, "a", "allow a"},
	} {
		d := decide(t, compile(t, "rules: "+c.rules), input(c.text))
		if got := fmt.Sprint(d.Verdict, " ", d.Text); got != c.want {
			t.Errorf("%s on %q: got %q, want %q", c.rules, c.text, got, c.want)
		}
	}
}

func TestModesAndTrustedUsers(t *testing.T) {
	const rules = "rules: [{keywords: bad, scope: [both, tool_result]}, {builtin: dsml}]"
	markup := "bad<｜DSML｜function_calls></｜DSML｜function_calls>"
	if d := decide(t, compile(t, "mode: off\n"+rules), output(markup)); d.Text != markup || d.Findings != nil {
		t.Errorf("off: %+v", d)
	}
	d := decide(t, compile(t, "mode: shadow\n"+rules), output(markup))
	if d.Verdict != decision.VerdictAllow || d.Text != markup || len(d.Findings) != 2 ||
		!d.Findings[0].Shadow || d.Findings[0].Action != decision.ActionBlock {
		t.Errorf("shadow: %+v", d)
	}
	e := compile(t, "trusted_users: [7]\n"+rules)
	for _, c := range []struct {
		user string
		m    decision.Message
		want decision.Verdict
	}{
		{"7", input("bad"), decision.VerdictAllow},
		{"7", output(markup), decision.VerdictRewrite},
		{"7", toolResult("bad"), decision.VerdictBlock},
		{"", input("bad"), decision.VerdictBlock},
	} {
		c.m.UserID = c.user
		if decide(t, e, c.m).Verdict != c.want {
			t.Errorf("%+v: want %s", c.m, c.want)
		}
	}
}

func TestTheDecidingFindingComesFirstAndEverySpanIsActedOn(t *testing.T) {
	e := compile(t, "rules: [{keywords: 甲, action: redact}, {id: stop, regex: 乙, category: mine}]")
	text := strings.Repeat("甲，", 150)
	if d := decide(t, e, input(text)); d.Text != strings.Repeat("*，", 150) || len(d.Findings) != 100 || d.FindingsOmitted != 50 {
		t.Errorf("got %q with %d findings and %d omitted", d.Text, len(d.Findings), d.FindingsOmitted)
	}
	d := decide(t, e, input(text+"乙"))
	want := decision.Finding{
		RuleID: "stop", Entry: "乙", Category: "mine", Severity: decision.SeverityMedium, Action: decision.ActionBlock,
		Score: 1, Reason: "matches a forbidden pattern", ReasonCode: "FORBIDDEN_PATTERN", Start: 300, End: 301,
	}
	if !reflect.DeepEqual(d.Findings[0], want) || d.Findings[1].Start != 0 || d.Findings[2].Start != 2 || d.FindingsOmitted != 51 {
		t.Errorf("got %+v, %d omitted", d.Findings[:3], d.FindingsOmitted)
	}
}

func TestManyHitsOfOneRuleDoNotHideAnotherRule(t *testing.T) {
	e := compile(t, "rules: [{keywords: 甲, action: redact}, {id: late, keywords: 乙, action: flag}]")
	d := decide(t, e, input(strings.Repeat("甲，", 150)+"乙，乙"))
	if len(d.Findings) != 100 || d.Findings[99].RuleID != "late" || d.Findings[98].Start != 196 || d.FindingsOmitted != 52 {
		t.Errorf("the findings end in %+v, with %d omitted", d.Findings[98:], d.FindingsOmitted)
	}
}

func TestRunningOutOfBudgetBlocksUnlessTheRuleOnlyReports(t *testing.T) {
	text := strings.Repeat("a", 10_000) + "xc"
	for action, want := range map[string]decision.Verdict{"redact": decision.VerdictBlock, "flag": decision.VerdictAllow} {
		e := compile(t, "rules: [{regex: 'a[ab]{900}.?z?$', action: "+action+"}]")
		if d := decide(t, e, input(text)); d.Verdict != want || len(d.Errors) != 1 {
			t.Errorf("%s: got %s, %v", action, d.Verdict, d.Errors)
		}
	}
}

func TestAnEndedContextGivesNoVerdict(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if d, err := compile(t, "rules: [{keywords: a}]").Check(ctx, input("a")); !errors.Is(err, context.Canceled) || d.Verdict != "" {
		t.Errorf("got %+v, %v", d, err)
	}
}

// Disguised keywords are planted in random Unicode, so the answer is known.
func TestSpansAndRedactionsAreRightInAnyUnicode(t *testing.T) {
	e := compile(t, `rules: [{keywords: [代开发票, scam], action: redact}, {regex: 'vx\d{2}', action: redact}]`)
	disguises := []string{"代开发票", "代\u200B開🙂發票", "ＳＣＡＭ", "ѕс\u0301аm\u0301", "𝐬 𝐜 𝐚 𝐦", "ⅴⅹ①２", "vx12"}
	filler := []rune("ßİﬃ…㈱𠮷🙂\u200B\uFEFF\u0301\x00ｱが한\uFDFA")
	rng := rand.New(rand.NewPCG(9, 10))
	for range 2000 {
		var text, want string
		var spans [][2]int
		for range rng.IntN(5) {
			for range rng.IntN(6) {
				r := string(filler[rng.IntN(len(filler))])
				text, want = text+r, want+r
			}
			disguise := disguises[rng.IntN(len(disguises))]
			start, length := utf8.RuneCountInString(text)+1, utf8.RuneCountInString(disguise)
			text, want = text+"是"+disguise+"吗", want+"是"+strings.Repeat("*", length)+"吗"
			spans = append(spans, [2]int{start, start + length})
		}
		d := decide(t, e, input(text))
		var got [][2]int
		for _, f := range d.Findings {
			got = append(got, [2]int{f.Start, f.End})
		}
		if d.Text != want || !slices.Equal(got, spans) {
			t.Fatalf("%+q: got %+q at %v, want %+q at %v", text, d.Text, got, want, spans)
		}
	}
}

func TestCompileListsFormatAndRegexProblemsTogether(t *testing.T) {
	_, err := Compile("",
		ruleset.Source{Text: "rules:\n- regex: a(?!b)\n- {keywords: a, colour: red}\n- regex: a|\n- similar: {to: hi}"}, Options{})
	var problems ruleset.Problems
	if !errors.As(err, &problems) || len(problems) != 4 {
		t.Fatalf("got %v", err)
	}
	for i, want := range []string{"under except", "unknown key", "every message", "keywords"} {
		if problems[i].Line != i+2 || !strings.Contains(problems[i].Message.English, want) {
			t.Errorf("got %v, want %q on line %d", problems[i], want, i+2)
		}
	}
}

func TestExamplesAreRunForTheirOwnRule(t *testing.T) {
	e := compile(t, `mode: off
rules:
  - {keywords: a, shadow: true, examples: {match: [a], pass: [b]}}
  - {keywords: b, examples: {match: [a], pass: [b]}}
  - {tool: {name: "run_*"}, examples: {match: run_sql, pass: search}}
  - {tool: {argument: n, max: 3}, examples: {match: {arguments: '{"n":4}'}}}
  - {builtin: dangerous_commands, examples: {match: "rm -rf /", pass: "ls"}}
`)
	var problems ruleset.Problems
	if err := e.RunExamples(t.Context()); !errors.As(err, &problems) || len(problems) != 2 || problems[0].Line != 4 || problems[1].Line != 4 {
		t.Errorf("got %v", err)
	}
}

func TestARunKeepsOneHitForEachKeyword(t *testing.T) {
	m := input(strings.Repeat("哈", 1000))
	ev := compile(t, "rules: [{keywords: [哈哈, 哈哈哈], action: redact}]").newEvaluation(&m)
	if err := ev.run(t.Context(), fastStages); err != nil || len(ev.hits) != 2 || ev.redacted() != strings.Repeat("*", 1000) {
		t.Errorf("got %d hits, %v", len(ev.hits), err)
	}
}

func TestNotes(t *testing.T) {
	notes := compile(t, "rules:\n- keywords: [的, 代开发票]\n- require: a\n- regex: a.*b\n"+
		"- {regex: c.*d, action: flag}\n- builtin: injection\n- {keywords: [刷单], except_regex: 禁止.*刷单}").Notes().Error()
	for _, want := range []string{
		`line 2: rule "rule-1": some entries will fire on ordinary talk: "的"`,
		`"rule-2": it needs the whole reply`, "`a.*b`", "`禁止.*刷单`", "builtins: general, pii",
	} {
		if !strings.Contains(notes, want) || strings.Contains(notes, "c.*d") {
			t.Errorf("no %q in:\n%s", want, notes)
		}
	}
	if notes := compile(t, Default().Text).Notes(); notes != nil {
		t.Errorf("the default rule set has notes: %q", notes)
	}
}
