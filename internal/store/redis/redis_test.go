package redis

import (
	"crypto/rand"
	"fmt"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/moderatord/moderatord/e2e/test"
	"github.com/moderatord/moderatord/internal/ruleset"
	"github.com/moderatord/moderatord/internal/store"
	"github.com/moderatord/moderatord/internal/store/redistest"
	"github.com/moderatord/moderatord/internal/store/storetest"
)

func open(t *testing.T, location string) *Store {
	s := test.Must(Open(t.Context(), location))
	t.Cleanup(func() { s.Close() })
	return s
}

func commit(t *testing.T, s *Store, src ruleset.Source) error {
	const name = "a"
	head, _ := s.Head(t.Context(), name)
	change := store.Change{Name: name, Sequence: head.Sequence + 1, Kind: store.KindPublish, Revision: src.Revision(), Token: rand.Text()}
	return s.Commit(t.Context(), change, src, head.Token)
}

func TestConformance(t *testing.T) {
	for name, start := range map[string]func(*testing.T) string{
		"Standalone":  func(t *testing.T) string { return redistest.Start(t).URL() + "/3?" },
		"SentinelTLS": func(t *testing.T) string { return redistest.StartSentinelTLS(t).URL() },
		"ClusterTLS":  func(t *testing.T) string { return redistest.StartClusterTLS(t).URL() },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			location := start(t)
			storetest.Run(t, func(t *testing.T) store.Store {
				return test.Must(Open(t.Context(), location+"&prefix="+rand.Text()))
			})
		})
	}
}

func TestCertificatesAreVerified(t *testing.T) {
	t.Parallel()
	alone, sentinel := redistest.StartTLS(t).URL(), redistest.StartSentinelTLS(t).URL()
	test.NoError(t, commit(t, open(t, alone), ruleset.Source{}))
	for _, location := range []string{
		strings.Replace(alone, "ca_file", "client_name", 1),
		strings.Replace(sentinel, "ca_file", "client_name", 1),
		strings.Replace(sentinel, "localhost", "127.0.0.1", 1),
	} {
		if _, err := open(t, location).Heads(t.Context()); err == nil || !strings.Contains(err.Error(), "certificate") {
			t.Errorf("%s: got %v", location, err)
		}
	}
}

func TestPasswordIsUsedAndNeverShown(t *testing.T) {
	password := rand.Text() + "@:/?#&%"
	server := redistest.Start(t, "--requirepass", password)
	with := func(password string) *Store {
		return open(t, (&url.URL{Scheme: "redis", Host: server.Addr, User: url.UserPassword("", password)}).String()+"\n")
	}
	test.NoError(t, commit(t, with(password), ruleset.Source{}))
	wrong := with(password + "x")
	_, err := wrong.Warnings(t.Context())
	if shown := fmt.Sprint(wrong, err); !strings.Contains(shown, "WRONGPASS") || strings.Contains(shown, password[:10]) {
		t.Fatalf("got %s", shown)
	}
}

func TestNewerFormatIsRefusedEvenIfRedisWasDownAtOpening(t *testing.T) {
	server := redistest.Start(t)
	server.Kill()
	s := open(t, server.URL())
	server.Restart()
	server.Do("set", "moderatord:{main}:format", "2")

	test.Await(t, "the client to reconnect", func() bool { return s.client.Ping(t.Context()).Err() == nil })
	_, err := s.Heads(t.Context())
	test.ErrorIs(t, err, store.ErrFormat)
	test.ErrorIs(t, commit(t, s, ruleset.Source{}), store.ErrFormat)
	test.ErrorIs(t, s.Append(t.Context(), []store.Entry{{Stream: store.NewWriter().Stream(store.Plain), Position: 1}}), store.ErrFormat)
	_, err = Open(t.Context(), server.URL())
	test.ErrorIs(t, err, store.ErrFormat)
}

func TestWarnings(t *testing.T) {
	for _, c := range []struct{ args, want string }{
		{"--appendonly yes", ""},
		{"--appendonly no", "appendonly off"},
		{"--appendonly yes --maxmemory-policy allkeys-lru --rename-command config hidden", "evict rule sets"},
		{"--appendonly yes --maxmemory-policy volatile-lru", "evict statistics"},
		{"--rename-command info hidden", "unchecked"},
	} {
		got := test.Must(open(t, redistest.Start(t, strings.Fields(c.args)...).URL()).Warnings(t.Context()))
		if len(got) != min(1, len(c.want)) || !strings.Contains(fmt.Sprint(got), c.want) {
			t.Errorf("%s: got %q, want %q", c.args, got, c.want)
		}
	}
}

