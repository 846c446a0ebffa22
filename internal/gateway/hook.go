package gateway

import (
	"context"
	"net/http"

	"github.com/moderatord/moderatord/internal/gateway/guard"
)

// serveHook serves a route that calls no model. Its answer says what the rules make of the texts in its body.
func (g *Gateway) serveHook(w http.ResponseWriter, r *http.Request, check func(from *http.Request, body *node) (object, error)) {
	var reply object
	body, err := readBody(r)
	if err == nil {
		reply, err = check(r, body)
	}
	if err != nil {
		f := g.explain(r.Context(), err)
		writeJSON(w, f.status, f.forOpenAI())
		return
	}
	writeJSON(w, http.StatusOK, reply)
}

// checkInputs checks each of a hook's texts as input, and masks it in place.
func checkInputs(ctx context.Context, x *guard.Exchange, kind guard.Kind, name string, texts []*node) error {
	if err := checkCount(name, texts); err != nil {
		return err
	}
	var turns []*guard.Turn
	for i, text := range texts {
		if text.Text != "" {
			turns = append(turns, &guard.Turn{Role: guard.User, Name: itemName(name, i), Parts: []*string{&text.Text}})
		}
	}
	return x.CheckInputs(ctx, kind, turns)
}

// checkCount bounds a list whose items each get a record.
func checkCount(name string, items []*node) error {
	if len(items) > maxInputs {
		return invalid(name, "%s has %d items, the limit is %d; split it", name, len(items), maxInputs)
	}
	return nil
}
