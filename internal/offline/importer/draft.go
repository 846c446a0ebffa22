package importer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/moderatord/moderatord/internal/mask"
	"github.com/moderatord/moderatord/internal/offline/importer/dialect"
	"github.com/moderatord/moderatord/internal/ruleset"
	"github.com/moderatord/moderatord/internal/text/yamltext"
)

// A draft is a rule set being written.
type draft struct {
	options Options
	data    []byte
	origin  string

	head, review mapping
	rules        []rule
	// ids counts how often each rule id was asked for.
	ids    map[string]int
	files  map[string][]byte
	models []string
	notes  []string
}

type rule struct {
	comment string
	mapping
}

func (d *draft) note(format string, args ...any) {
	d.notes = append(d.notes, oneLine(fmt.Sprintf(format, args...)))
}

// noteConfig asks for lines in the server's config file.
func (d *draft) noteConfig(why, key string, entries ...string) {
	d.notes = append(d.notes, oneLine(why)+":\n  "+key+":\n    "+strings.Join(entries, "\n    "))
}

// shown quotes a user's text for a note, without any secret in it.
func shown(text string) string {
	const longest = 200
	text = mask.Text(text)
	if len(text) > longest {
		text = strings.ToValidUTF8(text[:longest], "") + "…"
	}
	return yamltext.Quote(text)
}

// add appends a rule, under the id it wants or else the nearest free one.
func (d *draft) add(id, comment string, keys mapping) {
	const roomForSuffix = 16
	free := strings.ToValidUTF8(id[:min(len(id), ruleset.MaxIDBytes-roomForSuffix)], "")
	for stem := free; d.ids[free] > 0; free = fmt.Sprintf("%s-%d", stem, d.ids[stem]) {
		d.ids[stem]++
	}
	d.ids[free]++
	if free != id {
		d.note("rule %s is called %s here, since ids must differ and be short", shown(id), shown(free))
	}
	d.rules = append(d.rules, rule{comment, append(mapping{{"id", free}}, keys...)})
}

// A matcher is the keys that say what a rule looks for, and that rule's id.
type matcher struct {
	id   string
	keys mapping
}

// regexMatchers returns the rules that a regex takes, or notes why there are none.
func (d *draft) regexMatchers(id, pattern string, tr dialect.Translation, err error) (matchers []matcher) {
	if err != nil {
		d.note("rule %s is left out, with its regex %s: %s", shown(id), shown(pattern), mask.Text(err.Error()))
		return nil
	}
	for _, caveat := range tr.Caveats {
		d.note("rule %s differs slightly: %s", shown(id), caveat)
	}
	cased := field{"case_sensitive", unless(tr.CaseSensitive, false)}
	if len(tr.Require) > 0 {
		matchers = append(matchers, matcher{id, mapping{{"require", tr.Require}, cased}})
		id += "-not"
	}
	if len(tr.Regex) > 0 {
		matchers = append(matchers, matcher{id, mapping{{"regex", tr.Regex}, {"except_regex", tr.Except}, {"normalize", false}, cased}})
	}
	return matchers
}

// rewrittenFrom is the comment on a rule whose regex is not as its author typed it.
func rewrittenFrom(language dialect.Language, pattern string, tr dialect.Translation) string {
	if slices.Equal(slices.Concat(tr.Regex, tr.Except, tr.Require), []string{pattern}) {
		return ""
	}
	return fmt.Sprintf("In %s: %s", language, shown(pattern))
}

// modelEntry is a line under "models", for its reader to complete.
func modelEntry(name, model, keyVariable string, multimodal bool) string {
	entry := fmt.Sprintf("%s: {url: BASE_URL, model: %s, api_key_env: %s", yamltext.Scalar(name), yamltext.Scalar(model), keyVariable)
	if multimodal {
		entry += ", multimodal: true"
	}
	return entry + "}"
}

func (d *draft) source() ruleset.Source {
	var w writer
	w.comment("", "Imported from "+d.origin+".")
	for _, note := range d.notes {
		w.comment("", "")
		w.comment("", "Note: "+note)
	}
	w.mapping("", "", d.head)
	if len(d.rules) == 0 {
		w.WriteString("rules: []\n")
	} else {
		w.WriteString("rules:\n")
	}
	for i, r := range d.rules {
		if i > 0 {
			w.WriteString("\n")
		}
		if r.comment != "" {
			w.comment("  ", r.comment)
		}
		w.mapping("  - ", "    ", r.mapping)
	}
	if len(d.review) > 0 {
		w.WriteString("\nreview:\n")
		w.mapping("  ", "  ", d.review)
	}
	return ruleset.Source{Text: w.String(), Files: d.files}
}
