package gateway

import (
	"cmp"
	"context"
	"errors"
	"net/http"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/gateway/guard"
	"github.com/moderatord/moderatord/internal/text/jsontree"
)

// The points at which Dify calls a moderation extension.
const (
	difyPing   = "ping"
	difyInput  = "app.moderation.input"
	difyOutput = "app.moderation.output"
)

// Dify serves POST /v1/dify, Dify's moderation extension. Dify can set no header, so the query may name the rule set.
func (g *Gateway) Dify(w http.ResponseWriter, r *http.Request) {
	g.serveHook(w, r, func(from *http.Request, body *node) (object, error) {
		reply, err := g.guardDify(from, body)
		if notice, blocked := errors.AsType[guard.BlockedError](err); blocked {
			return difyBlock(string(notice)), nil
		} else if err != nil && body.Get("point").Str() == difyOutput {
			return difyFailure(g.explain(from.Context(), err)), nil
		}
		return reply, err
	})
}

// RefuseDify is Refuse for a request whose point is not known. Only a bad key is an error, which Dify shows when the extension is saved.
func RefuseDify(w http.ResponseWriter, status int, reason, message string) {
	if status == http.StatusUnauthorized || status == http.StatusForbidden {
		Refuse(w, status, reason, message)
	} else {
		writeJSON(w, http.StatusOK, difyFailure(serverFailure(status, reason, message)))
	}
}

// difyFailure reports an error as a block, since Dify shows a reply whose check has failed.
func difyFailure(f *failure) object {
	reply := difyBlock("Sorry, this message could not be checked. Please try again.")
	reply["error"] = f.forOpenAI().Get("error")
	return reply
}

func difyBlock(notice string) object {
	return object{"flagged": true, "action": "direct_output", "preset_response": notice}
}

func (g *Gateway) guardDify(from *http.Request, body *node) (object, error) {
	var r reader
	point, params := r.text(body, "point"), r.child(body, "params")
	query, inputs, text := r.text(params, "query"), r.child(params, "inputs"), r.str(params, "text")
	switch {
	case point != difyPing && point != difyInput && point != difyOutput:
		r.complain("point", "must be %s, %s or %s", difyPing, difyInput, difyOutput)
	case point == difyInput && params == nil:
		r.complain("params", "must be a JSON object")
	case point == difyOutput && text == nil:
		r.complain("params.text", "must be a string")
	}
	if r.problem != "" {
		return nil, r.invalid()
	}
	for _, name := range from.URL.Query()["rule_set"] {
		from.Header.Add("X-Rule-Set", name)
	}
	x, err := g.begin(from, "")
	switch {
	case err != nil:
		return nil, err
	case point == difyPing:
		return object{"result": "pong"}, nil
	case point == difyInput:
		return checkDifyInput(from.Context(), x, jsontree.New(query), cmp.Or(inputs, jsontree.New(object{})))
	}
	d, err := x.CheckOutput(from.Context(), text.Text)
	// The text is one segment of the reply, and only a direct output replaces them all.
	if d.Replaced {
		return difyBlock(d.Text), err
	}
	return object{"flagged": d.Verdict != decision.VerdictAllow, "action": "overridden", "text": d.Text}, err
}

// checkDifyInput checks the query and each variable, all of which the user fills in. Dify takes either all of them back or none.
func checkDifyInput(ctx context.Context, x *guard.Exchange, query, inputs *node) (object, error) {
	values, typed := []*node{query}, []string{query.Text}
	inputs.Walk(func(value *node) {
		if value.Kind == jsontree.String || value.LongNumber() || value.Kind == jsontree.Literal && madeOf(value.Text, digits) {
			values, typed = append(values, value), append(typed, value.Text)
		}
	})
	err, changed := checkInputs(ctx, x, guard.Form, "inputs", values), false
	for i, value := range values {
		if value.Text != typed[i] {
			value.Kind, changed = jsontree.String, true
		}
	}
	return object{"flagged": changed, "action": "overridden", "query": query, "inputs": inputs}, err
}
