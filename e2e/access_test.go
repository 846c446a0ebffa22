package e2e_test

import (
	"crypto/tls"
	"encoding/json"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/health/grpc_health_v1"

	"github.com/moderatord/moderatord/e2e"
	"github.com/moderatord/moderatord/e2e/test"
	"github.com/moderatord/moderatord/internal/server/auth/certtest"
)

type printedKey struct{ Key, Config string }

func printKey(t testing.TB, flags ...string) (key printedKey) {
	test.NoError(t, json.Unmarshal([]byte(e2e.Run(t, append([]string{"keys", "new", "--json"}, flags...)...).Stdout), &key))
	return key
}

// statusWithKey returns 0 if the connection fails.
func statusWithKey(config *tls.Config, url, key string) int {
	status, _ := test.Fetch(config, test.NewRequest(http.MethodGet, url, "", "Authorization", "Bearer "+key))
	return status
}

func TestKeysAreMadeUsedAndReplacedWithoutARestart(t *testing.T) {
	t.Parallel()
	printed := e2e.Run(t, "keys", "new", "--name", "小王", "--role", "admin", "--rule-sets", "shop").Stdout
	first := regexp.MustCompile(`mdk_\w+`).FindString(printed)
	config := test.TempFile(t, "config.yaml", printed[strings.Index(printed, "keys:"):])
	server := e2e.Start(t, "--config", config)

	rules := test.TempFile(t, "shop.yaml", "rules: [{keywords: [刷单]}]")
	if got := server.Run("rules", "put", rules); got.ExitCode != 2 || !strings.Contains(got.Stderr, "--key") {
		t.Errorf("with no key: %+v", got)
	}
	server.Run("rules", "put", rules, "--key", first+"\n")
	if got := server.Run("rules", "history", "shop", "--key", first); !strings.Contains(got.Stdout, "小王") {
		t.Errorf("history = %+v, want the author", got)
	}

	admits := func(key string) bool { return statusWithKey(nil, server.URL+"/v1/caller", key) == http.StatusOK }
	test.WriteFile(t, config, "keys: []")
	server.AwaitOutput("a reload was refused")
	second := printKey(t)
	if !admits(first) || admits(second.Key) {
		t.Error("a file with no keys changed who is let in")
	}
	test.NoError(t, os.Rename(test.TempFile(t, "next.yaml", "keys:\n- "+second.Config), config))
	test.Await(t, "the new key", func() bool { return admits(second.Key) })
	if admits(first) || strings.Contains(server.Output(), "mdk_") {
		t.Error("the old key still works, or a key is in the log")
	}
}

func TestMutualTLSOnBothPortsAndItsRenewal(t *testing.T) {
	t.Parallel()
	authority, clients, stranger := certtest.NewAuthority(t), certtest.NewAuthority(t), certtest.NewAuthority(t)
	own, bot, key := authority.Issue(t), clients.Issue(t), printKey(t, "--role", "admin")
	server := e2e.Start(t, withConfig(t,
		"keys: [%s]\ntls: {cert_file: %q, key_file: %q, client_ca_file: %q}", key.Config, own.CertFile, own.KeyFile, clients.CertFile))

	for _, c := range []struct {
		client    *certtest.Identity
		path, key string
		want      int
	}{
		{bot, "/v1/rule-sets", key.Key, http.StatusOK},
		{bot, "/v1/rule-sets", "", http.StatusUnauthorized},
		{nil, "/v1/rule-sets", key.Key, http.StatusUnauthorized},
		{nil, "/metrics", key.Key, http.StatusUnauthorized},
		{stranger.Issue(t), "/v1/rule-sets", key.Key, 0},
		{nil, "/readyz", "", http.StatusOK},
	} {
		if got := statusWithKey(authority.Trust(c.client), server.URL+c.path, c.key); got != c.want {
			t.Errorf("%s (certificate %v, key %v): %d, want %d", c.path, c.client != nil, c.key != "", got, c.want)
		}
	}
	probe := test.Must(grpc.NewClient(server.GRPCAddr, grpc.WithTransportCredentials(credentials.NewTLS(authority.Trust(nil)))))
	defer probe.Close()
	test.Must(grpc_health_v1.NewHealthClient(probe).Check(t.Context(), &grpc_health_v1.HealthCheckRequest{}))

	list := func(flags ...string) e2e.Result {
		return server.Run(append([]string{"rules", "list", "--key", key.Key}, flags...)...)
	}
	if got := list(); !strings.Contains(got.Stderr, "--tls-ca") {
		t.Errorf("with no TLS: %+v", got)
	}
	if got := list("--tls-ca", authority.CertFile); !strings.Contains(got.Stderr, "needs a client certificate") {
		t.Errorf("with no certificate: %+v", got)
	}

	next := certtest.NewAuthority(t)
	own.Replace(t, next.Issue(t))
	test.Await(t, "the new certificate", func() bool {
		return statusWithKey(next.Trust(bot), server.URL+"/v1/rule-sets", key.Key) == http.StatusOK
	})
	if got := list("--tls-ca", next.CertFile, "--tls-cert", bot.CertFile, "--tls-key", bot.KeyFile); !strings.Contains(got.Stdout, "default") {
		t.Errorf("with the new authority: %+v", got)
	}
	got := list("--tls-ca", authority.CertFile, "--tls-cert", bot.CertFile, "--tls-key", bot.KeyFile)
	if !strings.Contains(got.Stderr, "unknown authority") {
		t.Errorf("with the old authority: %+v", got)
	}
}
