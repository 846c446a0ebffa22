package engine

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/judge"
	"github.com/moderatord/moderatord/internal/mask"
	"github.com/moderatord/moderatord/internal/ruleset"
)

var (
	noReason       = i18n.Define("NO_REASON", "the judge gave no reason", "评判模型没有给出理由")
	modelFailed    = i18n.Define("MODEL_FAILED", "model {model:q}: {cause}", "模型 {model} 未能给出结论（{cause}）")
	rewriteDropped = i18n.Define("REWRITE_DROPPED",
		"the judge's rewrite was dropped, since it changes nothing or breaks a rule", "评判模型的改写没有改动内容或违反了规则，已被丢弃。")
)

// CategoryJudgeError marks the finding of a rule that replaced a message
// because its judge gave no verdict.
const CategoryJudgeError = "judge_error"

// Quote makes a model's or a provider's words fit for a record: masked as a
// whole, then cut short, on one line. sources are what the model was told.
func Quote(words string, sources ...string) string {
	if words == "" {
		return ""
	}
	return shorten(strings.Join(strings.Fields(mask.Echo(words, sources...)), " "))
}

// variant returns a copy of the rule to change for one message.
func (r *rule) variant() *rule {
	copied, parsed := *r, *r.Rule
	copied.Rule = &parsed
	return &copied
}

// addWhole adds a hit on the whole text.
func (ev *evaluation) addWhole(r *rule, category string, reason i18n.Text) {
	label := &detect.Label{Entry: r.Judge.Model.Text, Category: category, Reason: reason}
	ev.hits = append(ev.hits, hit{detect.Hit{End: len(ev.text), Label: label, Score: 1}, r})
}

func (ev *evaluation) judgeHit(ctx context.Context, r *rule, verdict judge.Verdict) {
	if rewrite, ok := ev.recheck(ctx, r, verdict.Rewrite); ok {
		r = r.variant()
		r.Replacement = &rewrite
	}
	categories := verdict.Categories
	if categories == nil || r.Judge.Dimension != "" || r.Category != "" {
		categories = []string{r.judgeCategory()}
	}
	for _, category := range categories {
		ev.addWhole(r, category, ev.reasonOf(verdict, noReason.With()))
	}
}

func (r *rule) judgeCategory() string { return cmp.Or(r.Judge.Dimension, "judge") }

// reasonOf returns the judge's own words, if it gave any.
func (ev *evaluation) reasonOf(verdict judge.Verdict, otherwise i18n.Text) i18n.Text {
	if verdict.Reason == judge.ProviderRefused.English {
		return judge.ProviderRefused
	}
	if words := Quote(verdict.Reason, ev.shownTexts...); words != "" {
		return i18n.Plain(words)
	}
	return otherwise
}

// recheck puts a judge's rewrite through the fast rules, and returns it as they
// leave it unless it is no use.
func (ev *evaluation) recheck(ctx context.Context, r *rule, rewrite string) (string, bool) {
	if rewrite == "" {
		return "", false
	}
	m := *ev.message
	m.Text = rewrite
	again := ev.engine.newEvaluation(&m)
	if again.run(ctx, fastStages) != nil {
		return "", false
	}
	d := again.resolve()
	text := strings.TrimSpace(d.Text)
	// An unsure hit that would go to a judge has not been cleared by one.
	doubtful := slices.ContainsFunc(again.hits, func(h hit) bool { return h.Unsure && h.rule.acts() && h.rule.Judge != nil })
	if d.Replaced || doubtful || text == "" || text == strings.TrimSpace(ev.concealed()) {
		ev.errors = append(ev.errors, r.problem(0, rewriteDropped.With()).Text())
		return "", false
	}
	return text, true
}

func (r *rule) isUnsureOf(h hit) bool { return h.rule == r && h.Unsure }

// settleUnsure makes a builtin's unsure hits sure if the judge agrees with
// them, and drops them if it does not.
func (ev *evaluation) settleUnsure(r *rule, verdict judge.Verdict) {
	if !verdict.Hit {
		ev.hits = slices.DeleteFunc(ev.hits, r.isUnsureOf)
		return
	}
	reason, labels := ev.reasonOf(verdict, i18n.Text{}), map[*detect.Label]*detect.Label{}
	for i, h := range ev.hits {
		if !r.isUnsureOf(h) {
			continue
		}
		if labels[h.Label] == nil {
			label := *h.Label
			if reason.English != "" {
				label.Reason = reason
			}
			labels[h.Label] = &label
		}
		ev.hits[i].Label, ev.hits[i].Unsure = labels[h.Label], false
	}
}

func (ev *evaluation) judgeFailed(r *rule, err error) {
	reason := modelFailed.With(r.Judge.Model.Text, Quote(err.Error(), ev.shownTexts...))
	ev.errors = append(ev.errors, r.problem(0, reason).Text())
	if !r.acts() || r.Judge.OnError == ruleset.OnErrorAllow {
		return
	}
	action := decision.ActionRewrite
	if r.Judge.OnError != ruleset.OnErrorRewrite {
		action, ev.failed = decision.ActionBlock, true
	}
	failed := r.variant()
	// A replacement that was written for another action would mislead.
	if r.Action != action {
		failed.Replacement = nil
	}
	failed.Action, failed.Category, failed.Replacement = action, "", cmp.Or(r.Judge.ErrorText, failed.Replacement)
	ev.addWhole(failed, CategoryJudgeError, reason)
}
