package redis

import (
	"context"
	"fmt"
	"strconv"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"github.com/moderatord/moderatord/internal/store"
)

const (
	usersKey       = "{main}:users"
	userChangesKey = "{main}:user-changes"
	strikesKey     = "strikes:"

	// versionDigits lets Lua compare versions as strings.
	versionDigits = 19
	// changesKept is how far a reader may fall behind before it must read all.
	changesKept = 5000
	// noChanges is the cursor of a store that has had none.
	noChanges = "0-0"
)

// putUserScript deletes first, since Redis then lets it pass its memory limit:
// a full store must not stop a ban.
var putUserScript = goredis.NewScript(`
local stored = redis.call('HGET', KEYS[1], ARGV[1])
if not stored or stored:sub(1, #ARGV[2]) < ARGV[2] then
  redis.call('HDEL', KEYS[1], ARGV[1])
  redis.call('HSET', KEYS[1], ARGV[1], ARGV[2] .. ARGV[3])
  redis.call('XADD', KEYS[2], 'MAXLEN', '~', ARGV[4], '*', 'key', ARGV[1])
end
return 0`)

var deleteUserScript = goredis.NewScript(`
local stored = redis.call('HGET', KEYS[1], ARGV[1])
if stored and stored:sub(1, #ARGV[2]) <= ARGV[2] then
  redis.call('HDEL', KEYS[1], ARGV[1])
end
return 0`)

// addStrikeScript keeps a strike as "<rule set> <id>", scored by its expiry.
var addStrikeScript = goredis.NewScript(`
redis.call('ZADD', KEYS[1], ARGV[3], ARGV[1] .. ARGV[2])
redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', ARGV[4])
local strikes, count = redis.call('ZRANGE', KEYS[1], 0, -1), 0
for _, strike in ipairs(strikes) do
  count = count + (strike:sub(1, #ARGV[1]) == ARGV[1] and 1 or 0)
end
if #strikes > 0 then
  redis.call('PEXPIRE', KEYS[1], redis.call('ZSCORE', KEYS[1], strikes[#strikes]) - ARGV[4])
end
return count`)

var clearStrikesScript = goredis.NewScript(`
local named = {}
for _, name in ipairs(ARGV) do
  named[name] = true
end
for _, strike in ipairs(redis.call('ZRANGE', KEYS[1], 0, -1)) do
  if #ARGV == 0 or named[strike:match('^[^ ]*')] then
    redis.call('ZREM', KEYS[1], strike)
  end
end
return 0`)

func formatVersion(version int64) string { return fmt.Sprintf("%0*d", versionDigits, version) }

// PutUserState implements store.Store.
func (s *Store) PutUserState(ctx context.Context, state store.UserState) error {
	keys := []string{s.prefix + usersKey, s.prefix + userChangesKey}
	return translate(putUserScript.Run(ctx, s.client, keys, state.Key, formatVersion(state.Version), state.Body, changesKept).Err())
}

// DeleteUserState implements store.Store.
func (s *Store) DeleteUserState(ctx context.Context, key string, version int64) error {
	return translate(deleteUserScript.Run(ctx, s.client, []string{s.prefix + usersKey}, key, formatVersion(version)).Err())
}

// UserStates implements store.Store. A cursor is the id of a change. Ids come
// from the clock, so one that a failover has lost is not given out again.
func (s *Store) UserStates(ctx context.Context, cursor string) (store.UserChanges, error) {
	if cursor == "" {
		return s.allUserStates(ctx)
	}
	log, err := s.client.XRange(ctx, s.prefix+userChangesKey, cursor, "+").Result()
	switch {
	case err != nil:
		return store.UserChanges{}, translate(err)
	case len(log) == 0 && cursor == noChanges || len(log) == 1 && log[0].ID == cursor:
		return store.UserChanges{Cursor: cursor}, nil
	case len(log) == 0 || log[0].ID != cursor:
		return s.allUserStates(ctx)
	}
	changes := store.UserChanges{Cursor: log[len(log)-1].ID}
	var keys []string
	for _, change := range log[1:] {
		keys = append(keys, fmt.Sprint(change.Values["key"]))
	}
	values, err := s.client.HMGet(ctx, s.prefix+usersKey, keys...).Result()
	for i, value := range values {
		if text, found := value.(string); found {
			changes.States = append(changes.States, parseUserState(keys[i], text))
		}
	}
	return changes, translate(err)
}

func (s *Store) allUserStates(ctx context.Context) (store.UserChanges, error) {
	changes := store.UserChanges{All: true, Cursor: noChanges}
	last, err := s.client.XRevRangeN(ctx, s.prefix+userChangesKey, "+", "-", 1).Result()
	if err != nil {
		return changes, translate(err)
	}
	if len(last) > 0 {
		changes.Cursor = last[0].ID
	}
	for at := uint64(0); ; {
		pairs, next, err := s.client.HScan(ctx, s.prefix+usersKey, at, "", 1000).Result()
		for i := 0; i+1 < len(pairs); i += 2 {
			changes.States = append(changes.States, parseUserState(pairs[i], pairs[i+1]))
		}
		at = next
		if err != nil || at == 0 {
			return changes, translate(err)
		}
	}
}

// parseUserState leaves it to the reader of the body to find a value damaged.
func parseUserState(key, value string) store.UserState {
	split := min(versionDigits, len(value))
	version, _ := strconv.ParseInt(value[:split], 10, 64)
	return store.UserState{Key: key, Version: version, Body: []byte(value[split:])}
}

// AddStrike implements store.Store.
func (s *Store) AddStrike(ctx context.Context, strike store.Strike) (int, error) {
	count, err := addStrikeScript.Run(ctx, s.client, []string{s.prefix + strikesKey + strike.User},
		strike.RuleSet+" ", strike.ID, strike.Expires.UnixMilli(), time.Now().UnixMilli()).Int()
	return count, translate(err)
}

// ClearStrikes implements store.Store.
func (s *Store) ClearStrikes(ctx context.Context, user string, ruleSets []string) error {
	var args []any
	for _, name := range ruleSets {
		args = append(args, name)
	}
	return translate(clearStrikesScript.Run(ctx, s.client, []string{s.prefix + strikesKey + user}, args...).Err())
}
