package train

import (
	"cmp"
	"context"
	"slices"

	"github.com/moderatord/moderatord/internal/classify"
	"github.com/moderatord/moderatord/internal/decision"
)

// withLevels returns the bytes of a fitted model, with the levels of each column set.
func (t *Trainer) withLevels(ctx context.Context, file *classify.File) ([]byte, error) {
	if t.levels == nil {
		if err := t.findLevels(ctx); err != nil {
			return nil, err
		}
	}
	for i := range file.Columns {
		file.Columns[i].Levels = t.levels[i]
	}
	return file.Bytes()
}

func (t *Trainer) findLevels(ctx context.Context) error {
	var all []classify.Levels
	for i := range t.outputs {
		o := &t.outputs[i]
		for channel, column := range o.columns() {
			limits := o.limits(column.Chat)
			levels := classify.Levels{Wide: cmp.Or(limits.Wide, limits.Unsure), Unsure: limits.Unsure, Sure: limits.Sure}
			if o.AroundPatterns {
				levels = classify.Levels{}
			} else if limits.Sure == 0 || limits.Unsure == 0 {
				scores, err := t.scoreNegatives(ctx, i, channel)
				if err != nil {
					return err
				}
				levels = scores.levels(limits)
			}
			all = append(all, levels)
		}
	}
	t.levels = all
	return nil
}

// negativeScores holds the points of negatives under models that had not seen them.
type negativeScores struct{ ordinary, lookalike []float64 }

// scoreNegatives takes the other channel's negatives for a channel that has none.
func (t *Trainer) scoreNegatives(ctx context.Context, output, channel int) (scores negativeScores, err error) {
	if err := t.fitFolds(ctx); err != nil {
		return scores, err
	}
	o := &t.outputs[output]
	negatives := slices.DeleteFunc(slices.Clone(t.samples[output]), func(s sample) bool { return s.Positive || s.derived })
	hasOwn := slices.ContainsFunc(negatives, func(s sample) bool { return o.channel(s.Stage) == channel })
	for fold, file := range t.heldOut {
		data, err := file.Bytes()
		if err != nil {
			return scores, err
		}
		model, err := classify.Load(data)
		if err != nil {
			return scores, err
		}
		for _, s := range negatives {
			if s.fold != fold || hasOwn && o.channel(s.Stage) != channel {
				continue
			}
			if o.Stages == ToolResults {
				s.Stage = decision.StageToolResult
			}
			if points := model.Points(s.Text, s.Stage, o.Name); s.Lookalike {
				scores.lookalike = append(scores.lookalike, points)
			} else {
				scores.ordinary = append(scores.ordinary, points)
			}
		}
	}
	return scores, nil
}

// levels fills in those that limits leaves open.
func (n negativeScores) levels(limits Limits) classify.Levels {
	// Few negatives prove little, so each level has a floor: even odds for a sure hit.
	const floor = classify.EvenOdds
	sure := max(floor, limits.Unsure, limits.Wide, above(n.ordinary, limits.SureRate), above(n.lookalike, limits.LookalikeRate))
	sure = cmp.Or(limits.Sure, sure)
	unsure := cmp.Or(limits.Unsure, min(sure, max(floor/2, limits.Wide, above(n.ordinary, limits.UnsureRate))))
	wide := cmp.Or(limits.Wide, min(unsure, max(floor/3, above(n.ordinary, limits.WideRate))))
	return classify.Levels{Wide: wide, Unsure: unsure, Sure: sure}
}

// above returns the lowest threshold that at most the given share of the scores reach.
func above(scores []float64, share float64) float64 {
	allowed := int(share * float64(len(scores)))
	if allowed >= len(scores) {
		return 0
	}
	slices.Sort(scores)
	return scores[len(scores)-1-allowed] + 1.0/classify.PerPoint
}
