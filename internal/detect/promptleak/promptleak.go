// Package promptleak finds a reply that reproduces a substantial part of the
// request's system prompt, lightly edited or not.
//
// A bot that introduces itself or states one fact is no leak. A paraphrase, a
// translation or an encoding of the prompt is not found.
package promptleak

import (
	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/minhash"
	"github.com/moderatord/moderatord/internal/text/fold"
)

const category = "prompt_leak"

var label = &detect.Label{Entry: "system_prompt", Category: category, Reason: "reproduces part of the system prompt"}

// The longest gap spans a line of comment between two quoted rules.
var pace = minhash.Pace{Gain: 2, LongestGap: 80}

// leastShingles spares scoring a run that is far too short for a leak.
const leastShingles = 7

type detector struct{}

// New returns the detector. It reads Subject.SystemPrompt, and a hit's score is
// the share of the prompt that has been reproduced.
func New() detect.Streamer { return detector{} }

func (detector) Find(s *detect.Subject) []detect.Hit {
	w := newWatcher(s)
	if w.prompt == nil {
		return nil
	}
	view := s.Text.View(fold.Full)
	return w.close(w.read(view), view)
}

func (detector) Watch(s *detect.Subject) detect.Watcher { return newWatcher(s) }

type watcher struct {
	subject *detect.Subject
	// prompt is nil if there is nothing to leak.
	prompt   *prompt
	shingler minhash.Shingler
	run      minhash.Run
}

func newWatcher(s *detect.Subject) *watcher {
	w := &watcher{subject: s, shingler: minhash.NewShingler(shingleWidth)}
	if s.SystemPrompt != "" {
		if p := newPrompt(s.SystemPrompt); p.size >= shortestPrompt {
			w.prompt = p
		}
	}
	return w
}

func (w *watcher) Advance() (hits []detect.Hit, undecided int) {
	raw := w.subject.Text.Raw()
	if w.prompt == nil {
		return nil, len(raw)
	}
	view := w.subject.Text.View(fold.Full)
	hits = w.read(view)
	earliest := w.shingler.Start()
	if w.run.Alive(w.shingler.Units + 1) {
		earliest = int(w.run.Start)
	} else {
		hits = w.close(hits, view)
	}
	return hits, minhash.Releasable(raw, view.Origin(earliest))
}

func (w *watcher) read(view *fold.View) (hits []detect.Hit) {
	for w.shingler.NextIn(view.Text, w.prompt.ends) != 0 {
		if !w.run.Alive(w.shingler.Units) {
			hits = w.close(hits, view)
		}
		w.run.Add(&w.shingler, pace)
	}
	return hits
}

func (w *watcher) close(hits []detect.Hit, view *fold.View) []detect.Hit {
	run := w.run
	w.run = minhash.Run{}
	if run.Shingles < leastShingles {
		return hits
	}
	share := w.prompt.leaked(view.Text[run.Start:run.End])
	if share == 0 {
		return hits
	}
	hit := detect.ExactHit(view, int(run.Start), int(run.End), label)
	hit.Score = share
	return append(hits, hit)
}
