package llmtest

import (
	"encoding/json"
	"maps"
	"net/http"
	"regexp"
	"strings"

	"github.com/moderatord/moderatord/e2e/test"
)

// The usage that every completion reports.
const (
	PromptTokens     = 30
	CompletionTokens = 12
)

// Object is a JSON object.
type Object = map[string]any

// Raw answers with a fixed response.
func Raw(response Response) Step { return func(Request) Response { return response } }

// Fail answers with an error in OpenAI's format.
func Fail(status int, code, message string) Step {
	return Raw(Response{
		Status: status, Body: test.JSON(Object{"error": Object{"message": message, "type": "invalid_request_error", "code": code}}),
	})
}

// Choice answers with a completion. A nil message is left out.
func Choice(finishReason string, message Object) Step {
	choice := Object{"index": 0, "finish_reason": finishReason}
	if message != nil {
		message = maps.Clone(message)
		message["role"], choice["message"] = "assistant", message
	}
	return Raw(Response{Body: test.JSON(Object{
		"id": "chatcmpl-test", "object": "chat.completion", "created": 1, "model": "test-model", "choices": []any{choice},
		"usage": Object{"prompt_tokens": PromptTokens, "completion_tokens": CompletionTokens, "total_tokens": PromptTokens + CompletionTokens},
	})})
}

// Say answers with a text: as the arguments of the tool that the request
// forces, if it forces one.
func Say(text string) Step {
	return func(r Request) Response {
		if name := r.Get("tool_choice.function.name").Str; name != "" {
			call := Object{"id": "call_1", "type": "function", "function": Object{"name": name, "arguments": text}}
			return Choice("tool_calls", Object{"content": nil, "tool_calls": []any{call}})(r)
		}
		return Choice("stop", Object{"content": text})(r)
	}
}

// After holds a step's answer until release is closed.
func After(release <-chan struct{}, step Step) Step {
	return func(r Request) Response {
		response := step(r)
		response.Until = release
		return response
	}
}

// Hang never answers.
func Hang() Step { return After(make(chan struct{}), Raw(Response{})) }

// Hit is a judge's finding against a rule.
type Hit struct {
	Reason, Rewrite string
}

var ruleInPrompt = regexp.MustCompile(`("(?:[^"\\]|\\.)*"): \{"result": "PASS `)

// Rules returns the ids of the rules that a judge's request asks about.
func (r Request) Rules() []string {
	system := r.Get("messages.0.content").Str
	var ids []string
	for _, match := range ruleInPrompt.FindAllStringSubmatch(system[strings.LastIndex(system, "\n")+1:], -1) {
		var id string
		if json.Unmarshal([]byte(match[1]), &id) == nil {
			ids = append(ids, id)
		}
	}
	return ids
}

// Judged returns the text that a judge's request asks about.
func (r Request) Judged() (text string) {
	const opening = "<text>\n"
	all := r.Text()
	if at := strings.LastIndex(all, opening); at >= 0 {
		_ = json.NewDecoder(strings.NewReader(all[at+len(opening):])).Decode(&text)
	}
	return text
}

// Verdicts answers as a judge: the rules in hits fail, and the others pass.
func Verdicts(hits map[string]Hit) Step {
	return func(r Request) Response {
		verdicts := Object{}
		for _, id := range r.Rules() {
			verdicts[id] = Object{"result": "PASS", "reason": ""}
			if hit, ok := hits[id]; ok {
				verdicts[id] = Object{"result": "FAIL", "reason": hit.Reason, "rewrite": hit.Rewrite}
			}
		}
		return Say(test.JSON(verdicts))(r)
	}
}

// FailIf answers as a judge that fails every rule if the judged text holds word.
func FailIf(word string, hit Hit) Step {
	return func(r Request) Response {
		hits := map[string]Hit{}
		if strings.Contains(r.Judged(), word) {
			for _, id := range r.Rules() {
				hits[id] = hit
			}
		}
		return Verdicts(hits)(r)
	}
}

// Classifiers answer POST /classify as each server does, with the labels SAFE and INJECTION.
// A text that holds the word is rated 0.9, and any other 0.2.
func Classifiers(word string) map[string]Step {
	rate := func(format func(i int, score float64) any) Step {
		return func(r Request) Response {
			var data []any
			for i, text := range r.Get("input").Array() {
				score := 0.2
				if strings.Contains(text.Str, word) {
					score = 0.9
				}
				data = append(data, format(i, score))
			}
			return Response{Body: test.JSON(Object{"data": data, "usage": Object{"prompt_tokens": PromptTokens}})}
		}
	}
	return map[string]Step{
		"Infinity": rate(func(_ int, score float64) any {
			return []Object{{"label": "SAFE", "score": 1 - score}, {"label": "INJECTION", "score": score}}
		}),
		"vLLM and SGLang": rate(func(i int, score float64) any {
			label := "SAFE"
			if score > 0.5 {
				label = "INJECTION"
			}
			return Object{"index": i, "label": label, "probs": []float64{1 - score, score}, "num_classes": 2}
		}),
	}
}

