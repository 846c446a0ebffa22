package auth

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/moderatord/moderatord/e2e/test"
	"github.com/moderatord/moderatord/internal/moderator/access"
)

func keyOf(name string, role access.Role, ruleSets ...string) Key {
	return Key{Name: name, Hash: HashOf("secret-" + name), Role: role, RuleSets: ruleSets}
}

func callerOf(t testing.TB, keys *Keyring, name string) Identity {
	t.Helper()
	caller, err := keys.Identify([]string{"Bearer secret-" + name})
	test.NoError(t, err)
	return caller
}

func TestZeroValuesRefuse(t *testing.T) {
	nobody := access.From(context.Background())
	for _, need := range []access.Permission{0, access.AnyKey, access.Check, access.Audit, access.AuditAll, access.Admin} {
		if nobody.May(need) == nil {
			t.Errorf("a context with no caller has permission %d", need)
		}
	}
	if nobody.MayUse("") == nil || (access.Caller{Role: access.RoleAdmin}).May(0) == nil {
		t.Error("a zero caller or permission was let in")
	}
}

func TestAuthorizationHeaders(t *testing.T) {
	keys := NewKeyring([]Key{keyOf("bot", access.RoleCheck)})
	for headers, want := range map[string]error{
		"Bearer secret-bot":                   nil,
		"bearer  secret-bot ":                 nil,
		"":                                    ErrNoKey,
		"Bearer ":                             ErrNoKey,
		"secret-bot":                          ErrNoKey,
		"Basic secret-bot":                    ErrNoKey,
		"Bearer secret-bot|Bearer secret-bot": ErrNoKey,
		"Bearer SECRET-BOT":                   ErrUnknownKey,
		"Bearer secret-bo":                    ErrUnknownKey,
	} {
		if caller, err := keys.Identify(strings.Split(headers, "|")); !errors.Is(err, want) || (caller.Name == "bot") != (want == nil) {
			t.Errorf("%q: %q, %v, want %v", headers, caller.Name, err, want)
		}
	}
}

func TestReplacingKeysRevokesOnlyThoseThatChanged(t *testing.T) {
	keys := NewKeyring([]Key{
		keyOf("same", access.RoleCheck, "a", "b"), keyOf("gone",
			access.RoleCheck), keyOf("demoted", access.RoleAdmin), keyOf("narrowed", access.RoleAudit),
	})
	before := map[string]Identity{}
	for _, name := range []string{"same", "gone", "demoted", "narrowed"} {
		before[name] = callerOf(t, keys, name)
	}
	if err := keys.Replace([]Key{
		keyOf("same", access.RoleCheck, "b", "a"), keyOf("demoted", access.RoleCheck), keyOf("narrowed", access.RoleAudit, "a"),
	}); err != nil {
		t.Fatal(err)
	}
	for name, caller := range before {
		if revoked := caller.valid.Err() != nil; revoked == (name == "same") {
			t.Errorf("%s: revoked = %v", name, revoked)
		}
	}
	if keys.Replace(nil) == nil || keys.Keyless() {
		t.Error("the last keys were removed")
	}
	if got := callerOf(t, keys, "same").RuleSets; !slices.Equal(got, []string{"b", "a"}) {
		t.Errorf("rule sets = %q, want them in the order written", got)
	}
}

func TestNamesAreLimitedInCharacters(t *testing.T) {
	if CheckName(strings.Repeat("王", 64)) != nil || CheckName(strings.Repeat("a", 65)) == nil {
		t.Error("want 64 characters accepted, and 65 refused")
	}
}

func TestRateLimitRefillsAndSurvivesAReload(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limited := keyOf("bot", access.RoleCheck)
		limited.RateLimit, limited.Burst = 2, 5
		keys := NewKeyring([]Key{limited})
		expectCalls := func(want int) {
			t.Helper()
			got := 0
			for range 20 {
				if callerOf(t, keys, "bot").Allow() == nil {
					got++
				}
			}
			if got != want {
				t.Errorf("%d calls were let in, want %d", got, want)
			}
		}
		expectCalls(5)
		test.NoError(t, keys.Replace([]Key{limited, keyOf("other", access.RoleCheck)}))
		expectCalls(0)
		time.Sleep(time.Second)
		expectCalls(2)
	})
}
