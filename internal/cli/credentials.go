package cli

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"os"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/moderatord/moderatord/internal/server/auth"
)

// credentialFlags say who calls a server, and how the two know each other.
type credentialFlags struct {
	Key           string `env:"MODERATORD_KEY" help:"The API key. Other users of this machine can read a flag, so prefer the variable."`
	TLS           bool   `name:"tls" env:"MODERATORD_TLS" help:"Use TLS, and trust the system's authorities. The other --tls flags imply it."`
	TLSCA         string `name:"tls-ca" env:"MODERATORD_TLS_CA" placeholder:"FILE" help:"Trust these authorities instead."`
	TLSCert       string `name:"tls-cert" env:"MODERATORD_TLS_CERT" placeholder:"FILE" help:"A client certificate, for mutual TLS."`
	TLSKey        string `name:"tls-key" env:"MODERATORD_TLS_KEY" placeholder:"FILE" help:"The private key of --tls-cert."`
	TLSServerName string `name:"tls-server-name" env:"MODERATORD_TLS_SERVER_NAME" placeholder:"NAME" help:"The name in the server's certificate, if it is not the host in --server."`
}

func (f credentialFlags) dialOptions() ([]grpc.DialOption, error) {
	transport, err := f.transport()
	if err != nil {
		return nil, err
	}
	options := []grpc.DialOption{grpc.WithTransportCredentials(transport)}
	// A key from a file or a Secret often ends in a line break.
	key := strings.TrimSpace(f.Key)
	if strings.ContainsFunc(key, func(c rune) bool { return c <= ' ' || c > '~' }) {
		return nil, errors.New("--key holds spaces or characters that no key has; give the key and nothing else")
	}
	if key != "" {
		options = append(options, grpc.WithPerRPCCredentials(bearer(key)))
	}
	return options, nil
}

func (f credentialFlags) transport() (credentials.TransportCredentials, error) {
	if !f.TLS && f.TLSCA+f.TLSCert+f.TLSKey+f.TLSServerName == "" {
		return insecure.NewCredentials(), nil
	}
	config := &tls.Config{MinVersion: tls.VersionTLS12, ServerName: f.TLSServerName}
	if f.TLSCA != "" {
		content, err := os.ReadFile(f.TLSCA)
		if err == nil {
			config.RootCAs, _, err = auth.ParseAuthorities(string(content))
		}
		if err != nil {
			return nil, fmt.Errorf("--tls-ca: %w", err)
		}
	}
	if (f.TLSCert == "") != (f.TLSKey == "") {
		return nil, errors.New("--tls-cert and --tls-key go together; give both")
	}
	if f.TLSCert != "" {
		pair, err := tls.LoadX509KeyPair(f.TLSCert, f.TLSKey)
		if err != nil {
			return nil, fmt.Errorf("--tls-cert and --tls-key: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return credentials.NewTLS(config), nil
}

type bearer string

func (b bearer) GetRequestMetadata(context.Context, ...string) (map[string]string, error) {
	return map[string]string{"authorization": "Bearer " + string(b)}, nil
}

// RequireTransportSecurity is false, for loopback and for a mesh that encrypts.
func (bearer) RequireTransportSecurity() bool { return false }
