package catalog

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/engine"
	"github.com/moderatord/moderatord/internal/ruleset"
	"github.com/moderatord/moderatord/internal/store"
)

var (
	baseNotAllowed = i18n.Define("BASE_NOT_ALLOWED",
		"the API key is limited to some rule sets, and may not extend {base:q}; "+
			"add it to the key's rule_sets, or have an unlimited key publish this once",
		"你的密钥不能继承 {base}。请把它加入密钥的 rule_sets，或由不受限的密钥先发布一次。")
	stillExtended = i18n.Define("BASE_STILL_EXTENDED",
		"rule set {name:q} is extended by {count} more, such as {children}; change or delete those first",
		"还有 {count} 个规则集继承 {name}，例如 {children}。请先修改或删除它们。")
	breaksChild = i18n.Define("BREAKS_CHILD",
		"the change would break {count} of the rule sets that extend this one; change those first, such as {child:q}: {cause}",
		"这次修改会破坏 {count} 个继承它的规则集，请先修改它们。例如 {child}：{cause}")
	breaksHidden = i18n.Define("BREAKS_HIDDEN_CHILD",
		"the change would break a rule set that extends {name:q}, and that this key may not see; ask whoever manages it",
		"这次修改会破坏一个继承 {name} 的规则集，而你的密钥无权查看它。请联系它的管理员。")
	olderReplica = i18n.Define("OLDER_REPLICA",
		"a replica of an older version is connected, and does not know extends, enabled or notice; "+
			"until it is upgraded it keeps this rule set's last revision, or refuses its checks",
		"有旧版本的副本在运行，它不认识 extends、enabled 和 notice。升级之前，它会沿用这个规则集的上一个版本，或拒绝相关的检查。")
)

// Callers test for these with errors.Is.
var (
	// ErrInUse says that a change would break a rule set that extends this one.
	ErrInUse = errors.New("the rule set is in use")
	// ErrBaseNotAllowed says that the caller may not extend a rule set, which may not exist either.
	ErrBaseNotAllowed = baseNotAllowed.With("")
)

// inUse is an ErrInUse that keeps its code.
type inUse struct{ i18n.Text }

func (e inUse) Unwrap() []error { return []error{ErrInUse, e.Text} }

// Sees reports whether a caller may know of a rule set. If it is nil, they see all.
type Sees func(name string) bool

func (sees Sees) allows(name string) bool { return sees == nil || sees(name) }

// A linker brings the engines of a snapshot in line with its layers.
type linker struct {
	builtin *engine.Engine
	sets    snapshot
	// done is false for a rule set whose bases are being linked, so meeting that again is a cycle.
	done map[string]bool
}

// link puts each layer of next on its base, bases first. An engine that is
// already so stays as it is, and so does the last good one where linking fails.
func (c *Catalog) link(next snapshot, first string) {
	k := linker{c.builtin, next, make(map[string]bool, len(next))}
	k.link(first)
	for name := range next {
		k.link(name)
	}
}

func (k *linker) link(name string) {
	e := k.sets[name]
	if _, seen := k.done[name]; seen || e.layer == nil {
		return
	}
	k.done[name] = false
	base, err := k.baseOf(e.layer)
	if err == nil && (e.engine == nil || e.engine.Layer != e.layer || e.engine.Base() != base) {
		var linked *engine.Engine
		linked, err = e.layer.Link(base)
		e.engine = cmp.Or(linked, e.engine)
	}
	e.unlinked = err
	k.sets[name], k.done[name] = e, true
}

var errCycle = errors.New("its bases lead back to it")

// baseOf returns nil if the layer has no base, or that is not in force.
func (k *linker) baseOf(layer *engine.Layer) (*engine.Engine, error) {
	name := layer.Extends()
	if name == "" {
		return nil, nil
	}
	if name == ruleset.DefaultName && layer.Name() == name {
		return k.builtin, nil
	}
	k.link(name)
	base := k.sets[name]
	if base.layer != nil && !k.done[name] || errors.Is(base.unlinked, errCycle) {
		return nil, errCycle
	}
	if name == ruleset.DefaultName && base.engine == nil && base.fault() == nil {
		return k.builtin, nil
	}
	return base.engine, nil
}

// reportUnlinked tells once of each rule set that cannot be put on its base. The
// checks in plan leave that to a failover, or to a replica of an older version.
func (c *Catalog) reportUnlinked(before, after snapshot) {
	for name, e := range after {
		if e.unlinked != nil && (before[name].unlinked == nil || before[name].layer != e.layer) {
			c.report(store.TroubleWillNotCompile, name, "rule set %q cannot be put on its base on this replica, so %s: %v",
				name, e.outcome(), e.unlinked)
		}
	}
}

