package server

import (
	"bytes"
	"context"
	"io"
	"runtime"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/encoding/gzip"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/moderator/access"
	"github.com/moderatord/moderatord/internal/server/admission"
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
func receiveRequest(ctx context.Context, p policy, timeout time.Duration, receive func(any) error, request any) error {
	arriving, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer time.AfterFunc(timeout, func() { cancel(errTooSlow) }).Stop()
	done := connectionOf(ctx).ReceiveRequest(p.need != access.Public, cancel)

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
	_, err := raw.parse(ctx, p, request)
	return err
}

type admittedStream struct {
	grpc.ServerStream
	// cancel ends the call, through interceptStream.
	cancel  context.CancelCauseFunc
	policy  policy
	timeout time.Duration
	started bool
}

func (s *admittedStream) RecvMsg(request any) error {
	ctx := s.Context()
	if !s.started {
		s.started = true
		return receiveRequest(ctx, s.policy, s.timeout, s.ServerStream.RecvMsg, request)
	}
	defer time.AfterFunc(s.timeout, func() { s.cancel(errTooSlow) }).Stop()
	defer connectionOf(ctx).ReceivePiece()()
	var raw rawRequest
	if err := s.ServerStream.RecvMsg(&raw); err != nil {
		return err
	}
	reserved, err := raw.parse(ctx, s.policy, request)
	if err != nil {
		return err
	}
	// Of the messages after the first, only the text is kept.
	if piece, ok := request.(interface{ GetText() string }); ok {
		reserved -= len(piece.GetText())
	}
	return decision.Reserve(ctx, -reserved)
}

// queuedGzip inflates one large message for each processor at a time. A few kilobytes can
// become megabytes, which are not counted until the message is whole.
type queuedGzip struct {
	encoding.Compressor
	running chan struct{}
}

func (g queuedGzip) Decompress(compressed io.Reader) (io.Reader, error) {
	plain, err := g.Compressor.Decompress(compressed)
	if err != nil {
		return nil, err
	}
	message, err := io.ReadAll(io.LimitReader(plain, admission.SmallBytes))
	if err != nil || len(message) < admission.SmallBytes {
		return bytes.NewReader(message), err
	}
	g.running <- struct{}{}
	defer func() { <-g.running }()
	message, err = io.ReadAll(io.LimitReader(io.MultiReader(bytes.NewReader(message), plain), maxMessageBytes+1))
	return bytes.NewReader(message), err
}

// gRPC keeps its compressors in a global, which may be set only at start-up.
func init() {
	encoding.RegisterCompressor(queuedGzip{encoding.GetCompressor(gzip.Name), make(chan struct{}, runtime.GOMAXPROCS(0))})
}
