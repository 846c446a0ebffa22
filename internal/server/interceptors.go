package server

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	moderatorv1 "github.com/moderatord/moderatord/gen/moderator/v1"
	"github.com/moderatord/moderatord/internal/async/panics"
	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/server/admission"
	"github.com/moderatord/moderatord/internal/server/auth"
)

// interceptUnary wraps every unary call, from gRPC and from HTTP, once it has been admitted.
func (s *server) interceptUnary(ctx context.Context, request any, info *grpc.UnaryServerInfo, next grpc.UnaryHandler) (_ any, err error) {
	start := time.Now()
	ctx, span := s.opts.Tracer.StartCall(ctx, info.FullMethod)
	defer func() {
		span.End(status.Code(err))
		s.opts.Metrics.Unary(info.FullMethod, status.Code(err), time.Since(start))
	}()
	defer s.finish(info.FullMethod, &err)
	return next(ctx, request)
}

// runStream wraps every stream, from gRPC and from HTTP. One that would never
// finish by itself has its context ended when shutdown begins.
func (s *server) runStream(ctx context.Context, method string, run func(context.Context, context.CancelCauseFunc) error) error {
	ctx, span := s.opts.Tracer.StartCall(ctx, method)
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	if method != moderatorv1.ModerationService_CheckOutputStream_FullMethodName {
		defer context.AfterFunc(s.draining, func() { cancel(errShuttingDown) })()
	}
	err := run(ctx, cancel)
	outcome := toStatus(cmp.Or(context.Cause(ctx), err))
	span.End(outcome.Code())
	s.opts.Metrics.Call(method, outcome.Code())
	return outcome.Err()
}

// interceptStream admits a gRPC stream, and ends it when its context does or its key is revoked. A handler
// that is blocked in a send or a receive wakes only once the call has ended, so it runs in a goroutine of its own.
func (s *server) interceptStream(service any, stream grpc.ServerStream, info *grpc.StreamServerInfo, next grpc.StreamHandler) error {
	return fitTrailers(s.runStream(stream.Context(), info.FullMethod, func(ctx context.Context, cancel context.CancelCauseFunc) error {
		need := permissions[info.FullMethod]
		call, err := s.admit(need, admission.Slow)
		if err != nil {
			return err
		}
		defer call.Release()
		id, _ := ctx.Value(identityKey{}).(auth.Identity)
		defer id.OnRevoked(cancel)()
		admitted := &admittedStream{
			ServerStream: stream, ctx: decision.WithCapacity(ctx, call), cancel: cancel, need: need, timeout: s.opts.TransferTimeout,
		}
		if info.IsClientStream {
			admitted.timeout = streamIdleTimeout
		}

		handle := func() (err error) {
			defer s.finish(info.FullMethod, &err)
			return next(service, admitted)
		}
		handled := make(chan error, 1)
		s.handlers.Go(func() { handled <- handle() })
		select {
		case err := <-handled:
			return err
		case <-ctx.Done():
			if errors.Is(context.Cause(ctx), ctx.Err()) {
				return <-handled // the caller has ended the call, which wakes the handler
			}
			return context.Cause(ctx)
		}
	}))
}

// finish turns a handler's error or panic into a status. It must be deferred.
func (s *server) finish(method string, err *error) {
	if value := recover(); value == http.ErrAbortHandler { //nolint:errorlint // net/http compares it so
		panic(value)
	} else if value != nil {
		caught := panics.Describe(value)
		s.opts.Logger.Error("a call panicked", "method", method, "cause", caught.Cause, "stack", caught.Stack)
		*err = errInternal
	}
	if *err == nil {
		return
	}
	mapped := toStatus(*err)
	if mapped.Code() == codes.Internal {
		s.opts.Logger.Error("a call failed", "method", method, "error", *err)
	}
	*err = mapped.Err()
}
