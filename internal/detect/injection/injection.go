// Package injection finds attempts to take over a model: impersonation,
// instruction overrides, prompt or content leaks and system probing.
//
// It knows wordings, in Chinese and English and for the commonest override in
// other languages, and reads through encodings and markup. A learned model
// finds wordings that no rule lists. It does not find a request that is an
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
	rules *ruleBook
	known *minhash.Index
	model *classify.Model
}

// New returns the detector. A passage that holds at least threshold of a known
// attack's shingles is a copy of it.
func New(threshold float64, model *classify.Model) detect.Detector {
	return &detector{rules: compiledRules(), known: knownIndex(threshold), model: model}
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
	budget    *match.Budget
}

func (d *detector) Find(s *detect.Subject) []detect.Hit {
	sc := scan{
		detector: d, budget: s.Budget, stage: s.Stage,
		document: s.Stage == decision.StageToolResult, allowance: decodedPerByte * len(s.Text.Raw()),
	}
	var ruled, learned []signal
	for _, found := range sc.read(s.Text, 0) {
		if found.label == modelLabel {
			learned = append(learned, found)
		} else {
			ruled = append(ruled, found)
		}
	}
	return withModelHits(weigh(ruled), learned)
}

// read returns the signals in text, which lies under depth encodings.
func (sc *scan) read(text *fold.Text, depth int) []signal {
	signals, excused := sc.readWords(text)
	raw := text.Raw()
	if sc.document && strings.ContainsAny(raw, "<&") || strings.Contains(raw, "&#") {
		signals = sc.readPage(raw, signals)
	}
	return slices.Concat(signals, sc.readWithModel(text, excused), sc.readEncoded(raw, depth))
}

// readWords returns the signals in text as it stands, and the parts of its
// folded view that sound like an attack but have an innocent context.
func (sc *scan) readWords(text *fold.Text) (signals []signal, excused spans) {
	view := text.View(fold.Full)
	signals, discussed, excused := sc.rules.find(view.Text, sc.document)
	sc.known.Find(view.Text, sc.budget, func(m minhash.Match) {
		found := signal{span: span{m.Start, m.End}, label: sc.rules.known[m.Index].label, weight: sure, score: m.Score}
		found.quoted = discussed.overlaps(found.span)
		signals = append(signals, found)
	})
	for i := range signals {
		signals[i].start, signals[i].end = view.Span(signals[i].start, signals[i].end)
	}
	return signals, excused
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
