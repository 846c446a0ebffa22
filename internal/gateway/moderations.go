package gateway

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/moderatord/moderatord/internal/decision"
)

// maxInputs bounds the records and the judge calls that one request can cause.
const maxInputs = 2048

// categories are OpenAI's. Every result has them all.
var categories = []string{
	"harassment", "harassment/threatening", "hate", "hate/threatening", "illicit", "illicit/violent",
	"self-harm", "self-harm/instructions", "self-harm/intent", "sexual", "sexual/minors", "violence", "violence/graphic",
}

// openAINames has our categories that OpenAI knows by another name.
var openAINames = map[string]string{"abuse": "harassment", "verbal_abuse": "harassment", "pornographic": "sexual"}

// Moderations serves POST /v1/moderations. It checks each text as input.
func (p *Proxy) Moderations(w http.ResponseWriter, r *http.Request) {
	reply, err := p.moderate(r)
	if err != nil {
		p.fail(r.Context(), w, err)
		return
	}
	writeJSON(w, http.StatusOK, reply)
}

func (p *Proxy) moderate(request *http.Request) (object, error) {
	r := &reader{}
	body, err := r.body(request)
	if err != nil {
		return nil, err
	}
	model, user, inputs := r.text(body, "model"), r.user(body), r.inputs(body)
	if err := r.inRequest(); err != nil {
		return nil, err
	}
	c, err := p.newChecker(request, user)
	if err != nil {
		return nil, err
	}
	for i, input := range inputs {
		if err := c.checkSize(fmt.Sprintf("input[%d]", i), input.Text); err != nil {
			return nil, err
		}
	}
	decisions, results := make([]decision.Decision, len(inputs)), make([]object, len(inputs))
	err = each(request.Context(), len(inputs), func(ctx context.Context, i int) (err error) {
		m := c.message(decision.StageInput, inputs[i].Text)
		m.Text, m.Images = c.join(ctx, m, inputs[i].parts()), inputs[i].Images
		decisions[i], err = c.Check(ctx, m)
		results[i] = moderationResult(decisions[i])
		return err
	})
	return object{"id": "modr-" + decisions[0].ID, "model": cmp.Or(model, "moderatord"), "results": results}, err
}

// inputs reads a string, a list of strings, or a list of parts that make one input.
func (r *reader) inputs(body object) []*turn {
	const expected = "must be a string, a list of strings, or a list of text and image_url parts"
	raw := r.raw(body, "input")
	input := gjson.ParseBytes(raw)
	switch count := input.Get("#").Int(); {
	case input.Type != gjson.String && (!input.IsArray() || count == 0):
		r.complain("input", expected)
		return nil
	case input.IsArray() && count > maxInputs:
		r.complain("input", "has %d items, the limit is %d; split it", count, maxInputs)
		return nil
	case input.IsArray() && input.Get("0").Type == gjson.String:
		var texts []*string
		if json.Unmarshal(raw, &texts) != nil || slices.Contains(texts, nil) {
			r.complain("input", expected)
			return nil
		}
		inputs := make([]*turn, len(texts))
		for i, text := range texts {
			inputs[i] = &turn{Turn: decision.Turn{Text: *text}}
		}
		return inputs
	}
	whole := &turn{message: body}
	r.content(whole, "input")
	parts, _ := body["input"].([]object)
	for _, part := range parts {
		// A part that nothing reads must not come back as clean.
		if _, hasText := part["text"].(string); !hasText && part["image_url"] == nil {
			r.complain("input", expected)
		}
	}
	return []*turn{whole}
}

func moderationResult(d decision.Decision) object {
	hit, scores, applied := map[string]bool{}, map[string]float64{}, map[string][]string{}
	for _, name := range categories {
		hit[name], scores[name], applied[name] = false, 0, []string{"text"}
	}
	rules := []string{}
	for _, f := range d.Findings {
		if f.Shadow || f.Action == decision.ActionFlag {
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
