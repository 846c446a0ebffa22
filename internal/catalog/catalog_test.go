package catalog

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/moderatord/moderatord/e2e/test"
	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/engine"
	"github.com/moderatord/moderatord/internal/ruleset"
	"github.com/moderatord/moderatord/internal/store"
	"github.com/moderatord/moderatord/internal/store/backend"
	"github.com/moderatord/moderatord/internal/store/redistest"
)

func open(t *testing.T, location string) store.Store {
	s := test.Must(backend.Open(t.Context(), location))
	t.Cleanup(func() { s.Close() })
	return s
}

// replica is a Catalog with its trouble on view.
type replica struct {
	*Catalog
	t        *testing.T
	mu       sync.Mutex
	troubles []store.Trouble
}

func launch(t *testing.T, s store.Store, opts Options) *replica {
	r := &replica{t: t}
	opts.Logger = slog.New(slog.DiscardHandler)
	opts.RestoreGrace = cmp.Or(opts.RestoreGrace, -1)
	opts.OnTrouble = func(trouble store.Trouble) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.troubles = append(r.troubles, trouble)
	}
	r.Catalog = test.Must(New(t.Context(), s, opts))
	t.Cleanup(r.Close)
	return r
}

func start(t *testing.T, s store.Store, opts Options) *replica {
	r := launch(t, s, opts)
	test.Await(t, "the first load", func() bool { return r.live.Load() != nil })
	return r
}

// poll reads the store once, for a replica that was closed to fix the order of events.
func (r *replica) poll() { test.NoError(r.t, r.sync(r.t.Context())) }

func (r *replica) reported(kind store.TroubleKind) (names []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, trouble := range r.troubles {
		if trouble.Kind == kind {
			names = append(names, trouble.RuleSet)
		}
	}
	return slices.Sorted(slices.Values(names))
}

func (r *replica) publish(name, word string) store.Change {
	r.t.Helper()
	published, err := r.Publish(r.t.Context(), Edit{Name: name}, blocking(word))
	test.NoError(r.t, err)
	return published.Change
}

func (r *replica) await(name, revision string) {
	r.t.Helper()
	test.Await(r.t, "revision "+revision, func() bool { return r.Revisions()[name] == revision })
}

func (r *replica) engineError(name string) error {
	_, err := r.Engine(name)
	return err
}

func blocking(word string) ruleset.Source {
	return ruleset.Source{Text: "rules:\n  - keywords_file: words.txt\n", Files: map[string][]byte{"words.txt": []byte(word)}}
}

func TestPublishIsInForceAtOnceAndReachesOtherReplicas(t *testing.T) {
	location := redistest.Start(t).URL()
	// Only the announcement can tell the second replica in time.
	first, second := start(t, open(t, location), Options{}), start(t, open(t, location), Options{PollInterval: time.Hour})
	test.ErrorIs(t, second.engineError("support"), ErrNotFound)
	for _, word := range []string{"刷单", "代开发票"} {
		change := first.publish("support", word)
		test.Equal(t, first.Revisions()["support"], change.Revision)
		second.await("support", change.Revision)
		test.Equal(t, second.blocks("support", word), true)
	}
	test.Must(first.Delete(t.Context(), Edit{Name: "support"}))
	test.ErrorIs(t, first.engineError("support"), ErrNotFound)
	second.await("support", "")
}

func TestPollingFindsAChangeThatWasNotAnnounced(t *testing.T) {
	server := redistest.Start(t)
	server.Do("acl", "setuser", "default", "resetchannels")
	first, second := start(t, open(t, server.URL()), Options{}), start(t, open(t, server.URL()), Options{})
	second.await("support", first.publish("support", "刷单").Revision)
}

func TestBadRuleSetIsNotPublished(t *testing.T) {
	c := start(t, open(t, t.TempDir()), Options{})
	for name, src := range map[string]ruleset.Source{
		"unknown-key": {Text: "rules:\n  - keyword: [a]\n"},
		"bad-example": {Text: "rules:\n  - keywords: [刷单]\n    examples: {pass: [刷单]}\n"},
		"bad name":    blocking("刷单"),
	} {
		_, publishErr := c.Publish(t.Context(), Edit{Name: name}, src)
		_, validateErr := c.Validate(t.Context(), Edit{Name: name}, src)
		if !errors.As(publishErr, new(ruleset.Problems)) || !errors.As(validateErr, new(ruleset.Problems)) {
			t.Errorf("%s: got %v and %v", name, publishErr, validateErr)
		}
	}
	test.Equal(t, test.Must(c.Validate(t.Context(), Edit{Name: "good", Etag: EtagNone}, blocking("刷单"))).Revision,
		blocking("刷单").Revision())
	test.Equal(t, test.Must(c.store.Heads(t.Context())), nil)
}