func TestFullRedisRefusesRecordsButTakesRuleSetsAndTrims(t *testing.T) {
	server := redistest.Start(t)
	s := open(t, server.URL())
	entry := store.Entry{Stream: store.NewWriter().Stream(store.Plain), Position: 1}
	test.NoError(t, s.Append(t.Context(), []store.Entry{entry}))
	server.Do("config", "set", "maxmemory", "1")

	entry.Position++
	test.ErrorIs(t, s.Append(t.Context(), []store.Entry{entry}), store.ErrFull)
	test.ErrorIs(t, s.PutTally(t.Context(), store.Tally{Width: time.Hour}, time.Now()), store.ErrFull)
	test.NoError(t, commit(t, s, ruleset.Source{Text: "rules: []"}))
	test.NoError(t, commit(t, s, ruleset.Source{}))
	test.NoError(t, store.Compact(t.Context(), s, "a"))
	test.Equal(t, test.Must(store.Prune(t.Context(), s, "a", 1)), 1)
	test.NoError(t, s.Trim(t.Context(), entry.Stream, store.MaxPosition))
	test.Equal(t, test.Must(s.Streams(t.Context())), nil)
}

func TestStreamIsListedAgainAfterRedisIsEmptied(t *testing.T) {
	server := redistest.Start(t)
	s := open(t, server.URL())
	stream := store.NewWriter().Stream(store.Acted)
	for position := range store.Position(2) {
		server.Do("flushall")
		server.Do("script", "flush")
		test.NoError(t, s.Append(t.Context(), []store.Entry{{Stream: stream, Position: position + 1}}))
		test.Equal(t, test.Must(s.Streams(t.Context())), []store.Stream{stream})
	}
}

func TestPersistSavesOrSaysWhyNot(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ args, want string }{
		{"", ""},
		{"--appendonly yes --rename-command bgsave hidden", ""},
		{"--rename-command config hidden", ""},
		{"--rename-command bgsave hidden", "BGSAVE"},
		{"--rename-command info hidden", "INFO"},
	} {
		server := redistest.StartStock(t, strings.Fields(c.args)...)
		s := open(t, server.URL())
		test.NoError(t, commit(t, s, ruleset.Source{}))
		if err := s.Persist(t.Context()); (err == nil) != (c.want == "") || !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%s: got %v, want %q", c.args, err, c.want)
		}
		server.Restart()
		if head := test.Must(open(t, server.URL()).Head(t.Context(), "a")); (head.Token != "") != (c.want == "") {
			t.Errorf("%s: after a restart, got %+v", c.args, head)
		}
	}
}

func TestPersistDoesNotTrustAnEarlierOrFailedSnapshot(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	server := redistest.StartStock(t, "--dir", folder, "--rdb-key-save-delay", "100000")
	s := open(t, server.URL())
	test.NoError(t, commit(t, s, ruleset.Source{}))
	server.Do("bgsave")
	test.NoError(t, commit(t, s, ruleset.Source{Text: "rules: []"}))
	test.NoError(t, s.Persist(t.Context()))
	server.Restart()
	s = open(t, server.URL())
	test.Equal(t, test.Must(s.Head(t.Context(), "a")).Sequence, 2)

	test.NoError(t, os.RemoveAll(folder))
	if err := s.Persist(t.Context()); err == nil || !strings.Contains(err.Error(), "snapshot failed") {
		t.Fatalf("got %v", err)
	}
}

// The first release subscribes to the changes alone, and reads only whole files.
func TestNothingIsCompactedBesideAReplicaOfTheFirstRelease(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	s, words := open(t, server.URL()), storetest.Words(2000)
	<-s.Changes(t.Context())
	old := s.client.Subscribe(t.Context(), "moderatord:changes")
	test.Must(old.Receive(t.Context()))
	test.NoError(t, commit(t, s, storetest.Listing(words)))
	test.NoError(t, commit(t, s, storetest.Listing(words[1:])))
	compacted := func() bool {
		test.NoError(t, store.Compact(t.Context(), s, "a"))
		return strings.Contains(fmt.Sprint(s.BlobKeys(t.Context(), "a")), "chunks:")
	}
	test.Equal(t, compacted(), false)
	test.NoError(t, old.Close())
	test.Await(t, "compaction", compacted)
}
