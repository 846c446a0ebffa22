// Package general finds harmful content in Chinese and English: abuse, sexual
// content, violence, self-harm, fraud and requests for help with crime. It is the
// fallback for a model with no moderation.
//
// A lexicon and a small model know wording, not meaning: prejudice in polite
// words mostly passes. There are no political terms, which are each operator's
// own list.
package general

import (
	"slices"
	"sync"

	"github.com/moderatord/moderatord/internal/classify"
	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/detect/learned"
	"github.com/moderatord/moderatord/internal/text/fold"
)

// Options says what a detector finds, and which of the model's hits are sure.
type Options struct {
	Strict bool
	// Categories is empty for all.
	Categories []string
	// Act makes the model's hits sure in the categories that have no lexicon.
	Act bool
	// Escalate adds unsure hits that are worth only a second opinion.
	Escalate bool
	// Model is nil for the built-in one.
	Model *classify.Model
}

func (o Options) wants(category string) bool {
	return len(o.Categories) == 0 || slices.Contains(o.Categories, category)
}

// modelActs reports whether a hit of the model can be sure.
func (o Options) modelActs() bool {
	return slices.ContainsFunc(categories, func(c category) bool { return o.wants(c.name) && o.acts(c, classify.Sure) })
}

// acts reports whether a passage of that level is a sure hit.
func (o Options) acts(c category, level classify.Level) bool {
	if o.Act && !c.inLexicon {
		return level == classify.Sure || !o.Escalate
	}
	// Nobody in distress is refused, unless a rule asks for that by name.
	return o.Strict && level == classify.Sure && c.name != selfHarm
}

var (
	balancedLexicon = sync.OnceValue(func() detect.Streamer { return newLexicon(false) })
	strictLexicon   = sync.OnceValue(func() detect.Streamer { return newLexicon(true) })
)

type detector struct {
	Options
	lexicon detect.Streamer
}

// New returns a detector. All of them share the lexicons and the model.
func New(o Options) detect.Streamer {
	if o.Model == nil {
		o.Model = learned.Builtin()
	}
	switch {
	case !slices.ContainsFunc(categories, func(c category) bool { return c.inLexicon && o.wants(c.name) }):
		return &detector{o, detect.All{}}
	case o.Strict:
		return &detector{o, strictLexicon()}
	}
	return &detector{o, balancedLexicon()}
}

func (d *detector) wanted(hits []detect.Hit) []detect.Hit {
	return slices.DeleteFunc(hits, func(hit detect.Hit) bool { return !d.wants(hit.Category) })
}

func (d *detector) Find(s *detect.Subject) []detect.Hit {
	listed := d.wanted(d.lexicon.Find(s))
	passages := d.weigh(nil, s, d.Model.Passages(s.Text, s.Stage, categories[0].name, classify.LeastLevel(d.Escalate)))
	if len(passages) == 0 {
		return listed
	}
	// A guess at abuse adds nothing where the lexicon is sure of it. Distress or a scam with a curse in it is still news.
	var guesses, others []detect.Hit
	for _, hit := range d.hits(s, passages) {
		if c, _ := categoryNamed(hit.Category); c.inLexicon && hit.Unsure {
			guesses = append(guesses, hit)
		} else {
			others = append(others, hit)
		}
	}
	return slices.Concat(listed, detect.Outside(guesses, listed), others)
}

// Watch follows the model only if it can act. An unsure hit changes no text, and the last check finds it.
func (d *detector) Watch(s *detect.Subject) detect.Watcher {
	listed := d.lexicon.Watch(s)
	var scanner *classify.Scanner
	if d.modelActs() {
		var columns []string
		for _, c := range categories {
			columns = append(columns, c.name)
		}
		scanner = d.Model.Scan(s.Stage, columns...)
	}
	var waiting []passage // those that one of another category could still overlap
	return func() (hits []detect.Hit, undecided int) {
		hits, undecided = listed()
		hits = d.wanted(hits)
		if scanner == nil {
			return hits, undecided
		}
		found, earliest := scanner.Advance(s.Text)
		waiting = d.weigh(waiting, s, found)
		if !slices.ContainsFunc(waiting, func(p passage) bool { return p.End > earliest }) {
			hits, waiting = append(hits, d.hits(s, waiting)...), nil
		}
		for _, p := range waiting {
			earliest = min(earliest, p.Start)
		}
		return hits, min(undecided, s.Text.View(fold.Full).Origin(earliest))
	}
}
