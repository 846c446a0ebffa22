package redis

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"github.com/moderatord/moderatord/internal/async/wait"
)

const persistPoll = 20 * time.Millisecond

// Persist implements store.Store, for every key in the slot {main}.
func (s *Store) Persist(ctx context.Context) error {
	node, err := s.primaryFor(ctx, s.prefix+headsKey)
	if err != nil {
		return err
	}
	before, err := persistence(ctx, node)
	if err != nil {
		return err
	}
	if before["aof_enabled"] != "1" {
		return snapshot(ctx, node)
	}
	// With appendfsync everysec, Redis holds writes back while a slow sync is running.
	_, err = awaitPersistence(ctx, node, func(now map[string]string) bool {
		buffered := now["aof_buffer_length"]
		return buffered == "0" || buffered == "" || now["aof_current_size"] != before["aof_current_size"]
	})
	return err
}

// snapshot has Redis write a snapshot that begins after the call does.
func snapshot(ctx context.Context, node *goredis.Client) error {
	// An operator who turned both off wants nothing on that disk. Where CONFIG is denied, try anyway.
	if schedule, known := node.ConfigGet(ctx, "save").Val()["save"]; known && schedule == "" {
		return errors.New("appendonly and snapshots are both off")
	}
	idle := func(now map[string]string) bool {
		return now["rdb_bgsave_in_progress"] != "1" && now["aof_rewrite_in_progress"] != "1"
	}
	for {
		err := node.BgSave(ctx).Err()
		busy := err != nil && (strings.Contains(err.Error(), "already in progress") || strings.Contains(err.Error(), "child process is active"))
		if err != nil && !busy {
			return fmt.Errorf("BGSAVE: %w", err)
		}
		after, err := awaitPersistence(ctx, node, idle)
		switch {
		case err != nil:
			return err
		case busy:
			// That snapshot may have begun before the write.
		case after["rdb_last_bgsave_status"] != "ok":
			return errors.New("the snapshot failed, and Redis's log says why")
		default:
			return nil
		}
	}
}

func awaitPersistence(ctx context.Context, node *goredis.Client, done func(map[string]string) bool) (map[string]string, error) {
	for {
		now, err := persistence(ctx, node)
		if err != nil || done(now) {
			return now, err
		}
		if !wait.For(ctx, persistPoll) {
			return nil, fmt.Errorf("still saving: %w", ctx.Err())
		}
	}
}

func persistence(ctx context.Context, node *goredis.Client) (map[string]string, error) {
	sections, err := node.InfoMap(ctx, "persistence").Result()
	if err != nil {
		return nil, fmt.Errorf("INFO: %w", err)
	}
	return sections["Persistence"], nil
}
