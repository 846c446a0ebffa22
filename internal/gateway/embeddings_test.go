package gateway

import (
	"net/http"
	"strings"
	"testing"
)

func TestEmbeddingsGetMaskedTextOrNone(t *testing.T) {
	reply := `{"data":[{"embedding":[0.1,-2e-9]},{"embedding":"` + strings.Repeat(card, 10) + `"}],"model":"theirs"}`
	f := start(t, shopRules, whole(reply))
	f.same(f.post("/embeddings", `{"model":"chat","input":["Hi","Call `+phone+`"]}`).body, reply)
	f.has(f.forwarded(), "input", `["Hi","Call [PHONE]"]`)
	f.same(f.recorded(), []string{"input allow", "input rewrite"})

	f.has(f.post("/embeddings", `{"model":"chat","input":["Hi","代开发票"]}`).body, "error.code", "content_filter", "error.param", "input[1]")
	for _, input := range []string{`[1,2]`, `[[1,2]]`, `[]`, `null`} {
		f.same(f.post("/embeddings", `{"model":"chat","input":`+input+`}`).status, http.StatusBadRequest)
	}
	f.same(len(f.model.Requests()), 1)
}
