package redis

import (
	"fmt"
	"strings"
	"testing"
)

func TestURLs(t *testing.T) {
	for location, want := range map[string]string{
		"redis://db":                             "Redis at db:6379, database 0",
		"REDISS://u:p@db:1/2":                    "Redis at db:1, database 2, over TLS",
		"redis://a:1?master_name=m&password=p":   `Redis "m" through Sentinel at a:1, database 0`,
		"rediss+cluster://:p@a:1/0?addr=b:2":     "Redis Cluster at a:1 b:2, over TLS",
		"redis+sentinel://a:1":                   "needs ?master_name",
		"redis+cluster://a:1/2":                  "only database 0",
		"redis+cluster://a:1?read_only=true":     "read from replicas",
		"postgres://db":                          "must start with redis://",
		"redis:db":                               "not valid",
		"redis://db?pool_sise=1":                 "options' names",
		"redis://db?prefix={a}":                  "may not hold",
		"redis://db?ca_file=ca.pem":              "does not ask for TLS",
		"rediss://db?ca_file=url_test.go":        "no PEM certificate",
		"rediss://db?cert_file=a.pem&key_file=b": "cert_file and key_file",
	} {
		if got := describe(location); !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", location, got, want)
		}
	}
}

func describe(location string) string {
	parsed, err := parseURL(location)
	if err != nil {
		return err.Error()
	}
	return parsed.description
}

// A password that is not percent-encoded spills into other parts of the URL.
func FuzzURLNeverShowsThePassword(f *testing.F) {
	for _, delimiter := range strings.Split("@ : / ? # & % %z [ ] = ;", " ") {
		f.Add(delimiter)
	}
	f.Fuzz(func(t *testing.T, middle string) {
		if strings.Contains(middle, "=") && len(middle) > 1 {
			t.Skip("this may be another URL, and a valid one")
		}
		const start, end = "54321", "tailpiece"
		for _, form := range []string{
			"redis://u:%s@db", "rediss+cluster://:%s@db", "redis+sentinel://:%s@db?master_name=m", "redis://db?master_name=m&password=%s",
		} {
			location := fmt.Sprintf(form, start+middle+end)
			if got := describe(location); strings.Contains(got, start) || strings.Contains(got, end) {
				t.Errorf("%s: got %q", location, got)
			}
		}
	})
}
