package server

import (
	"context"
	"time"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"google.golang.org/grpc"
	"google.golang.org/grpc/status"
)

// observeUnary and observeStream are outermost, so they see the code that the caller gets.
func (s *server) observeUnary(ctx context.Context, request any, info *grpc.UnaryServerInfo, next grpc.UnaryHandler) (any, error) {
	start := time.Now()
	ctx, call := s.opts.Tracer.StartCall(ctx, info.FullMethod)
	response, err := s.interceptUnary(ctx, request, info, next)
	code := status.Code(err)
	call.End(code)
	s.opts.Metrics.Unary(info.FullMethod, code, time.Since(start))
	return response, err
}

func (s *server) observeStream(service any, stream grpc.ServerStream, info *grpc.StreamServerInfo, next grpc.StreamHandler) error {
	ctx, call := s.opts.Tracer.StartCall(stream.Context(), info.FullMethod)
	err := next(service, contextStream{stream, ctx})
	code := status.Code(err)
	call.End(code)
	s.opts.Metrics.Call(info.FullMethod, code)
	return err
}

// forwardTraceHeaders gives the W3C headers the names that they have in gRPC.
func forwardTraceHeaders(header string) (string, bool) {
	if header == "Traceparent" || header == "Tracestate" {
		return header, true
	}
	return runtime.DefaultHeaderMatcher(header)
}