func TestEditsCheckTheEtagAndMayBeRepeated(t *testing.T) {
	c, ctx := start(t, open(t, t.TempDir()), Options{}), t.Context()
	first := c.publish("a", "第一")
	history := []store.Change{first}
	for _, apply := range []func(Edit) (Published, error){
		func(e Edit) (Published, error) { return c.Publish(ctx, e, blocking("第二")) },
		func(e Edit) (Published, error) { return c.Rollback(ctx, e, "") },
		func(e Edit) (Published, error) { return c.Delete(ctx, e) },
		func(e Edit) (Published, error) { return c.Rollback(ctx, e, first.Revision) },
	} {
		_, err := apply(Edit{Name: "a", Etag: "stale", Author: "ops"})
		test.ErrorIs(t, err, ErrStaleEtag)
		edit := Edit{Name: "a", Etag: history[0].Token, Author: "ops"}
		change := test.Must(apply(edit)).Change
		test.Equal(t, test.Must(apply(edit)).Change, change)
		test.Equal(t, c.Revisions()["a"], change.Revision)
		_, err = c.Publish(ctx, edit, blocking("别的"))
		test.ErrorIs(t, err, ErrStaleEtag)
		history = slices.Insert(history, 0, change)
	}
	test.Equal(t, history[2].Revision, first.Revision)

	page, next, err := c.History(ctx, "a", 0, 3)
	test.NoError(t, err)
	rest, next, err := c.History(ctx, "a", next, 2)
	test.NoError(t, err)
	test.Equal(t, slices.Concat(page, rest), history)
	test.Equal(t, next, 0)
	test.Equal(t, test.Must(c.Get(ctx, "a", history[3].Revision)), RuleSet{Summary{Change: history[3]}, blocking("第二")})
}

func TestWhatIsMissingIsNotFound(t *testing.T) {
	c, ctx := start(t, open(t, t.TempDir()), Options{}), t.Context()
	c.publish("a", "第一")
	errorOf := func(_ any, err error) error { return err }
	_, _, historyErr := c.History(ctx, "b", 0, 1)
	for _, err := range []error{
		historyErr, errorOf(c.Get(ctx, "b", "")), errorOf(c.Get(ctx, "", "")), errorOf(c.Get(ctx, "a", "0123")),
		errorOf(c.Rollback(ctx, Edit{Name: "a"}, "0123")), errorOf(c.Rollback(ctx, Edit{Name: "b"}, "")),
		errorOf(c.Prune(ctx, "b", 1, "")), errorOf(c.Delete(ctx, Edit{Name: "b"})), errorOf(c.Delete(ctx, Edit{Name: "default"})),
	} {
		test.ErrorIs(t, err, ErrNotFound)
	}
	test.ErrorIs(t, errorOf(c.Rollback(ctx, Edit{Name: "a"}, "")), ErrNoEarlierRevision)
}

func TestBuiltinDefaultServesUnlessOneIsPublished(t *testing.T) {
	c, ctx := start(t, open(t, t.TempDir()), Options{Required: []string{"default"}}), t.Context()
	for range 2 {
		builtin := test.Must(c.Get(ctx, "default", ""))
		test.Equal(t, builtin.Source, engine.Default())
		test.Equal(t, builtin.Builtin, true)
		test.Equal(t, test.Must(c.List(ctx)), []Summary{builtin.Summary})
		test.Equal(t, test.Must(c.Engine("")).Revision(), builtin.Revision)
		test.ErrorIs(t, c.Ready(), ErrNotReady)

		own := test.Must(c.Publish(ctx, Edit{Name: "default", Etag: builtin.Token}, blocking("刷单")))
		test.Equal(t, test.Must(c.List(ctx)), []Summary{{Change: own.Change}})
		test.Equal(t, test.Must(c.Engine("")).Revision(), own.Revision)
		test.NoError(t, c.Ready())
		test.Must(c.Delete(ctx, Edit{Name: "default"}))
	}
}

