// Package catalog publishes rule sets, and keeps the live ones compiled.
//
// A request takes an engine without a lock and never waits for the store or a
// compiler. A replica that has not yet read the store serves nothing, not even
// the built-in default, since stricter rules may be published under its name.
package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/moderatord/moderatord/internal/engine"
	"github.com/moderatord/moderatord/internal/mask"
	"github.com/moderatord/moderatord/internal/ruleset"
	"github.com/moderatord/moderatord/internal/store"
)

// Callers test for these with errors.Is. A refused publish gives
// ruleset.Problems, and any other error is the store's.
var (
	ErrNotFound = errors.New("not found")
	// ErrWillNotCompile says that a rule set is published, and that this
	// replica can use neither it nor an earlier revision.
	ErrWillNotCompile = errors.New("will not compile on this replica")
	ErrNotReady       = errors.New("not ready")
	// ErrStaleEtag says that the rule set has changed since its etag was read.
	ErrStaleEtag = errors.New("the etag is stale")
	// ErrNoEarlierRevision says that a rollback has nowhere to go.
	ErrNoEarlierRevision = errors.New("no earlier revision")
)

const (
	defaultPollInterval = 500 * time.Millisecond
	// defaultRestoreGrace is twice what a running replica needs to reconnect and poll.
	defaultRestoreGrace = 3 * time.Second
	// startWait bounds how long New waits for the first load.
	startWait = defaultRestoreGrace + 2*time.Second
)

// Options configures a Catalog. The zero value works.
type Options struct {
	Engine engine.Options
	// Required names the rule sets that must be published for Ready.
	Required []string
	Logger   *slog.Logger
	// OnTrouble must not block. Trouble is logged in any case.
	OnTrouble func(store.Trouble)
	// PollInterval bounds the delay when a change's announcement is lost.
	PollInterval time.Duration
	// RestoreGrace is how long a replica that starts on an empty shared store
	// waits for the others to restore their rule sets. Negative means no wait.
	RestoreGrace time.Duration
}

// Catalog is safe for concurrent use.
type Catalog struct {
	store   store.Store
	opts    Options
	builtin *engine.Engine
	// live is nil until the store has been read.
	live atomic.Pointer[snapshot]
	// updateLock is held from reading the store until live reflects it, so that
	// an older reading never replaces a newer one.
	updateLock *semaphore.Weighted
	// emptySince is when the first load began to find no rule set. updateLock guards it.
	emptySince time.Time
	// generation is that of the heads that were last read. updateLock guards it.
	generation int64
	// restored says that changes were put back and have yet to be persisted.
	restored atomic.Bool
	stop     context.CancelFunc
	running  sync.WaitGroup
}

// snapshot is never changed once it is live.
type snapshot map[string]entry

// entry is this replica's copy of one rule set.
type entry struct {
	// head and source are kept so that they can be restored if the store loses them.
	head   store.Change
	source ruleset.Source
	// layer and engine are the last good ones. If engine is nil and head is no
	// tombstone, failure or unlinked says why.
	layer  *engine.Layer
	engine *engine.Engine
	// failure is why head does not compile, and unlinked why layer does not fit its base.
	failure, unlinked error
	// failedToken is the token of the change that failure is about.
	failedToken string
}

func (e entry) fault() error { return cmp.Or(e.failure, e.unlinked) }

// outcome says what follows from its fault.
func (e entry) outcome() string {
	if e.engine == nil {
		return "checks that name it are refused"
	}
	return "revision " + e.engine.Revision() + " stays in force"
}

// New starts a catalog, and waits briefly for it to load. A store that is down
// is no error: the catalog is then not ready.
func New(ctx context.Context, s store.Store, opts Options) (*Catalog, error) {
	opts.Logger = cmp.Or(opts.Logger, slog.Default())
	opts.PollInterval = cmp.Or(opts.PollInterval, defaultPollInterval)
	opts.RestoreGrace = cmp.Or(opts.RestoreGrace, defaultRestoreGrace)
	for _, name := range opts.Required {
		if err := ruleset.CheckName(name); err != nil {
			return nil, fmt.Errorf("required rule sets: %w", err)
		}
	}
	builtin, err := engine.Compile(ruleset.DefaultName, engine.Default(), opts.Engine)
	if err != nil {
		return nil, fmt.Errorf("the built-in rule set: %w", err)
	}
	following, stop := context.WithCancel(context.WithoutCancel(ctx))
	c := &Catalog{store: s, opts: opts, builtin: builtin, updateLock: semaphore.NewWeighted(1), stop: stop}
	starting, started := context.WithTimeout(ctx, startWait)
	c.running.Go(func() { c.follow(following, started) })
	<-starting.Done()
	return c, nil
}

// Close stops following the store, which it leaves open.
func (c *Catalog) Close() {
	c.stop()
	c.running.Wait()
}

// Engine returns the rules in force under a name; an empty name means the
// default. The error is ErrNotReady, ErrNotFound or ErrWillNotCompile.
func (c *Catalog) Engine(name string) (*engine.Engine, error) {
	name = cmp.Or(name, ruleset.DefaultName)
	live := c.live.Load()
	if live == nil {
		return nil, errNotLoaded
	}
	switch e := (*live)[name]; {
	case e.engine != nil:
		return e.engine, nil
	case e.fault() != nil:
		// The cause is for the log: it may quote rules, and a caller may not read those.
		return nil, fmt.Errorf("rule set %q %w; the server's log says why", name, ErrWillNotCompile)
	case name == ruleset.DefaultName:
		return c.builtin, nil
	}
	return nil, notFound(name)
}

var errNotLoaded = fmt.Errorf("%w: the rule sets have not been loaded from the store yet", ErrNotReady)

func notFound(name string) error {
	return fmt.Errorf("rule set %.64q %w", mask.Text(name), ErrNotFound)
}

// Ready returns ErrNotReady until the store has been read and every required
// rule set is published and in force. A later outage does not change it.
func (c *Catalog) Ready() error {
	live := c.live.Load()
	if live == nil {
		return errNotLoaded
	}
	for _, name := range c.opts.Required {
		switch e := (*live)[name]; {
		case e.engine != nil:
		case e.fault() != nil:
			return fmt.Errorf("%w: the required rule set %q will not compile", ErrNotReady, name)
		default:
			return fmt.Errorf("%w: the required rule set %q is not published", ErrNotReady, name)
		}
	}
	return nil
}

// Revisions returns the revision in force on this replica, by rule set.
func (c *Catalog) Revisions() map[string]string {
	revisions := map[string]string{}
	if builtin, err := c.Engine(ruleset.DefaultName); err == nil {
		revisions[ruleset.DefaultName] = builtin.Revision()
	}
	for name, e := range c.snapshot() {
		if e.engine != nil {
			revisions[name] = e.engine.Revision()
		}
	}
	return revisions
}

func (c *Catalog) snapshot() snapshot {
	if live := c.live.Load(); live != nil {
		return *live
	}
	return nil
}

func (c *Catalog) report(kind store.TroubleKind, name, format string, args ...any) {
	store.Trouble{Kind: kind, RuleSet: name, Message: fmt.Sprintf(format, args...)}.Report(c.opts.Logger, c.opts.OnTrouble)
}
