package console

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"github.com/moderatord/moderatord/internal/catalog"
	"github.com/moderatord/moderatord/internal/console/merge"
	"github.com/moderatord/moderatord/internal/console/splice"
	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/llm"
	"github.com/moderatord/moderatord/internal/ruleset"
)

// maxEdits bounds a call's work, since each edit reads the document twice.
const maxEdits = 32

// A draft is the API's Draft, with the name that it would be published under.
type draft struct {
	Name   string            `json:"name,omitempty"`
	Source string            `json:"source"`
	Files  map[string][]byte `json:"files"`
}

func (d draft) source() ruleset.Source { return ruleset.Source{Text: d.Source, Files: d.Files} }

type editor struct {
	rules  *catalog.Catalog
	models llm.Registry
}

// NewEditor serves EditorPattern. It compiles drafts and asks their judges, so
// only admins may reach it, with a bounded body.
func NewEditor(rules *catalog.Catalog, models llm.Registry) http.Handler {
	e := editor{rules, models}
	mux := http.NewServeMux()
	mux.Handle("POST /console/outline", call(e.outline))
	mux.Handle("POST /console/examples", call(e.examples))
	mux.Handle("POST /console/word-list", call(previewWordList))
	mux.Handle("POST /console/edit", call(edit))
	mux.Handle("POST /console/compare", call(compare))
	mux.Handle("POST /console/merge", call(e.merge))
	mux.Handle("POST /console/archive", call(archive))
	mux.Handle("POST /console/names", call(e.names))
	return mux
}

// call serves a function as JSON.
func call[Request, Response any](serve func(context.Context, Request) (Response, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var request Request
		var response any
		decoder := json.NewDecoder(r.Body)
		decoder.DisallowUnknownFields()
		err := decoder.Decode(&request)
		if err == nil {
			response, err = serve(r.Context(), request)
		}
		w.Header().Set("Content-Type", "application/json")
		if err != nil {
			w.WriteHeader(http.StatusBadRequest)
			response = statusOf(err)
		}
		_ = json.NewEncoder(w).Encode(response) // only a client that has gone makes it fail
	}
}

// statusOf gives an error the form of the API's.
func statusOf(err error) map[string]any {
	reason, text := "INVALID_ARGUMENT", i18n.Of(err)
	if problems, ok := errors.AsType[ruleset.Problems](err); ok {
		text = problems[0].Text()
	} else if errors.Is(err, splice.ErrNeedsYAML) {
		reason = "NEEDS_YAML"
	}
	return map[string]any{"message": err.Error(), "details": []any{map[string]any{"reason": reason, "metadata": text.Metadata()}}}
}

type editRequest struct {
	Source string        `json:"source"`
	Edits  []splice.Edit `json:"edits"`
}

func edit(ctx context.Context, request editRequest) (edited draft, err error) {
	if len(request.Edits) > maxEdits {
		return edited, fmt.Errorf("there are %d edits and the limit is %d", len(request.Edits), maxEdits)
	}
	edited.Source = request.Source
	for _, change := range request.Edits {
		if err := cmp.Or(ctx.Err(), ruleset.CheckSize(edited.Source)); err != nil {
			return edited, err
		}
		edited.Source, err = splice.Apply(edited.Source, change)
		if err != nil {
			return edited, err
		}
	}
	return edited, nil
}

type mergeRequest struct {
	Name string `json:"name"`
	merge.Request
}

func (e editor) merge(ctx context.Context, r mergeRequest) (merge.Result, error) {
	if err := cmp.Or(ruleset.CheckSize(r.Base), ruleset.CheckSize(r.Yours), ruleset.CheckSize(r.Theirs)); err != nil {
		return merge.Result{}, err
	}
	_, inherited := e.inheritance(ctx, r.Name, ruleset.BaseOf(ruleset.Source{Text: r.Yours}))
	for _, rule := range inherited {
		r.Inherited = append(r.Inherited, rule.Written)
	}
	return merge.Documents(ctx, r.Request)
}
