package catalog

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/moderatord/moderatord/internal/store"
	"github.com/moderatord/moderatord/internal/store/redistest"
	"github.com/moderatord/moderatord/internal/store/storetest"
)

func TestReplicaThatStartsDuringAnOutageServesNothing(t *testing.T) {
	t.Parallel()
	server := redistest.StartDurable(t)
	running := start(t, open(t, server.URL()), Options{})
	own := running.publish("default", "刷单")
	server.Kill()

	late := launch(t, open(t, server.URL()), Options{})
	redistest.Await(t, "both to report the outage", func() bool {
		return len(late.reported(store.TroubleOutage)) > 0 && len(running.reported(store.TroubleOutage)) > 0
	})
	storetest.Is(t, late.Ready(), ErrNotReady)
	storetest.Is(t, late.engineError(""), ErrNotReady)
	storetest.Is(t, late.engineError("other"), ErrNotReady)
	storetest.Equal(t, late.Revisions(), nil)
	storetest.Is(t, running.Ready(), nil)
	storetest.Equal(t, running.Revisions()["default"], own.Revision)

	server.Restart()
	redistest.Await(t, "readiness", func() bool { return late.Ready() == nil })
	storetest.Equal(t, late.Revisions()["default"], own.Revision)
}

func TestStartingReplicaWaitsForAnEmptyStoreToBeRefilled(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	running := start(t, open(t, server.URL()), Options{})
	running.Close()
	own := running.publish("default", "刷单")
	server.Do("flushall")

	late := launch(t, open(t, server.URL()), Options{RestoreGrace: time.Hour})
	storetest.Is(t, late.engineError(""), ErrNotReady)
	brief, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	if _, err := late.Publish(brief, Edit{Name: "other"}, blocking("新词")); err == nil {
		t.Error("a publish did not wait")
	}
	storetest.Is(t, late.engineError(""), ErrNotReady)
	running.poll()
	late.await("default", own.Revision)
}

func TestEmptyStoreIsBelievedInTheEndOrIfItIsNotShared(t *testing.T) {
	t.Parallel()
	shared := start(t, open(t, redistest.Start(t).URL()), Options{RestoreGrace: 100 * time.Millisecond})
	storetest.Is(t, shared.engineError(""), nil)
	embedded := start(t, open(t, t.TempDir()), Options{RestoreGrace: time.Hour})
	storetest.Is(t, embedded.engineError(""), nil)
}

func TestLostRuleSetsArePutBackButDeletedOnesAreNot(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	c := start(t, open(t, server.URL()), Options{})
	own, support := c.publish("default", "刷单"), c.publish("support", "代开发票")
	c.publish("old", "旧词")
	storetest.Must(c.Delete(t.Context(), Edit{Name: "old"}))
	want := map[string]string{"default": own.Revision, "support": support.Revision}

	server.Restart()
	redistest.Await(t, "the rule sets to be put back", func() bool {
		storetest.Equal(t, c.Revisions(), want)
		return len(c.reported(store.TroubleRuleSetLost)) == 2
	})
	storetest.Equal(t, c.reported(store.TroubleRuleSetLost), []string{"default", "support"})
	fresh := start(t, open(t, server.URL()), Options{})
	storetest.Equal(t, fresh.Revisions(), want)
	next := storetest.Must(fresh.Publish(t.Context(), Edit{Name: "support", Etag: support.Token}, blocking("新词")))
	c.await("support", next.Revision)
}

func TestReplicaThatMissedChangesCannotUndoThem(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	informed, behind := start(t, open(t, server.URL()), Options{}), start(t, open(t, server.URL()), Options{})
	informed.Close()
	behind.Close()
	informed.publish("changed", "旧词")
	informed.publish("deleted", "旧词")
	behind.poll()
	informed.publish("changed", "新词")
	storetest.Must(informed.Delete(t.Context(), Edit{Name: "deleted"}))
	want := informed.Revisions()

	server.Do("flushall")
	behind.poll()
	informed.poll()
	storetest.Equal(t, informed.Revisions(), want)
	behind.poll()
	storetest.Equal(t, behind.Revisions(), want)
}

func TestPublishJustAfterALossKeepsItsEtag(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	c := start(t, open(t, server.URL()), Options{})
	c.Close()
	first := c.publish("a", "旧词")
	server.Do("flushall")
	second := storetest.Must(c.Publish(t.Context(), Edit{Name: "a", Etag: first.Token}, blocking("新词")))
	storetest.Equal(t, second.Sequence, 2)
}

func TestChangesThatAnOldSnapshotLacksArePutBack(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	c := start(t, open(t, server.URL()), Options{})
	c.publish("changed", "旧词")
	c.publish("deleted", "旧词")
	server.Do("save")
	c.publish("changed", "新词")
	storetest.Must(c.Delete(t.Context(), Edit{Name: "deleted"}))
	c.Close()
	want := c.Revisions()

	server.Restart()
	c.poll()
	storetest.Equal(t, c.Revisions(), want)
	storetest.Equal(t, c.reported(store.TroubleRuleSetLost), []string{"changed"})
	storetest.Equal(t, start(t, open(t, server.URL()), Options{}).Revisions(), want)
}

func TestChangeMadeAfterALossWinsOverTheLostOnes(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	c := start(t, open(t, server.URL()), Options{})
	c.Close()
	c.publish("a", "旧词")
	c.publish("a", "新词")
	server.Do("flushall")
	latest := start(t, open(t, server.URL()), Options{}).publish("a", "刷单")
	c.poll()
	storetest.Equal(t, c.Revisions()["a"], latest.Revision)
	storetest.Equal(t, c.reported(store.TroubleRuleSetLost), []string{"a"})
}

func TestMissingSourceFailsOnlyItsOwnRuleSet(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	first := start(t, open(t, server.URL()), Options{})
	first.publish("a", "旧词")
	first.publish("b", "旧词")
	server.Do("del", "moderatord:{main}:blobs:a")
	second := start(t, open(t, server.URL()), Options{})
	storetest.Is(t, second.engineError("a"), ErrWillNotCompile)
	storetest.Is(t, second.engineError("b"), nil)
	second.await("a", first.publish("a", "旧词").Revision)
}

func TestRestoredRuleSetsAreSaved(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	server := redistest.StartStock(t, "--dir", folder)
	c := start(t, open(t, server.URL()), Options{})
	own := c.publish("default", "刷单")
	server.Kill()
	snapshot := filepath.Join(folder, "dump.rdb")
	storetest.Is(t, os.Remove(snapshot), nil)
	server.Restart()
	redistest.Await(t, "a snapshot", func() bool { _, err := os.Stat(snapshot); return err == nil })
	c.Close()
	server.Restart()
	storetest.Equal(t, start(t, open(t, server.URL()), Options{}).Revisions()["default"], own.Revision)
}
