// Package server serves the moderator.v1 API over gRPC, and its HTTP/JSON twin.
//
// Handlers only check limits and convert between protos and Go types. Every call
// of either kind passes the same interceptors. Before its body is read, a
// call is authenticated and admitted: in admit.go for gRPC, and in mount.go for HTTP.
package server

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"runtime"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/reflection"

	moderatorv1 "github.com/moderatord/moderatord/gen/moderator/v1"
	"github.com/moderatord/moderatord/internal/async/wait"
	"github.com/moderatord/moderatord/internal/moderator"
	"github.com/moderatord/moderatord/internal/observe/metrics"
	"github.com/moderatord/moderatord/internal/observe/tracing"
	"github.com/moderatord/moderatord/internal/server/admission"
	"github.com/moderatord/moderatord/internal/server/auth"
)

const (
	healthInterval         = 100 * time.Millisecond
	handshakeTimeout       = 10 * time.Second
	defaultTransferTimeout = 30 * time.Second
	defaultMemoryLimit     = 1 << 30
)

// Options are what a server serves, and its settings. Those that may be zero say so.
type Options struct {
	// Moderator brings the catalog and the audit log that are served too.
	Moderator    *moderator.Moderator
	MaxTextBytes int
	Keys         *auth.Keyring
	// Certificates is nil for no TLS.
	Certificates *auth.Certificates
	// MemoryLimit is the process's, in bytes, and bounds the calls in flight. Zero is 1 GiB.
	MemoryLimit int64
	// TransferTimeout bounds the arrival of a request, and each write of an HTTP response. Zero is 30 s.
	TransferTimeout time.Duration
	// Mounts, if any, are served on the HTTP port beside the API.
	Mounts []Mount
	// MaxConnectionAge is when a gRPC client is asked to reconnect. Zero is never.
	MaxConnectionAge time.Duration
	// DrainDelay is how long new calls are still taken after readiness has ended.
	DrainDelay time.Duration
	// DrainTimeout is how long calls may go on once shutdown has begun.
	DrainTimeout time.Duration
	Logger       *slog.Logger
	// Metrics and Tracer may be nil.
	Metrics *metrics.Metrics
	Tracer  *tracing.Tracer
}

type server struct {
	opts   Options
	health *health.Server
	// Health checks need no key, so they have a budget apart.
	budget, healthBudget *admission.Budget
	// handlers has those that can outlast their servers: of gRPC streams, and of HTTP connections.
	handlers sync.WaitGroup
	// draining ends when shutdown begins.
	draining context.Context
}

// Serve serves until ctx ends, then lets the calls in progress finish. When it
// returns, no handler is running, so the audit log may be closed.
func Serve(ctx context.Context, ports *Ports, opts Options) error {
	group, draining := errgroup.WithContext(ctx)
	opts.TransferTimeout = cmp.Or(opts.TransferTimeout, defaultTransferTimeout)
	s := &server{opts: opts, health: health.NewServer(), draining: draining}
	memoryLimit := cmp.Or(opts.MemoryLimit, defaultMemoryLimit)
	s.budget, s.healthBudget = admission.NewBudget(memoryLimit), admission.NewBudget(memoryLimit/2)
	defer s.handlers.Wait()

	handler, err := s.httpHandler()
	if err != nil {
		return err
	}
	// ReadTimeout ends with the body, so judges and watches may take long.
	web := &http.Server{
		Handler:           s.closeWhenDraining(handler),
		ReadHeaderTimeout: handshakeTimeout,
		ReadTimeout:       opts.TransferTimeout,
		MaxHeaderBytes:    maxHeaderBytes,
		IdleTimeout:       2 * time.Minute,
		ErrorLog:          slog.NewLogLogger(opts.Logger.Handler(), slog.LevelWarn),
		ConnState:         s.trackConnection,
	}
	public := s.newGRPCServer()
	webPort := ports.HTTP
	if opts.Certificates != nil {
		webPort = tls.NewListener(webPort, opts.Certificates.Config("http/1.1"))
	}
	s.updateHealth()

	group.Go(func() error { return public.Serve(ports.GRPC) })
	group.Go(func() error { return web.Serve(webPort) })
	for wait.For(draining, healthInterval) {
		s.updateHealth()
	}
	s.drain(public, web)
	if err := group.Wait(); !errors.Is(err, http.ErrServerClosed) && !errors.Is(err, grpc.ErrServerStopped) {
		return err
	}
	return nil
}

func (s *server) newGRPCServer() *grpc.Server {
	transport := insecure.NewCredentials()
	if s.opts.Certificates != nil {
		transport = credentials.NewTLS(s.opts.Certificates.Config("h2"))
	}
	public := grpc.NewServer(
		grpc.Creds(countedTransport{transport, s.budget}),
		grpc.StatsHandler(messageCounter{}),
		grpc.InTapHandle(s.authenticate),
		grpc.UnaryInterceptor(s.interceptUnary),
		grpc.StreamInterceptor(s.interceptStream),
		grpc.ForceServerCodecV2(newRawCodec()),
		grpc.MaxRecvMsgSize(maxMessageBytes),
		grpc.MaxHeaderListSize(maxHeaderBytes),
		grpc.StaticStreamWindowSize(streamWindow),
		grpc.StaticConnWindowSize(connectionWindow),
		// A connection that never finishes its handshake would hold up shutdown for two minutes.
		grpc.ConnectionTimeout(handshakeTimeout),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: 5 * time.Second, PermitWithoutStream: true}),
		// Reconnecting makes a client find new replicas. The grace is unlimited, so no stream is cut.
		grpc.KeepaliveParams(keepalive.ServerParameters{MaxConnectionAge: s.opts.MaxConnectionAge}),
		// Workers keep their grown stacks. When all are busy, calls get new goroutines.
		grpc.NumStreamWorkers(uint32(32*runtime.GOMAXPROCS(0))),
	)
	admitting := admittingServer{public, s}
	s.register(admitting)
	grpc_health_v1.RegisterHealthServer(admitting, s.health)
	reflection.Register(admitting)
	return public
}

func (s *server) register(api grpc.ServiceRegistrar) {
	moderatorv1.RegisterModerationServiceServer(api, moderationService{moderator: s.opts.Moderator, maxTextBytes: s.opts.MaxTextBytes})
	moderatorv1.RegisterRuleSetServiceServer(api, ruleSetService{catalog: s.opts.Moderator.Catalog})
	moderatorv1.RegisterAuditServiceServer(api, auditService{log: s.opts.Moderator.Audit})
	moderatorv1.RegisterUserServiceServer(api, userService{moderator: s.opts.Moderator})
	moderatorv1.RegisterAccessServiceServer(api, accessService{})
}

func (s *server) trackConnection(_ net.Conn, state http.ConnState) {
	switch state {
	case http.StateNew:
		s.handlers.Add(1)
	case http.StateClosed, http.StateHijacked:
		s.handlers.Done()
	}
}

func (s *server) drain(public *grpc.Server, web *http.Server) {
	s.health.Shutdown()
	time.Sleep(s.opts.DrainDelay)
	deadline := time.AfterFunc(s.opts.DrainTimeout, func() {
		s.opts.Logger.Warn("cutting off the calls that outlasted --drain-timeout", "timeout", s.opts.DrainTimeout.String())
		_ = web.Close()
		public.Stop()
	})
	defer deadline.Stop()

	var servers sync.WaitGroup
	servers.Go(public.GracefulStop)
	_ = web.Shutdown(context.Background())
	servers.Wait()
}
