// Package redis is the shared store: Redis 6.2 or later, alone, behind
// Sentinel or as a Cluster.
//
// It lays out the format of package store in these keys, each after the prefix
// "moderatord:". Braces mark the keys that share a Cluster slot.
//
//	{main}:format          string      version
//	{main}:heads           hash        name -> change
//	{main}:history:<name>  sorted set  change, scored by sequence
//	{main}:blobs:<name>    hash        key -> blob
//	{main}:streams         hash        stream -> a random token
//	{main}:users           hash        key -> version (19 digits), body
//	{main}:user-changes    stream      the keys that were put lately
//	{<writer>}:<stream>    sorted set  see packs.go; for format 1, format1.go
//	{<writer>}:end         string      the writer's last position (it expires)
//	strikes:<user>         sorted set  "<rule set> <id>", scored by expiry
//	tally:<width>:<start>  hash        writer -> body (in seconds; it expires)
//
// Commits are announced on the channel "changes", after the same prefix.
package redis

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"github.com/moderatord/moderatord/internal/store"
)

const (
	openTimeout = time.Second

	formatKey      = "{main}:format"
	headsKey       = "{main}:heads"
	historyKey     = "{main}:history:"
	blobsKey       = "{main}:blobs:"
	streamsKey     = "{main}:streams"
	changesChannel = "changes"
)

// checkFormat is the start of each script that takes formatKey as KEYS[1] and store.Format as ARGV[1].
const (
	formatRefusal = "MODERATORDFORMAT "
	checkFormat   = `
local format = redis.call('GET', KEYS[1])
if format and format ~= ARGV[1] then
  return redis.error_reply('` + formatRefusal + `' .. format)
end`
)

// Store is a store.Store in Redis. The client may resend any command, which
// every write here allows for.
type Store struct {
	client      goredis.UniversalClient
	prefix      string
	description string
	// listed holds, by stream, when this process last put it in the directory.
	listed sync.Map
}

// Open fails for a bad URL or a newer format, but not because Redis is down.
// No error quotes the URL, which may hold a password.
func Open(ctx context.Context, url string) (*Store, error) {
	redirectClientLog()
	target, err := parseURL(url)
	if err != nil {
		return nil, err
	}
	s := &Store{client: target.connect(), prefix: target.prefix, description: target.description}
	ctx, cancel := context.WithTimeout(ctx, openTimeout)
	defer cancel()
	if err := s.readFormat(ctx); errors.Is(err, store.ErrFormat) {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Store) readFormat(ctx context.Context) error {
	switch found, err := s.client.Get(ctx, s.prefix+formatKey).Result(); {
	case errors.Is(err, goredis.Nil):
		return nil
	case err != nil:
		return translate(err)
	default:
		return store.CheckFormat(found)
	}
}

func translate(err error) error {
	switch {
	case err == nil:
		return nil
	case strings.HasPrefix(err.Error(), formatRefusal):
		return store.CheckFormat(strings.TrimPrefix(err.Error(), formatRefusal))
	// Redis 6 wraps an error that arises in a script.
	case strings.Contains(err.Error(), "OOM command not allowed"):
		return fmt.Errorf("%w: Redis has reached its maxmemory", store.ErrFull)
	}
	return fmt.Errorf("redis: %w", err)
}

// Shared implements store.Store.
func (s *Store) Shared() bool { return true }

func (s *Store) String() string { return s.description }

// Close closes the connections.
func (s *Store) Close() error { return s.client.Close() }

// redirectClientLog moves go-redis's own log, a line for each failed dial, from
// standard error to the debug level. Callers report the errors themselves.
var redirectClientLog = sync.OnceFunc(func() { goredis.SetLogger(debugLogger{}) })

type debugLogger struct{}

func (debugLogger) Printf(ctx context.Context, format string, args ...any) {
	slog.DebugContext(ctx, fmt.Sprintf(format, args...))
}
