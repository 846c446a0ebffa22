package access

import (
	"context"
	"errors"
	"flag"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"
)

// TestMain seeds the property tests. -rapid.seed=N tries other cases.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

func keyOf(name string, role Role, ruleSets ...string) Key {
	return Key{Name: name, Hash: HashOf("secret-" + name), Role: role, RuleSets: ruleSets}
}

func callerOf(t testing.TB, keys *Keyring, name string) Caller {
	t.Helper()
	caller, err := keys.Identify([]string{"Bearer secret-" + name})
	if err != nil {
		t.Fatal(err)
	}
	return caller
}

func TestZeroValuesRefuse(t *testing.T) {
	nobody := From(context.Background())
	for _, need := range []Permission{0, AnyKey, Check, Audit, AuditAll, Admin} {
		if nobody.May(need) == nil {
			t.Errorf("a context with no caller has permission %d", need)
		}
	}
	if nobody.MayUse("") == nil || (Caller{Role: RoleAdmin}).May(0) == nil {
		t.Error("a zero caller or permission was let in")
	}
}

func TestAuthorizationHeaders(t *testing.T) {
	keys := NewKeyring([]Key{keyOf("bot", RoleCheck)})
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
		keyOf("same", RoleCheck, "a", "b"), keyOf("gone", RoleCheck), keyOf("demoted", RoleAdmin), keyOf("narrowed", RoleAudit),
	})
	before := map[string]Caller{}
	for _, name := range []string{"same", "gone", "demoted", "narrowed"} {
		before[name] = callerOf(t, keys, name)
	}
	if err := keys.Replace([]Key{
		keyOf("same", RoleCheck, "b", "a"), keyOf("demoted", RoleCheck), keyOf("narrowed", RoleAudit, "a"),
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
		limited := keyOf("bot", RoleCheck)
		limited.RateLimit, limited.Burst = 2, 5
		keys := NewKeyring([]Key{limited})
		expectCalls := func(want int) {
			t.Helper()
			got := 0
			for range 20 {
				if callerOf(t, keys, "bot").Spend() == nil {
					got++
				}
			}
			if got != want {
				t.Errorf("%d calls were let in, want %d", got, want)
			}
		}
		expectCalls(5)
		if err := keys.Replace([]Key{limited, keyOf("other", RoleCheck)}); err != nil {
			t.Fatal(err)
		}
		expectCalls(0)
		time.Sleep(time.Second)
		expectCalls(2)
	})
}

func TestLanesNeverOverfillAndAllRoomComesBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		room := Room{Calls: 3, Bytes: 4 * OwnBytes}
		load := NewLoad(Rooms{Checks: room, Waiting: room})
		calls := make([]*Call, 8)
		for range 100 {
			i := rapid.IntRange(0, len(calls)-1).Draw(t, "call")
			switch step := rapid.IntRange(0, 3).Draw(t, "step"); {
			case calls[i] == nil:
				if call := (&Call{}); call.Enter(load, Checks) == nil {
					calls[i] = call
				}
			case step == 0:
				calls[i].Leave()
				calls[i] = nil
			case step == 1:
				_ = BeginWait(NewContext(context.Background(), calls[i]))
			default:
				_ = calls[i].Hold(rapid.IntRange(-int(calls[i].bytes), 3*OwnBytes).Draw(t, "bytes"))
			}
			for _, kind := range []Lane{Checks, Waiting} {
				lane, held := &load.lanes[kind], Room{}
				for _, call := range calls {
					if call != nil && call.lane == lane {
						held.Calls++
						held.Bytes += max(0, call.bytes-OwnBytes)
					}
				}
				if counted := (Room{lane.calls.Load(), lane.bytes.Load()}); counted != held || held.Calls > room.Calls || held.Bytes > room.Bytes {
					t.Fatalf("lane %d counts %v and holds %v, in a room of %v", kind, counted, held, room)
				}
			}
		}
	})
}

// BenchmarkAdmit is what access adds to a check.
func BenchmarkAdmit(b *testing.B) {
	secret := NewSecret()
	keys := NewKeyring([]Key{{Name: "bot", Hash: HashOf(secret), Role: RoleCheck, RuleSets: []string{"shop"}, RateLimit: 1e9, Burst: 1e9}})
	load, header := NewLoad(DefaultRooms()), []string{"Bearer " + secret}
	b.ReportAllocs()
	for b.Loop() {
		caller, err := keys.Identify(header)
		call := CallFrom(NewContext(context.Background(), &Call{Caller: caller}))
		if errors.Join(err, caller.May(Check), caller.Spend(), call.Enter(load, Checks), call.Hold(200), caller.MayUse("shop")) != nil {
			b.Fatal("refused")
		}
		call.Leave()
	}
}
