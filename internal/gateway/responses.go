package gateway

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/moderatord/moderatord/internal/gateway/guard"
	"github.com/moderatord/moderatord/internal/text/jsontree"
)

// The ids of what the gateway writes itself begin so, since the provider must not be sent them. That of a
// response goes on with the decision's id, a dot, and the id of the provider's response before it, if any.
const ownResponse, ownMessage = "resp_moderatord_", "msg_moderatord_"

// responses is OpenAI's Responses.
var responses = protocol{
	path: "responses", textType: "input_text", read: readResponses, retry: retryResponses, newReply: newResponsesReply,
	mend: answerDroppedCall, lastEvents: []string{"response.completed", "response.incomplete"},
	errorBody: (*failure).forOpenAI, errorEvent: responsesError,
}

// Responses serves POST /v1/responses.
func (g *Gateway) Responses(w http.ResponseWriter, r *http.Request) { g.serve(&responses, w, r) }

// StoredResponses refuses the routes that would return the provider's own copy of a reply.
func StoredResponses(w http.ResponseWriter, _ *http.Request) {
	Refuse(w, http.StatusNotFound, "NO_SUCH_ROUTE", "only POST /v1/responses is offered: the provider's stored copy of a reply is not masked")
}

func readResponses(r *request) {
	if r.flag(r.body, "background") {
		r.complain("background", "cannot be true, since a reply that is fetched later would not be checked; wait for it or stream it")
	}
	if previous, own := strings.CutPrefix(r.text(r.body, "previous_response_id"), ownResponse); own {
		_, previous, _ = strings.Cut(previous, ".")
		r.body.Delete("previous_response_id")
		setText(r.body, "previous_response_id", previous)
	}
	r.Partial = continuesStored(r.body)
	r.addTools(r.body, "tools")
	if r.get(r.body, "instructions") != nil {
		r.addTurn(&guard.Turn{Role: guard.System, Name: "instructions"}, r.body, "instructions")
	}
	r.Fields = append(r.Fields, r.take(r.body.Get("prompt", "variables"), guard.Document)...)
	r.Fields = append(r.Fields, r.take(r.body.Get("prompt"), guard.Data)...)
	r.Fields = append(r.Fields, r.take(r.get(r.body, "conversation"), guard.Data)...)
	switch input := r.get(r.body, "input"); {
	case input.Is(jsontree.List) && !input.Empty():
		r.eachMessage("input", r.readItem)
		r.afterCheck(func() { mendItems(input) })
	case !input.Empty():
		r.addTurn(&guard.Turn{Role: guard.User, Name: "input"}, r.body, "input")
	}
}

// argumentsKey returns the member that holds an item's arguments, or "" if the item is not a call that the caller runs.
func argumentsKey(item *node) string {
	kind := item.Get("type").Str()
	if item.Get("call_id").Null() && kind != "function_call" && kind != "custom_tool_call" || strings.HasSuffix(kind, "_output") {
		return ""
	}
	keys := []string{"input", "action", "actions", "operation", "code"}
	if at := slices.IndexFunc(keys, func(key string) bool { return !item.Get(key).Null() }); at >= 0 && item.Get("arguments") == nil {
		return keys[at]
	}
	return "arguments"
}

// callName returns the name that rules see. That of a built-in tool comes from its type, as shell does from shell_call.
func callName(item *node) string {
	name := cmp.Or(item.Get("name").Str(), strings.TrimSuffix(item.Get("type").Str(), "_call"))
	if namespace := item.Get("namespace").Str(); namespace != "" {
		return namespace + "::" + name
	}
	return name
}

