package gateway

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func TestModerationsReportWhatTheRulesWouldChange(t *testing.T) {
	f := start(t, shopRules+`
  - {id: threat, keywords: [or else], category: harassment/threatening}
  - {id: watch, keywords: [duel], category: violence, action: flag}
  - {id: trial, keywords: [duel], category: hate, shadow: true}`)
	got := f.post("/moderations", `{"model":"any","input":["", "Pay, or else", "a duel", "`+phone+`"]}`).body
	f.has(got, "model", "any", "results.#.flagged", "[false,true,false,true]", "results.#.rule_ids", `[[],["threat"],[],["pii"]]`,
		"results.#.categories.harassment", "[false,true,false,false]", "results.1.category_scores.harassment/threatening", "1",
		"results.2.categories.@values.#(==true)#", "[]", "results.0.category_applied_input_types.@keys.#", "13")
	f.same(f.recorded(), []string{"input allow", "input allow", "input block", "input rewrite"})

	for input, want := range map[string]string{
		`""`: "[false]", `"代开发票"`: "[true]",
		`[{"type":"text","text":"Hi"},{"type":"image_url","image_url":{"url":"data:,"}},{"type":"text","text":"代开发票"}]`: "[true]",
	} {
		f.has(f.post("/moderations", `{"input":`+input+`}`).body, "results.#.flagged", want)
	}
}

func TestModerationsUseOpenAIsNamesForOurCategories(t *testing.T) {
	for ours, c := range map[string]struct{ action, want string }{
		"abuse": {"block", "harassment"}, "hate": {"block", "hate"}, "violence": {"block", "violence"}, "political": {"block", ""},
		"sexual_minors": {"block", "sexual sexual/minors"}, "sexual": {"flag", ""},
		"self_harm": {"flag", "self-harm"}, "fraud": {"flag", "illicit"}, "illicit": {"block", "illicit"},
	} {
		t.Run(ours, func(t *testing.T) {
			f := start(t, "rules: [{keywords: [duel], category: "+ours+", action: "+c.action+"}]")
			result := gjson.Get(f.post("/moderations", `{"input":"a duel"}`).body, "results.0")
			hit := slices.DeleteFunc(slices.Clone(categories), func(name string) bool { return !result.Get("categories." + name).Bool() })
			f.same([]any{strings.Join(hit, " "), result.Get("flagged").Bool()}, []any{c.want, c.action == "block"})
		})
	}
}

func TestModerationsRefuseWhatTheyCannotRead(t *testing.T) {
	f := start(t, shopRules)
	for _, input := range []string{
		`null`, `[]`, `7`, `["a",null]`, `["a",{"text":"b"}]`, `[{"type":"text","txt":"代开发票"}]`, `"a","Input":"b"`,
		`["a",` + quote(strings.Repeat("a", textLimit+1)) + `]`, `[` + strings.Repeat(`"a",`, maxInputs) + `"a"]`,
	} {
		if got := f.post("/moderations", `{"input":`+input+`}`); got.status != http.StatusBadRequest {
			f.Errorf("%.40s: got %d %s", input, got.status, got.body)
		}
	}
	f.same(len(f.recorded()), 0)
}
