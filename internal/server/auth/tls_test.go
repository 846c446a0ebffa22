package auth

import (
	"crypto/tls"
	"errors"
	"net"
	"os"
	"strings"
	"testing"

	"github.com/moderatord/moderatord/e2e/test"
	"github.com/moderatord/moderatord/internal/server/auth/certtest"
)

// handshake returns the server's view of a new connection.
func handshake(c *Certificates, client *tls.Config) (*tls.ConnectionState, error) {
	port, err := tls.Listen("tcp", "127.0.0.1:0", c.Config("h2"))
	if err != nil {
		return nil, err
	}
	defer port.Close()
	near, err := net.Dial("tcp", port.Addr().String())
	if err != nil {
		return nil, err
	}
	defer near.Close()
	go func() { _ = tls.Client(near, client).Handshake() }()
	far, err := port.Accept()
	if err != nil {
		return nil, err
	}
	defer far.Close()
	err = far.(*tls.Conn).Handshake()
	return new(far.(*tls.Conn).ConnectionState()), err
}

func TestRemovedAuthorityLosesItsOpenConnections(t *testing.T) {
	servers, clients := certtest.NewAuthority(t), certtest.NewAuthority(t)
	own, bot := servers.Issue(t), servers.Trust(clients.Issue(t))
	files := TLSFiles{own.CertFile, own.KeyFile, clients.CertFile}
	c, err := LoadCertificates(files)
	test.NoError(t, err)
	open, err := handshake(c, bot)
	if err != nil || c.CheckPeer(open) != nil {
		t.Fatalf("a trusted client: %v, %v", err, c.CheckPeer(open))
	}
	if probe, err := handshake(c, servers.Trust(nil)); err != nil || !errors.Is(c.CheckPeer(probe), ErrNoCertificate) {
		t.Errorf("a probe with no certificate should connect and no more: %v", err)
	}

	own.Replace(t, servers.Issue(t))
	if changed, err := c.Reload(files); !changed || err != nil || c.CheckPeer(open) != nil {
		t.Errorf("renewing the server's certificate: %v, %v, %v", changed, err, c.CheckPeer(open))
	}
	clients.Replace(t, certtest.NewAuthority(t))
	if changed, err := c.Reload(files); !changed || err != nil {
		t.Fatal(changed, err)
	}
	if _, err := handshake(c, bot); err == nil || c.CheckPeer(open) == nil {
		t.Errorf("the old authority still counts: new connection %v, open one %v", err, c.CheckPeer(open))
	}
}

func TestBadCertificatesKeepTheLastGood(t *testing.T) {
	authority := certtest.NewAuthority(t)
	own, other := authority.Issue(t), authority.Issue(t)
	c, err := LoadCertificates(TLSFiles{own.CertFile, own.KeyFile, authority.CertFile})
	test.NoError(t, err)
	for files, want := range map[TLSFiles]string{
		{}:                              "takes a restart",
		{own.CertFile, own.KeyFile, ""}: "takes a restart",
		{own.CertFile, other.KeyFile, authority.CertFile}: "does not match",
		{own.CertFile, "missing", authority.CertFile}:     "key_file cannot be read",
		{own.CertFile, own.KeyFile, os.DevNull}:           "client_ca_file holds no certificate",
	} {
		if changed, err := c.Reload(files); changed || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: %v, %v, want %s", files, changed, err, want)
		}
	}
	if state, err := handshake(c, authority.Trust(other)); err != nil || c.CheckPeer(state) != nil || c.CheckPeer(nil) == nil {
		t.Errorf("mutual TLS no longer works: %v", err)
	}
}
