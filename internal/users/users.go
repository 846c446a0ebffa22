// Package users bans, ranks and erases the users whom checks name.
//
// Every replica keeps all bans in memory and polls the store for changes, so a
// check costs no round trip. Strikes are counted in the store, across replicas.
//
// A stored state has the key "<hash of the id, in hex> <subject>" and a Ban as
// its JSON body. The subject is a rule set's name for a ban, or "erased:" and a
// list of names for the notice that has every replica erase its buffers. A state
// is never just removed: it is replaced by one that has ended, and deleted a day
// later. So a state that is missing was lost, and the replicas put it back.
package users

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/moderatord/moderatord/internal/audit"
	"github.com/moderatord/moderatord/internal/store"
)

// ErrNotLoaded says that this replica cannot tell yet who is banned.
var ErrNotLoaded = errors.New("the bans have not been read from the store yet")

// Options configures a Registry. A zero field takes its default.
type Options struct {
	Logger *slog.Logger
	// Patience is how long a blocked input waits for its strike to be counted.
	Patience time.Duration
}

// Registry is one process's view of the users. It is safe for concurrent use.
type Registry struct {
	store store.Store
	audit *audit.Log
	opts  Options

	stop    context.CancelFunc
	running sync.WaitGroup
	// loaded is closed once the states have been read.
	loaded chan struct{}
	// down says that the store failed last time, so checks do not wait for it.
	down atomic.Bool
	// These wake the goroutines that erase and that save Redis to disk.
	eraseDue, persistDue chan struct{}

	// refreshing guards cursor and refreshed.
	refreshing *semaphore.Weighted
	cursor     string
	refreshed  time.Time

	mu     sync.RWMutex
	states map[audit.UserHash]map[string]state
	// unsaved are the states that the store lacks, and unerased the notices not yet acted on.
	unsaved, unerased map[key]bool
	// unsent holds the strikes that the store has not taken, by user and rule set.
	unsent map[key][]strike
}

// New starts a registry on a store, which need not be reachable yet.
func New(s store.Store, log *audit.Log, opts Options) *Registry {
	opts.Logger = cmp.Or(opts.Logger, slog.Default())
	opts.Patience = cmp.Or(opts.Patience, audit.DefaultPatience)
	ctx, stop := context.WithCancel(context.Background())
	r := &Registry{
		store: s, audit: log, opts: opts, stop: stop, loaded: make(chan struct{}),
		eraseDue: make(chan struct{}, 1), persistDue: make(chan struct{}, 1), refreshing: semaphore.NewWeighted(1),
		states: map[audit.UserHash]map[string]state{}, unsaved: map[key]bool{}, unerased: map[key]bool{}, unsent: map[key][]strike{},
	}
	r.running.Go(func() { r.followLoop(ctx) })
	r.running.Go(func() { r.eraseLoop(ctx) })
	r.running.Go(func() { r.persistLoop(ctx) })
	return r
}

// Close stops following the store. It closes neither that nor the audit log.
func (r *Registry) Close() {
	r.stop()
	r.running.Wait()
}
