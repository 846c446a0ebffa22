package judge

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/moderatord/moderatord/internal/async/panics"
)

const (
	cacheFor     = 10 * time.Minute
	cacheEntries = 4096
	// maxCachedBytes keeps long rewrites out, which bounds a model's cache at 32 MiB.
	maxCachedBytes = 8 << 10
	matchBytes     = 64
)

type questionKey [sha256.Size]byte

// answerCache keeps recent answers, and lets identical concurrent questions share a call.
type answerCache struct {
	mu      sync.Mutex
	cache   *simplelru.LRU[questionKey, cached]
	flights map[questionKey]*flight
}

type cached struct {
	answer  Answer
	expires time.Time
}

// flight is a call in progress. It belongs to no one caller: it goes on while
// any of them waits, which singleflight cannot do.
type flight struct {
	done   chan struct{}
	answer Answer
	// caught is raised again in each caller who waits.
	caught  *panics.Panic
	cancel  context.CancelCauseFunc
	waiting int
	// billed is set once a caller has taken the call's cost into its record.
	billed atomic.Bool
}

func newAnswerCache() *answerCache {
	cache, _ := simplelru.NewLRU[questionKey, cached](cacheEntries, nil) // fails only for a size below 1
	return &answerCache{cache: cache, flights: map[questionKey]*flight{}}
}

// get returns an error only if ctx ends first.
func (a *answerCache) get(ctx context.Context, q Question, ask func(context.Context, Question) Answer) (Answer, error) {
	q.Message.UserID, q.Message.ConversationID = "", ""
	encoded, err := json.Marshal(q)
	if err != nil {
		return Answer{}, err
	}
	key := questionKey(sha256.Sum256(encoded))

	a.mu.Lock()
	if entry, ok := a.cache.Get(key); ok && time.Now().Before(entry.expires) {
		a.mu.Unlock()
		return entry.answer.reused(), nil
	}
	if ctx.Err() != nil {
		a.mu.Unlock()
		return Answer{}, ctx.Err()
	}
	f := a.flights[key]
	if f == nil {
		f = a.start(ctx, key, q, ask)
	}
	f.waiting++
	a.mu.Unlock()

	select {
	case <-f.done:
		if f.caught != nil {
			panic(f.caught)
		}
		if f.billed.Swap(true) {
			return f.answer.reused(), nil
		}
		return f.answer, nil
	case <-ctx.Done():
		a.mu.Lock()
		defer a.mu.Unlock()
		f.waiting--
		if f.waiting == 0 {
			f.cancel(ctx.Err())
			a.forget(key, f)
		}
		return Answer{}, ctx.Err()
	}
}

func (a *answerCache) start(ctx context.Context, key questionKey, q Question, ask func(context.Context, Question) Answer) *flight {
	ctx, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	f := &flight{done: make(chan struct{}), cancel: cancel}
	a.flights[key] = f
	go func() {
		defer cancel(nil)
		ctx, stop := context.WithTimeout(ctx, q.Timeout)
		defer stop()
		f.caught = panics.Catch(func() { f.answer = ask(ctx, q) })

		a.mu.Lock()
		defer a.mu.Unlock()
		if f.caught == nil && f.answer.cacheable() {
			a.cache.Add(key, cached{f.answer, time.Now().Add(cacheFor)})
		}
		a.forget(key, f)
		close(f.done)
	}()
	return f
}

func (a *answerCache) forget(key questionKey, f *flight) {
	if a.flights[key] == f {
		delete(a.flights, key)
	}
}

func (a Answer) reused() Answer {
	a.Call.Cached, a.Call.PromptTokens, a.Call.CompletionTokens = true, 0, 0
	return a
}

func (a Answer) cacheable() bool {
	size := 0
	for _, verdict := range a.Verdicts {
		if verdict.Err != nil {
			return false
		}
		size += len(verdict.Reason) + len(verdict.Rewrite) + len(verdict.Matches)*matchBytes
	}
	return size <= maxCachedBytes
}
