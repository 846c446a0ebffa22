package redis

// Readers find streams in a directory, which in a Cluster is on another node
// than they are, so no script can change both. A writer therefore lists a
// stream before writing, and again with a new token if the write created it; a
// trimmer unlists a stream only if the token is the one it saw beforehand.

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"github.com/moderatord/moderatord/internal/store"
)

// relistInterval bounds how long a busy stream is unlisted if a failover loses
// its listing.
const relistInterval = time.Second

// appendScript takes four arguments an entry, and returns whether it created a
// stream. As a script it is never refused halfway for lack of memory, which
// would leave a gap that no retry could fill.
var appendScript = goredis.NewScript(`
local existed = redis.call('EXISTS', unpack(KEYS))
for i = 1, #ARGV, 4 do
  local reply = redis.pcall('XADD', KEYS[tonumber(ARGV[i])], ARGV[i + 1], 'o', ARGV[i + 2], 'b', ARGV[i + 3])
  if type(reply) == 'table' and not string.find(reply.err, 'equal or smaller', 1, true) then
    return reply
  end
end
return existed < #KEYS and 1 or 0`)

var listScript = goredis.NewScript(checkFormat + `
if not format then
  redis.call('SET', KEYS[1], ARGV[1])
end
return redis.call('HSET', KEYS[2], ARGV[2], ARGV[3])`)

// trimScript returns whether the stream is gone.
var trimScript = goredis.NewScript(`
redis.call('XTRIM', KEYS[1], 'MINID', ARGV[1])
if redis.call('XLEN', KEYS[1]) > 0 then
  return 0
end
redis.call('DEL', KEYS[1])
return 1`)

var unlistScript = goredis.NewScript(`
if redis.call('HGET', KEYS[1], ARGV[1]) == ARGV[2] then
  redis.call('HDEL', KEYS[1], ARGV[1])
end
return 0`)

func (s *Store) streamKey(stream store.Stream) string {
	return s.prefix + "{" + string(stream.Writer()) + "}:" + string(stream)
}

// Append implements store.Store.
func (s *Store) Append(ctx context.Context, entries []store.Entry) error {
	var streams []store.Stream
	var keys []string
	args := make([]any, 0, 4*len(entries))
	for _, entry := range entries {
		index := slices.Index(streams, entry.Stream)
		if index < 0 {
			index = len(streams)
			streams, keys = append(streams, entry.Stream), append(keys, s.streamKey(entry.Stream))
		}
		args = append(args, index+1, entryID(entry.Position), entry.Offset, entry.Body)
	}
	if len(streams) == 0 {
		return nil
	}
	err := s.list(ctx, streams, relistInterval)
	if err == nil {
		var created bool
		created, err = appendScript.Run(ctx, s.client, keys, args...).Bool()
		if created {
			err = s.list(ctx, streams, 0)
		}
	}
	if err != nil {
		// Redis may come back without the directory.
		s.listed.Clear()
	}
	return translate(err)
}

// list puts in the directory those streams that were not listed within maxAge.
func (s *Store) list(ctx context.Context, streams []store.Stream, maxAge time.Duration) error {
	for _, stream := range streams {
		if at, ok := s.listed.Load(stream); ok && time.Since(at.(time.Time)) < maxAge {
			continue
		}
		keys := []string{s.prefix + formatKey, s.prefix + streamsKey}
		if err := listScript.Run(ctx, s.client, keys, store.Format, string(stream), rand.Text()).Err(); err != nil {
			return err
		}
		s.listed.Store(stream, time.Now())
	}
	return nil
}

// Streams implements store.Store.
func (s *Store) Streams(ctx context.Context) (streams []store.Stream, err error) {
	names, err := s.client.HKeys(ctx, s.prefix+streamsKey).Result()
	for _, name := range names {
		if stream := store.Stream(name); stream.Valid() {
			streams = append(streams, stream)
		}
	}
	return streams, translate(err)
}

// Read implements store.Store.
func (s *Store) Read(ctx context.Context, ranges []store.Range) ([][]store.Entry, error) {
	pipeline := s.client.Pipeline()
	replies := map[int]*goredis.XMessageSliceCmd{}
	for i, r := range ranges {
		switch {
		case r.Min > r.Max || r.Limit <= 0:
		case r.Reverse:
			replies[i] = pipeline.XRevRangeN(ctx, s.streamKey(r.Stream), entryID(r.Max), entryID(r.Min), int64(r.Limit))
		default:
			replies[i] = pipeline.XRangeN(ctx, s.streamKey(r.Stream), entryID(r.Min), entryID(r.Max), int64(r.Limit))
		}
	}
	if _, err := pipeline.Exec(ctx); err != nil {
		return nil, translate(err)
	}
	found := make([][]store.Entry, len(ranges))
	for i, reply := range replies {
		for _, message := range reply.Val() {
			entry, err := parseEntry(ranges[i].Stream, message)
			if err != nil {
				return nil, err
			}
			found[i] = append(found[i], entry)
		}
	}
	return found, nil
}

// Trim implements store.Store.
func (s *Store) Trim(ctx context.Context, stream store.Stream, before store.Position) error {
	token, err := s.client.HGet(ctx, s.prefix+streamsKey, string(stream)).Result()
	if err != nil && !errors.Is(err, goredis.Nil) {
		return translate(err)
	}
	gone, err := trimScript.Run(ctx, s.client, []string{s.streamKey(stream)}, entryID(before)).Bool()
	if gone {
		err = unlistScript.Run(ctx, s.client, []string{s.prefix + streamsKey}, string(stream), token).Err()
	}
	return translate(err)
}

const nanosPerMilli = int64(time.Millisecond)

func entryID(position store.Position) string {
	id := strconv.AppendInt(make([]byte, 0, 24), int64(position)/nanosPerMilli, 10)
	return string(strconv.AppendInt(append(id, '-'), int64(position)%nanosPerMilli, 10))
}

func parseEntry(stream store.Stream, message goredis.XMessage) (store.Entry, error) {
	millisText, nanosText, _ := strings.Cut(message.ID, "-")
	offsetText, _ := message.Values["o"].(string)
	body, _ := message.Values["b"].(string)
	millis, millisErr := strconv.ParseInt(millisText, 10, 64)
	nanos, nanosErr := strconv.ParseInt(nanosText, 10, 64)
	offset, offsetErr := strconv.ParseInt(offsetText, 10, 64)
	if err := errors.Join(millisErr, nanosErr, offsetErr); err != nil {
		return store.Entry{}, fmt.Errorf("entry %s of stream %s is damaged: %w", message.ID, stream, err)
	}
	return store.Entry{Stream: stream, Position: store.Position(millis*nanosPerMilli + nanos), Offset: offset, Body: []byte(body)}, nil
}
