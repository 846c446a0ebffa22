package client

import (
	"context"
	"errors"
	"net"
	"strings"
	"testing"
	"time"

	"golang.org/x/net/dns/dnsmessage"
	"google.golang.org/grpc/codes"

	"github.com/moderatord/moderatord/e2e"
	"github.com/moderatord/moderatord/e2e/test"
	"github.com/moderatord/moderatord/internal/llm/llmtest"
)

const judged = "rules: [{judge: {model: judge, prompt: Be kind., timeout: 120s}}]"

func awaitCallsOnAll(t *testing.T, c *Client, servers ...*e2e.Server) {
	t.Helper()
	for _, server := range servers {
		test.Await(t, "a call on each replica", func() bool {
			test.Must(c.CheckInput(t.Context(), "hello", Chat{}))
			return len(server.Records()) > 0
		})
	}
}

func TestListSharesCallsAndOutlivesAReplica(t *testing.T) {
	t.Parallel()
	a, b, unready := e2e.Start(t), e2e.Start(t), e2e.Start(t, "--require-rule-sets=missing")
	c := connect(t, unready.GRPCAddr+", "+a.GRPCAddr+","+strings.Replace(b.GRPCAddr, "127.0.0.1", "localhost", 1),
		Options{ConnectTimeout: time.Minute})
	awaitCallsOnAll(t, c, a, b)
	a.Terminate()
	expect(t, a.Wait(), 0)
	for range 20 {
		test.Must(c.CheckInput(t.Context(), "hello", Chat{ConversationID: "after"}))
	}
	awaitRecords(t, b, "after", 20)
	expect(t, len(unready.Records()), 0)
}

func TestDNSRecordsShareCalls(t *testing.T) {
	t.Parallel()
	a := e2e.Start(t)
	_, port, _ := net.SplitHostPort(a.GRPCAddr)
	free, err := net.Listen("tcp", "127.0.0.2:"+port)
	if err != nil {
		t.Skip("there is no second loopback address:", err)
	}
	free.Close()
	b := e2e.Start(t, "--grpc-addr=127.0.0.2:"+port)

	names := test.Must(net.ListenPacket("udp", "127.0.0.1:0"))
	defer names.Close()
	go func() {
		for packet := make([]byte, 1500); ; {
			var m dnsmessage.Message
			n, from, err := names.ReadFrom(packet)
			if err != nil || m.Unpack(packet[:n]) != nil {
				return
			}
			m.Response, m.Authoritative = true, true
			for _, last := range []byte{1, 2} {
				if q := m.Questions[0]; q.Type == dnsmessage.TypeA {
					m.Answers = append(m.Answers, dnsmessage.Resource{
						Header: dnsmessage.ResourceHeader{Name: q.Name, Class: q.Class}, Body: &dnsmessage.AResource{A: [4]byte{127, 0, 0, last}},
					})
				}
			}
			_, _ = names.WriteTo(test.Must(m.Pack()), from)
		}
	}()
	awaitCallsOnAll(t, connect(t, "dns://"+names.LocalAddr().String()+"/replicas.test:"+port, Options{}), a, b)
}

func TestUnreachableIsAnErrorUntilTheServerIsReady(t *testing.T) {
	t.Parallel()
	server := e2e.Start(t, "--require-rule-sets=shop")
	patient := connect(t, server.GRPCAddr, Options{RuleSet: "shop", ConnectTimeout: time.Minute})
	results := make(chan error, 2)
	go func() { results <- errorOf(patient.CheckInput(t.Context(), "hello", Chat{})) }()
	go func() {
		_, _, err := drain(patient.Stream(t.Context(), chunksOf("hello"), Chat{}))
		results <- err
	}()
	hasty := connect(t, server.GRPCAddr, Options{ConnectTimeout: 100 * time.Millisecond})
	expectError(t, errorOf(hasty.CheckInput(t.Context(), "hello", Chat{})), codes.Unavailable, "")
	server.Publish("shop", rules)
	expect(t, []error{<-results, <-results}, []error{nil, nil})
	awaitRecords(t, server, "", 2)

	server.Kill()
	d, err := hasty.CheckInput(t.Context(), "hello", Chat{})
	expectError(t, err, codes.Unavailable, "")
	expect(t, d.Blocked(), true)
	shown, _, err := drain(hasty.Stream(t.Context(), chunksOf("hello"), Chat{}))
	expectError(t, err, codes.Unavailable, "")
	expect(t, shown, "")
}

func TestCallThatReachedAServerIsNotRepeated(t *testing.T) {
	model := llmtest.New(t, llmtest.Hang())
	server, _ := start(t, "--judge-url="+model.URL, "--judge-model=m")
	server.Publish("default", judged)
	c := connect(t, server.GRPCAddr, Options{ConnectTimeout: time.Hour, Timeout: time.Minute})
	result := make(chan error)
	go func() { result <- errorOf(c.CheckInput(t.Context(), "hello", Chat{})) }()
	test.Await(t, "the judge's call", func() bool { return len(model.Requests()) == 1 })
	server.Kill()
	// A retry would go on until the deadline.
	expectError(t, <-result, codes.Unavailable, "")
}

func TestTimeoutBoundsTheServerAndNotTheModel(t *testing.T) {
	t.Parallel()
	silent := test.Must(net.Listen("tcp", "127.0.0.1:0"))
	defer silent.Close()
	c := connect(t, silent.Addr().String(), Options{Timeout: 50 * time.Millisecond, ReviewTimeout: 50 * time.Millisecond})
	_, _, streamErr := drain(c.Stream(t.Context(), chunksOf("hello"), Chat{}))
	for _, err := range []error{
		streamErr, errorOf(c.CheckInput(t.Context(), "hello", Chat{})),
		errorOf(c.Review(t.Context(), new(script).writes(Message{}), nil, Chat{})),
	} {
		expect(t, errors.Is(err, context.DeadlineExceeded), true)
	}

	c = connect(t, e2e.Start(t).GRPCAddr, Options{Timeout: 4 * time.Second})
	shown, _, err := drain(c.Stream(t.Context(), func(yield func(string, error) bool) {
		yield("Well", nil)
		time.Sleep(c.opts.Timeout + 100*time.Millisecond)
		yield(", yes.", nil)
	}, Chat{}))
	expect(t, []any{shown, err}, []any{"Well, yes.", nil})
}

func TestBadSettingsAreRefused(t *testing.T) {
	for _, address := range []string{"", "localhost", "http://localhost", "http://localhost:8080", "localhost:1,"} {
		if _, err := New(address, Options{}); err == nil || !strings.Contains(err.Error(), "host:port") {
			t.Errorf("%q: error = %v", address, err)
		}
	}
	if _, err := New("localhost:1", Options{APIKey: "密钥"}); err == nil {
		t.Error("a key that cannot be sent was taken")
	}
}