func (r *request) readItem(item *node, name string) {
	kind := r.text(item, "type")
	switch {
	case r.get(item, "role") != nil && item.Get("tools") == nil:
		t := &guard.Turn{Role: r.role(item), Name: name}
		r.addTurn(t, item, "content")
		r.addFields(t, item)
	case item.Get("tools") != nil:
		r.addTools(item, "tools")
		r.Fields = append(r.Fields, r.take(item, guard.Data)...)
	case strings.HasSuffix(kind, "_output"):
		t := &guard.Turn{Role: guard.ToolResult, Name: name, CallID: r.text(item, "call_id")}
		if kind == "shell_call_output" || item.Get("output").Is(jsontree.Object) {
			r.Turns = append(r.Turns, t) // it has no place for a notice, so each of its texts stands alone
		} else {
			r.addTurn(t, item, "output")
		}
		r.addFields(t, item)
	case argumentsKey(item) != "":
		t := r.lastReply()
		r.addCall(t, r.text(item, "call_id"), item, argumentsKey(item))
		t.Calls[len(t.Calls)-1].Name = callName(item)
		r.addFields(t, item)
	case kind == "reasoning" && !item.Get("encrypted_content").Empty():
		r.addSigned(r.lastReply(), []*node{item}, func() { withdrawSummary(item) })
	case kind == "reasoning", kind == "compaction", kind == "item_reference":
		r.addFields(r.lastReply(), item)
	default:
		// The provider's own tools leave their results in their calls.
		r.Fields = append(r.Fields, r.take(item, guard.Data)...)
	}
}

// lastReply returns the assistant's turn that an item belongs to.
func (r *request) lastReply() *guard.Turn {
	if len(r.Turns) == 0 || r.Turns[len(r.Turns)-1].Role != guard.Assistant {
		r.Turns = append(r.Turns, &guard.Turn{Role: guard.Assistant})
	}
	return r.Turns[len(r.Turns)-1]
}

// withdrawSummary leaves a reasoning item only its encrypted form, which the provider needs back with its calls.
func withdrawSummary(item *node) {
	item.Set("summary", []*node{})
	item.Delete("content")
}

// mendItems undoes what a block did to an earlier reply. The provider refuses an id that it does not know,
// reasoning without the item that followed it, and an item with an id but without the reasoning before it.
func mendItems(input *node) {
	isOwn := func(item *node) bool { return strings.HasPrefix(item.Get("id").Str(), ownMessage) }
	orphans, followed := map[*node]bool{}, false
	for _, item := range slices.Backward(input.Items) {
		if kind := item.Get("type").Str(); kind == "reasoning" {
			orphans[item] = !followed && !item.Get("id").Null()
		} else {
			orphans[item] = kind == "item_reference" && isOwn(item)
			followed = !isOwn(item) && cmp.Or(item.Get("role").Str(), "assistant") == "assistant" && !strings.HasSuffix(kind, "_output")
		}
	}
	afterOwn := false
	for _, item := range input.Items {
		afterOwn = isOwn(item) || afterOwn && argumentsKey(item) != ""
		if afterOwn {
			item.Delete("id")
		}
	}
	removeParts(input, func(item *node) bool { return orphans[item] })
}

var unansweredCall = regexp.MustCompile(`^No tool output found for (function|custom tool) call ([\w-]+)`)

// answerDroppedCall gives a result to a call that the caller never got. The provider's copy of
// the reply still has it, and only the provider's refusal tells a replica which one it was.
func answerDroppedCall(body *node, refusal string) bool {
	found := unansweredCall.FindStringSubmatch(refusal)
	if found == nil || !continuesStored(body) {
		return false
	}
	result := object{
		"type": strings.ReplaceAll(found[1], " ", "_") + "_call_output", "call_id": found[2], "output": "This tool call was not run.",
	}
	body.Set("input", append([]*node{jsontree.New(result)}, inputItems(body)...))
	return true
}

func continuesStored(body *node) bool {
	return !body.Get("previous_response_id").Empty() || !body.Get("conversation").Empty()
}

func inputItems(body *node) []*node {
	if text := body.Get("input").Str(); text != "" {
		return []*node{newMessage("user", text)}
	}
	return body.Get("input").All()
}

func retryResponses(body *node, retry guard.Retry) {
	if retry.SystemPrompt != "" {
		body.Set("instructions", retry.SystemPrompt)
	}
	body.Set("input", addRetry(inputItems(body), retry))
}

// responsesError has the error twice: the API has it at the top of the event, and the SDKs raise for a member named error.
func responsesError(f *failure, sequenceNumber int) *node {
	details := f.forOpenAI().Get("error")
	return jsontree.New(object{
		"type": "error", "sequence_number": sequenceNumber, "error": details, "code": details.Get("code"), "param": details.Get("param"),
		"message": cmp.Or(details.Get("message").Str(), details.Str(), f.message),
	})
}
