package redistest

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/moderatord/moderatord/e2e/test"
	"github.com/moderatord/moderatord/internal/server/auth/certtest"
)

// Sentinel is a primary, its replica and one Sentinel.
type Sentinel struct {
	Primary, Replica, Monitor *Server
}

// StartSentinel returns once a failover is possible.
func StartSentinel(t testing.TB) *Sentinel {
	t.Helper()
	return startSentinel(t, nil)
}

// StartSentinelTLS gives the Sentinel a certificate for "localhost" and the others ones for their IP address.
func StartSentinelTLS(t testing.TB) *Sentinel {
	t.Helper()
	return startSentinel(t, certtest.NewAuthority(t))
}

func startSentinel(t testing.TB, ca *certtest.Identity) *Sentinel {
	s := &Sentinel{Primary: start(t, "", issue(t, ca, loopback), "--repl-diskless-sync-delay", "0")}
	s.Replica = start(t, "", issue(t, ca, loopback), "--replicaof", loopback, strconv.Itoa(s.Primary.port))
	s.Replica.awaitReply("master_link_status:up", "info")
	config := fmt.Sprintf("sentinel monitor main 127.0.0.1 %d 1\n"+
		"sentinel down-after-milliseconds main 30000\nsentinel failover-timeout main 5000\n", s.Primary.port)
	s.Monitor = start(t, config, issue(t, ca, "localhost"), "--sentinel")
	s.Monitor.awaitReply("master-link-status ok", "sentinel", "replicas", "main")
	return s
}

// URL returns the store URL.
func (s *Sentinel) URL() string { return s.Monitor.url("+sentinel", "master_name=main") }

// Cluster is the primaries of a Redis Cluster.
type Cluster []*Server

var clusterArgs = []string{"--cluster-enabled", "yes", "--repl-diskless-sync-delay", "0"}

// StartCluster starts three primaries that share the slots.
func StartCluster(t testing.TB) Cluster {
	t.Helper()
	return startCluster(t, nil)
}

// StartClusterTLS gives the first node a certificate for "localhost" and the others ones for their IP address.
func StartClusterTLS(t testing.TB) Cluster {
	t.Helper()
	return startCluster(t, certtest.NewAuthority(t))
}

func startCluster(t testing.TB, ca *certtest.Identity) (c Cluster) {
	const slots = 16384
	hosts := []string{"localhost", loopback, loopback}
	for i, host := range hosts {
		node := start(t, "", issue(t, ca, host), clusterArgs...)
		claim := []any{"cluster", "addslots"}
		for slot := i * slots / len(hosts); slot < (i+1)*slots/len(hosts); slot++ {
			claim = append(claim, slot)
		}
		node.Do(claim...)
		node.Do("cluster", "set-config-epoch", i+1)
		c.introduce(node)
		c = append(c, node)
	}
	for _, node := range c {
		node.awaitReply("cluster_state:ok", "cluster", "info")
	}
	return c
}

func (c Cluster) introduce(node *Server) {
	for _, other := range c {
		node.Do("cluster", "meet", loopback, other.port)
	}
}

// AddReplica starts a replica of the primary that holds a key, and returns both once every node knows of it.
func (c Cluster) AddReplica(key string) (primary, replica *Server) {
	t := c[0].t
	t.Helper()
	slot := c[0].Do("cluster", "keyslot", key).(int64)
	primary, replica = c[int(slot)*len(c)/16384], Start(t, clusterArgs...)
	id := fmt.Sprint(primary.Do("cluster", "myid"))
	c.introduce(replica)
	replica.awaitReply(id, "cluster", "nodes")
	replica.Do("cluster", "replicate", id)
	replica.awaitReply("master_link_status:up", "info")
	for _, node := range c {
		node.awaitReply("slave "+id, "cluster", "nodes")
	}
	return primary, replica
}

// Promote has a replica take its failed primary's place, as it would by itself after cluster-node-timeout.
func (c Cluster) Promote(replica, failed *Server) {
	replica.t.Helper()
	replica.Do("cluster", "failover", "takeover")
	for _, node := range c {
		if node != failed {
			node.awaitReply(fmt.Sprintf("@%d master", replica.port+busOffset), "cluster", "nodes")
		}
	}
}

// URL returns the store URL.
func (c Cluster) URL() string { return c[0].url("+cluster", "addr="+c[1].Addr) }

func (s *Server) awaitReply(text string, command ...any) {
	s.t.Helper()
	test.Await(s.t, fmt.Sprintf("%q in the reply to %v", text, command), func() bool {
		return strings.Contains(fmt.Sprint(s.Do(command...)), text)
	})
}
