package redistest

import (
	"crypto/tls"
	"testing"

	"github.com/moderatord/moderatord/internal/server/auth/certtest"
)

// StartTLS starts a server that speaks only TLS and asks for a client
// certificate. Its URL names the files needed.
func StartTLS(t testing.TB) *Server {
	t.Helper()
	return start(t, "", issue(t, certtest.NewAuthority(t), loopback))
}

// identity is what one server needs for TLS. Its clients present the same certificate.
type identity struct {
	host, caFile, certFile, keyFile string
	client                          *tls.Config
}

// issue returns nil, for no TLS, if there is no authority.
func issue(t testing.TB, authority *certtest.Identity, host string) *identity {
	if authority == nil {
		return nil
	}
	own := authority.IssueFor(t, host)
	client := authority.Trust(own)
	client.ServerName = host
	return &identity{host, authority.CertFile, own.CertFile, own.KeyFile, client}
}
