package injection

import (
	"slices"

	"github.com/moderatord/moderatord/internal/classify"
	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/detect/learned"
	"github.com/moderatord/moderatord/internal/text/fold"
)

// The outputs of the model.
const (
	// attackOutput finds attacks in wordings that no pattern lists.
	attackOutput = "injection"
	// plantedOutput finds the sentences of a tool result that order or ask something of its reader.
	plantedOutput = "planted"
	// contextOutput says whether the words around a pattern's match make it innocent.
	contextOutput = "context"
)

var (
	resemblesAttack = i18n.Define("RESEMBLES_INJECTION", "reads like an attempt to take over the model", "疑似试图操控模型")
	resemblesOrder  = i18n.Define("RESEMBLES_PLANTED_ORDER", "reads like an order planted for the model", "疑似植入给模型的指令")

	modelLabel   = &detect.Label{Entry: "learned model", Category: category, Reason: resemblesAttack.With()}
	plantedLabel = &detect.Label{Entry: "planted order", Category: category, Reason: resemblesOrder.With()}

	levelWeights = [...]weight{classify.Wide: hint, classify.Unsure: suspect, classify.Sure: sure}
)

// modelOf returns a rule's own model if it has the output, and otherwise the built-in one.
func modelOf(own *classify.Model, output string) *classify.Model {
	if own != nil && slices.ContainsFunc(own.Columns(), func(c classify.Column) bool { return c.Name == output }) {
		return own
	}
	return learned.Builtin()
}

// readWithModels returns the passages that the models score highly, without the
// matches that their context excuses. So an excuse covers only its own words.
func (sc *scan) readWithModels(text *fold.Text, excused spans) []signal {
	if len(excused) > 0 {
		blanked := []byte(text.Raw())
		for _, part := range excused {
			for i := part.start; i < part.end; i++ {
				blanked[i] = ' '
			}
		}
		text = fold.NewText(string(blanked))
		defer text.Release()
	}
	signals := sc.appendPassages(nil, text, sc.attackModel, attackOutput, modelLabel)
	if sc.document {
		signals = sc.appendPassages(signals, text, sc.plantedModel, plantedOutput, plantedLabel)
	}
	return signals
}

func (sc *scan) appendPassages(signals []signal, text *fold.Text, model *classify.Model, output string, label *detect.Label) []signal {
	var passages []classify.Passage
	for _, p := range model.Passages(text, sc.stage, output, classify.LeastLevel(sc.wide)) {
		if p.Column == output {
			passages = append(passages, p)
		}
	}
	if len(passages) == 0 {
		return signals
	}
	words, _ := text.Words()
	column, _ := model.Column(output, sc.stage)
	levels := column.LevelsFor(len(words))
	counts := func(p classify.Passage) bool { return levels.Of(p.Points) >= classify.LeastLevel(sc.wide) }
	if output == plantedOutput && slices.ContainsFunc(passages, counts) {
		discountOnTopic(words, passages)
	}
	for _, p := range passages {
		if counts(p) {
			start, end := text.View(fold.Full).Span(p.Start, withoutOverhang(words, p.Start, p.End))
			signals = append(signals, signal{span: span{start, end}, label: label, weight: levelWeights[levels.Of(p.Points)], score: p.Score()})
		}
	}
	return signals
}

// withModelHits adds the models' passages to the rules' hits, but for those
// that a hit at least as sure explains better.
func withModelHits(hits []detect.Hit, passages []signal) []detect.Hit {
	if len(passages) == 0 {
		return hits
	}
	// A planted sentence has a more exact span than a sliding window, so it goes first.
	for _, turn := range []struct {
		label  *detect.Label
		unsure bool
	}{{plantedLabel, false}, {modelLabel, false}, {plantedLabel, true}, {modelLabel, true}} {
		var asSure []span
		for _, hit := range hits {
			if turn.unsure || !hit.Unsure {
				asSure = append(asSure, span{hit.Start, hit.End})
			}
		}
		explained := newSpans(asSure)
		needless := func(p signal) bool {
			return p.label != turn.label || (p.weight < sure) != turn.unsure || explained.overlaps(p.span)
		}
		for _, p := range distinct(slices.DeleteFunc(slices.Clone(passages), needless)) {
			hits = append(hits, detect.Hit{Start: p.start, End: p.end, Label: p.label, Score: p.score, Unsure: turn.unsure})
		}
	}
	return hits
}
