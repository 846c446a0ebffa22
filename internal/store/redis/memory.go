package redis

import (
	"context"
	"errors"
	"strconv"

	goredis "github.com/redis/go-redis/v9"

	"github.com/moderatord/moderatord/internal/store"
)

// Nodes implements store.Store. It leaves out a server that does not allow INFO.
func (s *Store) Nodes(ctx context.Context, streams []store.Stream) (nodes []store.Node, err error) {
	byServer := map[*goredis.Client][]store.Stream{}
	for _, stream := range streams {
		server, err := s.primaryFor(ctx, s.streamKey(stream))
		if err != nil {
			return nil, translate(err)
		}
		byServer[server] = append(byServer[server], stream)
	}
	for server, held := range byServer {
		info := server.InfoMap(ctx, "memory")
		if _, refused := errors.AsType[goredis.Error](info.Err()); info.Err() != nil && !refused {
			return nil, translate(info.Err())
		}
		bytes := func(name string) int64 {
			n, _ := strconv.ParseInt(info.Item("Memory", name), 10, 64)
			return n
		}
		// Redis does not count its buffers for replicas and the append-only file against the limit.
		if limit := bytes("maxmemory"); limit > 0 {
			nodes = append(nodes, store.Node{Limit: limit, Free: limit - bytes("used_memory") + bytes("mem_not_counted_for_evict"), Streams: held})
		}
	}
	return nodes, nil
}
