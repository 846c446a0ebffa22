package gateway

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/moderatord/moderatord/internal/gateway/guard"
	"github.com/moderatord/moderatord/internal/text/jsontree"
)

// settingKeys are the members of a request that only the application writes. They may hold control tokens and orders.
var settingKeys = []string{
	"stop", "stop_sequences", "response_format", "text", "output_config", "output_format", "metadata", "tool_choice", "logit_bias",
	"grammar", "json_schema", "guided_json", "guided_regex", "guided_grammar", "guided_choice", "structured_outputs", "chat_template",
}

// fieldSources says who wrote the strings of a turn that are not its text.
var fieldSources = map[guard.Role]guard.Source{
	guard.System: guard.Application, guard.Assistant: guard.Model, guard.User: guard.Data, guard.ToolResult: guard.Data,
}

// foreignPart is the type of a part that others wrote, in whichever turn it stands. The provider's tools leave theirs in the model's.
var foreignPart = regexp.MustCompile(`(result|resource|document|file)$`)

// A request is a body, and what the guard is shown of it.
type request struct {
	reader
	guard.Request
	body *node
	user string
	// textType is the type of a part that holds text.
	textType string
	// noTool and forcedTool are the request's choice of tool.
	noTool     bool
	forcedTool string
}

// readRequest has a protocol's adapter read a body, and shows the guard all that is left as fields.
func readRequest(body *node, p *protocol) *request {
	r := &request{body: body, textType: p.textType}
	r.Kind, r.user = p.kind, r.reader.user(body)
	dropRouting(body)
	r.readToolChoice()
	p.read(r)
	r.afterCheck(r.mendToolChoice)
	for _, key := range settingKeys {
		r.Fields = append(r.Fields, r.take(r.body.Get(key), guard.Application)...)
	}
	r.Fields = append(r.Fields, r.fields(r.body, guard.Data)...)
	return r
}

// eachMessage reads a list of at least one message, and says which one has a problem.
func (r *request) eachMessage(key string, read func(message *node, name string)) {
	messages := r.list(r.body, key)
	if len(messages) == 0 {
		r.complain(key, "must hold at least one message")
	}
	for i := 0; i < len(messages) && r.problem == ""; i++ {
		name := itemName(key, i)
		read(messages[i], name)
		if r.problem != "" {
			r.problem = name + ": " + r.problem
		}
	}
}

// addFields gives a turn the strings in a value that nothing else has claimed.
func (r *request) addFields(t *guard.Turn, value *node) {
	source := fieldSources[t.Role]
	if foreignPart.MatchString(value.Get("type").Str()) {
		source = guard.Data
	}
	t.Fields = append(t.Fields, r.take(value, source)...)
}

// addTurn reads the content under key, which is a string or a list of parts. It leaves out the parts that
// have been claimed. A part's text is read whatever its type, since servers differ in the types that they know.
func (r *request) addTurn(t *guard.Turn, message *node, key string) {
	r.Turns = append(r.Turns, t)
	if !r.get(message, key).Is(jsontree.List) {
		if text := r.str(message, key); !text.Empty() {
			r.claim(text)
			t.Parts = []*string{&text.Text}
			r.afterCheck(func() { text.Text = cmp.Or(t.Notice, text.Text) })
		}
		return
	}
	// texts has each of the turn's parts, with its text if it has one.
	texts := map[*node]*node{}
	for _, part := range r.list(message, key) {
		if r.claimed[part] {
			continue
		}
		texts[part] = nil
		if text := cmp.Or(r.str(part, "text"), r.str(part, "refusal")); !text.Empty() {
			t.Parts, texts[part] = append(t.Parts, &text.Text), text
			r.claim(text)
		}
		if image := r.image(part); image != "" {
			t.Images = append(t.Images, image)
		}
		r.addFields(t, part)
	}
	r.afterCheck(func() {
		if t.Notice != "" {
			r.replaceParts(message.Get(key), texts, t.Notice)
		} else {
			removeParts(message.Get(key), func(part *node) bool { return texts[part] != nil && texts[part].Empty() })
		}
	})
}

