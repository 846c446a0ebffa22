// Package learned holds the models that ship with the program, and finds the
// passages that a model scores highly.
//
// It catches wordings that no pattern lists, and is sometimes wrong, so only a
// model's top level gives a sure hit.
package learned

import (
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"sync"

	"github.com/moderatord/moderatord/internal/classify"
	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/text/fold"
)

// Each file is made by the script of its name in the folder training.
//
//go:embed *.model
var files embed.FS

// Builtin returns all the built-in models as one, so that a text is scored once.
var Builtin = sync.OnceValue(func() *classify.Model {
	model, err := load()
	if err != nil {
		panic(fmt.Sprintf("built-in models: %v", err))
	}
	return model
})

func load() (*classify.Model, error) {
	names, err := fs.Glob(files, "*.model")
	if err != nil {
		return nil, err
	}
	contents := make([][]byte, len(names))
	for i, name := range names {
		contents[i], err = files.ReadFile(name)
		if err != nil {
			return nil, err
		}
	}
	return classify.Load(contents...)
}

// New returns a detector of the model's outputs that labels names. It leaves
// out the passages below the least level. Only a Sure passage is a sure hit.
func New(model *classify.Model, labels map[string]*detect.Label, least classify.Level) detect.Streamer {
	return &detector{model: model, labels: labels, names: slices.Sorted(maps.Keys(labels)), least: least}
}

type detector struct {
	model  *classify.Model
	labels map[string]*detect.Label
	names  []string
	least  classify.Level
}

// Find implements detect.Detector.
func (d *detector) Find(s *detect.Subject) []detect.Hit {
	if len(d.names) == 0 {
		return nil
	}
	return d.hits(s.Text, d.model.Passages(s.Text, s.Stage, d.names[0]))
}

func (d *detector) hits(text *fold.Text, passages []classify.Passage) (hits []detect.Hit) {
	for _, p := range passages {
		if label := d.labels[p.Column]; label != nil && p.Level >= d.least {
			start, end := text.View(fold.Full).Span(p.Start, p.End)
			hits = append(hits, detect.Hit{Start: start, End: end, Label: label, Score: p.Score(), Unsure: p.Level < classify.Sure})
		}
	}
	return hits
}

// Watch implements detect.Streamer.
func (d *detector) Watch(s *detect.Subject) detect.Watcher {
	return &watcher{detector: d, text: s.Text, scanner: d.model.Scan(s.Stage, d.names...)}
}

type watcher struct {
	*detector
	text    *fold.Text
	scanner *classify.Scanner
}

func (w *watcher) Advance() (hits []detect.Hit, undecided int) {
	passages, undecided := w.scanner.Advance(w.text)
	return w.hits(w.text, passages), w.text.View(fold.Full).Origin(undecided)
}
