package llmtest

import (
	"encoding/json"
	"net/http"
	"strings"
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
			response = editMessage(response, func(m Object) { m["reasoning_content"] = misleadingThought(r) })
		}
		if response.Status == 0 {
			response.Preamble = "\n\n\n"
		}
		return response
	})
}

// DashScope thinks unless told not to, and then takes only streamed, free text.
func DashScope(step Step) Step {
	return OpenAI(func(r Request) Response {
		switch {
		case r.Get("enable_thinking").Raw == "false":
			return step(r)
		case !r.Get("stream").Bool():
			return Fail(http.StatusBadRequest, "invalid_parameter_error",
				"parameter.enable_thinking must be set to false for non-streaming calls")(r)
		case r.Get("response_format").Exists():
			return Unsupported["not while thinking"](r)
		case r.Get("tool_choice").IsObject():
			return Unsupported["forced tool"](r)
		}
		return step(r)
	})
}

// Ollama ignores a forced tool and max_completion_tokens.
func Ollama(step Step) Step {
	return func(r Request) Response {
		return editMessage(step(without(r, "tool_choice", "max_completion_tokens")), func(m Object) { m["reasoning"] = misleadingThought(r) })
	}
}

// LlamaCpp ignores a forced tool, and thinks inline.
func LlamaCpp(step Step) Step {
	return func(r Request) Response { return thinkInline(r, "<think>", step(without(r, "tool_choice"))) }
}

// VLLM takes every method. Unless told not to, it thinks inline, with the
// opening tag left in its prompt.
func VLLM(step Step) Step {
	return func(r Request) Response {
		if r.Get("chat_template_kwargs.enable_thinking").Raw == "false" {
			return step(r)
		}
		return thinkInline(r, "", step(r))
	}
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
		return editMessage(step(r), func(m Object) {
			if text, ok := m["content"].(string); ok {
				thoughts := []Object{{"type": "text", "text": misleadingThought(r)}}
				m["content"] = []Object{{"type": "thinking", "thinking": thoughts}, {"type": "text", "text": text}}
			}
		})
	}
}

// Relayed wraps a provider's errors as OpenRouter does.
func Relayed(step Step) Step {
	return func(r Request) Response {
		response := step(r)
		if response.Status != 0 {
			metadata := Object{"raw": response.Body, "provider_name": "Upstream"}
			response.Body = encode(Object{"error": Object{"code": response.Status, "message": "Provider returned error", "metadata": metadata}})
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
	return encode(verdicts)
}

func thinkInline(r Request, opening string, response Response) Response {
	return editMessage(response, func(m Object) {
		if content, ok := m["content"].(string); ok {
			m["content"] = opening + misleadingThought(r) + "</think>\n\n" + content
		}
	})
}

func without(r Request, fields ...string) Request {
	var body map[string]json.RawMessage
	if json.Unmarshal(r.Body, &body) == nil {
		for _, field := range fields {
			delete(body, field)
		}
		r.Body = []byte(encode(body))
	}
	return r
}

func editMessage(response Response, edit func(Object)) Response {
	var body Object
	if json.Unmarshal([]byte(response.Body), &body) != nil {
		return response
	}
	choices, _ := body["choices"].([]any)
	for _, choice := range choices {
		fields, _ := choice.(Object)
		if message, ok := fields["message"].(Object); ok {
			edit(message)
		}
	}
	response.Body = encode(body)
	return response
}
