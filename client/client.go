// Package client connects a chat bot to moderatord: the checks, the stream, the
// Review loop and the tool loop.
//
// An error means that nothing was decided, so the text must not be used. Invalid
// UTF-8 is replaced with U+FFFD before it is sent.
package client

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"math"
	"net"
	"strings"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	_ "google.golang.org/grpc/health" // so that the balancer skips unready replicas
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/resolver"
	"google.golang.org/grpc/resolver/manual"

	pb "github.com/moderatord/moderatord/gen/moderator/v1"
)

const (
	// A judge may take 120 s.
	defaultTimeout = 150 * time.Second
	// A loop on the server may take ten minutes, and its last check a little more.
	defaultReviewTimeout  = 10*time.Minute + defaultTimeout
	defaultConnectTimeout = 5 * time.Second

	maxRequestBytes = 16 << 20
	serviceConfig   = `{"loadBalancingConfig": [{"round_robin": {}}], "healthCheckConfig": {"serviceName": ""}}`
)

// Options are a client's settings. The zero value suits a server on this machine.
type Options struct {
	// APIKey is sent as "authorization: Bearer KEY".
	APIKey string
	// TLS turns encryption on. An empty config trusts the system's authorities,
	// and one with Certificates gives mutual TLS.
	TLS *tls.Config
	// RuleSet applies where a Chat names none. Empty means "default".
	RuleSet string
	// Timeout bounds a check, and each answer in a stream. Zero means 150 s.
	Timeout time.Duration
	// ReviewTimeout bounds one Review call to the server. Zero means 12.5 minutes.
	ReviewTimeout time.Duration
	// ConnectTimeout is how long a call goes on looking for a replica that will
	// take it. Zero means 5 s.
	ConnectTimeout time.Duration
	// DialOptions are applied last, for tracing and the like.
	DialOptions []grpc.DialOption
}

// Client is safe for concurrent use. Make one, and keep it.
type Client struct {
	conn *grpc.ClientConn
	api  pb.ModerationServiceClient
	opts Options
	// pseudonymsLock guards the map of every Chat.
	pseudonymsLock sync.Mutex
}

// New returns a client of the replicas at address: one "host:port", whose DNS
// records share the calls, or several with commas between. It connects on first use.
func New(address string, opts Options) (*Client, error) {
	opts.Timeout = cmp.Or(opts.Timeout, defaultTimeout)
	opts.ReviewTimeout = cmp.Or(opts.ReviewTimeout, defaultReviewTimeout)
	opts.ConnectTimeout = cmp.Or(opts.ConnectTimeout, defaultConnectTimeout)

	target, dial, err := resolve(address)
	if err != nil {
		return nil, err
	}
	transport := insecure.NewCredentials()
	if opts.TLS != nil {
		transport = credentials.NewTLS(opts.TLS)
	}
	if key := strings.TrimSpace(opts.APIKey); key != "" {
		if strings.ContainsFunc(key, func(r rune) bool { return r < ' ' || r > '~' }) {
			return nil, errors.New("moderatord: the API key has a character that is not printable ASCII")
		}
		dial = append(dial, grpc.WithPerRPCCredentials(bearer(key)))
	}
	dial = append(dial,
		grpc.WithTransportCredentials(transport),
		// A config from DNS could bring a retry policy, and so repeat a recorded check.
		grpc.WithDisableServiceConfig(),
		grpc.WithDefaultServiceConfig(serviceConfig),
		// A Review's answer holds every candidate, so it can be far larger than its request.
		grpc.WithDefaultCallOptions(grpc.MaxCallSendMsgSize(maxRequestBytes), grpc.MaxCallRecvMsgSize(math.MaxInt32)),
		// Pings tell a replica that has vanished from one that waits for its judge.
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: 20 * time.Second, Timeout: 10 * time.Second}),
		grpc.WithConnectParams(grpc.ConnectParams{
			Backoff:           backoff.Config{BaseDelay: 100 * time.Millisecond, Multiplier: 1.6, Jitter: 0.2, MaxDelay: 2 * time.Second},
			MinConnectTimeout: defaultConnectTimeout,
		}),
	)
	conn, err := grpc.NewClient(target, append(dial, opts.DialOptions...)...)
	if err != nil {
		return nil, fmt.Errorf("moderatord: %w", err)
	}
	return &Client{conn: conn, api: pb.NewModerationServiceClient(conn), opts: opts}, nil
}

func resolve(address string) (target string, _ []grpc.DialOption, _ error) {
	if strings.HasPrefix(address, "dns:") {
		return address, nil, nil
	}
	var replicas []resolver.Address
	for replica := range strings.SplitSeq(address, ",") {
		replica = strings.TrimSpace(replica)
		if _, port, err := net.SplitHostPort(replica); err != nil || port == "" || strings.Contains(replica, "/") {
			return "", nil, fmt.Errorf("moderatord: the address %q is not host:port, such as 127.0.0.1:50051", replica)
		}
		replicas = append(replicas, resolver.Address{Addr: replica, ServerName: replica})
	}
	if len(replicas) == 1 {
		return "dns:///" + replicas[0].Addr, nil, nil
	}
	list := manual.NewBuilderWithScheme("replicas")
	list.InitialState(resolver.State{Addresses: replicas})
	return "replicas:///" + replicas[0].Addr, []grpc.DialOption{grpc.WithResolvers(list)}, nil
}

// Conn returns the connection, for the generated clients of rule sets and the audit log.
func (c *Client) Conn() *grpc.ClientConn { return c.conn }

// Close ends the calls in progress with an error.
func (c *Client) Close() error { return c.conn.Close() }

type bearer string

func (key bearer) GetRequestMetadata(context.Context, ...string) (map[string]string, error) {
	return map[string]string{"authorization": "Bearer " + string(key)}, nil
}

// RequireTransportSecurity is false because a mesh or a private network may protect the key.
func (bearer) RequireTransportSecurity() bool { return false }
