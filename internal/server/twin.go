package server

import (
	"context"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/proto"

	"github.com/moderatord/moderatord/internal/moderator/access"
)

// twinConn is how HTTP requests reach the services. Streams use an in-memory
// gRPC connection. Unary calls go straight into the same interceptors, since a
// round trip through gRPC costs as much as a check.
type twinConn struct {
	*grpc.ClientConn
	intercept grpc.UnaryServerInterceptor
	methods   map[string]boundMethod
}

type boundMethod struct {
	service any
	handler grpc.MethodHandler
}

// RegisterService implements grpc.ServiceRegistrar.
func (c *twinConn) RegisterService(desc *grpc.ServiceDesc, service any) {
	for _, method := range desc.Methods {
		c.methods["/"+desc.ServiceName+"/"+method.MethodName] = boundMethod{service, method.Handler}
	}
}

// Invoke implements grpc.ClientConnInterface.
func (c *twinConn) Invoke(ctx context.Context, name string, request, response any, _ ...grpc.CallOption) error {
	if err := authorize(access.From(ctx), name); err != nil {
		return err
	}
	headers, _ := metadata.FromOutgoingContext(ctx)
	decode := func(into any) error {
		proto.Merge(into.(proto.Message), request.(proto.Message))
		return nil
	}
	method := c.methods[name]
	result, err := method.handler(method.service, metadata.NewIncomingContext(ctx, headers), decode, c.intercept)
	if err == nil {
		proto.Merge(response.(proto.Message), result.(proto.Message))
	}
	return err
}
