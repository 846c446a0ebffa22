package catalog

import (
	"context"
	"errors"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/moderatord/moderatord/e2e/test"
	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/engine"
	"github.com/moderatord/moderatord/internal/ruleset"
	"github.com/moderatord/moderatord/internal/store"
	"github.com/moderatord/moderatord/internal/store/redistest"
	"github.com/moderatord/moderatord/internal/store/storetest"
)

func (r *replica) put(name, text string) error {
	_, err := r.Publish(r.t.Context(), Edit{Name: name}, ruleset.Source{Text: text})
	return err
}

func (r *replica) blocks(name, text string) bool {
	e, err := r.Engine(name)
	return err == nil && test.Must(e.Check(r.t.Context(), decision.Message{Stage: decision.StageInput, Text: text})).Replaced
}

func expectRefusal(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestAChangeToABaseReachesItsDescendantsAndRecompilesNone(t *testing.T) {
	location := redistest.Start(t).URL()
	first, second := start(t, open(t, location), Options{}), start(t, open(t, location), Options{})
	test.NoError(t, first.put("base", "extends: default\nrules: [{keywords: 刷单}]"))
	// The second has to catch up by itself.
	test.NoError(t, second.put("shop", "extends: base\nrules: [{keywords: 返现}]"))
	test.NoError(t, first.put("branch", "extends: shop"))
	layer := test.Must(second.Engine("shop")).Layer

	test.NoError(t, first.put("base", "extends: default\nrules: [{keywords: 洗钱}]"))
	test.NoError(t, first.put("default", "rules: [{keywords: 赌场}]"))
	test.Equal(t, first.blocks("branch", "赌场"), true)
	test.Await(t, "the new default", func() bool { return second.blocks("branch", "赌场") })
	for _, r := range []*replica{first, second, start(t, open(t, location), Options{})} {
		test.Equal(t, []bool{r.blocks("branch", "洗钱"), r.blocks("branch", "返现"), r.blocks("branch", "刷单")}, []bool{true, true, false})
		test.Equal(t, test.Must(r.Engine("branch")).Bases()[1], decision.Base{RuleSet: "base", Revision: first.Revisions()["base"]})
	}
	test.Equal(t, test.Must(second.Engine("shop")).Layer == layer, true)

	test.Must(first.Rollback(t.Context(), Edit{Name: "base"}, ""))
	test.Must(first.Delete(t.Context(), Edit{Name: "default"}))
	test.Await(t, "the rollback and the built-in default", func() bool {
		return second.blocks("branch", "刷单") && !second.blocks("branch", "赌场")
	})
	test.Equal(t, test.Must(second.List(t.Context()))[1].Extends, "shop")
}

func TestInheritanceOutlivesARestartOfTheEmbeddedStore(t *testing.T) {
	folder := t.TempDir()
	c := start(t, open(t, folder), Options{})
	test.NoError(t, c.put("words", "rules: [{keywords: 刷单}]"))
	test.NoError(t, c.put("branch", "extends: words"))
	test.NoError(t, c.put("words", "rules: [{keywords: 洗钱}]"))
	c.Close()
	test.NoError(t, c.store.Close())
	c = start(t, open(t, folder), Options{})
	test.Equal(t, []bool{c.blocks("branch", "洗钱"), c.blocks("branch", "刷单")}, []bool{true, false})
}

func TestChangesThatWouldBreakInheritanceAreRefused(t *testing.T) {
	c := start(t, open(t, t.TempDir()), Options{})
	test.NoError(t, c.put("base", "rules: []"))
	test.NoError(t, c.put("base", "rules: [{id: fraud, keywords: 刷单}, {keywords: 洗钱}]"))
	test.NoError(t, c.put("middle", "extends: base"))
	test.NoError(t, c.put("shop", "extends: middle\nrules: [{id: fraud, enabled: false}]"))
	before := c.Revisions()

	expectRefusal(t, c.put("other", "extends: nowhere"), "not published")
	expectRefusal(t, c.put("base", "extends: shop"), "makes a cycle")
	expectRefusal(t, c.put("base", "rules: []"), `such as "shop": line 2: rule "fraud"`)
	_, err := c.Validate(t.Context(), Edit{Name: "base"}, ruleset.Source{Text: "rules: []"})
	test.ErrorIs(t, err, ErrInUse)
	_, err = c.Rollback(t.Context(), Edit{Name: "base"}, "")
	test.ErrorIs(t, err, ErrInUse)
	_, err = c.Delete(t.Context(), Edit{Name: "base"})
	expectRefusal(t, err, "such as middle")
	_, err = c.Delete(t.Context(), Edit{Name: "base", Sees: func(name string) bool { return name == "base" }})
	if !errors.Is(err, ErrInUse) || strings.Contains(err.Error(), "middle") {
		t.Errorf("for a key that sees only the base: %v", err)
	}
	test.Equal(t, c.Revisions(), before)
	test.Equal(t, c.blocks("shop", "洗钱"), true)

	test.NoError(t, c.put("base", "rules: [{id: fraud, keywords: 刷单, enabled: false}]"))
	test.NoError(t, c.put("base", "mode: off\nrules: [{id: fraud, keywords: 刷单}]"))
	for _, name := range []string{"shop", "middle", "base"} {
		test.Must(c.Delete(t.Context(), Edit{Name: name}))
	}
	_, err = c.Rollback(t.Context(), Edit{Name: "shop"}, "")
	expectRefusal(t, err, "not published")
}

// interrupted lets another replica go first, once, just before a commit.
type interrupted struct {
	store.Store
	rival func()
}

func (s *interrupted) Commit(ctx context.Context, change store.Change, src ruleset.Source, previous string) error {
	if rival := s.rival; rival != nil {
		s.rival = nil
		rival()
	}
	return s.Store.Commit(ctx, change, src, previous)
}

func TestRacingReplicasCannotBreakInheritance(t *testing.T) {
	location := redistest.Start(t).URL()
	slow := &interrupted{Store: open(t, location)}
	first, second := start(t, slow, Options{}), start(t, open(t, location), Options{})
	for _, name := range []string{"a", "b", "c", "d"} {
		test.NoError(t, first.put(name, "rules: [{id: x, keywords: 刷单}]"))
	}

	slow.rival = func() { test.NoError(t, second.put("b", "extends: a")) }
	expectRefusal(t, first.put("a", "extends: b"), "makes a cycle")

	slow.rival = func() { test.NoError(t, second.put("late", "extends: c")) }
	_, err := first.Delete(t.Context(), Edit{Name: "c"})
	test.ErrorIs(t, err, ErrInUse)

	slow.rival = func() { test.NoError(t, second.put("d", "rules: []")) }
	expectRefusal(t, first.put("e", "extends: d\nrules: [{id: x, enabled: false}]"), "no rule with this id")

	slow.rival = func() { test.Must(second.Delete(t.Context(), Edit{Name: "d"})) }
	expectRefusal(t, first.put("e", "extends: d"), "not published")

	slow.rival = func() { test.NoError(t, second.put("unrelated", "rules: []")) }
	test.NoError(t, first.put("e", "extends: c"))
}

func TestABaseThatVanishesNeverLetsTextThrough(t *testing.T) {
	s := open(t, redistest.Start(t).URL())
	running := start(t, s, Options{})
	head := running.publish("base", "刷单")
	test.NoError(t, running.put("shop", "extends: base"))
	// A replica of the first version knows nothing of bases.
	tombstone := store.Change{Name: "base", Kind: store.KindDelete, Sequence: 2, Token: "deleted", Time: time.Now()}
	test.NoError(t, s.Commit(t.Context(), tombstone, ruleset.Source{}, head.Token))
	running.await("base", "")
	running.poll()
	test.Equal(t, running.blocks("shop", "刷单"), true)
	test.Equal(t, running.reported(store.TroubleWillNotCompile), []string{"shop"})

	fresh := start(t, s, Options{})
	test.ErrorIs(t, fresh.engineError("shop"), ErrWillNotCompile)
	test.Must(fresh.Rollback(t.Context(), Edit{Name: "base"}, ""))
	test.Equal(t, fresh.blocks("shop", "刷单"), true)
}

func TestTenantsShareOneCompiledBase(t *testing.T) {
	c := start(t, open(t, t.TempDir()), Options{})
	test.Must(c.Publish(t.Context(), Edit{Name: "base"}, storetest.Listing(storetest.Words(20_000))))
	tenant := test.Must(engine.CompileLayer("tenant", ruleset.Source{Text: "extends: base\nrules: [{keywords: 返现}]"}, engine.Options{}))
	base := test.Must(c.Engine("base"))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for range 200 {
		test.Must(tenant.Link(base))
	}
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 20<<20 {
		t.Errorf("200 tenants allocated %d bytes", allocated)
	}
}
