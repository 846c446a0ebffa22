package redis

import (
	"context"
	"errors"

	goredis "github.com/redis/go-redis/v9"

	"github.com/moderatord/moderatord/internal/store"
)

// Blobs implements store.Store.
func (s *Store) Blobs(ctx context.Context, name string, keys []string) (map[string][]byte, error) {
	found := map[string][]byte{}
	if len(keys) == 0 {
		return found, nil
	}
	blobs, err := s.client.HMGet(ctx, s.prefix+blobsKey+name, keys...).Result()
	for i, blob := range blobs {
		if content, ok := blob.(string); ok {
			found[keys[i]] = []byte(content)
		}
	}
	return found, translate(err)
}

// BlobKeys implements store.Store.
func (s *Store) BlobKeys(ctx context.Context, name string) ([]string, error) {
	keys, err := s.client.HKeys(ctx, s.prefix+blobsKey+name).Result()
	return keys, translate(err)
}

// rewriteScript removes before it adds, like commitScript, so it works on a full Redis.
var rewriteScript = goredis.NewScript(checkFormat + `
local heads, history, blobs = KEYS[2], KEYS[3], KEYS[4]
local name, token, indexKey, index, oldest, deletions = unpack(ARGV, 2, 7)
local head = redis.call('HGET', heads, name)
if not head or cjson.decode(head).token ~= token or (redis.call('HGET', blobs, indexKey) or '') ~= index then
  return 0
end
redis.call('ZREMRANGEBYSCORE', history, '-inf', '(' .. oldest)
for i = 8, 7 + deletions do
  redis.call('HDEL', blobs, ARGV[i])
end
for i = 8 + deletions, #ARGV, 2 do
  redis.call('HSET', blobs, ARGV[i], ARGV[i + 1])
end
return 1`)

// Rewrite implements store.Store.
func (s *Store) Rewrite(ctx context.Context, r store.Rewrite) error {
	args := []any{store.Format, r.Name, r.Token, store.IndexKey, r.Index, r.Oldest, len(r.Delete)}
	for _, key := range r.Delete {
		args = append(args, key)
	}
	return s.writeRuleSet(ctx, rewriteScript, r.Name, args, r.Put)
}

// chunkReadersChannel carries no messages: only its subscribers are counted.
const chunkReadersChannel = "chunk-readers"

// NeedsWholeFiles implements store.Store. Every replica subscribes to changes,
// and those that read chunks to chunkReadersChannel too.
func (s *Store) NeedsWholeFiles(ctx context.Context) (bool, error) {
	all, chunkReaders := s.prefix+changesChannel, s.prefix+chunkReadersChannel
	// In a Cluster, go-redis subscribes on the node that has the channel's slot.
	node, err := s.primaryFor(ctx, all)
	if err != nil {
		return false, translate(err)
	}
	subscribers, err := node.PubSubNumSub(ctx, all, chunkReaders).Result()
	if _, denied := errors.AsType[goredis.Error](err); denied {
		return false, nil
	}
	return subscribers[all] > subscribers[chunkReaders], translate(err)
}
