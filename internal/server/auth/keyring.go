// Package auth authenticates callers, by API key and by client certificate.
//
// Keys and certificates can be replaced while the server runs.
package auth

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	"golang.org/x/time/rate"

	"github.com/moderatord/moderatord/internal/moderator/access"
)

// Callers test for these with errors.Is.
var (
	ErrNoKey       = errors.New("this server needs an API key; send the header `authorization: Bearer KEY`, once")
	ErrUnknownKey  = errors.New("the API key is not known here; send the key itself, not its sha256")
	ErrRevoked     = errors.New("the API key was revoked or changed during this call")
	ErrRateLimited = errors.New("the API key is over its rate limit")
)

// Hash is the SHA-256 of a key. Keys are random, so a slow hash would add nothing.
type Hash = [sha256.Size]byte

// Key is an entry of the config file.
type Key struct {
	Name     string
	Hash     Hash
	Role     access.Role
	RuleSets []string
	// RateLimit is in calls a second. Zero is no limit.
	RateLimit float64
	Burst     int
}

// NewSecret returns a key of at least 128 random bits.
func NewSecret() string { return "mdk_" + rand.Text() }

// HashOf returns what is stored of a key.
func HashOf(secret string) Hash { return sha256.Sum256([]byte(secret)) }

var keyName = regexp.MustCompile(`^[\pL\pN][\pL\pN._@ -]*$`)

// CheckName keeps a key's name fit for records, logs and terminals.
func CheckName(name string) error {
	if !keyName.MatchString(name) || utf8.RuneCountInString(name) > 64 {
		return errors.New(`must be 1 to 64 letters, digits, spaces, "-", "_", "." and "@", starting with a letter or digit`)
	}
	return nil
}

// Identity is a caller with the live state of its key.
type Identity struct {
	access.Caller
	limiter *rate.Limiter
	// valid ends when the key is revoked.
	valid  context.Context
	revoke context.CancelFunc
}

// Allow counts one call against the key's rate limit, or returns ErrRateLimited.
func (id Identity) Allow() error {
	if id.limiter == nil || id.limiter.Allow() {
		return nil
	}
	return fmt.Errorf("%w of %g calls a second; wait, or raise its rate_limit", ErrRateLimited, float64(id.limiter.Limit()))
}

// OnRevoked calls cancel with ErrRevoked once the key is removed, or its name,
// role or rule sets change, unless stop is called first.
func (id Identity) OnRevoked(cancel context.CancelCauseFunc) (stop func() bool) {
	return context.AfterFunc(cmp.Or(id.valid, context.Background()), func() { cancel(ErrRevoked) })
}

// Keyring holds the keys in force. Identify takes no lock.
type Keyring struct {
	callers atomic.Pointer[map[Hash]Identity]
	// local is every caller while there are no keys.
	local Identity
}

// NewKeyring returns a keyring that, until it has keys, takes everyone for an admin.
func NewKeyring(keys []Key) *Keyring {
	k := &Keyring{local: Identity{Caller: access.Caller{Role: access.RoleAdmin}}}
	k.local.valid, k.local.revoke = context.WithCancel(context.Background())
	if len(keys) > 0 {
		k.install(keys)
	}
	return k
}

// Keyless reports whether the server has never had keys.
func (k *Keyring) Keyless() bool { return k.callers.Load() == nil }

// Identify returns the caller whom the values of an authorization header name.
func (k *Keyring) Identify(authorization []string) (Identity, error) {
	callers := k.callers.Load()
	if callers == nil {
		return k.local, nil
	}
	if len(authorization) != 1 {
		return Identity{}, ErrNoKey
	}
	scheme, secret, _ := strings.Cut(authorization[0], " ")
	secret = strings.TrimSpace(secret)
	if secret == "" || !strings.EqualFold(scheme, "Bearer") {
		return Identity{}, ErrNoKey
	}
	// The lookup's timing can leak only hashes, not keys.
	caller, known := (*callers)[HashOf(secret)]
	if !known {
		return Identity{}, ErrUnknownKey
	}
	return caller, nil
}

// Replace puts other keys in force, and refuses to leave none. It is for one
// goroutine at a time.
func (k *Keyring) Replace(keys []Key) error {
	switch {
	case len(keys) > 0:
		k.install(keys)
	case !k.Keyless():
		return errors.New("there would be no keys, which would let anyone in; to revoke the last key, put a new one in its place")
	}
	return nil
}

func (k *Keyring) install(keys []Key) {
	var before map[Hash]Identity
	if callers := k.callers.Load(); callers != nil {
		before = *callers
	}
	after := make(map[Hash]Identity, len(keys))
	for _, key := range keys {
		after[key.Hash] = renew(before[key.Hash], key)
	}
	k.callers.Store(&after)
	k.local.revoke()
	for hash, old := range before {
		if after[hash].valid != old.valid {
			old.revoke()
		}
	}
}

// renew keeps a key's open streams and its rate limiter, unless their settings have changed.
func renew(old Identity, key Key) Identity {
	c := Identity{Caller: access.Caller{Name: key.Name, Role: key.Role, RuleSets: key.RuleSets}}
	if old.valid != nil && old.Name == c.Name && old.Role == c.Role && slices.Equal(asSet(old.RuleSets), asSet(c.RuleSets)) {
		c.valid, c.revoke = old.valid, old.revoke
	} else {
		c.valid, c.revoke = context.WithCancel(context.Background())
	}
	switch limit := rate.Limit(key.RateLimit); {
	case old.limiter != nil && old.limiter.Limit() == limit && old.limiter.Burst() == key.Burst:
		c.limiter = old.limiter
	case limit > 0:
		c.limiter = rate.NewLimiter(limit, key.Burst)
	}
	return c
}

func asSet(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }
