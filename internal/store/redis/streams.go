package redis

// Readers find streams in a directory, which in a Cluster is on another node
// than they are, so no script can change both. A writer therefore lists a
// stream before writing, and again with a new token if the write created it; a
// trimmer unlists a stream only if the token is the one it saw beforehand.

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"slices"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"github.com/moderatord/moderatord/internal/store"
)

// relistInterval bounds how long a busy stream is unlisted if a failover loses
// its listing.
const relistInterval = time.Second

var listScript = goredis.NewScript(checkFormat + `
if not format then
  redis.call('SET', KEYS[1], ARGV[1])
end
return redis.call('HSET', KEYS[2], ARGV[2], ARGV[3])`)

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
	if len(entries) == 0 {
		return nil
	}
	return s.append(ctx, entries[0].Stream.Writer(), nil, nil, entries)
}

// AppendAfter implements store.Store.
func (s *Store) AppendAfter(ctx context.Context, writer store.Writer, previous store.Position, entries []store.Entry) error {
	end := previous
	if len(entries) > 0 {
		end = entries[len(entries)-1].Position
	}
	return s.append(ctx, writer, positionKey(previous), positionKey(end), entries)
}

func (s *Store) append(ctx context.Context, writer store.Writer, previous, end []byte, entries []store.Entry) error {
	var streams []store.Stream
	keys, args := []string{s.prefix + "{" + string(writer) + "}:end"}, []any{previous, end, packBytes}
	for _, entry := range entries {
		if !slices.Contains(streams, entry.Stream) {
			streams, keys = append(streams, entry.Stream), append(keys, s.streamKey(entry.Stream))
			for _, pack := range pack(entry.Stream, entries) {
				args = append(args, len(keys), pack)
			}
		}
	}
	for _, entry := range entries {
		if entry.Replaces != 0 {
			args = append(args, slices.Index(streams, entry.Stream)+2, positionKey(entry.Replaces))
		}
	}
	if len(entries) == 0 {
		// A failover may have lost the listing of streams that are idle.
		streams = s.listedOf(writer)
	}
	if err := s.list(ctx, streams, relistInterval); err != nil {
		return translate(err)
	}
	reply, err := appendScript.Run(ctx, s.client, keys, args...).Result()
	if stored, behind := reply.(string); behind && len(stored) == positionBytes {
		err = store.BehindError{End: store.Position(binary.BigEndian.Uint64([]byte(stored)))}
	} else if reply == int64(1) {
		err = s.list(ctx, streams, 0)
	}
	if err != nil {
		// Redis may come back without the directory.
		for _, stream := range s.listedOf(writer) {
			s.listed.Store(stream, time.Time{})
		}
	}
	return translate(err)
}

func (s *Store) listedOf(writer store.Writer) (streams []store.Stream) {
	for key := range s.listed.Range {
		if stream := key.(store.Stream); stream.Writer() == writer {
			streams = append(streams, stream)
		}
	}
	return streams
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
	parsers := map[int]func() ([]store.Entry, error){}
	for i, r := range ranges {
		switch {
		case r.Min > r.Max || r.Limit <= 0:
		case r.Stream.Format1():
			parsers[i] = s.queueFormat1Read(ctx, pipeline, r)
		default:
			parsers[i] = s.queueRead(ctx, pipeline, r)
		}
	}
	_, err := pipeline.Exec(ctx)
	if err != nil {
		return nil, translate(err)
	}
	found := make([][]store.Entry, len(ranges))
	for i, parse := range parsers {
		found[i], err = parse()
		if err != nil {
			return nil, err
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
	script, bound := trimScript, string(positionKey(before))
	if stream.Format1() {
		script, bound = trimFormat1Script, entryID(before)
	}
	gone, err := script.Run(ctx, s.client, []string{s.streamKey(stream)}, bound).Bool()
	if gone {
		s.listed.Delete(stream)
		err = unlistScript.Run(ctx, s.client, []string{s.prefix + streamsKey}, string(stream), token).Err()
	}
	return translate(err)
}

// Delete implements store.Store.
func (s *Store) Delete(ctx context.Context, stream store.Stream, positions []store.Position) error {
	script := deleteScript
	keys := []string{s.streamKey(stream)}
	if stream.Format1() {
		script, keys = deleteFormat1Script, s.format1Keys(stream)
	}
	// Redis serves nobody else while a script runs.
	for some := range slices.Chunk(positions, 256) {
		args := make([]any, len(some))
		for i, position := range some {
			args[i] = positionKey(position)
			if stream.Format1() {
				args[i] = entryID(position)
			}
		}
		if err := script.Run(ctx, s.client, keys, args...).Err(); err != nil {
			return translate(err)
		}
	}
	return nil
}