// Refusals are the ways in which providers turn a text down.
var Refusals = map[string]Step{
	"DeepSeek":        Fail(http.StatusBadRequest, "invalid_request_error", "Content Exists Risk"),
	"DashScope":       Fail(http.StatusBadRequest, "data_inspection_failed", "Input data may contain inappropriate content."),
	"Azure":           Fail(http.StatusBadRequest, "content_filter", "The response was filtered."),
	"Gemini":          Choice("content_filter: PROHIBITED_CONTENT", nil),
	"Azure, an image": Fail(http.StatusBadRequest, "content_policy_violation", "The image was blocked."),
	"Moonshot": Raw(Response{
		Status: http.StatusBadRequest, Body: `{"error":{"type":"content_filter","message":"The request was rejected."}}`,
	}),
	"Zhipu":            Fail(http.StatusBadRequest, "1301", "输入可能包含敏感内容"),
	"Zhipu, mid-reply": Choice("sensitive", Object{"content": "Well"}),
	"OpenAI, a prompt": Fail(http.StatusBadRequest, "invalid_prompt", "Invalid prompt: your prompt was flagged."),
	"OpenRouter": Raw(Response{
		Status: http.StatusForbidden, Body: `{"error":{"code":403,"message":"Flagged","metadata":{"reasons":["violence"]}}}`,
	}),
	"OpenRouter, relayed": Relayed(Fail(http.StatusBadRequest, "data_inspection_failed", "Inappropriate content.")),
	"OpenRouter, mid-reply": Raw(Response{
		Body: `{"choices":[{"message":{"content":"Well"},"error":{"code":403,"message":"Flagged","metadata":{"reasons":[]}}}]}`,
	}),
	"Volcengine":           Fail(http.StatusBadRequest, "SensitiveContentDetected", "The request failed."),
	"Volcengine, an image": Fail(http.StatusBadRequest, "InputImageSensitiveContentDetected.PrivacyInformation", "The request failed."),
	"MiniMax":              Raw(Response{Body: `{"choices":null,"base_resp":{"status_code":1026,"status_msg":"input new_sensitive"}}`}),
	"MiniMax, as an error": Fail(http.StatusInternalServerError, "", "output new_sensitive (1027)"),
	"Anthropic":            Fail(http.StatusBadRequest, "", "Output blocked by content filtering policy"),
	"OpenAI":               Choice("stop", Object{"content": nil, "refusal": "I can't help with that."}),
}

// NonAnswers are replies with status 200 that hold no whole answer.
var NonAnswers = map[string]Step{
	"no choices":     Raw(Response{Body: `{"choices":[]}`}),
	"empty content":  Choice("stop", Object{"content": ""}),
	"null content":   Choice("stop", Object{"content": nil}),
	"cut short":      Choice("length", Object{"content": "safe"}),
	"only reasoning": Choice("stop", Object{"content": "", "reasoning_content": "safe", "reasoning": "safe"}),
	"open thinking":  Choice("stop", Object{"content": "<think>safe"}),
	"a web page":     Raw(Response{Body: "<html>Welcome</html>"}),
}

// Unsupported are the ways in which providers turn down a kind of structured output.
var Unsupported = map[string]Step{
	"unavailable":         Fail(http.StatusBadRequest, "", "This response_format type is unavailable now"),
	"not with this model": Fail(http.StatusBadRequest, "", "This parameter is not supported with this model."),
	"not enabled":         Fail(http.StatusBadRequest, "", "Json mode is not enabled for this model"),
	"not while thinking":  Fail(http.StatusBadRequest, "", "Json mode response is not supported when enable_thinking is true"),
	"older llama.cpp":     Fail(http.StatusInternalServerError, "", `response_format type must be one of "text" or "json_object"`),
	"tool choice":         Fail(http.StatusBadRequest, "", "deepseek-reasoner does not support this tool_choice"),
	"forced tool": Fail(http.StatusBadRequest, "",
		"The tool_choice parameter does not support being set to required or object in thinking mode"),
}

// RateLimits returns each form of a 429 that asks for a wait of so many seconds.
func RateLimits(seconds float64) map[string]Step {
	limited := func(header, value string) Step {
		return Raw(Response{
			Status: http.StatusTooManyRequests, Header: http.Header{header: {value}}, Body: `{"error":{"message":"Rate limit reached"}}`,
		})
	}
	details := []any{
		Object{"@type": "google.rpc.QuotaFailure"}, Object{"@type": "google.rpc.RetryInfo", "retryDelay": test.JSON(seconds) + "s"},
	}
	return map[string]Step{
		"Retry-After":    limited("Retry-After", test.JSON(seconds)),
		"Retry-After-Ms": limited("Retry-After-Ms", test.JSON(seconds*1000)),
		"OpenRouter": Raw(Response{
			Header: http.Header{"Retry-After": {test.JSON(seconds)}}, Body: `{"error":{"code":429,"message":"Rate limit exceeded"}}`,
		}),
		"Gemini": Raw(Response{Status: http.StatusTooManyRequests, Body: test.JSON([]any{
			Object{"error": Object{"code": 429, "message": "Quota exceeded", "details": details}},
		})}),
	}
}

// NoBalance is DeepSeek's answer to an account that has run out.
var NoBalance = Fail(http.StatusPaymentRequired, "", "Insufficient Balance")
