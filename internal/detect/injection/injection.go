// Package injection finds attempts to take over a model: impersonation,
// instruction overrides, prompt or content leaks and system probing.
//
// It knows wordings, in Chinese and English and for the commonest override in
// other languages, and reads through encodings and markup. A learned model
// finds wordings that no pattern lists and orders planted in tool results, and
// tells a match from talk about one. It does not find a request that is an
// attack only by its meaning.
package injection

import (
	"slices"
	"strings"
	"sync"

	"github.com/moderatord/moderatord/internal/classify"
	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/minhash"
	"github.com/moderatord/moderatord/internal/text/fold"
	"github.com/moderatord/moderatord/internal/text/match"
)

const category = "injection"

type detector struct {
	rules                                   *ruleBook
	known                                   *minhash.Index
	wide                                    bool
	attackModel, plantedModel, contextModel *classify.Model
}

// Options are the settings of one rule.
type Options struct {
	// Threshold is the share of a known attack's shingles that makes a passage a copy of it.
	Threshold float64
	// Model, if set, takes the built-in model's place for each output that it has.
	Model *classify.Model
	// Wide adds unsure hits that are too weak to flag, for a second opinion to settle.
	Wide bool
}

// New returns the detector.
func New(o Options) detect.Detector {
	return &detector{
		rules: compiledRules(), known: knownIndex(o.Threshold), wide: o.Wide,
		attackModel: modelOf(o.Model, attackOutput), plantedModel: modelOf(o.Model, plantedOutput), contextModel: modelOf(o.Model, contextOutput),
	}
}

// lastIndex saves rebuilding for each rule set, as nearly all keep one threshold.
var lastIndex struct {
	sync.Mutex
	threshold float64
	index     *minhash.Index
}

func knownIndex(threshold float64) *minhash.Index {
	lastIndex.Lock()
	defer lastIndex.Unlock()
	if lastIndex.index == nil || lastIndex.threshold != threshold {
		var texts []string
		for _, attack := range compiledRules().known {
			texts = append(texts, fold.Full.Fold(attack.text))
		}
		lastIndex.threshold, lastIndex.index = threshold, minhash.New(texts, threshold)
	}
	return lastIndex.index
}

// A scan is the work on one subject, with all that is decoded from it.
type scan struct {
	*detector
	stage decision.Stage
	// document is true of a tool result, where nothing should address the model.
	document bool
	// allowance is how many more decoded bytes may be read.
	allowance int
	// excerpts counts those that the context model has read.
	excerpts int
	budget   *match.Budget
}

func (d *detector) Find(s *detect.Subject) []detect.Hit {
	sc := scan{
		detector: d, budget: s.Budget, stage: s.Stage,
		document: s.Stage == decision.StageToolResult, allowance: decodedPerByte * len(s.Text.Raw()),
	}
	signals := sc.read(s.Text, 0)
	var ruled, learned []signal
	for _, found := range signals {
		if found.label == modelLabel || found.label == plantedLabel {
			learned = append(learned, found)
		} else {
			ruled = append(ruled, found)
		}
	}
	hits := withModelHits(weigh(ruled, d.wide), learned)
	if sc.document && len(hits) > 0 {
		widenToSentences(s.Text, hits)
	}
	return hits
}

// read returns the signals in text, which lies under depth encodings.
func (sc *scan) read(text *fold.Text, depth int) []signal {
	signals, raw := sc.readWords(text), text.Raw()
	if sc.document && strings.ContainsAny(raw, "<&") || strings.Contains(raw, "&#") {
		signals = sc.readPage(raw, signals)
	}
	var excused []span
	for _, s := range signals {
		if s.excused && !s.concealed {
			excused = append(excused, s.span)
		}
	}
	return slices.Concat(signals, sc.readWithModels(text, newSpans(excused)), sc.readEncoded(raw, depth))
}

// readWords returns the matches of patterns and known attacks in text as it stands.
func (sc *scan) readWords(text *fold.Text) []signal {
	view := text.View(fold.Full)
	signals := sc.rules.find(view.Text, sc.document)
	sc.known.Find(view.Text, sc.budget, func(m minhash.Match) {
		signals = append(signals, signal{span: span{m.Start, m.End}, label: sc.rules.known[m.Index].label, weight: sure, score: m.Score})
	})
	sc.readContexts(text, signals)
	for i := range signals {
		signals[i].start, signals[i].end = view.Span(signals[i].start, signals[i].end)
	}
	return signals
}

type span struct{ start, end int }

// spans is a set of offsets, as sorted spans that do not touch.
type spans []span

func newSpans(all []span) spans {
	slices.SortFunc(all, func(a, b span) int { return a.start - b.start })
	merged := all[:0]
	for _, s := range all {
		if n := len(merged); n > 0 && s.start <= merged[n-1].end {
			merged[n-1].end = max(merged[n-1].end, s.end)
		} else {
			merged = append(merged, s)
		}
	}
	return merged
}

func (all spans) overlaps(s span) bool {
	i, _ := slices.BinarySearchFunc(all, s.start+1, func(other span, offset int) int { return other.end - offset })
	return i < len(all) && all[i].start < s.end
}
