package gateway

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/moderatord/moderatord/internal/gateway/guard"
	"github.com/moderatord/moderatord/internal/text/jsontree"
)

const remoteServers = "names an MCP server, whose calls and results would pass between it and the provider unchecked; " +
	"connect to it from your program, and offer its tools as functions"

func toolName(tool *node) string {
	return cmp.Or(tool.Get("function"), tool.Get("custom"), tool).Get("name").Str()
}

func (r *request) readToolChoice() {
	choice := cmp.Or(r.get(r.body, "tool_choice"), r.get(r.body, legacyCall))
	r.noTool, r.forcedTool = cmp.Or(choice.Str(), choice.Get("type").Str()) == "none", toolName(choice)
}

// addTools reads a list of tool definitions, in the form of any of the protocols.
func (r *request) addTools(holder *node, key string) {
	tools := map[*node]*guard.Tool{}
	for _, definition := range r.list(holder, key) {
		kind, name := r.text(definition, "type"), toolName(definition)
		if kind == "mcp" {
			r.complain(key, remoteServers)
		}
		// The provider's own tools can name a model.
		if !slices.Contains([]string{"", "function", "custom", "namespace"}, kind) {
			dropModels(definition)
		}
		callable := !r.noTool && cmp.Or(r.forcedTool, name) == name
		written := string(definition.Encode())
		tool := &guard.Tool{Name: cmp.Or(name, kind), Definition: written, Callable: callable}
		r.Tools, tools[definition] = append(r.Tools, tool), tool
		r.claim(definition)
		r.afterCheck(func() {
			if tool.Definition != written {
				setJSON(definition, tool.Definition)
			}
		})
	}
	r.afterCheck(func() { removeParts(holder.Get(key), func(definition *node) bool { return tools[definition].Dropped }) })
}

// mendToolChoice removes what names a tool that has been dropped, which the provider would refuse.
func (r *request) mendToolChoice() {
	dropped := map[string]bool{}
	for _, tool := range r.Tools {
		if tool.Dropped {
			dropped[tool.Name] = true
		}
	}
	choice := r.body.Get("tool_choice")
	removeParts(cmp.Or(choice.Get("allowed_tools"), choice).Get("tools"), func(tool *node) bool { return dropped[toolName(tool)] })
	if r.forcedTool != "" && dropped[r.forcedTool] {
		r.body.Delete("tool_choice", legacyCall)
	}
	if len(dropped) > 0 && r.body.Get("tools").Empty() && r.body.Get("functions").Empty() {
		r.body.Delete("tools", "functions", "tool_choice", legacyCall, "parallel_tool_calls")
	}
}

// routingKey names a member that has a router, such as OpenRouter or LiteLLM, send a request to another model or server.
var routingKey = regexp.MustCompile(`(?i)models?(_?(id|name|list)s?)?$|fallback|` +
	`^(route|preset|user_config|deployment_id|custom_llm_provider|api_base|base_url|lora_path)$`)

// routes spares a switch such as allow_fallbacks, which names nothing.
func routes(member *node) bool {
	return member.Kind != jsontree.Literal && routingKey.MatchString(member.Key)
}

// dropRouting leaves the config file as the only place that chooses a model.
func dropRouting(body *node) {
	body.Items = slices.DeleteFunc(body.Items, func(member *node) bool { return routes(member) && !strings.EqualFold(member.Key, "model") })
	for _, key := range []string{"plugins", "provider", "providerOptions", "extra_body", "router", "routing", "router_settings_override"} {
		dropModels(body.Get(key))
	}
}

func dropModels(settings *node) {
	settings.Walk(func(value *node) {
		value.Items = slices.DeleteFunc(value.Items, routes)
	})
}
