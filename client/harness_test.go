package client

import (
	"iter"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/grpc/codes"

	"github.com/moderatord/moderatord/e2e"
	"github.com/moderatord/moderatord/e2e/test"
	pb "github.com/moderatord/moderatord/gen/moderator/v1"
)

func TestMain(m *testing.M) { e2e.Main(m) }

const rules = `rules:
- {builtin: dsml}
- {builtin: dangerous_commands}
- {builtin: injection}
- {builtin: prompt_leak}
- {builtin: pii, scope: [input, output, tool_call, tool_result]}
- {id: fraud, keywords: [代开发票, 🔫], replacement: No., guidance: Leave invoices out.}
review: {max_retries: 2, fallback_from: 2, failure_text: Ask a person.}
`

const phone = "13812345678"

func connect(t *testing.T, address string, opts Options) *Client {
	t.Helper()
	c := test.Must(New(address, opts))
	t.Cleanup(func() { _ = c.Close() })
	return c
}

func start(t *testing.T, flags ...string) (*e2e.Server, *Client) {
	t.Helper()
	t.Parallel()
	server := e2e.Start(t, flags...)
	server.Publish("shop", rules)
	return server, connect(t, server.GRPCAddr, Options{RuleSet: "shop"})
}

// awaitRecords waits for count records of a conversation, since on a busy machine
// a record can reach the store after its answer.
func awaitRecords(t *testing.T, server *e2e.Server, conversation string, count int) (records []*pb.Record) {
	t.Helper()
	test.Await(t, "the records", func() bool {
		records = slices.DeleteFunc(server.Records(), func(r *pb.Record) bool { return r.GetConversationId() != conversation })
		return len(records) >= count
	})
	expect(t, len(records), count)
	return records
}

func errorOf[T any](_ T, err error) error { return err }

func expect[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func expectError(t *testing.T, err error, code codes.Code, reason string) {
	t.Helper()
	if e := toError(err); e.Code != code || e.Reason != reason {
		t.Errorf("error = %v (%q), want %s (%q)", err, e.Reason, code, reason)
	}
}

func chunksOf(chunks ...string) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		for _, chunk := range chunks {
			if !yield(chunk, nil) {
				return
			}
		}
	}
}

func drain(s *Stream) (shown string, _ Reply, _ error) {
	for text := range s.Text() {
		shown += text
	}
	reply, err := s.Result()
	return shown, reply, err
}

func dsmlCall(name, parameter, value string) string {
	return `<｜DSML｜function_calls><｜DSML｜invoke name="` + name + `"><｜DSML｜parameter name="` + parameter + `" string="true">` +
		value + `</｜DSML｜parameter></｜DSML｜invoke></｜DSML｜function_calls>`
}
