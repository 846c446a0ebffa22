package gateway

import (
	"encoding/json"
	"sync"
)

// A bill has the usage of a request's retries.
type bill struct {
	adding sync.Mutex
	usages []string
}

func (b *bill) add(usage string) {
	b.adding.Lock()
	defer b.adding.Unlock()
	b.usages = append(b.usages, usage)
}

// addTo adds the bill to the usage that a reply or a chunk has. All retries must have ended.
func (b *bill) addTo(envelope object) {
	if len(b.usages) == 0 || !envelope.peek("usage").IsObject() {
		return
	}
	total := map[string]any{}
	for _, usage := range append([]string{envelope.peek("usage").Raw}, b.usages...) {
		var counts map[string]any
		if json.Unmarshal([]byte(usage), &counts) == nil {
			addCounts(total, counts)
		}
	}
	envelope["usage"] = total
}

func addCounts(total, more map[string]any) {
	for key, value := range more {
		switch sum := total[key].(type) {
		case nil:
			total[key] = value
		case float64:
			count, _ := value.(float64)
			total[key] = sum + count
		case map[string]any:
			counts, _ := value.(map[string]any)
			addCounts(sum, counts)
		}
	}
}
