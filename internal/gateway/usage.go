package gateway

import (
	"cmp"
	"strconv"

	"github.com/moderatord/moderatord/internal/llm"
	"github.com/moderatord/moderatord/internal/text/jsontree"
)

func tokensOf(usage *node) llm.Usage {
	return llm.Usage{
		PromptTokens:     cmp.Or(usage.Get("prompt_tokens"), usage.Get("input_tokens")).Int(),
		CompletionTokens: cmp.Or(usage.Get("completion_tokens"), usage.Get("output_tokens")).Int(),
	}
}

// addRetries makes a reply's usage the sum with that of its retries.
func (x *exchange) addRetries(usage *node) {
	for _, more := range x.retried {
		addCounts(usage, more)
	}
}

func addCounts(total, more *node) {
	if !total.Is(jsontree.Object) {
		return
	}
	for _, sum := range total.Items {
		count := more.Get(sum.Key)
		if !sum.Is(jsontree.Literal) || !count.Is(jsontree.Literal) {
			addCounts(sum, count)
			continue
		}
		a, notA := strconv.ParseFloat(sum.Text, 64)
		b, notB := strconv.ParseFloat(count.Text, 64)
		if notA == nil && notB == nil {
			sum.Text = strconv.FormatFloat(a+b, 'f', -1, 64)
		}
	}
}
