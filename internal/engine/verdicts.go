package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/judge"
	"github.com/moderatord/moderatord/internal/mask"
	"github.com/moderatord/moderatord/internal/ruleset"
)

// CategoryJudgeError marks the finding of a rule that replaced a message
// because its judge gave no verdict.
const CategoryJudgeError = "judge_error"

// Quote makes a model's or a provider's words fit for a record: masked as a
// whole, then cut short, on one line. heard is what the model was told.
func Quote(words string, heard ...string) string {
	if words == "" {
		return ""
	}
	return shorten(strings.Join(strings.Fields(mask.Echo(words, heard...)), " "))
}

// variant returns a copy of the rule to change for one message.
func (r *rule) variant() *rule {
	copied, parsed := *r, *r.Rule
	copied.Rule = &parsed
	return &copied
}

// addWhole adds a hit on the whole text.
func (ev *evaluation) addWhole(r *rule, category, reason string) {
	label := &detect.Label{Entry: r.Judge.Model.Text, Category: category, Reason: reason}
	ev.hits = append(ev.hits, hit{detect.Hit{End: len(ev.text), Label: label, Score: 1}, r})
}

func (ev *evaluation) judgeHit(ctx context.Context, r *rule, verdict judge.Verdict) {
	if rewrite, ok := ev.recheck(ctx, r, verdict.Rewrite); ok {
		r = r.variant()
		r.Replacement = &rewrite
	}
	ev.addWhole(r, cmp.Or(r.Judge.Dimension, "judge"), cmp.Or(Quote(verdict.Reason, ev.heard...), "the judge gave no reason"))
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
		ev.errors = append(ev.errors, fmt.Sprintf("rule %q: the judge's rewrite was dropped, since it changes nothing or breaks a rule", r.ID))
		return "", false
	}
	return text, true
}

// settleUnsure makes a builtin's unsure hits sure if the judge agrees with
// them, and drops them if it does not.
func (ev *evaluation) settleUnsure(r *rule, verdict judge.Verdict) {
	unsure := func(h hit) bool { return h.rule == r && h.Unsure }
	if !verdict.Hit {
		ev.hits = slices.DeleteFunc(ev.hits, unsure)
		return
	}
	reason, labels := Quote(verdict.Reason, ev.heard...), map[*detect.Label]*detect.Label{}
	for i, h := range ev.hits {
		if !unsure(h) {
			continue
		}
		if labels[h.Label] == nil {
			label := *h.Label
			label.Reason = cmp.Or(reason, label.Reason)
			labels[h.Label] = &label
		}
		ev.hits[i].Label, ev.hits[i].Unsure = labels[h.Label], false
	}
}

func (ev *evaluation) judgeFailed(r *rule, err error) {
	reason := fmt.Sprintf("model %q: %s", r.Judge.Model.Text, Quote(err.Error(), ev.heard...))
	report := fmt.Sprintf("rule %q: %s", r.ID, reason)
	if !r.acts() || r.Judge.OnError == ruleset.OnErrorAllow {
		ev.errors = append(ev.errors, report)
		return
	}
	action := decision.ActionRewrite
	if r.Judge.OnError == ruleset.OnErrorRewrite {
		ev.errors = append(ev.errors, report)
	} else {
		action = decision.ActionBlock
		ev.fail(report)
	}
	failed := r.variant()
	// A replacement that was written for another action would mislead.
	if r.Action != action {
		failed.Replacement = nil
	}
	failed.Action, failed.Category, failed.Replacement = action, "", cmp.Or(r.Judge.ErrorText, failed.Replacement)
	ev.addWhole(failed, CategoryJudgeError, reason)
}
