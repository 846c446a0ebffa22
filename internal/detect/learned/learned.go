// Package learned finds the passages that a trained model scores highly.
//
// It catches wordings that no pattern lists, and is sometimes wrong: a score
// between the model's two thresholds gives an unsure hit.
package learned

import (
	_ "embed"
	"fmt"
	"sync"

	"github.com/moderatord/moderatord/internal/classify"
	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/text/fold"
)

//go:embed injection.model
var injectionFile []byte

var injectionModel = sync.OnceValue(func() *classify.Model {
	model, err := classify.Load(injectionFile)
	if err != nil {
		panic(fmt.Sprintf("built-in injection model: %v", err))
	}
	return model
})

// InjectionModel returns the model that ships with the program.
func InjectionModel() *classify.Model { return injectionModel() }

// New returns a detector whose hits carry the given label.
func New(model *classify.Model, label *detect.Label) detect.Streamer {
	return &detector{model: model, label: label}
}

type detector struct {
	model *classify.Model
	label *detect.Label
}

// Find implements detect.Detector.
func (d *detector) Find(s *detect.Subject) []detect.Hit {
	view := s.Text.View(fold.Full)
	return d.hits(view, d.model.Scan(s.Stage).Finish(view.Text))
}

func (d *detector) hits(view *fold.View, passages []classify.Passage) []detect.Hit {
	var hits []detect.Hit
	for _, p := range passages {
		start, end := view.Span(p.Start, p.End)
		hits = append(hits, detect.Hit{Start: start, End: end, Label: d.label, Score: p.Score, Unsure: !p.Sure})
	}
	return hits
}

// Watch implements detect.Streamer.
func (d *detector) Watch(s *detect.Subject) detect.Watcher {
	return &watcher{detector: d, subject: s, scanner: d.model.Scan(s.Stage)}
}

type watcher struct {
	*detector
	subject *detect.Subject
	scanner *classify.Scanner
}

func (w *watcher) Advance() (hits []detect.Hit, undecided int) {
	view := w.subject.Text.View(fold.Full)
	passages, undecided := w.scanner.Advance(view.Text)
	return w.hits(view, passages), view.Origin(undecided)
}
