package auth

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"
)

// ErrNoCertificate says that a connection lacks the client certificate that mutual TLS asks for.
var ErrNoCertificate = errors.New("this server needs a client certificate from an authority that it trusts")

// TLSFiles are the paths of PEM files. The zero value means no TLS.
type TLSFiles struct {
	Cert, Key string
	// ClientCA, if set, makes TLS mutual.
	ClientCA string
}

// Certificates holds the TLS settings in force. A nil one means no TLS.
type Certificates struct {
	config atomic.Pointer[tlsConfig]
	// loaded is the content of the files behind config.
	loaded [3]string
}

type tlsConfig struct {
	*tls.Config
	// authorities are those in ClientCAs, which cannot list them.
	authorities []*x509.Certificate
}

// LoadCertificates returns nil for no files.
func LoadCertificates(files TLSFiles) (*Certificates, error) {
	if files == (TLSFiles{}) {
		return nil, nil
	}
	c := &Certificates{}
	_, err := c.Reload(files)
	return c, err
}

// Reload reads the files again, and keeps what it has on an error. It compares
// contents, since a swapped symlink need not change a time or a size. It is for
// one goroutine at a time.
func (c *Certificates) Reload(files TLSFiles) (changed bool, err error) {
	switch off := files == (TLSFiles{}); {
	case c == nil && off:
		return false, nil
	case c == nil || off || c.Mutual() && files.ClientCA == "":
		return false, errors.New("tls: turning it on or off, or dropping client_ca_file, takes a restart")
	}
	var contents [3]string
	for i, path := range []string{files.Cert, files.Key, files.ClientCA} {
		if path == "" {
			continue
		}
		content, err := os.ReadFile(path)
		if err != nil {
			// The path is left out: it may be a key, pasted in its place.
			return false, fmt.Errorf("tls: %s cannot be read (%w); give a path that is absolute or relative to the config file",
				[]string{"cert_file", "key_file", "client_ca_file"}[i], errors.Unwrap(err))
		}
		contents[i] = string(content)
	}
	if c.config.Load() != nil && contents == c.loaded && c.Mutual() == (files.ClientCA != "") {
		return false, nil
	}
	pair, err := tls.X509KeyPair(withoutBOM(contents[0]), withoutBOM(contents[1]))
	if err != nil {
		return false, fmt.Errorf("tls: cert_file and key_file must be a certificate and its unencrypted key, in PEM: %w", err)
	}
	config := &tlsConfig{Config: &tls.Config{MinVersion: tls.VersionTLS12, Certificates: []tls.Certificate{pair}}}
	if files.ClientCA != "" {
		config.ClientCAs, config.authorities, err = ParseAuthorities(contents[2])
		if err != nil {
			return false, fmt.Errorf("tls: client_ca_file %w", err)
		}
		// Probes have no certificate, so CheckPeer asks for it call by call.
		config.ClientAuth = tls.VerifyClientCertIfGiven
		// A resumed session could outlive the authority that vouched for it.
		config.SessionTicketsDisabled = true
	}
	c.config.Store(config)
	c.loaded = contents
	return true, nil
}

// ParseAuthorities reads the certificates in a PEM file, and skips its other blocks.
func ParseAuthorities(content string) (pool *x509.CertPool, all []*x509.Certificate, _ error) {
	pool = x509.NewCertPool()
	for block, rest := pem.Decode(withoutBOM(content)); block != nil; block, rest = pem.Decode(rest) {
		if certificate, err := x509.ParseCertificate(block.Bytes); err == nil && block.Type == "CERTIFICATE" {
			pool.AddCert(certificate)
			all = append(all, certificate)
		}
	}
	if all == nil {
		return nil, nil, errors.New("holds no certificate in PEM")
	}
	return pool, all, nil
}

func withoutBOM(content string) []byte { return []byte(strings.TrimPrefix(content, "\uFEFF")) }

// Mutual reports whether clients need a certificate.
func (c *Certificates) Mutual() bool {
	if c == nil {
		return false
	}
	config := c.config.Load()
	return config != nil && config.ClientCAs != nil
}

// CheckPeer returns ErrNoCertificate if the connection needs one, and has none
// from an authority in force.
func (c *Certificates) CheckPeer(state *tls.ConnectionState) error {
	if !c.Mutual() {
		return nil
	}
	if state != nil {
		authorities := c.config.Load().authorities
		for _, chain := range state.VerifiedChains {
			// The handshake may be older than the last reload.
			if slices.ContainsFunc(authorities, chain[len(chain)-1].Equal) {
				return nil
			}
		}
	}
	return ErrNoCertificate
}

// Config returns settings for a port that speaks one protocol. Each handshake
// takes the certificates in force.
func (c *Certificates) Config(protocol string) *tls.Config {
	return &tls.Config{
		MinVersion: tls.VersionTLS12,
		GetConfigForClient: func(*tls.ClientHelloInfo) (*tls.Config, error) {
			config := c.config.Load().Clone()
			config.NextProtos = []string{protocol}
			return config, nil
		},
	}
}
