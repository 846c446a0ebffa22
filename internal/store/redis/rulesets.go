package redis

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	goredis "github.com/redis/go-redis/v9"

	"github.com/moderatord/moderatord/internal/async/wait"
	"github.com/moderatord/moderatord/internal/ruleset"
	"github.com/moderatord/moderatord/internal/store"
)

// commitScript's first write is a removal, of any history that outlived its
// head. Redis lets a script that has begun writing pass maxmemory, so this also
// keeps an audit log that has filled Redis from stopping a publish.
var commitScript = goredis.NewScript(checkFormat + `
local heads, history, blobs = KEYS[2], KEYS[3], KEYS[4]
local channel, name, previous, sequence, change, generation = unpack(ARGV, 2, 7)
local head = redis.call('HGET', heads, name)
if (head and cjson.decode(head).token or '') ~= previous then
  return redis.call('ZSCORE', history, change) and 1 or 0
end
if generation ~= '' then
  local sum = 0
  for _, field in ipairs(redis.call('HGETALL', heads)) do
    sum = sum + (string.match(field, '"sequence":(%d+)') or 0)
  end
  if sum ~= tonumber(generation) then
    return 0
  end
end
redis.call('ZREMRANGEBYSCORE', history, sequence, '+inf')
redis.call('SET', KEYS[1], ARGV[1])
for i = 8, #ARGV, 2 do
  redis.call('HSET', blobs, ARGV[i], ARGV[i + 1])
end
redis.call('ZADD', history, sequence, change)
redis.call('HSET', heads, name, change)
-- An ACL may deny channels, and then polling finds the change.
redis.pcall('PUBLISH', channel, name)
return 1`)

// Commit implements store.Store.
func (s *Store) Commit(ctx context.Context, change store.Change, src ruleset.Source, previous string) error {
	encoded, blobs, err := store.Pack(change, src)
	if err != nil {
		return err
	}
	generation := ""
	if change.IfGeneration != nil {
		generation = strconv.FormatInt(*change.IfGeneration, 10)
	}
	args := []any{store.Format, s.prefix + changesChannel, change.Name, previous, change.Sequence, encoded, generation}
	return s.writeRuleSet(ctx, commitScript, change.Name, args, blobs)
}

// writeRuleSet runs a script that takes blobs after its other arguments, and returns 0 for a conflict.
func (s *Store) writeRuleSet(ctx context.Context, script *goredis.Script, name string, args []any, blobs map[string][]byte) error {
	for key, blob := range blobs {
		args = append(args, key, blob)
	}
	keys := []string{s.prefix + formatKey, s.prefix + headsKey, s.prefix + historyKey + name, s.prefix + blobsKey + name}
	written, err := script.Run(ctx, s.client, keys, args...).Bool()
	if err == nil && !written {
		return store.ErrConflict
	}
	return translate(err)
}

// Head implements store.Store.
func (s *Store) Head(ctx context.Context, name string) (head store.Change, err error) {
	encoded, err := s.client.HGet(ctx, s.prefix+headsKey, name).Bytes()
	if errors.Is(err, goredis.Nil) {
		return head, nil
	}
	if err != nil {
		return head, translate(err)
	}
	err = json.Unmarshal(encoded, &head)
	return head, err
}

// Heads implements store.Store. It checks the format too, since Redis may have
// been down at opening.
func (s *Store) Heads(ctx context.Context) ([]store.Change, error) {
	if err := s.readFormat(ctx); err != nil {
		return nil, err
	}
	encoded, err := s.client.HVals(ctx, s.prefix+headsKey).Result()
	if err != nil {
		return nil, translate(err)
	}
	heads, err := decodeChanges(encoded)
	slices.SortFunc(heads, func(a, b store.Change) int { return strings.Compare(a.Name, b.Name) })
	return heads, err
}

// History implements store.Store.
func (s *Store) History(ctx context.Context, name string, before int64, limit int) ([]store.Change, error) {
	if limit <= 0 {
		return nil, nil
	}
	// In reverse, Start is the upper end.
	span := goredis.ZRangeArgs{Key: s.prefix + historyKey + name, ByScore: true, Rev: true, Start: "+inf", Stop: "-inf", Count: int64(limit)}
	if before > 0 {
		span.Start = before - 1
	}
	encoded, err := s.client.ZRangeArgs(ctx, span).Result()
	if err != nil {
		return nil, translate(err)
	}
	return decodeChanges(encoded)
}

func decodeChanges(encoded []string) ([]store.Change, error) {
	changes := make([]store.Change, len(encoded))
	for i := range encoded {
		if err := json.Unmarshal([]byte(encoded[i]), &changes[i]); err != nil {
			return nil, fmt.Errorf("a rule set's history is damaged: %w", err)
		}
	}
	return changes, nil
}

// Changes implements store.Store. It also signals each reconnection, since
// what was announced meanwhile is gone.
func (s *Store) Changes(ctx context.Context) <-chan struct{} {
	signals := make(chan struct{}, 1)
	go func() {
		subscription := s.client.Subscribe(ctx, s.prefix+changesChannel, s.prefix+chunkReadersChannel)
		context.AfterFunc(ctx, func() { _ = subscription.Close() })
		for range subscription.ChannelWithSubscriptions() {
			wait.Signal(signals)
		}
	}()
	return signals
}
