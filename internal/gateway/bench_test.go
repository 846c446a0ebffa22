//go:build unix

package gateway

import (
	"encoding/json"
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/moderatord/moderatord/e2e/test"
	"github.com/moderatord/moderatord/internal/engine"
)

// longConversation returns a body of 500 KB, with a card number in every tenth of its 200 turns.
func longConversation() string {
	var messages []string
	for i := range 200 {
		text := fmt.Sprint("Turn ", i, ". ", strings.Repeat("The parcel left the \"north\" depot on Monday.\n包裹已经从仓库发出，请耐心等待。", 26))
		if i%10 == 1 {
			text += " Card 4111 1122 2233 3347."
		}
		messages = append(messages, []func(string) string{assistant, user}[i%2](text))
	}
	return `{"model":"chat","messages":[` + strings.Join(messages, ",") + `]}`
}

// processorTime leaves out the wait for the disk, which the store decides.
func processorTime() time.Duration {
	var usage syscall.Rusage
	test.Must(0, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkLongConversation reports the time from a request's body to the model's, with the check and
// the record of the last turn, and what encoding/json takes to decode and encode that body.
func BenchmarkLongConversation(b *testing.B) {
	f, body := serve(b, engine.Default().Text), longConversation()
	guarded := func() {
		x := &exchange{gateway: f.gateway, protocol: &chat}
		if test.Must(x.admit(b.Context(), direct(b.Context(), body))) != nil {
			b.Fatal("blocked")
		}
		x.forModel(x.body)
	}
	guarded()
	var ours, plain time.Duration
	for b.Loop() {
		start := processorTime()
		guarded()
		ours += processorTime() - start

		start = processorTime()
		var decoded any
		test.Must(0, json.Unmarshal([]byte(body), &decoded))
		test.Must(json.Marshal(decoded))
		plain += processorTime() - start
	}
	b.ReportMetric(float64(ours.Microseconds())/float64(b.N), "gateway-µs")
	b.ReportMetric(float64(plain.Microseconds())/float64(b.N), "json-µs")
}
