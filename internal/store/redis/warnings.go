package redis

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	goredis "github.com/redis/go-redis/v9"
)

// Warnings implements store.Store. It reads INFO, since managed services often
// disable CONFIG.
func (s *Store) Warnings(ctx context.Context) ([]string, error) {
	var mu sync.Mutex
	var warnings []string
	err := s.forEachPrimary(ctx, func(ctx context.Context, node *goredis.Client) error {
		found, err := inspectNode(ctx, node)
		mu.Lock()
		defer mu.Unlock()
		warnings = append(warnings, found...)
		return err
	})
	slices.Sort(warnings)
	return slices.Compact(warnings), translate(err)
}

func inspectNode(ctx context.Context, node *goredis.Client) (warnings []string, err error) {
	// A failure here is the connection's or the password's, not a setting's.
	if err := node.Ping(ctx).Err(); err != nil {
		return nil, err
	}
	info := node.InfoMap(ctx)
	if _, refused := errors.AsType[goredis.Error](info.Err()); refused {
		return []string{"Redis does not allow INFO, so its settings are unchecked; it needs maxmemory-policy noeviction and appendonly yes"}, nil
	}
	switch policy := info.Item("Memory", "maxmemory_policy"); {
	case strings.HasPrefix(policy, "allkeys-"):
		warnings = append(warnings,
			fmt.Sprintf("Redis has maxmemory-policy %s, so it may evict rule sets and audit records; set it to noeviction", policy))
	case strings.HasPrefix(policy, "volatile-"):
		warnings = append(warnings, fmt.Sprintf("Redis has maxmemory-policy %s, so it may evict statistics; set it to noeviction", policy))
	}
	if info.Item("Persistence", "aof_enabled") == "0" {
		warnings = append(warnings, "Redis has appendonly off, "+
			"so a restart loses the audit records written since its last snapshot, and a publish needs a snapshot to last; set appendonly yes")
	}
	return warnings, info.Err()
}
