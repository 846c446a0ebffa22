package redistest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

// Sentinel is a primary, its replica and one Sentinel.
type Sentinel struct {
	Primary, Replica, Monitor *Server
}

// StartSentinel returns once a failover is possible.
func StartSentinel(t testing.TB) *Sentinel {
	t.Helper()
	s := &Sentinel{Primary: Start(t, "--repl-diskless-sync-delay", "0")}
	s.Replica = Start(t, "--replicaof", "127.0.0.1", strconv.Itoa(s.Primary.port))
	Await(t, "the replica to catch up", func() bool { return s.Replica.replyContains("master_link_status:up", "info") })
	config := fmt.Sprintf("sentinel monitor main 127.0.0.1 %d 1\n"+
		"sentinel down-after-milliseconds main 30000\nsentinel failover-timeout main 5000\n", s.Primary.port)
	s.Monitor = start(t, config, func(int) []string { return []string{"--sentinel"} })
	Await(t, "Sentinel to see the replica", func() bool { return s.Monitor.replyContains("master-link-status ok", "sentinel", "replicas", "main") })
	return s
}

// KillPrimary has the replica promoted about a second later. Until now Sentinel
// waits 30 s, so that a slow machine causes no failover.
func (s *Sentinel) KillPrimary() {
	s.Primary.Kill()
	s.Monitor.Do("sentinel", "set", "main", "down-after-milliseconds", 1000)
}

// URL returns the store URL.
func (s *Sentinel) URL() string { return "redis+sentinel://" + s.Monitor.Addr + "?master_name=main" }

// Cluster is the primaries of a Redis Cluster.
type Cluster []*Server

// StartCluster starts three primaries that share the slots.
func StartCluster(t testing.TB) Cluster {
	t.Helper()
	const nodes, slots = 3, 16384
	var c Cluster
	for i := range nodes {
		node := Start(t, "--cluster-enabled", "yes")
		claim := []any{"cluster", "addslots"}
		for slot := i * slots / nodes; slot < (i+1)*slots/nodes; slot++ {
			claim = append(claim, slot)
		}
		node.Do(claim...)
		node.Do("cluster", "set-config-epoch", i+1)
		for _, other := range c {
			node.Do("cluster", "meet", "127.0.0.1", other.port)
		}
		c = append(c, node)
	}
	for _, node := range c {
		Await(t, "the cluster to form", func() bool { return node.replyContains("cluster_state:ok", "cluster", "info") })
	}
	return c
}

// URL returns the store URL.
func (c Cluster) URL() string { return "redis+cluster://" + c[0].Addr + "?addr=" + c[1].Addr }

func (s *Server) replyContains(text string, command ...any) bool {
	return strings.Contains(fmt.Sprint(s.Do(command...)), text)
}

// StartTLS starts a server that speaks only TLS and asks for a client
// certificate, and returns a store URL that names the files needed.
func StartTLS(t testing.TB) string {
	t.Helper()
	certFile, keyFile := selfSign(t)
	s := start(t, "", func(port int) []string {
		return []string{
			"--port", "0", "--tls-port", strconv.Itoa(port),
			"--tls-cert-file", certFile, "--tls-key-file", keyFile, "--tls-ca-cert-file", certFile,
		}
	})
	return "rediss://" + s.Addr + "?" + url.Values{"ca_file": {certFile}, "cert_file": {certFile}, "key_file": {keyFile}}.Encode()
}

func selfSign(t testing.TB) (certFile, keyFile string) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	check(t, err)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "redistest"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(24 * time.Hour),
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign | x509.KeyUsageDigitalSignature,
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	check(t, err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	check(t, err)
	write := func(kind string, content []byte) string {
		path := filepath.Join(t.TempDir(), "file.pem")
		check(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: content}), 0o600))
		return path
	}
	return write("CERTIFICATE", certificate), write("PRIVATE KEY", private)
}
