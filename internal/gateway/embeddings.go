package gateway

import (
	"net/http"

	"github.com/moderatord/moderatord/internal/gateway/guard"
	"github.com/moderatord/moderatord/internal/text/jsontree"
)

// maxInputs is OpenAI's limit on a batch. It also bounds the records and the judge calls that one request can cause.
const maxInputs = 2048

var embeddings = protocol{path: "embeddings", kind: guard.Batch, read: readEmbeddings, errorBody: (*failure).forOpenAI}

// Embeddings serves POST /v1/embeddings. It checks each text as input.
func (g *Gateway) Embeddings(w http.ResponseWriter, r *http.Request) { g.serve(&embeddings, w, r) }

func readEmbeddings(r *request) {
	if !r.addInputs() {
		r.complain("input", "must be a string or a list of strings, since tokens cannot be checked; "+
			"in LangChain, set check_embedding_ctx_length=False")
	}
}

// addInputs makes a turn of each string in input, and reports whether it holds strings alone.
func (r *request) addInputs() bool {
	input := r.get(r.body, "input")
	items := input.All()
	if input.Is(jsontree.String) {
		items = []*node{input}
	}
	if len(items) > maxInputs {
		r.complain("input", "has %d items, the limit is %d; split it", len(items), maxInputs)
	}
	if len(items) == 0 || !all(items, func(item *node) bool { return item.Is(jsontree.String) }) {
		return false
	}
	for i, item := range items {
		r.Turns = append(r.Turns, &guard.Turn{Role: guard.User, Name: itemName("input", i), Parts: []*string{&item.Text}})
	}
	r.claim(input)
	return true
}
