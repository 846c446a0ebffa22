package cli

import (
	"net/http"
	"strings"

	"github.com/moderatord/moderatord/internal/gateway"
	"github.com/moderatord/moderatord/internal/moderator"
	"github.com/moderatord/moderatord/internal/moderator/access"
	"github.com/moderatord/moderatord/internal/server"
	"github.com/moderatord/moderatord/internal/server/admission"
)

// proxyMounts returns the gateway's routes.
func proxyMounts(m *moderator.Moderator, maxTextBytes int) []server.Mount {
	g := gateway.New(gateway.Options{Moderator: m, MaxTextBytes: maxTextBytes, Describe: server.HTTPError})
	mount := func(pattern string, handler http.HandlerFunc, class admission.Class) server.Mount {
		refuse := gateway.Refuse
		if strings.Contains(pattern, "/v1/messages") {
			refuse = gateway.RefuseMessages
		} else if strings.HasSuffix(pattern, "/dify") {
			refuse = gateway.RefuseDify
		}
		return server.Mount{Pattern: pattern, Handler: handler, Need: access.Check, Class: class, Refuse: refuse, Traced: true}
	}
	return []server.Mount{
		mount("POST /v1/chat/completions", g.ChatCompletions, admission.Chat),
		mount("POST /v1/responses", g.Responses, admission.Chat),
		mount("/v1/responses/{path...}", gateway.StoredResponses, admission.Fast),
		mount("POST /v1/messages", g.Messages, admission.Chat),
		mount("POST /v1/messages/count_tokens", g.CountTokens, admission.Chat),
		mount("POST /v1/embeddings", g.Embeddings, admission.Chat),
		mount("POST /v1/moderations", g.Moderations, admission.Fast),
		mount("POST /beta/litellm_basic_guardrail_api", g.LiteLLM, admission.Fast),
		mount("POST /v1/dify", g.Dify, admission.Fast),
		mount("GET /v1/models", g.ListModels, admission.Fast),
		mount("GET /v1/models/{model...}", g.GetModel, admission.Fast),
	}
}
