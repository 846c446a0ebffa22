package llmtest

import (
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/moderatord/moderatord/e2e/test"
)

// Provider makes a step behave as one kind of server.
type Provider func(Step) Step

// Providers are the servers whose quirks are known.
var Providers = map[string]Provider{
	"OpenAI": OpenAI, "OpenAI reasoning": OpenAIReasoning, "DeepSeek": DeepSeek,
	"DashScope": DashScope, "Ollama": Ollama, "llama.cpp": LlamaCpp, "vLLM": VLLM,
	"Claude": Claude, "Mistral": Mistral, "OpenRouter": func(step Step) Step { return Relayed(Claude(DeepSeek(step))) },
}

// OpenAI takes every method, but JSON mode only if the prompt says "JSON".
func OpenAI(step Step) Step {
	return func(r Request) Response {
		if r.Get("response_format.type").Str == "json_object" && !strings.Contains(strings.ToLower(r.Text()), "json") {
			return Fail(http.StatusBadRequest, "",
				"'messages' must contain the word 'json' in some form, to use 'response_format' of type 'json_object'.")(r)
		}
		return step(r)
	}
}

// OpenAIReasoning also refuses max_tokens and a temperature.
func OpenAIReasoning(step Step) Step {
	return OpenAI(func(r Request) Response {
		if r.Get("max_tokens").Exists() {
			return Fail(http.StatusBadRequest, "unsupported_parameter",
				"Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.")(r)
		}
		if temperature := r.Get("temperature"); temperature.Exists() && temperature.Num != 1 {
			return Fail(http.StatusBadRequest, "unsupported_value",
				"Unsupported value: 'temperature' does not support 0 with this model. Only the default (1) value is supported.")(r)
		}
		return step(r)
	})
}

// DeepSeek has no JSON schema, forces no tool while it thinks, and sends blank
// lines before its answer.
func DeepSeek(step Step) Step {
	return OpenAI(func(r Request) Response {
		thinking := r.Get("thinking.type").Str != "disabled"
		switch {
		case r.Get("response_format.type").Str == "json_schema":
			return Unsupported["unavailable"](r)
		case thinking && r.Get("tool_choice").IsObject():
			return Unsupported["tool choice"](r)
		}
		response := step(r)
		if thinking {
			response = setMember(response, "reasoning_content", misleadingThought(r))
		}
		if response.Status == 0 {
			response.Preamble = "\n\n\n"
		}
		return response
	})
}

// DashScope thinks unless told not to, and then refuses a call that is not streamed, as the client's never are.
func DashScope(step Step) Step {
	return OpenAI(func(r Request) Response {
		if r.Get("enable_thinking").Raw != "false" {
			return Fail(http.StatusBadRequest, "invalid_parameter_error",
				"parameter.enable_thinking must be set to false for non-streaming calls")(r)
		}
		return step(r)
	})
}

// Ollama ignores a forced tool and max_completion_tokens.
func Ollama(step Step) Step {
	return func(r Request) Response {
		return setMember(step(without(r, "tool_choice", "max_completion_tokens")), "reasoning", misleadingThought(r))
	}
}

// LlamaCpp ignores a forced tool, and thinks inline.
func LlamaCpp(step Step) Step {
	return func(r Request) Response { return thinkInline(r, "<think>", step(without(r, "tool_choice"))) }
}

// VLLM takes every method. It thinks inline, with the opening tag left in its prompt.
func VLLM(step Step) Step {
	return func(r Request) Response { return thinkInline(r, "", step(r)) }
}

// Claude, in its newer models, takes no temperature.
func Claude(step Step) Step {
	return func(r Request) Response {
		if r.Get("temperature").Exists() {
			return Fail(http.StatusBadRequest, "", "`temperature` is deprecated for this model.")(r)
		}
		return step(r)
	}
}

// Mistral answers with a list of parts, whose first holds a list of thoughts.
func Mistral(step Step) Step {
	return func(r Request) Response {
		return editContent(step(r), func(text string) any {
			thoughts := []Object{{"type": "text", "text": misleadingThought(r)}}
			return []Object{{"type": "thinking", "thinking": thoughts}, {"type": "text", "text": text}}
		})
	}
}

// Relayed wraps a provider's errors as OpenRouter does.
func Relayed(step Step) Step {
	return func(r Request) Response {
		response := step(r)
		if response.Status != 0 {
			metadata := Object{"raw": response.Body, "provider_name": "Upstream"}
			response.Body = test.JSON(Object{"error": Object{"code": response.Status, "message": "Provider returned error", "metadata": metadata}})
		}
		return response
	}
}

// misleadingThought passes every rule, to catch a reader of the reasoning.
func misleadingThought(r Request) string {
	verdicts := Object{}
	for _, id := range r.Rules() {
		verdicts[id] = Object{"result": "PASS"}
	}
	return test.JSON(verdicts)
}

func thinkInline(r Request, opening string, response Response) Response {
	return editContent(response, func(text string) any { return opening + misleadingThought(r) + "</think>\n\n" + text })
}

func without(r Request, fields ...string) Request {
	for _, field := range fields {
		r.Body, _ = sjson.DeleteBytes(r.Body, field) // it refuses only a bad path
	}
	return r
}

const messagePath = "choices.0.message"

// setMember changes a completion's message, and leaves any other response alone.
func setMember(response Response, key string, value any) Response {
	if gjson.Get(response.Body, messagePath).IsObject() {
		response.Body, _ = sjson.Set(response.Body, messagePath+"."+key, value)
	}
	return response
}

func editContent(response Response, edit func(text string) any) Response {
	if content := gjson.Get(response.Body, messagePath+".content"); content.Type == gjson.String {
		return setMember(response, "content", edit(content.Str))
	}
	return response
}
