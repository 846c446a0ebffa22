// Package gateway stands between a bot and its model, so that a bot is moderated
// by changing its base URL.
//
// The policy is in package guard. This one has a thin adapter for each wire
// protocol, and translates none into another. An adapter claims the strings that
// it knows, and every other one is checked as a field. Keys, rate limits and the
// size of a request are the server's job.
package gateway

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/moderatord/moderatord/internal/gateway/guard"
	"github.com/moderatord/moderatord/internal/llm"
	"github.com/moderatord/moderatord/internal/moderator"
	"github.com/moderatord/moderatord/internal/moderator/access"
	"github.com/moderatord/moderatord/internal/text/jsontree"
)

type (
	node   = jsontree.Node
	object = jsontree.Map
)

// Options are a Gateway's parts. All must be set.
type Options struct {
	Moderator    *moderator.Moderator
	MaxTextBytes int
	// Describe gives the HTTP status, reason and message of another package's error.
	Describe func(error) (status int, reason, message string)
}

// Gateway has the handlers. Each reads its caller with access.From.
type Gateway struct {
	opts    Options
	guard   *guard.Guard
	models  map[string]*llm.Client
	started time.Time
}

// New returns a gateway to the moderator's models that have proxy: true.
func New(opts Options) *Gateway {
	models := maps.Clone(opts.Moderator.Engine.Models)
	maps.DeleteFunc(models, func(_ string, model *llm.Client) bool { return !model.Endpoint().Proxy })
	return &Gateway{opts, guard.New(opts.Moderator, opts.MaxTextBytes), models, time.Now()}
}

// begin starts an exchange under the rule set that the request or its key names.
func (g *Gateway) begin(r *http.Request, user string) (*guard.Exchange, error) {
	s := guard.Session{
		Caller: access.From(r.Context()), RuleSet: r.Header.Get("X-Rule-Set"), UserID: cmp.Or(r.Header.Get("X-User-Id"), user),
		ConversationID: cmp.Or(r.Header.Get("X-Conversation-Id"), r.Header.Get("X-Astrbot-Conversation-Id")),
	}
	if len(r.Header.Values("X-Rule-Set")) > 1 {
		return nil, invalid("", "the request has several X-Rule-Set headers; send one")
	}
	if s.RuleSet == "" && s.Caller.Limited() {
		s.RuleSet = s.Caller.RuleSets[0]
	}
	err := cmp.Or(checkID("X-Rule-Set", s.RuleSet), checkID("X-Conversation-Id", s.ConversationID), checkID("user", s.UserID))
	if err != nil {
		return nil, err
	}
	return g.guard.Begin(s)
}

// ListModels serves GET /v1/models.
func (g *Gateway) ListModels(w http.ResponseWriter, _ *http.Request) {
	var listed []*node
	for _, name := range slices.Sorted(maps.Keys(g.models)) {
		listed = append(listed, g.describeModel(name))
	}
	writeJSON(w, http.StatusOK, object{"object": "list", "data": listed, "has_more": false})
}

// GetModel serves GET /v1/models/{model...}.
func (g *Gateway) GetModel(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("model")
	if g.models[name] == nil {
		writeJSON(w, errNoSuchModel.status, errNoSuchModel.forOpenAI())
		return
	}
	writeJSON(w, http.StatusOK, g.describeModel(name))
}

// describeModel has the members of both OpenAI's format and Anthropic's.
func (g *Gateway) describeModel(name string) *node {
	return jsontree.New(object{
		"id": name, "object": "model", "created": int(g.started.Unix()), "owned_by": "moderatord",
		"type": "model", "display_name": name, "created_at": g.started.UTC().Format(time.RFC3339),
	})
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	body := jsontree.New(value).Encode()
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(status)
	_, _ = w.Write(body)
}
