package importer

import (
	"strings"

	"github.com/moderatord/moderatord/internal/offline/importer/dialect"
)

func readFastReview(d *draft, s *settings) {
	defer s.close()
	if !s.flag("enable_fast_review", false) {
		s.skip("blacklist_prompts", "whitelist_prompts")
		if s.text("blacklist_regex")+s.text("whitelist_regex") != "" {
			d.note("blacklist_regex and whitelist_regex are left out, since enable_fast_review is off; to get them, turn it on and import again")
		}
		return
	}
	// AstrBot tried the blacklist first, and the earlier rule wins here.
	readRegexList(d, s, "blacklist", dialect.Forbid, undoubled.Replace)
	readRegexList(d, s, "whitelist", dialect.Require, strings.Clone)
}

func readRegexList(
	d *draft, s *settings, list string, translate func(string, dialect.Options) (dialect.Translation, error), asGuidance func(string) string,
) {
	regexText, promptText := s.text(list+"_regex"), s.text(list+"_prompts")
	regexes := readNamedLines(d, list+"_regex", regexText, namesIn(promptText))
	prompts := readNamedLines(d, list+"_prompts", promptText, namesIn(regexText))
	for _, name := range regexes.names {
		pattern := regexes.values[name]
		tr, err := translate(pattern, dialect.Options{Language: dialect.Python})
		prompt, prompted := prompts.values[name]
		if !prompted && err == nil {
			d.note("rule %s has no line in %s_prompts, so AstrBot never ran it; "+
				"it runs here with ready-made guidance, so remove it if it was meant to be off", shown(name), list)
		}
		for _, m := range d.regexMatchers(name, pattern, tr, err) {
			keys := append(m.keys, field{"scope", "output"}, field{"guidance", unless(asGuidance(prompt), "")})
			d.add(m.id, rewrittenFrom(dialect.Python, pattern, tr), keys)
		}
	}
	for _, name := range prompts.names {
		if _, ok := regexes.values[name]; !ok {
			d.note("the prompt %s in %s_prompts is left out, since no regex has that name; correct the name, or make it a rule's guidance",
				shown(name), list)
		}
	}
}

// namedLines are the "name: value" lines of one setting.
type namedLines struct {
	names  []string
	values map[string]string
}

// namesIn returns the names as AstrBot read them, before the first plain colon.
func namesIn(text string) map[string]bool {
	names := map[string]bool{}
	for line := range strings.Lines(text) {
		if name, _, found := strings.Cut(line, ":"); found {
			names[strings.TrimSpace(name)] = true
		}
	}
	return names
}

// readNamedLines also splits at a full-width colon, unless the partner list
// shows that the colon belongs to the name.
func readNamedLines(d *draft, key, text string, partners map[string]bool) namedLines {
	lines := namedLines{values: map[string]string{}}
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if line == "" {
			continue
		}
		name, value, found := strings.Cut(line, ":")
		fullWidth := strings.Contains(name, "：") && (!found || !partners[strings.TrimSpace(name)])
		if fullWidth {
			name, value, found = strings.Cut(line, "：")
		}
		name, value = strings.TrimSpace(name), strings.TrimSpace(value)
		if !found || name == "" {
			d.note("the line %s of %s is left out, since it is not \"name: value\"; "+
				"AstrBot did not read it either, so give it a name and import again", shown(line), key)
			continue
		}
		if fullWidth {
			d.note("%s in %s is followed by a full-width colon, which AstrBot did not read; the line counts here", shown(name), key)
		}
		if earlier, again := lines.values[name]; again {
			d.note("%s has the name %s twice, so %s is left out as it was in AstrBot; to keep both, rename one and import again",
				key, shown(name), shown(earlier))
		} else {
			lines.names = append(lines.names, name)
		}
		lines.values[name] = value
	}
	return lines
}
