package server

import (
	"context"
	"crypto/tls"
	"net"
	"slices"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/stats"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/moderator/access"
	"github.com/moderatord/moderatord/internal/server/admission"
)

const (
	// maxHeaderBytes replaces gRPC's 16 MiB and net/http's 1 MiB, which a caller with no key could fill.
	maxHeaderBytes = 64 << 10
	// streamWindow is what a client may send before the server reads the call.
	// Left alone, gRPC grows it to 16 MiB for each call.
	streamWindow     = 64 << 10
	connectionWindow = 4 << 20
	// maxMessageBytes is where gRPC itself refuses a message, with no reason in the
	// status. It is above MaxRequestBytes, so that most oversized requests get ours.
	maxMessageBytes = 2 * MaxRequestBytes
)

// countedTransport makes each connection an admission.Conn, which its calls find with connectionOf.
type countedTransport struct {
	credentials.TransportCredentials
	budget *admission.Budget
}

type connection struct {
	credentials.AuthInfo
	*admission.Conn
}

func (t countedTransport) ServerHandshake(raw net.Conn) (net.Conn, credentials.AuthInfo, error) {
	conn, info, err := t.TransportCredentials.ServerHandshake(raw)
	if err != nil {
		return nil, nil, err
	}
	counted := t.budget.NewConn(conn, maxMessageBytes)
	return counted, connection{info, counted}, nil
}

func connectionOf(ctx context.Context) connection {
	from, _ := peer.FromContext(ctx)
	return from.AuthInfo.(connection)
}

func (c connection) tlsState() *tls.ConnectionState {
	if info, ok := c.AuthInfo.(credentials.TLSInfo); ok {
		return &info.State
	}
	return nil
}

// messageCounter tells a connection of each whole message. No other hook knows its size before decompression.
type messageCounter struct{}

func (messageCounter) TagConn(ctx context.Context, _ *stats.ConnTagInfo) context.Context { return ctx }
func (messageCounter) TagRPC(ctx context.Context, _ *stats.RPCTagInfo) context.Context   { return ctx }
func (messageCounter) HandleConn(context.Context, stats.ConnStats)                       {}

func (messageCounter) HandleRPC(ctx context.Context, event stats.RPCStats) {
	if message, ok := event.(*stats.InPayload); ok {
		connectionOf(ctx).Received(message.WireLength)
	}
}

// refused counts a refusal that no interceptor will see.
func (s *server) refused(method string, err error) error {
	refusal := toStatus(err)
	if _, known := permissions[method]; known {
		s.opts.Metrics.Call(method, refusal.Code())
	}
	return fitTrailers(refusal.Err())
}

func (s *server) admit(need access.Permission, class admission.Class) (*admission.Call, error) {
	if need == access.Public {
		return s.healthBudget.Admit(class)
	}
	return s.budget.Admit(class)
}

// admittingServer admits unary calls. An interceptor would come too late: after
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
	need := permissions[method]
	return func(
		service any, ctx context.Context, receive func(any) error, intercept grpc.UnaryServerInterceptor, //nolint:revive // gRPC's order
	) (any, error) {
		call, err := s.admit(need, admission.Fast)
		if err != nil {
			return nil, s.refused(method, err)
		}
		defer call.Release()
		ctx = decision.WithCapacity(ctx, call)
		response, err := next(service, ctx, func(request any) error {
			if err := receiveRequest(ctx, need, s.opts.TransferTimeout, receive, request); err != nil {
				return s.refused(method, err)
			}
			return nil
		}, intercept)
		return response, fitTrailers(err)
	}
}
