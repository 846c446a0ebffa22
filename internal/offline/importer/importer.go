// Package importer turns another filter's configuration into a rule set that
// decides as that filter did.
//
// Whatever it cannot carry over is named in a note, with what to do. It copies
// only the settings that it knows, so a file's keys and addresses stay there.
package importer

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/moderatord/moderatord/internal/engine"
	"github.com/moderatord/moderatord/internal/llm"
	"github.com/moderatord/moderatord/internal/ruleset"
	"github.com/moderatord/moderatord/internal/ruleset/wordlist"
)

// MaxFileBytes is the size of the largest file that can be imported.
const MaxFileBytes = 16 << 20

// Options say how to read a file, and what to call the rule set.
type Options struct {
	// Name defaults to the format's.
	Name string
	// Encoding is needed for a file that is not Unicode.
	Encoding string
	// Separator parts the entries of a word list, where that is unclear.
	Separator string
	// Columns hold the words of a table: each a header, or a number from 1.
	Columns []string
	// Path is how a rule set names a word list too large to stand in it.
	Path string
}

// Result is an imported rule set.
type Result struct {
	// Source compiles once the server has the Models.
	Source ruleset.Source
	Models []string
	// Notes are also comments in the source. Some have several lines.
	Notes []string
}

var formats = map[string]struct {
	origin string
	read   func(d *draft, text string) error
}{
	"xpert":   {"the Xpert sensitive filter", readXpert},
	"astrbot": {"the AstrBot reviewer", readAstrBot},
	"amrita":  {"the Amrita DeepSeek plugin", readAmrita},
	"words":   {"a word list", readWords},
}

// Import reads a file in the format xpert, astrbot, amrita or words.
func Import(format string, data []byte, options Options) (Result, error) {
	known, ok := formats[format]
	if !ok {
		return Result{}, fmt.Errorf("the format %.40q is unknown; use xpert, astrbot, amrita or words", format)
	}
	options.Name = cmp.Or(options.Name, format)
	if err := ruleset.CheckName(options.Name); err != nil {
		return Result{}, err
	}
	if len(data) > MaxFileBytes {
		return Result{}, fmt.Errorf("the file is larger than the limit of %d bytes; split it", MaxFileBytes)
	}
	d := &draft{options: options, data: data, origin: known.origin, head: mapping{{"name", options.Name}}, ids: map[string]int{}}
	text, err := wordlist.Decode(data, options.Encoding)
	if err == nil {
		err = known.read(d, text)
	}
	if err != nil {
		return Result{}, errors.New(asFlags.Replace(err.Error()))
	}
	if len(d.rules) == 0 {
		d.note("the file has no rule that is on and can be carried over, so this rule set checks nothing")
	}
	if err := d.addEngineNotes(); err != nil {
		return Result{}, err
	}
	return Result{Source: d.source(), Models: d.models, Notes: d.notes}, nil
}

// linePrefix is dropped from the engine's words, since notes move the lines.
var linePrefix = regexp.MustCompile(`(?m)^line \d+: `)

// addEngineNotes compiles the draft, so that no import gives a broken rule set.
func (d *draft) addEngineNotes() error {
	standIns := map[string]llm.Endpoint{}
	for _, name := range d.models {
		standIns[name] = llm.Endpoint{}
	}
	compiled, err := engine.Compile("", d.source(), engine.Options{Models: llm.NewRegistry(standIns)})
	if err != nil {
		return fmt.Errorf("the file does not fit in one rule set:\n%s", linePrefix.ReplaceAllString(err.Error(), ""))
	}
	for _, note := range compiled.Notes() {
		// None of the originals streamed, so a delay is no news.
		if !strings.HasSuffix(note.Message.Code, "_STREAM") {
			note.Line = 0
			d.note("%s", note)
		}
	}
	return nil
}
