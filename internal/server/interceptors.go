package server

import (
	"context"
	"errors"
	"net/http"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"

	moderatorv1 "github.com/moderatord/moderatord/gen/moderator/v1"
	"github.com/moderatord/moderatord/internal/async/panics"
	"github.com/moderatord/moderatord/internal/server/auth"
)

// interceptUnary wraps every unary call, from gRPC and from HTTP, once it has been admitted.
func (s *server) interceptUnary(ctx context.Context, request any, info *grpc.UnaryServerInfo, next grpc.UnaryHandler) (_ any, err error) {
	defer s.finish(info.FullMethod, &err)
	return next(ctx, request)
}

// interceptStream ends a stream when its context does, its key is revoked or, if it would
// never finish by itself, shutdown begins. A handler that is blocked in a send or a
// receive wakes only once the call has ended, so it runs in a goroutine of its own.
func (s *server) interceptStream(service any, stream grpc.ServerStream, info *grpc.StreamServerInfo, next grpc.StreamHandler) error {
	ctx, cancel := context.WithCancelCause(stream.Context())
	defer cancel(nil)
	id, _ := ctx.Value(identityKey{}).(auth.Identity)
	defer id.OnRevoked(cancel)()
	if info.FullMethod != moderatorv1.ModerationService_CheckOutputStream_FullMethodName {
		defer context.AfterFunc(s.draining, func() { cancel(errShuttingDown) })()
	}

	handle := func() (err error) {
		defer s.finish(info.FullMethod, &err)
		return next(service, contextStream{stream, ctx})
	}
	handled := make(chan error, 1)
	s.handlers.Go(func() { handled <- handle() })
	select {
	case err := <-handled:
		if ctx.Err() == nil {
			return err
		}
	case <-ctx.Done():
		if errors.Is(context.Cause(ctx), ctx.Err()) {
			return <-handled // the caller has ended the call, which wakes the handler
		}
	}
	return toStatus(context.Cause(ctx)).Err()
}

// finish turns a handler's error or panic into a status. It must be deferred.
func (s *server) finish(method string, err *error) {
	if value := recover(); value == http.ErrAbortHandler { //nolint:errorlint // net/http compares it so
		panic(value)
	} else if value != nil {
		caught := panics.Describe(value)
		s.log.Error("a call panicked", "method", method, "cause", caught.Cause, "stack", caught.Stack)
		*err = errInternal
	}
	if *err == nil {
		return
	}
	mapped := toStatus(*err)
	if mapped.Code() == codes.Internal {
		s.log.Error("a call failed", "method", method, "error", *err)
	}
	*err = mapped.Err()
}

// contextStream gives a stream another context.
type contextStream struct {
	grpc.ServerStream
	ctx context.Context
}

func (s contextStream) Context() context.Context { return s.ctx }