// CompileDraft compiles a rule set on the base in force here, without the store.
// The error is ruleset.Problems, ErrBaseNotAllowed or one of Engine's.
func (c *Catalog) CompileDraft(sees Sees, name string, src ruleset.Source) (*engine.Engine, error) {
	options := c.opts.Engine
	options.Base = func(name string) (*engine.Engine, error) {
		if !c.mayExtend(sees, name) {
			return nil, baseNotAllowed.With(name)
		}
		base, err := c.Engine(name)
		if errors.Is(err, ErrNotFound) {
			return nil, nil
		}
		return base, err
	}
	return engine.Compile(name, src, options)
}

// SourceOf returns the document of a base, without the store, and whether it is the built-in default.
// It is empty if the rule set has changed since.
func (c *Catalog) SourceOf(base *engine.Engine) (src ruleset.Source, builtin bool) {
	if base.Name() == ruleset.DefaultName && base.Revision() == c.builtin.Revision() {
		return engine.Default(), true
	}
	if e := c.snapshot()[base.Name()]; e.head.Revision == base.Revision() {
		return e.source, false
	}
	return src, false
}

// mayExtend also allows the built-in default, which is public, and a base that one
// of the caller's rule sets has been given, so that a tenant can go on editing it.
func (c *Catalog) mayExtend(sees Sees, base string) bool {
	if found, _ := c.Engine(base); found == c.builtin || sees.allows(base) {
		return true
	}
	for name, e := range c.snapshot() {
		if e.layer != nil && e.layer.Extends() == base && sees.allows(name) && name != base {
			return true
		}
	}
	return false
}

// plan returns the snapshot that would follow from a change to one rule set, or
// says why that change must not be made.
func (c *Catalog) plan(ctx context.Context, edit Edit, changed entry) (snapshot, error) {
	before, next := c.snapshot(), snapshot{}
	maps.Copy(next, before)
	next[edit.Name] = changed
	c.link(next, edit.Name)
	switch e := next[edit.Name]; {
	case errors.Is(e.unlinked, errCycle):
		return nil, e.layer.Cycle()
	case e.unlinked != nil:
		return nil, e.unlinked
	}
	// Its base may have changed since it was compiled.
	if problems := newProblems(ctx, changed, next[edit.Name]); problems != nil {
		return nil, problems
	}

	var broken []string
	causes := map[string]i18n.Text{}
	for name, e := range next {
		if name == edit.Name {
			continue
		}
		if problems := newProblems(ctx, before[name], e); problems != nil {
			broken, causes[name] = append(broken, name), problems[0].Text()
		}
	}
	if broken == nil || ctx.Err() != nil {
		return next, ctx.Err()
	}
	slices.Sort(broken)
	visible := slices.DeleteFunc(broken, func(name string) bool { return !edit.Sees.allows(name) })
	switch {
	case len(visible) == 0:
		return nil, inUse{breaksHidden.With(edit.Name)}
	case changed.layer == nil && edit.Name != ruleset.DefaultName:
		const shown = 5
		return nil, inUse{stillExtended.With(edit.Name, len(visible), strings.Join(visible[:min(len(visible), shown)], ", "))}
	}
	return nil, inUse{breaksChild.With(len(visible), visible[0], causes[visible[0]])}
}

// newProblems returns a rule set's problems if a change to its base has added to them.
func newProblems(ctx context.Context, before, after entry) ruleset.Problems {
	if problems, ok := errors.AsType[ruleset.Problems](after.unlinked); ok && before.unlinked == nil {
		return problems
	}
	if before.engine == nil || after.engine == before.engine {
		return nil
	}
	if problems := after.engine.Recheck(ctx); len(problems) > 0 && len(problems) > len(before.engine.Recheck(ctx)) {
		return problems
	}
	return nil
}

// olderReplicaNote warns of a rule set that a replica of the first version cannot compile.
func (c *Catalog) olderReplicaNote(ctx context.Context, own *ruleset.RuleSet) ruleset.Problems {
	if own.Extends.Text == "" && own.Notice == "" && !slices.ContainsFunc(own.Rules, func(r ruleset.Rule) bool { return r.Disabled }) {
		return nil
	}
	if older, _ := c.store.NeedsWholeFiles(ctx); !older {
		return nil
	}
	return ruleset.Problems{{Message: olderReplica.With()}}
}
