package cli

import (
	"net/http"

	"github.com/moderatord/moderatord/internal/access"
	"github.com/moderatord/moderatord/internal/gateway"
	"github.com/moderatord/moderatord/internal/moderator"
	"github.com/moderatord/moderatord/internal/server"
)

// proxyMounts returns the OpenAI-compatible endpoints.
func proxyMounts(m *moderator.Moderator, maxTextBytes int) []server.Mount {
	p := gateway.New(gateway.Options{Moderator: m, MaxTextBytes: maxTextBytes, Describe: server.HTTPError, Logger: m.Logger})
	mount := func(pattern string, handler http.HandlerFunc, lane access.Lane) server.Mount {
		return server.Mount{Pattern: pattern, Handler: handler, Need: access.Check, Lane: lane, Refuse: gateway.Refuse, Traced: true}
	}
	return []server.Mount{
		mount("POST /v1/chat/completions", p.ChatCompletions, access.Waiting),
		mount("POST /v1/moderations", p.Moderations, access.Checks),
		mount("GET /v1/models", p.ListModels, access.Checks),
		mount("GET /v1/models/{model...}", p.GetModel, access.Checks),
	}
}
