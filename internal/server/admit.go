package server

import (
	"context"
	"crypto/tls"
	"slices"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/tap"

	"github.com/moderatord/moderatord/internal/access"
)

const (
	// maxHeaderBytes replaces gRPC's 16 MiB and net/http's 1 MiB, which a stranger could fill.
	maxHeaderBytes = 64 << 10
	// streamWindow is what a client may send before the server agrees to read
	// it. Left alone, gRPC grows it to 16 MiB for each call.
	streamWindow     = 64 << 10
	connectionWindow = 4 << 20
)

// admissionOptions make the public gRPC server check and count every call.
func (s *server) admissionOptions() []grpc.ServerOption {
	options := []grpc.ServerOption{
		grpc.InTapHandle(s.checkHeaders),
		grpc.ChainStreamInterceptor(s.admitStream),
		grpc.MaxHeaderListSize(maxHeaderBytes),
		grpc.StaticStreamWindowSize(streamWindow),
		grpc.StaticConnWindowSize(connectionWindow),
	}
	if s.opts.Certificates != nil {
		options = append(options, grpc.Creds(credentials.NewTLS(s.opts.Certificates.Config("h2"))))
	}
	return options
}

// checkHeaders refuses a gRPC call before it has a goroutine or a buffer.
func (s *server) checkHeaders(ctx context.Context, info *tap.Info) (context.Context, error) {
	call := &access.Call{}
	if policies[info.FullMethodName].need == access.Public {
		return access.NewContext(ctx, call), nil
	}
	var err error
	if s.opts.Certificates.Mutual() {
		err = s.opts.Certificates.CheckPeer(connectionState(ctx))
	}
	if err == nil {
		call.Caller, err = s.identify(info)
	}
	if err == nil {
		err = call.Caller.Spend()
	}
	if err != nil {
		return ctx, s.turnAway(info.FullMethodName, err)
	}
	return access.NewContext(ctx, call), nil
}

// turnAway counts a refusal that no interceptor will see.
func (s *server) turnAway(method string, err error) error {
	refused := toStatus(err)
	if _, known := policies[method]; known {
		s.opts.Metrics.Refused(method, refused.Code())
	}
	return fitTrailers(refused.Err())
}

// checkTwinHeaders finds the caller of an HTTP stream, which has been counted already.
func (s *server) checkTwinHeaders(ctx context.Context, info *tap.Info) (context.Context, error) {
	caller, err := s.identify(info)
	if err != nil {
		return ctx, toStatus(err).Err()
	}
	return access.NewContext(ctx, &access.Call{Caller: caller}), nil
}

func (s *server) identify(info *tap.Info) (access.Caller, error) {
	caller, err := s.opts.Keys.Identify(info.Header["authorization"])
	if err != nil {
		return caller, err
	}
	return caller, authorize(caller, info.FullMethodName)
}

func connectionState(ctx context.Context) *tls.ConnectionState {
	if from, ok := peer.FromContext(ctx); ok {
		if info, ok := from.AuthInfo.(credentials.TLSInfo); ok {
			return &info.State
		}
	}
	return nil
}

// admittingServer counts unary calls. An interceptor would come too late: after
// the request has been read.
type admittingServer struct {
	*grpc.Server
	server *server
}

// RegisterService implements grpc.ServiceRegistrar.
func (a admittingServer) RegisterService(desc *grpc.ServiceDesc, service any) {
	admitting := *desc
	admitting.Methods = slices.Clone(desc.Methods)
	for i, method := range desc.Methods {
		admitting.Methods[i].Handler = a.server.admitUnary("/"+desc.ServiceName+"/"+method.MethodName, method.Handler)
	}
	a.Server.RegisterService(&admitting, service)
}

func (s *server) admitUnary(method string, next grpc.MethodHandler) grpc.MethodHandler {
	p := policies[method]
	return func(
		service any, ctx context.Context, _ func(any) error, intercept grpc.UnaryServerInterceptor,
	) (any, error) { //nolint:revive // gRPC's order
		in, err := s.enter(ctx, p)
		if err != nil {
			return nil, s.turnAway(method, err)
		}
		defer in.call.Leave()
		response, err := next(service, ctx, func(request any) error {
			if err := in.receiveOnly(request); err != nil {
				return s.turnAway(method, err)
			}
			return nil
		}, intercept)
		return response, fitTrailers(err)
	}
}

func (s *server) admitStream(service any, stream grpc.ServerStream, info *grpc.StreamServerInfo, next grpc.StreamHandler) error {
	in, err := s.enter(stream.Context(), policies[info.FullMethod])
	if err != nil {
		return err
	}
	defer in.call.Leave()
	return fitTrailers(next(service, &admittedStream{ServerStream: stream, in: in, many: info.IsClientStream}))
}

func (s *server) enter(ctx context.Context, p policy) (inbox, error) {
	in := inbox{call: access.CallFrom(ctx), limit: MaxRequestBytes, timeout: s.opts.TransferTimeout}
	if p.need == access.Public {
		in.limit = maxPublicRequestBytes
	}
	var err error
	in.wire, err = wireOf(ctx)
	if err == nil {
		err = in.call.Enter(s.load, p.lane)
	}
	if err != nil {
		return in, toStatus(err).Err()
	}
	return in, nil
}

// endWhenRevoked also ends a stream that is waiting to send or to receive.
func endWhenRevoked(service any, stream grpc.ServerStream, _ *grpc.StreamServerInfo, next grpc.StreamHandler) error {
	w, err := wireOf(stream.Context())
	if err != nil {
		return toStatus(err).Err()
	}
	defer access.From(stream.Context()).OnRevoked(func() { _ = w.WriteStatus(toStatus(access.ErrRevoked)) })()
	return next(service, stream)
}