func TestBadRevisionKeepsLastGood(t *testing.T) {
	s := open(t, t.TempDir())
	running := start(t, s, Options{})
	running.Close()
	good := running.publish("default", "刷单")
	future := ruleset.Source{Text: "rules:\n  - builtin: from_a_later_release\n"}
	bad := store.Change{Name: "default", Sequence: 2, Kind: store.KindPublish, Revision: future.Revision(), Token: rand.Text()}
	test.NoError(t, s.Commit(t.Context(), bad, future, good.Token))

	running.poll()
	running.poll()
	test.Equal(t, running.Revisions(), map[string]string{"default": good.Revision})
	test.Equal(t, running.reported(store.TroubleWillNotCompile), []string{"default"})
	shown, _ := running.SourceOf(test.Must(running.Engine("default")))
	test.Equal(t, shown, ruleset.Source{})

	fresh := start(t, s, Options{Required: []string{"default"}})
	test.ErrorIs(t, fresh.engineError("default"), ErrWillNotCompile)
	test.ErrorIs(t, fresh.Ready(), ErrNotReady)
	test.Must(fresh.Rollback(t.Context(), Edit{Name: "default"}, ""))
	test.NoError(t, fresh.Ready())
}

func TestRacingPublishesConvergeAndEachCheckSeesOneRevision(t *testing.T) {
	location := redistest.Start(t).URL()
	const each = 50
	replicas := []*replica{start(t, open(t, location), Options{}), start(t, open(t, location), Options{})}
	var running sync.WaitGroup
	for i, r := range replicas {
		running.Go(func() {
			for j := range each {
				word := fmt.Sprintf("违禁%d号%d词", i, j)
				if _, err := r.Publish(t.Context(), Edit{Name: "a"}, blocking(word)); err != nil {
					t.Error(err)
					return
				}
				got := test.Must(test.Must(r.Engine("a")).Check(t.Context(), decision.Message{Stage: decision.StageInput, Text: word}))
				if (got.Verdict == decision.VerdictBlock) != (got.Revision == blocking(word).Revision()) {
					t.Errorf("revision %s gave %s for %s", got.Revision, got.Verdict, word)
				}
			}
		})
	}
	running.Wait()
	head := test.Must(replicas[0].Get(t.Context(), "a", ""))
	test.Equal(t, head.Sequence, 2*each)
	for _, r := range replicas {
		r.await("a", head.Revision)
	}
}

func TestEtagNoneOnlyCreates(t *testing.T) {
	c, create := launch(t, open(t, t.TempDir()), Options{}), Edit{Name: "a", Etag: EtagNone}
	for range 2 {
		first := test.Must(c.Publish(t.Context(), create, blocking("刷单")))
		if again := test.Must(c.Publish(t.Context(), create, blocking("刷单"))); again.Token != first.Token {
			t.Error("repeating the call made another change")
		}
		_, err := c.Publish(t.Context(), create, blocking("代开"))
		test.ErrorIs(t, err, ErrStaleEtag)
		test.Must(c.Delete(t.Context(), Edit{Name: "a"}))
	}
}

func TestEditCannotRenameButACopyMayKeepItsNameKey(t *testing.T) {
	c := start(t, open(t, t.TempDir()), Options{})
	for _, step := range []struct {
		edit    Edit
		key     string
		refused bool
	}{
		{Edit{Name: "shop"}, "shop", false},
		{Edit{Name: "shop"}, "store", true},
		{Edit{Name: "default", Etag: builtinEtag}, "mine", true},
		{Edit{Name: "copy"}, "shop", false},
		{Edit{Name: "copy"}, "shop", false},
		{Edit{Name: "copy"}, "copy", false},
		{Edit{Name: "copy"}, "shop", true},
	} {
		src := ruleset.Source{Text: "name: " + step.key + "\nrules: []"}
		for _, put := range []func(context.Context, Edit, ruleset.Source) (Published, error){c.Validate, c.Publish} {
			if _, err := put(t.Context(), step.edit, src); (err != nil) != step.refused || err != nil && !strings.Contains(err.Error(), "a copy") {
				t.Errorf("%+v: got %v", step, err)
			}
		}
	}
}
