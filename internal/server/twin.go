package server

import (
	"context"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"github.com/moderatord/moderatord/internal/moderator/access"
)

// twinConn is how HTTP requests reach the services: straight through the same
// interceptor, since a round trip through gRPC costs as much as a check.
type twinConn struct {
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
	decode := func(into any) error {
		proto.Merge(into.(proto.Message), request.(proto.Message))
		return nil
	}
	method := c.methods[name]
	result, err := method.handler(method.service, ctx, decode, c.intercept)
	if err == nil {
		proto.Merge(response.(proto.Message), result.(proto.Message))
	}
	return err
}

// NewStream implements grpc.ClientConnInterface. The only stream over HTTP has a handler of its own, serveWatch.
func (*twinConn) NewStream(context.Context, *grpc.StreamDesc, string, ...grpc.CallOption) (grpc.ClientStream, error) {
	return nil, errNoSuchPath
}
