package catalog

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/moderatord/moderatord/e2e/test"
	"github.com/moderatord/moderatord/internal/store"
	"github.com/moderatord/moderatord/internal/store/redistest"
)

func TestReplicaThatStartsDuringAnOutageServesNothing(t *testing.T) {
	t.Parallel()
	server := redistest.StartDurable(t)
	running := start(t, open(t, server.URL()), Options{})
	own := running.publish("default", "刷单")
	server.Kill()

	late := launch(t, open(t, server.URL()), Options{})
	test.Await(t, "both to report the outage", func() bool {
		return len(late.reported(store.TroubleOutage)) > 0 && len(running.reported(store.TroubleOutage)) > 0
	})
	test.ErrorIs(t, late.Ready(), ErrNotReady)
	test.ErrorIs(t, late.engineError(""), ErrNotReady)
	test.ErrorIs(t, late.engineError("other"), ErrNotReady)
	test.Equal(t, late.Revisions(), nil)
	test.NoError(t, running.Ready())
	test.Equal(t, running.Revisions()["default"], own.Revision)

	server.Restart()
	test.Await(t, "readiness", func() bool { return late.Ready() == nil })
	test.Equal(t, late.Revisions()["default"], own.Revision)
}

func TestStartingReplicaWaitsForAnEmptyStoreToBeRefilled(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	running := start(t, open(t, server.URL()), Options{})
	running.Close()
	own := running.publish("default", "刷单")
	server.Do("flushall")

	late := launch(t, open(t, server.URL()), Options{RestoreGrace: time.Hour})
	test.ErrorIs(t, late.engineError(""), ErrNotReady)
	brief, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	if _, err := late.Publish(brief, Edit{Name: "other"}, blocking("新词")); err == nil {
		t.Error("a publish did not wait")
	}
	test.ErrorIs(t, late.engineError(""), ErrNotReady)
	running.poll()
	late.await("default", own.Revision)
}

func TestEmptyStoreIsBelievedInTheEndOrIfItIsNotShared(t *testing.T) {
	t.Parallel()
	shared := start(t, open(t, redistest.Start(t).URL()), Options{RestoreGrace: 100 * time.Millisecond})
	test.NoError(t, shared.engineError(""))
	embedded := start(t, open(t, t.TempDir()), Options{RestoreGrace: time.Hour})
	test.NoError(t, embedded.engineError(""))
}

func TestLostRuleSetsArePutBackButDeletedOnesAreNot(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	c := start(t, open(t, server.URL()), Options{})
	own, support := c.publish("default", "刷单"), c.publish("support", "代开发票")
	c.publish("old", "旧词")
	test.Must(c.Delete(t.Context(), Edit{Name: "old"}))
	want := map[string]string{"default": own.Revision, "support": support.Revision}

	server.Restart()
	test.Await(t, "the rule sets to be put back", func() bool {
		test.Equal(t, c.Revisions(), want)
		return len(c.reported(store.TroubleRuleSetLost)) == 2
	})
	test.Equal(t, c.reported(store.TroubleRuleSetLost), []string{"default", "support"})
	fresh := start(t, open(t, server.URL()), Options{})
	test.Equal(t, fresh.Revisions(), want)
	next := test.Must(fresh.Publish(t.Context(), Edit{Name: "support", Etag: support.Token}, blocking("新词")))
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
	test.Must(informed.Delete(t.Context(), Edit{Name: "deleted"}))
	want := informed.Revisions()

	server.Do("flushall")
	behind.poll()
	informed.poll()
	test.Equal(t, informed.Revisions(), want)
	behind.poll()
	test.Equal(t, behind.Revisions(), want)
}

func TestPublishJustAfterALossKeepsItsEtag(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	c := start(t, open(t, server.URL()), Options{})
	c.Close()
	first := c.publish("a", "旧词")
	server.Do("flushall")
	second := test.Must(c.Publish(t.Context(), Edit{Name: "a", Etag: first.Token}, blocking("新词")))
	test.Equal(t, second.Sequence, 2)
}

func TestChangesThatAnOldSnapshotLacksArePutBack(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	c := start(t, open(t, server.URL()), Options{})
	c.publish("changed", "旧词")
	c.publish("deleted", "旧词")
	server.Do("save")
	c.publish("changed", "新词")
	test.Must(c.Delete(t.Context(), Edit{Name: "deleted"}))
	c.Close()
	want := c.Revisions()

	server.Restart()
	c.poll()
	test.Equal(t, c.Revisions(), want)
	test.Equal(t, c.reported(store.TroubleRuleSetLost), []string{"changed"})
	test.Equal(t, start(t, open(t, server.URL()), Options{}).Revisions(), want)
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
	test.Equal(t, c.Revisions()["a"], latest.Revision)
	test.Equal(t, c.reported(store.TroubleRuleSetLost), []string{"a"})
}

func TestMissingSourceFailsOnlyItsOwnRuleSet(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	first := start(t, open(t, server.URL()), Options{})
	first.publish("a", "旧词")
	first.publish("b", "旧词")
	server.Do("del", "moderatord:{main}:blobs:a")
	second := start(t, open(t, server.URL()), Options{})
	test.ErrorIs(t, second.engineError("a"), ErrWillNotCompile)
	test.NoError(t, second.engineError("b"))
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
	test.NoError(t, os.Remove(snapshot))
	server.Restart()
	test.Await(t, "a snapshot", func() bool { _, err := os.Stat(snapshot); return err == nil })
	c.Close()
	server.Restart()
	test.Equal(t, start(t, open(t, server.URL()), Options{}).Revisions()["default"], own.Revision)
}
