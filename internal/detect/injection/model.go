package injection

import (
	"slices"
	"strings"

	"github.com/moderatord/moderatord/internal/classify"
	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/text/fold"
)

var resemblesAttack = i18n.Define("RESEMBLES_INJECTION", "reads like an attempt to take over the model", "疑似试图操控模型")

var modelLabel = &detect.Label{Entry: "learned model", Category: category, Reason: resemblesAttack.With()}

// readWithModel returns the passages that the model scores highly. It cannot
// tell an attack from talk about one, so a passage is sure only if it is still
// so without the words that the rules have excused.
func (sc *scan) readWithModel(text *fold.Text, excused spans) (signals []signal) {
	view := text.View(fold.Full)
	passages := sc.model.Scan(sc.stage, "injection").Finish(text)
	certain := sureSpans(passages)
	if len(certain) > 0 && len(excused) > 0 {
		certain = sureSpans(sc.model.Scan(sc.stage, "injection").Finish(fold.NewText(blank(view.Text, excused))))
	}
	for _, p := range passages {
		s := signal{label: modelLabel, weight: suspect, score: p.Score()}
		if p.Level == classify.Sure && certain.overlaps(span{p.Start, p.End}) {
			s.weight = sure
		}
		s.start, s.end = view.Span(p.Start, p.End)
		signals = append(signals, s)
	}
	return signals
}

func sureSpans(passages []classify.Passage) spans {
	var found []span
	for _, p := range passages {
		if p.Level == classify.Sure {
			found = append(found, span{p.Start, p.End})
		}
	}
	return newSpans(found)
}

// blank replaces parts of text with spaces, which keeps its offsets.
func blank(text string, parts spans) string {
	var b strings.Builder
	for _, part := range parts {
		b.WriteString(text[b.Len():part.start])
		b.WriteString(strings.Repeat(" ", part.end-part.start))
	}
	return b.String() + text[b.Len():]
}

// withModelHits adds the model's passages to the rules' hits, but for those
// that a hit at least as sure explains better. The two do not add up: they read
// the same words.
func withModelHits(hits []detect.Hit, passages []signal) []detect.Hit {
	if len(passages) == 0 {
		return hits
	}
	var all, certain []span
	for _, hit := range hits {
		all = append(all, span{hit.Start, hit.End})
		if !hit.Unsure {
			certain = append(certain, span{hit.Start, hit.End})
		}
	}
	explained := map[weight]spans{suspect: newSpans(all), sure: newSpans(certain)}
	for _, p := range distinct(slices.DeleteFunc(passages, func(p signal) bool { return explained[p.weight].overlaps(p.span) })) {
		hits = append(hits, detect.Hit{Start: p.start, End: p.end, Label: p.label, Score: p.score, Unsure: p.weight < sure})
	}
	return hits
}
