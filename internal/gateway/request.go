package gateway

import (
	"cmp"
	"slices"

	"github.com/moderatord/moderatord/internal/gateway/guard"
	"github.com/moderatord/moderatord/internal/gateway/jsontree"
)

// A request is a body, and what the guard is shown of it.
type request struct {
	reader
	guard.Request
	body *node
	user string
	// edits carry the guard's changes into the body, where a changed string does not suffice.
	edits []func()
}

func (r *request) afterAdmit(edit func()) { r.edits = append(r.edits, edit) }

// addTurn reads a message's content, which is a string or a list of parts. A part's
// text is read whatever its type, since servers differ in the types that they know.
func (r *request) addTurn(t *guard.Turn, message *node, key string) {
	r.Turns = append(r.Turns, t)
	if !r.get(message, key).Is(jsontree.List) {
		if text := r.str(message, key); !text.Empty() {
			t.Parts = []*string{&text.Text}
			r.afterAdmit(func() { text.Text = cmp.Or(t.Notice, text.Text) })
		}
		return
	}
	parts, texts := r.list(message, key), map[*node]*node{}
	for _, part := range parts {
		if text := cmp.Or(r.str(part, "text"), r.str(part, "refusal")); !text.Empty() {
			t.Parts, texts[part] = append(t.Parts, &text.Text), text
		}
		if image := r.get(part, "image_url"); image != nil {
			t.Images = append(t.Images, cmp.Or(image.Str(), r.text(image, "url")))
		}
	}
	r.afterAdmit(func() {
		content := message.Get(key)
		content.Items = slices.DeleteFunc(content.Items, func(part *node) bool { return texts[part] != nil && texts[part].Empty() })
		if t.Notice != "" || len(content.Items) == 0 && len(parts) > 0 {
			message.Set(key, t.Notice)
		}
	})
}

// addCall reads a call that the model made earlier.
func (r *request) addCall(t *guard.Turn, id string, holder *node, key string) {
	arguments := r.arguments(holder, key)
	call := &guard.Call{ID: id, Name: r.text(holder, "name"), Arguments: arguments}
	t.Calls = append(t.Calls, call)
	r.afterAdmit(func() {
		if call.Arguments != arguments {
			holder.Set(key, call.Arguments)
		}
	})
}
