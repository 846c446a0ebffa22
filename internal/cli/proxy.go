package cli

import (
	"net/http"

	"github.com/moderatord/moderatord/internal/gateway"
	"github.com/moderatord/moderatord/internal/moderator"
	"github.com/moderatord/moderatord/internal/moderator/access"
	"github.com/moderatord/moderatord/internal/server"
	"github.com/moderatord/moderatord/internal/server/admission"
)

// proxyMounts returns the OpenAI-compatible endpoints.
func proxyMounts(m *moderator.Moderator, maxTextBytes int) []server.Mount {
	p := gateway.New(gateway.Options{Moderator: m, MaxTextBytes: maxTextBytes, Describe: server.HTTPError})
	mount := func(pattern string, handler http.HandlerFunc, class admission.Class) server.Mount {
		return server.Mount{Pattern: pattern, Handler: handler, Need: access.Check, Class: class, Refuse: gateway.Refuse, Traced: true}
	}
	return []server.Mount{
		mount("POST /v1/chat/completions", p.ChatCompletions, admission.Chat),
		mount("POST /v1/moderations", p.Moderations, admission.Fast),
		mount("GET /v1/models", p.ListModels, admission.Fast),
		mount("GET /v1/models/{model...}", p.GetModel, admission.Fast),
	}
}
