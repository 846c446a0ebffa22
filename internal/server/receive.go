package server

import (
	"context"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/moderator/access"
)

const (
	// maxPublicRequestBytes is for calls that need no key. It fits a service's name.
	maxPublicRequestBytes = 1 << 10
	// streamIdleTimeout allows for a model that thinks long before its next word.
	streamIdleTimeout = 15 * time.Minute
)

var errTooSlow = refuse(codes.DeadlineExceeded, reasonRequestTimeout, "the request did not arrive in time; send it without pausing")

// receiveRequest reads and parses a call's first message. Only the end of a call
// interrupts gRPC's receive, so it gets a goroutine, which a refusal leaves behind.
func receiveRequest(ctx context.Context, need access.Permission, timeout time.Duration, receive func(any) error, request any) error {
	arriving, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer time.AfterFunc(timeout, func() { cancel(errTooSlow) }).Stop()
	done := connectionOf(ctx).ReceiveRequest(need != access.Public, cancel)

	var raw rawRequest
	received := make(chan error, 1)
	go func() {
		defer done()
		received <- receive(&raw)
	}()
	select {
	case <-arriving.Done():
		return context.Cause(arriving)
	case err := <-received:
		if err != nil {
			return err
		}
	}
	_, err := raw.parse(ctx, need, request)
	return err
}

type admittedStream struct {
	grpc.ServerStream
	ctx context.Context
	// cancel ends the call, through interceptStream.
	cancel  context.CancelCauseFunc
	need    access.Permission
	timeout time.Duration
	started bool
}

func (s *admittedStream) Context() context.Context { return s.ctx }

func (s *admittedStream) RecvMsg(request any) error {
	ctx := s.ctx
	if !s.started {
		s.started = true
		return receiveRequest(ctx, s.need, s.timeout, s.ServerStream.RecvMsg, request)
	}
	defer time.AfterFunc(s.timeout, func() { s.cancel(errTooSlow) }).Stop()
	defer connectionOf(ctx).ReceivePiece()()
	var raw rawRequest
	if err := s.ServerStream.RecvMsg(&raw); err != nil {
		return err
	}
	reserved, err := raw.parse(ctx, s.need, request)
	if err != nil {
		return err
	}
	// Of the messages after the first, only the text is kept.
	if piece, ok := request.(interface{ GetText() string }); ok {
		reserved -= len(piece.GetText())
	}
	return decision.Reserve(ctx, -reserved)
}
