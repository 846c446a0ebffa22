package e2e_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/moderatord/moderatord/e2e"
	"github.com/moderatord/moderatord/e2e/test"
	pb "github.com/moderatord/moderatord/gen/moderator/v1"
	"github.com/moderatord/moderatord/internal/store/redistest"
	"github.com/moderatord/moderatord/internal/store/storetest"
)

func TestEditOfALongListCostsWhatChanged(t *testing.T) {
	t.Parallel()
	redis := redistest.Start(t)
	server := e2e.Start(t, "--store", redis.URL())
	used := func() (bytes int64) {
		for _, key := range redis.Do("keys", "*").([]any) {
			bytes += redis.Do("memory", "usage", key, "samples", 0).(int64)
		}
		return bytes
	}
	const edits = 4
	words, lists, before := storetest.Words(65_000), map[string]string{}, int64(0)
	for i := range 1 + edits {
		words[i*15_000] = fmt.Sprint("word", i)
		src := storetest.Listing(words)
		test.Must(server.PutRuleSet(t.Context(), &pb.PutRuleSetRequest{Name: "shop", Source: src.Text, Files: src.Files}))
		lists[src.Revision()] = string(src.Files["list"])
		cost := used() - before
		before += cost
		t.Logf("publish %d of %d bytes cost %d", i+1, len(src.Files["list"]), cost)
		if i > 0 && cost > 100_000 {
			t.Error("the edit cost too much")
		}
	}
	for revision, list := range lists {
		got := test.Must(server.GetRuleSet(t.Context(), &pb.GetRuleSetRequest{Name: "shop", Revision: revision}))
		if string(got.GetRuleSet().GetFiles()["list"]) != list {
			t.Errorf("revision %s has another list", revision)
		}
	}
	if history := server.Run("rules", "history", "shop").Stdout; strings.Count(history, "rule-1 +1 -1") != edits {
		t.Errorf("the history is:\n%s", history)
	}
	if pruned := server.Run("rules", "prune", "shop", "--keep", "2"); !strings.Contains(pruned.Stdout, "removed 3") || used() >= before {
		t.Errorf("got %+v, and Redis went from %d bytes to %d", pruned, before, used())
	}
	test.Must(server.RollbackRuleSet(t.Context(), &pb.RollbackRuleSetRequest{Name: "shop"}))
}

func TestFaultPublishSurvivesKillOfAStockRedis(t *testing.T) {
	t.Parallel()
	redis := redistest.StartStock(t)
	first := e2e.Start(t, "--store", redis.URL())
	published := test.Must(first.PutRuleSet(t.Context(), &pb.PutRuleSetRequest{Name: "default", Source: fraudRules}))
	redis.Kill()
	first.Kill()
	redis.Restart()
	if published.GetUnsaved() != "" {
		t.Fatal(published.GetUnsaved())
	}
	awaitRevision(t, e2e.Start(t, "--store", redis.URL()), published.GetRuleSet().GetRevision())
}

func TestChangeThatRedisCannotSaveSaysSo(t *testing.T) {
	t.Parallel()
	server := e2e.Start(t, "--store", redistest.StartStock(t, "--rename-command", "bgsave", "").URL())
	put := []string{"put", test.TempFile(t, "shop.yaml", fraudRules)}
	for _, command := range [][]string{put, {"delete", "shop"}, {"rollback", "shop"}} {
		if got := server.Run(append([]string{"rules"}, command...)...); got.ExitCode != 0 || !strings.Contains(got.Stdout, "has not saved it") {
			t.Errorf("%s: got %+v", command[0], got)
		}
	}
}

func TestFaultEmbeddedFileIsCutShort(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	server := e2e.Start(t, "--store", folder)
	server.Publish("default", numberedRules(1))
	server.Kill()
	path := filepath.Join(folder, "moderatord.db")
	for _, size := range []int{3 * os.Getpagesize(), 0} {
		test.NoError(t, os.Truncate(path, int64(size)))
		got := e2e.Run(t, "--store", folder)
		if got.ExitCode == 0 || !strings.Contains(got.Stderr, path) || !strings.Contains(got.Stderr, "backup") {
			t.Errorf("cut to %d bytes: got %+v", size, got)
		}
	}
}

// A frozen primary stands for a machine that has vanished, and refuses no connection.
func TestFaultClusterPrimaryIsReplaced(t *testing.T) {
	t.Parallel()
	for name, fail := range map[string]func(*redistest.Server){"killed": (*redistest.Server).Kill, "frozen": (*redistest.Server).Freeze} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cluster := redistest.StartCluster(t)
			primary, replica := cluster.AddReplica("{main}")
			server := e2e.Start(t, "--store", cluster.URL())
			revision := server.Publish("default", fraudRules)
			load := startTraffic(t, server)
			load.goOn(20)

			fail(primary)
			load.goOn(20)
			cluster.Promote(replica, primary)
			promoted := time.Now()
			test.Await(t, "a read from the new primary", func() bool {
				ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
				defer cancel()
				_, err := server.ListRuleSets(ctx, &pb.ListRuleSetsRequest{})
				return err == nil
			})
			server.Publish("shop", fraudRules)
			t.Logf("the new primary took a publish %v after its promotion", time.Since(promoted))
			load.goOn(20)
			expectFraudRules(t, load.endAllAnswered(), revision)
			awaitStored(t, server, idsOf(load.since(promoted)))
			t.Logf("the records were stored %v after it", time.Since(promoted))
			// A client that waited for its topology to expire would take a minute. The rest allows for a slow machine.
			if time.Since(promoted) > 45*time.Second {
				t.Error("the server went on using the old primary")
			}
		})
	}
}

func TestClusterAndSentinelOverTLS(t *testing.T) {
	t.Parallel()
	for _, location := range []string{redistest.StartClusterTLS(t).URL(), redistest.StartSentinelTLS(t).URL()} {
		server := e2e.Start(t, "--store", location)
		awaitStored(t, server, awaitRevision(t, server, server.Publish("default", fraudRules)))
	}
}
