package catalog

import (
	"fmt"
	"strings"
	"testing"

	"github.com/moderatord/moderatord/e2e/test"
	"github.com/moderatord/moderatord/internal/ruleset"
	"github.com/moderatord/moderatord/internal/store/redistest"
)

func TestEachChangeSaysWhatItChanged(t *testing.T) {
	location := redistest.Start(t).URL()
	// They take turns and do not poll, so each has missed the change before its own.
	replicas := []*replica{start(t, open(t, location), Options{}), start(t, open(t, location), Options{})}
	replicas[0].Close()
	replicas[1].Close()
	const pii = "{builtin: pii, types: [phone]}"
	for i, step := range []struct{ text, want string }{
		{"rules: [{keywords: [scam]}]", `{"rules":[{"id":"rule-1","kind":"added","added":{"count":1,"samples":["scam"]}}]}`},
		{"# a comment\nrules:\n- keywords: [scam]", `{}`},
		{"rules: [" + pii + ", {keywords: [scam]}]", `{"rules":[{"id":"pii","kind":"added"}]}`},
		{"rules: [{keywords: [scam]},\n" + pii + "]", `{"reordered":true}`},
		{"rules: [{keywords: [a, b, c, d]}, " + pii + "]",
			`{"rules":[{"id":"rule-1","kind":"changed","added":{"count":4,"samples":["a","b","c"]},"removed":{"count":1,"samples":["scam"]}}]}`},
		{"rules: [{builtin: pii, types: [email]}]", `{"rules":[{"id":"pii","kind":"changed","settings_changed":true},` +
			`{"id":"rule-1","kind":"removed","removed":{"count":4,"samples":["a","b","c"]}}]}`},
		{"mode: shadow\ntrusted_users: [u]\nrules: [{builtin: pii, types: [email]}]", `{"mode":"shadow","settings_changed":true}`},
	} {
		published := test.Must(replicas[i%2].Publish(t.Context(), Edit{Name: "a"}, ruleset.Source{Text: step.text}))
		test.Equal(t, test.JSON(published.Diff), step.want)
	}
}

func TestDiffStaysSmall(t *testing.T) {
	text := "rules:\n"
	for i := range 50 {
		text += fmt.Sprintf("- keywords: [%s%d]\n", strings.Repeat("long", 100), i)
	}
	c := start(t, open(t, t.TempDir()), Options{})
	d := test.Must(c.Publish(t.Context(), Edit{Name: "a"}, ruleset.Source{Text: text})).Diff
	if size := len(test.JSON(d)); size > 1000 || len(d.Rules)+d.RulesOmitted != 50 {
		t.Errorf("got %d bytes: %+v", size, d)
	}
}