// image returns the address of a part's picture, for judges.
func (r *request) image(part *node) string {
	if image := r.get(part, "image_url"); image != nil {
		return cmp.Or(image.Str(), r.text(image, "url"))
	}
	if part.Get("type").Str() != "image" {
		return "" // a document has a source too, and a judge would refuse it
	}
	source := part.Get("source")
	if source.Get("data") == nil {
		return source.Get("url").Str()
	}
	return "data:" + source.Get("media_type").Str() + ";base64," + source.Get("data").Str()
}

// replaceParts puts a notice in place of some of a list's parts.
func (r *request) replaceParts(content *node, replaced map[*node]*node, notice string) {
	isReplaced := func(part *node) bool { _, found := replaced[part]; return found }
	at, stand := max(slices.IndexFunc(content.Items, isReplaced), 0), jsontree.New(object{"type": r.textType, "text": notice})
	content.Items = slices.Insert(content.Items, at, stand)
	removeParts(content, isReplaced)
	if len(content.Items) == 1 && stand.Get("cache_control") == nil {
		content.Kind, content.Text, content.Items = jsontree.String, notice, nil
	}
}

// removeParts removes items from a list. Their cache_control goes to the item before, so that the prompt is still cached.
func removeParts(list *node, unwanted func(*node) bool) {
	if !list.Is(jsontree.List) {
		return
	}
	var kept []*node
	var cache *node
	for _, part := range slices.Backward(list.Items) {
		if unwanted(part) {
			cache = cmp.Or(cache, part.Get("cache_control"))
			continue
		}
		if cache != nil && part.Kind == jsontree.Object {
			part.Set("cache_control", cache)
		}
		kept, cache = append(kept, part), nil
	}
	slices.Reverse(kept)
	list.Items = kept
}

// addCall reads a call that the model made earlier. Its arguments are under key: JSON, JSON in a string, or free text.
func (r *request) addCall(t *guard.Turn, id string, holder *node, key string) {
	value, arguments := holder.Get(key), r.arguments(holder, key)
	call := &guard.Call{ID: id, Name: r.text(holder, "name"), Arguments: arguments, FreeText: key == "input" && value.Is(jsontree.String)}
	t.Calls = append(t.Calls, call)
	r.claim(value)
	r.afterCheck(func() {
		if call.Arguments != arguments {
			setJSON(value, call.Arguments)
		}
	})
}

// setJSON writes JSON back in the form that it had: in a string, or as a value.
func setJSON(value *node, arguments string) {
	if value.Kind == jsontree.String {
		value.Text = arguments
		return
	}
	value.Items = nil
	if parsed, err := jsontree.Parse([]byte(arguments)); err == nil && parsed.Kind == value.Kind {
		value.Items = parsed.Items
	}
}

// addSigned reads reasoning under a signature, which a mask would break. If the guard changes any, withdraw is called.
func (r *request) addSigned(t *guard.Turn, values []*node, withdraw func()) {
	var fields []guard.Field
	var signed []string
	for _, value := range values {
		fields = append(fields, r.take(value, guard.Model)...)
	}
	for _, field := range fields {
		t.Fields, signed = append(t.Fields, field), append(signed, *field.Text)
	}
	r.afterCheck(func() {
		if !slices.EqualFunc(fields, signed, func(field guard.Field, text string) bool { return *field.Text == text }) {
			withdraw()
		}
	})
}

// addRetry returns messages with a rejected reply and the instruction after them.
func addRetry(messages []*node, retry guard.Retry) []*node {
	messages = slices.Clone(messages)
	if retry.SystemPrompt != "" {
		messages = slices.DeleteFunc(messages, func(message *node) bool { return roles[message.Get("role").Str()] == guard.System })
	}
	// Some servers refuse an empty turn.
	if strings.TrimSpace(retry.Rejected) != "" {
		messages = append(messages, newMessage("assistant", retry.Rejected))
	}
	return append(messages, newMessage("user", retry.Instruction))
}

func newMessage(role, text string) *node { return jsontree.New(object{"role": role, "content": text}) }

// roles are those of all three protocols.
var roles = map[string]guard.Role{
	"system": guard.System, "developer": guard.System, "user": guard.User,
	"assistant": guard.Assistant, "tool": guard.ToolResult, "function": guard.ToolResult,
}

func (r *request) role(message *node) guard.Role {
	role := roles[r.text(message, "role")]
	if role == "" {
		r.complain("role", "must be one of system, developer, user, assistant, tool, function")
	}
	return role
}
