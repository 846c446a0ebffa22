package redis

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"time"

	goredis "github.com/redis/go-redis/v9"
)

const (
	// defaultDialTimeout is go-redis's own.
	defaultDialTimeout = 5 * time.Second
	// topologyMaxAge is a minute in go-redis, which would go on using a dead primary for that long.
	topologyMaxAge  = time.Second
	topologyTimeout = 2 * time.Second
)

// nodeDialer dials the nodes that a Cluster or Sentinel names. Their certificates
// may be for the node's own address or, as managed services issue them, for a
// host in the URL. Without TLS it returns nil, which means go-redis's own dialer.
func nodeDialer(config *tls.Config, timeout time.Duration, seeds []string) func(context.Context, string, string) (net.Conn, error) {
	if config == nil {
		return nil
	}
	return func(ctx context.Context, network, addr string) (net.Conn, error) {
		var mismatch error
		for _, name := range append([]string{addr}, seeds...) {
			options := &goredis.Options{TLSConfig: config.Clone(), DialTimeout: cmp.Or(timeout, defaultDialTimeout)}
			options.TLSConfig.ServerName, _, _ = net.SplitHostPort(name)
			conn, err := goredis.NewDialer(options)(ctx, network, addr)
			if !errors.As(err, new(x509.HostnameError)) {
				return conn, err
			}
			mismatch = cmp.Or(mismatch, err)
		}
		return nil, mismatch
	}
}

// topologyHook has a Cluster client soon ask another node for the topology if one does not answer.
type topologyHook struct{}

func (topologyHook) DialHook(next goredis.DialHook) goredis.DialHook { return next }

func (topologyHook) ProcessPipelineHook(next goredis.ProcessPipelineHook) goredis.ProcessPipelineHook {
	return next
}

func (topologyHook) ProcessHook(next goredis.ProcessHook) goredis.ProcessHook {
	return func(ctx context.Context, cmd goredis.Cmder) error {
		if cmd.Name() != "cluster" {
			return next(ctx, cmd)
		}
		ctx, cancel := context.WithTimeout(ctx, topologyTimeout)
		defer cancel()
		return next(ctx, cmd)
	}
}

func (s *Store) primaryFor(ctx context.Context, key string) (*goredis.Client, error) {
	if cluster, ok := s.client.(*goredis.ClusterClient); ok {
		return cluster.MasterForKey(ctx, key)
	}
	return s.client.(*goredis.Client), nil
}

// forEachPrimary visits the primaries of a Cluster concurrently, even one that has failed and been replaced.
func (s *Store) forEachPrimary(ctx context.Context, visit func(context.Context, *goredis.Client) error) error {
	if cluster, ok := s.client.(*goredis.ClusterClient); ok {
		return cluster.ForEachMaster(ctx, visit)
	}
	return visit(ctx, s.client.(*goredis.Client))
}
