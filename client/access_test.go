package client

import (
	"crypto/sha256"
	"crypto/tls"
	"fmt"
	"testing"
	"time"

	"google.golang.org/grpc/codes"

	"github.com/moderatord/moderatord/e2e"
	"github.com/moderatord/moderatord/e2e/test"
	"github.com/moderatord/moderatord/internal/server/auth/certtest"
)

const key = "the-bots-key"

// startWithKey returns the address of a server that knows key.
func startWithKey(t *testing.T, keyOptions, settings string) string {
	t.Helper()
	config := fmt.Sprintf("keys: [{name: bot, sha256: \"%x\", role: check, %s}]\n%s", sha256.Sum256([]byte(key)), keyOptions, settings)
	return e2e.Start(t, "--config", test.TempFile(t, "config.yaml", config)).GRPCAddr
}

// callEachKind returns the errors of a check, a stream and a Review.
func callEachKind(t *testing.T, address string, opts Options) []error {
	t.Helper()
	c := connect(t, address, opts)
	_, _, streamErr := drain(c.Stream(t.Context(), chunksOf("hel", "lo"), Chat{}))
	return []error{
		streamErr,
		errorOf(c.CheckInput(t.Context(), "hello", Chat{})),
		errorOf(c.Review(t.Context(), new(script).writes(Message{Text: "hello"}), nil, Chat{})),
	}
}

func expectServed(t *testing.T, address string, opts Options) {
	t.Helper()
	opts.ConnectTimeout = time.Minute
	expect(t, callEachKind(t, address, opts), []error{nil, nil, nil})
}

func expectRefused(t *testing.T, address string, opts Options, code codes.Code, reason string) {
	t.Helper()
	opts.ConnectTimeout = 50 * time.Millisecond
	for _, err := range callEachKind(t, address, opts) {
		expectError(t, err, code, reason)
	}
}

func TestKeyGoesWithEveryCall(t *testing.T) {
	t.Parallel()
	address := startWithKey(t, "rule_sets: [default]", "")
	expectServed(t, address, Options{APIKey: key + "\n"})
	expectRefused(t, address, Options{}, codes.Unauthenticated, "KEY_MISSING")
	expectRefused(t, address, Options{APIKey: "another"}, codes.Unauthenticated, "KEY_UNKNOWN")
	expectRefused(t, address, Options{APIKey: key, RuleSet: "shop"}, codes.PermissionDenied, "RULE_SET_NOT_ALLOWED")
}

func TestRateLimitIsWaitedOut(t *testing.T) {
	t.Parallel()
	expectServed(t, startWithKey(t, "rate_limit: 10, burst: 1", ""), Options{APIKey: key})

	address := startWithKey(t, "rate_limit: 0.001, burst: 3", "")
	expectServed(t, address, Options{APIKey: key})
	expectRefused(t, address, Options{APIKey: key}, codes.ResourceExhausted, "RATE_LIMITED")
}

func TestTLS(t *testing.T) {
	t.Parallel()
	authority := certtest.NewAuthority(t)
	server := authority.Issue(t)
	files := fmt.Sprintf("cert_file: %q, key_file: %q", server.CertFile, server.KeyFile)
	// With no name given, the client takes it from each replica's address.
	trusting := authority.Trust(nil)
	trusting.ServerName = ""

	address := startWithKey(t, "", "tls: {"+files+"}")
	expectServed(t, address, Options{APIKey: key, TLS: trusting})
	expectServed(t, address+","+address, Options{APIKey: key, TLS: trusting})
	for _, config := range []*tls.Config{nil, certtest.NewAuthority(t).Trust(nil)} {
		expectRefused(t, address, Options{APIKey: key, TLS: config}, codes.Unavailable, "")
	}

	address = startWithKey(t, "", fmt.Sprintf("tls: {%s, client_ca_file: %q}", files, authority.CertFile))
	expectServed(t, address, Options{APIKey: key, TLS: authority.Trust(authority.Issue(t))})
	expectRefused(t, address, Options{APIKey: key, TLS: trusting}, codes.Unauthenticated, "CLIENT_CERTIFICATE_MISSING")
}
