// Package gateway serves OpenAI-compatible endpoints, so that a bot is moderated
// by changing its base URL.
//
// It reads text and tool calls. Sound, files and fields that it does not know
// pass unread. Keys, rate limits and the size of a request are the server's job.
package gateway

import (
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/moderatord/moderatord/internal/llm"
	"github.com/moderatord/moderatord/internal/moderator"
)

// Options are a Proxy's parts. All must be set.
type Options struct {
	Moderator    *moderator.Moderator
	MaxTextBytes int
	// Describe gives the HTTP status, reason and message of another package's error.
	Describe func(error) (status int, reason, message string)
	Logger   *slog.Logger
}

// Proxy has the handlers. Each reads its caller with access.From.
type Proxy struct {
	opts    Options
	models  map[string]*llm.Client
	memory  *memory
	started time.Time
}

// New returns a proxy for the moderator's models that have proxy: true.
func New(opts Options) *Proxy {
	p := &Proxy{opts: opts, models: map[string]*llm.Client{}, memory: newMemory(), started: time.Now()}
	for name, model := range opts.Moderator.Engine.Models {
		if model.Endpoint().Proxy {
			p.models[name] = model
		}
	}
	return p
}

// ListModels serves GET /v1/models.
func (p *Proxy) ListModels(w http.ResponseWriter, _ *http.Request) {
	listed := []object{}
	for _, name := range slices.Sorted(maps.Keys(p.models)) {
		listed = append(listed, p.describeModel(name))
	}
	writeJSON(w, http.StatusOK, object{"object": "list", "data": listed})
}

// GetModel serves GET /v1/models/{model...}.
func (p *Proxy) GetModel(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("model")
	if p.models[name] == nil {
		p.fail(r.Context(), w, errNoSuchModel)
		return
	}
	writeJSON(w, http.StatusOK, p.describeModel(name))
}

func (p *Proxy) describeModel(name string) object {
	return object{"id": name, "object": "model", "created": p.started.Unix(), "owned_by": "moderatord"}
}
