package importer

import (
	"cmp"
	"errors"
	"strings"

	"github.com/moderatord/moderatord/internal/ruleset"
	"github.com/moderatord/moderatord/internal/ruleset/lint"
	"github.com/moderatord/moderatord/internal/ruleset/wordlist"
	"github.com/moderatord/moderatord/internal/text/yamltext"
)

// largestInline leaves room in a rule set for notes and for further rules.
const largestInline = ruleset.MaxSourceBytes - 1<<20

// asFlags turns advice about a rule's keys into advice about the command's flags.
var asFlags = strings.NewReplacer(
	"the separator: key", "--separator", "the encoding: key", "--encoding",
	"separator: ", "--separator ", "encoding: ", "--encoding ", "column: ", "--column ", "between two rules", "into two files")

func readWords(d *draft, text string) error {
	list, err := wordlist.Read([]byte(text), wordlist.Options{Separator: d.options.Separator, Columns: d.options.Columns})
	if err != nil {
		return err
	}
	words := list.Entries
	if len(words) == 0 {
		return errors.New("the file has no entries; list them one to a line")
	}
	var distinctive, common []string
	size := 0
	for _, word := range words {
		size += len("      - \n") + len(yamltext.Scalar(word))
		if _, tooCommon := lint.TooCommon(word); tooCommon {
			common = append(common, word)
		} else {
			distinctive = append(distinctive, word)
		}
	}
	const how = "Blocks input and output. Sees through disguises; a Latin entry hits only as a whole word."
	if size > largestInline {
		path := cmp.Or(d.options.Path, "words.txt")
		d.add("words", how, mapping{
			{"keywords_file", path},
			{"encoding", unless(d.options.Encoding, "")},
			{"separator", unless(d.options.Separator, "")},
			{"column", d.options.Columns},
		})
		d.files = map[string][]byte{path: d.data}
		d.note("the list is too large to stand in a rule set, so the rule names the file %s; "+
			"keep the list there, and rules put sends it along", yamltext.Quote(path))
		return nil
	}
	for _, note := range list.Notes {
		d.note("%s", asFlags.Replace(note.English))
	}
	d.addWords("words", how, distinctive)
	d.addWords("everyday-words", "These occur in ordinary talk. Remove them, or add action: flag to only record them.", common)
	return nil
}

func (d *draft) addWords(id, comment string, words []string) {
	if len(words) > 0 {
		d.add(id, comment, mapping{{"keywords", words}})
	}
}
