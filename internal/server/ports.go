package server

import (
	"errors"
	"fmt"
	"net"

	"github.com/moderatord/moderatord/internal/server/auth"
)

// Ports are a server's two listeners. Connections wait in them until Serve.
type Ports struct{ GRPC, HTTP net.Listener }

// Listen binds both addresses. For a server without keys they must be on loopback.
func Listen(grpcAddr, httpAddr string, keys *auth.Keyring) (*Ports, error) {
	grpcListener, err := listen("--grpc-addr", grpcAddr, keys)
	if err != nil {
		return nil, err
	}
	httpListener, err := listen("--http-addr", httpAddr, keys)
	if err != nil {
		return nil, errors.Join(err, grpcListener.Close())
	}
	return &Ports{GRPC: grpcListener, HTTP: httpListener}, nil
}

// Close releases the ports, whether or not they were served.
func (p *Ports) Close() {
	_ = p.GRPC.Close()
	_ = p.HTTP.Close()
}

// Exposed reports whether other machines can reach either port.
func (p *Ports) Exposed() bool {
	return !p.GRPC.Addr().(*net.TCPAddr).IP.IsLoopback() || !p.HTTP.Addr().(*net.TCPAddr).IP.IsLoopback()
}

func listen(flag, address string, keys *auth.Keyring) (net.Listener, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; write HOST:PORT, such as 127.0.0.1:9000", flag, err)
	}
	if keys.Keyless() && !resolved.IP.IsLoopback() {
		return nil, fmt.Errorf("%s %q is not a loopback address, and with no API keys anyone who reached it could change the rules; "+
			"use 127.0.0.1:%d, or put a key from `moderatord keys new` in the --config file",
			flag, address, resolved.Port)
	}
	listener, err := net.ListenTCP("tcp", resolved)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another port with %s", err, flag)
	}
	return listener, nil
}
