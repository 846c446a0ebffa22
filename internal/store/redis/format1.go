package redis

// In format 1 a stream is a Redis stream. An entry's id is its position, as
// <milliseconds>-<nanoseconds within it>, and its fields are o (offset) and b (body).

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"github.com/moderatord/moderatord/internal/store"
)

var trimFormat1Script = goredis.NewScript(`
redis.call('XTRIM', KEYS[1], 'MINID', ARGV[1])
if redis.call('XLEN', KEYS[1]) > 0 then
  return 0
end
redis.call('DEL', KEYS[1])
return 1`)

// deleteFormat1Script also makes a copy in progress start again.
var deleteFormat1Script = goredis.NewScript(`
redis.call('DEL', KEYS[2])
return redis.call('XDEL', KEYS[1], unpack(ARGV))`)

// copyFormat1Script copies the next entries. With the last it puts the copy in
// the stream's place, and returns 1. A copy that is abandoned expires.
var copyFormat1Script = goredis.NewScript(`
local copied = redis.call('XREVRANGE', KEYS[2], '+', '-', 'COUNT', 1)[1]
local entries = redis.call('XRANGE', KEYS[1], copied and '(' .. copied[1] or '-', '+', 'COUNT', 1000)
for _, entry in ipairs(entries) do
  redis.call('XADD', KEYS[2], entry[1], unpack(entry[2]))
end
if #entries == 1000 then
  redis.call('EXPIRE', KEYS[2], 60)
  return 0
elseif copied or #entries > 0 then
  redis.call('RENAME', KEYS[2], KEYS[1])
  redis.call('PERSIST', KEYS[1])
else
  redis.call('DEL', KEYS[1])
end
return 1`)

func (s *Store) format1Keys(stream store.Stream) []string {
	return []string{s.streamKey(stream), s.streamKey(stream) + ":copy"}
}

// Scrub implements store.Store. Only format 1 needs it: XDEL leaves an entry's
// bytes in place, so the stream is replaced by a copy.
func (s *Store) Scrub(ctx context.Context, streams []store.Stream) (err error) {
	for _, stream := range streams {
		for done := !stream.Format1(); !done && err == nil; {
			done, err = copyFormat1Script.Run(ctx, s.client, s.format1Keys(stream)).Bool()
		}
	}
	return translate(err)
}

func (s *Store) queueFormat1Read(ctx context.Context, pipeline goredis.Pipeliner, r store.Range) func() ([]store.Entry, error) {
	read, from, to := pipeline.XRangeN, r.Min, r.Max
	if r.Reverse {
		read, from, to = pipeline.XRevRangeN, r.Max, r.Min
	}
	reply := read(ctx, s.streamKey(r.Stream), entryID(from), entryID(to), int64(r.Limit))
	return func() (entries []store.Entry, err error) {
		for _, message := range reply.Val() {
			entry, err := parseEntry(r.Stream, message)
			if err != nil {
				return nil, err
			}
			entries = append(entries, entry)
		}
		return entries, nil
	}
}

const nanosPerMilli = int64(time.Millisecond)

func entryID(position store.Position) string {
	return fmt.Sprintf("%d-%d", int64(position)/nanosPerMilli, int64(position)%nanosPerMilli)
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
