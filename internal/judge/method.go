package judge

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/llm"
)

// Method is a way to get structured output from a model.
type Method string

// The methods. They are written into audit records, so they never change.
const (
	JSONMode        Method = "json_mode"
	FunctionCalling Method = "function_calling"
	JSONSchema      Method = "json_schema"
	PlainText       Method = "text"
)

// methods is the order in which they are tried.
var methods = []Method{JSONMode, FunctionCalling, JSONSchema, PlainText}

func (m Method) bit() uint32 { return 1 << slices.Index(methods, m) }

const (
	toolName = "report_verdicts"
	// verdictTokens leaves a reasoning model room to think.
	verdictTokens = 2048
	mostTokens    = 8192
)

// askChatModel tries q's method, then the others, until the server takes one.
func (j *Judge) askChatModel(ctx context.Context, q Question, call *decision.JudgeCall) (verdicts []Verdict, err error) {
	messages := prompt(q, j.client.Endpoint().Multimodal)
	unsupported := j.unsupported.Load()
	for _, method := range append([]Method{cmp.Or(q.Method, JSONMode)}, methods...) {
		if unsupported&method.bit() != 0 {
			continue
		}
		call.Method = string(method)
		var reply llm.Reply
		reply, err = j.complete(ctx, q, method.request(q, messages), call)
		tryNext := llm.Is(err, llm.Unsupported)
		if err == nil {
			verdicts, err = parseVerdicts(q, reply)
			// Ollama and llama.cpp ignore a forced tool without saying so.
			tryNext = err != nil && method == FunctionCalling && len(reply.ToolCalls) == 0
		}
		if err == nil {
			// Only now is it clear that the method was at fault, not the text.
			j.unsupported.Or(unsupported)
		}
		if !tryNext || method == PlainText {
			break
		}
		unsupported |= method.bit()
	}
	return verdicts, err
}

func (m Method) request(q Question, messages []decision.Turn) llm.Request {
	limit := verdictTokens
	if slices.ContainsFunc(q.Rules, func(r Rule) bool { return r.Rewrite }) {
		limit = min(limit+len(q.Message.Text)/2, mostTokens)
	}
	fields := map[string]any{"temperature": 0, "max_tokens": limit}
	request := llm.Request{Messages: messages, Fields: fields}
	switch m {
	case JSONMode:
		fields["response_format"] = map[string]any{"type": "json_object"}
	case JSONSchema:
		fields["response_format"] = map[string]any{
			"type":        "json_schema",
			"json_schema": map[string]any{"name": "verdicts", "strict": true, "schema": schema(q.Rules)},
		}
	case FunctionCalling:
		request.Tool = &llm.Tool{Name: toolName, Description: "Report the verdict for every rule.", Schema: schema(q.Rules)}
	}
	return request
}

// schema is written out as text because servers generate members in the
// schema's order, and a rewrite must come after its result.
func schema(rules []Rule) json.RawMessage {
	object := func(names, schemas []string) string {
		members := make([]string, len(names))
		for i, name := range names {
			members[i] = quote(name) + ":" + schemas[i]
		}
		required, _ := json.Marshal(names)
		return fmt.Sprintf(`{"type":"object","properties":{%s},"required":%s,"additionalProperties":false}`, strings.Join(members, ","), required)
	}
	const text, result = `{"type":"string"}`, `{"type":"string","enum":["PASS","FAIL"]}`
	var ids, verdicts []string
	for _, rule := range rules {
		names := []string{"result", "reason"}
		if rule.Rewrite {
			names = append(names, "rewrite")
		}
		ids, verdicts = append(ids, rule.ID), append(verdicts, object(names, []string{result, text, text}))
	}
	return json.RawMessage(object(ids, verdicts))
}

func quote(text string) string {
	quoted, _ := json.Marshal(text) // a string always encodes
	return string(quoted)
}
