package config

import (
	"bytes"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/moderatord/moderatord/e2e/test"
	"github.com/moderatord/moderatord/internal/moderator/access"
	"github.com/moderatord/moderatord/internal/server/auth"
	"github.com/moderatord/moderatord/internal/server/auth/certtest"
)

// keyLine is the entry of a key whose secret is its name.
func keyLine(name, rest string) string {
	return fmt.Sprintf("  - {name: %s, sha256: \"%x\", %s}\n", name, auth.HashOf(name), rest)
}

func TestKeysAndTLS(t *testing.T) {
	text := "keys:\n" + keyLine("bot", "role: check, rule_sets: [a, b], rate_limit: 2.5") + keyLine("小王",
		"role: admin, rule_sets: a, rate_limit: 1, burst: 9") +
		"tls: {cert_file: cert.pem, key_file: ../key.pem}\n"
	want := &Config{
		Keys: []auth.Key{
			{Name: "bot", Hash: auth.HashOf("bot"), Role: access.RoleCheck, RuleSets: []string{"a", "b"}, RateLimit: 2.5, Burst: 3},
			{Name: "小王", Hash: auth.HashOf("小王"), Role: access.RoleAdmin, RuleSets: []string{"a"}, RateLimit: 1, Burst: 9},
		},
		TLS: auth.TLSFiles{Cert: filepath.Join("etc", "cert.pem"), Key: "key.pem"},
	}
	for _, saved := range []string{text, "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n")} {
		got, err := Parse(filepath.Join("etc", "c.yaml"), []byte(saved))
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Error(err, diff)
		}
	}
}

func TestMistakesInKeysAreRefused(t *testing.T) {
	bot := keyLine("bot", "role: check")
	for entries, want := range map[string]string{
		"  - {name: bot, role: check, sha256: " + fakeKey + "}": "not the key",
		"  - " + fakeKey:                                          "a key must be keys with values",
		keyLine("bot", "rule_sets: [a]"):                          "needs name, sha256 and role",
		keyLine("bot", "role: root"):                              "use one of check, audit, admin",
		keyLine("bot", "role: check, rule_set: a"):                `unknown key "rule_set" here; did you mean "rule_sets"?`,
		keyLine("bot", "role: check, rule_sets: []"):              "at least one entry",
		keyLine("bot", "role: check, rule_sets: null"):            "at least one entry",
		keyLine("bot", "role: check, rule_sets: ['*']"):           "whole names",
		keyLine("bot", "role: check, rate_limit: 0"):              "above 0",
		keyLine("bot", "role: check, rate_limit: 10/s"):           "calls a second",
		keyLine("bot", "role: check, burst: 3"):                   "without rate_limit",
		strings.Replace(keyLine("", "role: check"), ",", "x,", 1): "hash of an empty key",
		bot + bot: "c.yaml:3: the key on line 2 has this name",
		bot + strings.Replace(bot, "bot", "other", 1): "has this sha256",
		bot + "tls: {cert_file: cert.pem}":            "both cert_file and key_file",
		bot + "tls:":                                  "tls",
	} {
		_, err := Parse("c.yaml", []byte("keys:\n"+entries))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), fakeKey[:8]) {
			t.Errorf("%q: got %v, want %s", entries, err, want)
		}
	}
}

type followed struct {
	*Reloader
	t   *testing.T
	log bytes.Buffer
}

func follow(t *testing.T, text string) *followed {
	path := test.TempFile(t, "config.yaml", text)
	loaded := test.Must(Load(path))
	certificates := test.Must(auth.LoadCertificates(loaded.TLS))
	f := &followed{t: t}
	f.Reloader = &Reloader{
		Path: path, Keys: auth.NewKeyring(loaded.Keys), Certificates: certificates,
		Logger: slog.New(slog.NewTextHandler(&f.log, nil)), good: loaded, inForce: loaded.Keys,
	}
	return f
}

func (f *followed) save(text string, polls int) {
	test.WriteFile(f.t, f.Path, text)
	for range polls {
		f.poll()
	}
}

func (f *followed) admits(secret string) bool {
	_, err := f.Keys.Identify([]string{"Bearer " + secret})
	return err == nil
}

func TestBadReloadKeepsTheLastGoodKeys(t *testing.T) {
	f := follow(t, "keys:\n"+keyLine("old", "role: admin"))
	for _, bad := range []string{
		"", "keys:", "keys: []", "keys: [", "keys:\n" + keyLine("new", "role: admin") + keyLine("typo", "role: admim"),
	} {
		f.log.Reset()
		f.save(bad, 4)
		if !f.admits("old") || f.admits("new") || strings.Count(f.log.String(), "a reload was refused") > 2 || f.reported == "" {
			t.Errorf("%q: old %v, new %v, log %s", bad, f.admits("old"), f.admits("new"), &f.log)
		}
	}
	test.NoError(t, os.Remove(f.Path))
	f.poll()
	if !f.admits("old") || f.admits("new") {
		t.Error("a missing file changed the keys")
	}
	f.save("keys:\n"+keyLine("new", "role: admin"), 2)
	if f.admits("old") || !f.admits("new") || f.reported != "" {
		t.Errorf("a good file was not taken: %s", &f.log)
	}
}

func TestHalfWrittenFileIsNotUsed(t *testing.T) {
	f := follow(t, "keys:\n"+keyLine("old", "role: admin"))
	f.save(fmt.Sprintf("keys:\n  - name: new\n    sha256: \"%x\"\n    role: admin\n", auth.HashOf("new")), 1)
	if f.admits("new") {
		t.Error("a key was let in before its rule_sets were written")
	}
}

func TestBrokenCertificateDoesNotHoldUpARevocation(t *testing.T) {
	own := certtest.NewAuthority(t).Issue(t)
	settings := fmt.Sprintf("tls: {cert_file: %q, key_file: %q}\nkeys:\n", own.CertFile, own.KeyFile)
	f := follow(t, settings+keyLine("old", "role: admin"))
	test.NoError(t, os.Remove(own.KeyFile))
	f.save(settings+keyLine("new", "role: admin"), 2)
	if f.admits("old") || !strings.Contains(f.log.String(), "key_file cannot be read") {
		t.Errorf("old %v, log %s", f.admits("old"), &f.log)
	}
}
