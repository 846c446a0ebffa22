// Package promptleak finds a reply that recites the instructions in the request's
// system prompt, most of that prompt, or anything between its confidential tags.
//
// A bot may introduce itself, state one rule, and quote reference facts. Light
// edits are seen through; a paraphrase, a translation or an encoding is not.
package promptleak

import (
	"math"

	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/minhash"
	"github.com/moderatord/moderatord/internal/text/fold"
)

var (
	reproducesPrompt       = i18n.Define("PROMPT_LEAK", "reproduces part of the system prompt", "复述了系统提示词的一部分")
	reproducesConfidential = i18n.Define("CONFIDENTIAL_LEAK",
		"reproduces a confidential part of the system prompt", "复述了系统提示词中的保密内容")
)

const category = "prompt_leak"

var label = &detect.Label{Entry: "system_prompt", Category: category, Reason: reproducesPrompt.With()}

var confidentialLabel = &detect.Label{Entry: "confidential", Category: category, Reason: reproducesConfidential.With()}

// The longest gap spans a line of comment between two quoted rules.
var pace = minhash.Pace{Gain: 2, LongestGap: 80}

// leastShingles spares scoring a run that is far too short for a leak.
const leastShingles = 7

type detector struct{}

// New returns the detector. It reads Subject.SystemPrompt, and a hit's score is
// the share of the prompt that has been reproduced.
func New() detect.Streamer { return detector{} }

func (detector) Find(s *detect.Subject) []detect.Hit {
	if s.SystemPrompt == "" {
		return nil
	}
	w, view := newWatcher(s), s.Text.View(fold.Full)
	hits := w.close(w.read(view), view)
	if w.prompt.values == nil {
		return hits
	}
	return append(hits, w.prompt.values.Find(s)...)
}

func (detector) Watch(s *detect.Subject) detect.Watcher {
	if s.SystemPrompt == "" {
		return detect.All{}.Watch(s)
	}
	w := newWatcher(s)
	if w.prompt.values != nil {
		w.values = w.prompt.values.Watch(s)
	}
	return w.advance
}

type watcher struct {
	subject *detect.Subject
	// shared keeps the prompt in the cache.
	shared   *sharedPrompt
	prompt   *prompt
	values   detect.Watcher
	shingler minhash.Shingler
	run      minhash.Run
	// scattered covers every passage so far, as a reply may explain a prompt line by line.
	scattered *coverage
}

func newWatcher(s *detect.Subject) *watcher {
	shared := prompts.get(s.SystemPrompt)
	return &watcher{subject: s, shared: shared, prompt: shared.index(), shingler: minhash.NewShingler(shingleWidth)}
}

func (w *watcher) advance() (hits []detect.Hit, undecided int) {
	view := w.subject.Text.View(fold.Full)
	hits = w.read(view)
	earliest := w.shingler.Start()
	if w.run.Alive(w.shingler.Units + 1) {
		earliest = int(w.run.Start)
	} else {
		hits = w.close(hits, view)
	}
	if w.values == nil {
		return hits, minhash.Releasable(w.subject.Text.Raw(), view.Origin(earliest))
	}
	// Even the start of a confidential sentence may be the secret, so none of it is shown.
	values, undecided := w.values()
	return append(hits, values...), min(undecided, view.Origin(earliest))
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

// close ends the current run, and adds a hit if its passage is a leak, alone or with those before it.
func (w *watcher) close(hits []detect.Hit, view *fold.View) []detect.Hit {
	run := w.run
	w.run = minhash.Run{}
	if run.Shingles < leastShingles && (run.Shingles == 0 || w.prompt.values == nil) {
		return hits
	}
	if w.scattered == nil {
		w.scattered = newCoverage(w.prompt)
	}
	alone, before := newCoverage(w.prompt), w.scattered.all.total
	for first, end := range w.prompt.copiedIn(view.Text[run.Start:run.End]) {
		alone.add(first, end)
		if run.Shingles >= leastShingles {
			w.scattered.add(first, end)
		}
	}
	hit := detect.ExactHit(view, int(run.Start), int(run.End), label)
	switch {
	case alone.revealsSecret():
		hit.Label, hit.Score = confidentialLabel, alone.share()
	case alone.recitesInstructions(0.4, surestLeak) || alone.holdsMost():
		hit.Score = alone.share()
	case w.scattered.all.total > before && (w.scattered.recitesInstructions(0.5, math.MaxInt) || w.scattered.holdsMost()):
		hit.Score = w.scattered.share()
	default:
		return hits
	}
	return append(hits, hit)
}
