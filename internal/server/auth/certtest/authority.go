// Package certtest makes certificates for tests. They are good for an hour, on loopback.
package certtest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/moderatord/moderatord/e2e/test"
)

// Identity is a certificate and its key, in memory and as PEM files.
type Identity struct {
	CertFile, KeyFile string
	pair              tls.Certificate
}

// NewAuthority returns an identity that has signed itself.
func NewAuthority(t testing.TB) *Identity {
	return create(t, &x509.Certificate{IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign}, nil)
}

// Issue returns an identity for a client, or for a server at 127.0.0.1.
func (i *Identity) Issue(t testing.TB) *Identity { return i.IssueFor(t, "127.0.0.1") }

// IssueFor returns an identity that is valid for one host name or IP address alone.
func (i *Identity) IssueFor(t testing.TB, host string) *Identity {
	if ip := net.ParseIP(host); ip != nil {
		return create(t, &x509.Certificate{IPAddresses: []net.IP{ip}}, i)
	}
	return create(t, &x509.Certificate{DNSNames: []string{host}}, i)
}

// Trust returns the settings of a client that trusts this authority, and shows
// client's certificate unless that is nil.
func (i *Identity) Trust(client *Identity) *tls.Config {
	config := &tls.Config{MinVersion: tls.VersionTLS12, RootCAs: x509.NewCertPool(), ServerName: "127.0.0.1"}
	config.RootCAs.AddCert(i.pair.Leaf)
	if client != nil {
		// Unlike Certificates, this shows it even to a server that names other authorities.
		config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &client.pair, nil }
	}
	return config
}

// Replace writes other's certificate and key over this identity's files.
func (i *Identity) Replace(t testing.TB, other *Identity) {
	key := test.Must(x509.MarshalPKCS8PrivateKey(other.pair.PrivateKey))
	test.NoError(t, os.WriteFile(i.CertFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: other.pair.Leaf.Raw}), 0o600))
	test.NoError(t, os.WriteFile(i.KeyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
}

func create(t testing.TB, template *x509.Certificate, issuer *Identity) *Identity {
	key := test.Must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template.Subject = pkix.Name{CommonName: rand.Text()}
	template.NotBefore, template.NotAfter = time.Now().Add(-time.Minute), time.Now().Add(time.Hour)
	signer := tls.Certificate{Leaf: template, PrivateKey: key}
	if issuer != nil {
		signer = issuer.pair
	}
	der := test.Must(x509.CreateCertificate(rand.Reader, template, signer.Leaf, key.Public(), signer.PrivateKey))
	leaf := test.Must(x509.ParseCertificate(der))

	folder := t.TempDir()
	i := &Identity{
		CertFile: filepath.Join(folder, "cert.pem"),
		KeyFile:  filepath.Join(folder, "key.pem"),
		pair:     tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key, Leaf: leaf},
	}
	i.Replace(t, i)
	return i
}
