package gateway

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/gateway/guard"
	"github.com/moderatord/moderatord/internal/text/jsontree"
)

// categories are OpenAI's. Every result has them all.
var categories = []string{
	"harassment", "harassment/threatening", "hate", "hate/threatening", "illicit", "illicit/violent",
	"self-harm", "self-harm/instructions", "self-harm/intent", "sexual", "sexual/minors", "violence", "violence/graphic",
}

// openAINames has our categories that OpenAI knows by another name.
var openAINames = map[string]string{
	"abuse": "harassment", "verbal_abuse": "harassment", "pornographic": "sexual", "sexual_minors": "sexual/minors",
	"self_harm": "self-harm", "fraud": "illicit",
}

// reportedWhenFlagged are the categories that general only flags by default, so that nobody in distress is refused.
var reportedWhenFlagged = []string{"self_harm", "fraud", "illicit"}

// Moderations serves POST /v1/moderations. It checks each text as input.
func (g *Gateway) Moderations(w http.ResponseWriter, r *http.Request) { g.serveHook(w, r, g.moderate) }

func (g *Gateway) moderate(from *http.Request, body *node) (object, error) {
	r := &request{body: body}
	model, user := r.text(body, "model"), r.reader.user(body)
	// A part that nothing reads must not come back as clean.
	isPart := func(item *node) bool { return item.Get("text").Is(jsontree.String) || item.Get("image_url") != nil }
	if parts := body.Get("input").All(); len(parts) > 0 && all(parts, isPart) {
		r.addTurn(&guard.Turn{Role: guard.User, Name: "input"}, body, "input")
		r.Turns[0].Fields = nil // no model gets them
	} else if !r.addInputs() {
		r.complain("input", "must be a string, a list of strings, or a list of text and image_url parts")
	}
	if r.problem != "" {
		return nil, r.invalid()
	}
	exchange, err := g.begin(from, user)
	if err == nil {
		_, err = exchange.Admit(from.Context(), &guard.Request{Kind: guard.Batch, Turns: r.Turns})
	}
	if err != nil {
		return nil, err
	}
	results := make([]object, len(r.Turns))
	for i, t := range r.Turns {
		results[i] = moderationResult(*t.Decision)
	}
	return object{"id": "modr-" + r.Turns[0].Decision.ID, "model": cmp.Or(model, "moderatord"), "results": results}, nil
}

func all[T any](items []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !holds(item) })
}

func moderationResult(d decision.Decision) object {
	hit, scores, applied := map[string]bool{}, map[string]float64{}, map[string][]string{}
	for _, name := range categories {
		hit[name], scores[name], applied[name] = false, 0, []string{"text"}
	}
	rules := []string{}
	for _, f := range d.Findings {
		if f.Shadow || f.Action == decision.ActionFlag && !slices.Contains(reportedWhenFlagged, f.Category) {
			continue
		}
		if !slices.Contains(rules, f.RuleID) {
			rules = append(rules, f.RuleID)
		}
		name := cmp.Or(openAINames[f.Category], f.Category)
		parent, _, _ := strings.Cut(name, "/")
		for _, name := range []string{name, parent} {
			if slices.Contains(categories, name) {
				hit[name], scores[name] = true, max(scores[name], cmp.Or(f.Score, 1))
			}
		}
	}
	return object{
		"flagged": d.Verdict != decision.VerdictAllow, "categories": hit, "category_scores": scores, "category_applied_input_types": applied,
		"decision_id": d.ID, "rule_ids": rules,
	}
}
