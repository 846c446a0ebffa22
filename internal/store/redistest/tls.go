package redistest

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
)

// StartTLS starts a server that speaks only TLS and asks for a client
// certificate. Its URL names the files needed.
func StartTLS(t testing.TB) *Server {
	t.Helper()
	return start(t, "", newAuthority(t).issue(loopback))
}

// authority is a certificate authority. A nil one stands for no TLS.
type authority struct {
	t    testing.TB
	root tls.Certificate
	file string
}

// identity is what one server needs for TLS. Its clients present the same certificate.
type identity struct {
	host, caFile, certFile, keyFile string
	client                          *tls.Config
}

func newAuthority(t testing.TB) *authority {
	ca := &authority{t: t}
	ca.root, ca.file, _ = ca.sign(&x509.Certificate{
		Subject: pkix.Name{CommonName: "redistest"}, IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	})
	return ca
}

// issue makes a certificate that is valid for host alone.
func (ca *authority) issue(host string) *identity {
	if ca == nil {
		return nil
	}
	template := &x509.Certificate{Subject: pkix.Name{CommonName: host}, DNSNames: []string{host}}
	if ip := net.ParseIP(host); ip != nil {
		template.DNSNames, template.IPAddresses = nil, []net.IP{ip}
	}
	pair, certFile, keyFile := ca.sign(template)
	roots := x509.NewCertPool()
	roots.AddCert(ca.root.Leaf)
	return &identity{host, ca.file, certFile, keyFile, &tls.Config{ServerName: host, RootCAs: roots, Certificates: []tls.Certificate{pair}}}
}

// sign makes a self-signed certificate while there is no root.
func (ca *authority) sign(template *x509.Certificate) (pair tls.Certificate, certFile, keyFile string) {
	t := ca.t
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	check(t, err)
	template.NotBefore, template.NotAfter = time.Now().Add(-time.Hour), time.Now().Add(24*time.Hour)
	parent, parentKey := ca.root.Leaf, ca.root.PrivateKey
	if parent == nil {
		parent, parentKey = template, key
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, parent, key.Public(), parentKey)
	check(t, err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	check(t, err)
	write := func(kind string, content []byte) string {
		path := filepath.Join(t.TempDir(), "file.pem")
		check(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: content}), 0o600))
		return path
	}
	certFile, keyFile = write("CERTIFICATE", certificate), write("PRIVATE KEY", private)
	pair, err = tls.LoadX509KeyPair(certFile, keyFile)
	check(t, err)
	return pair, certFile, keyFile
}
