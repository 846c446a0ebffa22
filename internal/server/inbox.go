package server

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/encoding"
	protocodec "google.golang.org/grpc/encoding/proto"
	"google.golang.org/grpc/mem"
	"google.golang.org/grpc/status"

	"github.com/moderatord/moderatord/internal/access"
)

const (
	// maxPublicRequestBytes is for calls that need no key. It fits a service's name.
	maxPublicRequestBytes = 1 << 10
	// streamIdleTimeout allows for a model that thinks long before its next word.
	streamIdleTimeout = 15 * time.Minute
)

var (
	requestCodec = deferringCodec{encoding.GetCodecV2(protocodec.Name)}

	errTooSlow    = refuse(codes.DeadlineExceeded, reasonRequestTimeout, "the request did not arrive in time; send it without pausing")
	errBadFraming = refuse(codes.InvalidArgument, reasonMalformedRequest,
		"the call's messages are cut short, badly compressed or wrong in number")
)

// wire is grpc-go's stream below its codec. grpc-go has one size limit for all
// calls, and reads a whole message before any hook sees its size. Reading here
// lets a message be refused by its length prefix. These methods are outside
// grpc-go's stable API: if an upgrade drops one, every call and test fails.
type wire interface {
	ReadMessageHeader(header []byte) error
	Read(n int) (mem.BufferSlice, error)
	RecvCompress() string
	WriteStatus(*status.Status) error
}

func wireOf(ctx context.Context) (wire, error) {
	w, ok := grpc.ServerTransportStreamFromContext(ctx).(wire)
	if !ok {
		return nil, refuse(codes.Internal, reasonInternal, "this build's grpc-go is not supported; build with the version in go.mod")
	}
	return w, nil
}

// inbox reads a call's messages, and counts their bytes first.
type inbox struct {
	wire    wire
	call    *access.Call
	limit   int
	timeout time.Duration
}

// receiveOnly reads the request of a call that has exactly one.
func (in inbox) receiveOnly(request any) error {
	defer in.endAfter(in.timeout).Stop()
	var prefix [5]byte
	_, err := in.receive(prefix[:], request)
	if err == nil {
		err = in.wire.ReadMessageHeader(prefix[:])
		if errors.Is(err, io.EOF) {
			return nil
		}
	}
	if err == nil || errors.Is(err, io.EOF) {
		err = errBadFraming
	}
	return toStatus(err).Err()
}

func (in inbox) endAfter(timeout time.Duration) *time.Timer {
	w := in.wire
	return time.AfterFunc(timeout, func() { _ = w.WriteStatus(toStatus(errTooSlow)) })
}

// receive returns the bytes that it has made the call hold, or io.EOF.
func (in inbox) receive(prefix []byte, request any) (held int, err error) {
	if err := in.wire.ReadMessageHeader(prefix); err != nil {
		return 0, cutShort(err, io.ErrUnexpectedEOF)
	}
	size := int64(binary.BigEndian.Uint32(prefix[1:]))
	if size > int64(in.limit) {
		return 0, requestTooLarge("the request", size, in.limit)
	}
	if err := in.call.Hold(int(size)); err != nil {
		return 0, err
	}
	data, err := in.wire.Read(int(size))
	if err != nil {
		return 0, cutShort(cutShort(err, io.EOF), io.ErrUnexpectedEOF)
	}
	defer data.Free()
	message := data
	if compressed := prefix[0] != 0; compressed {
		message, err = in.inflate(data)
		if err != nil {
			return 0, err
		}
		_ = in.call.Hold(-int(size)) // giving back cannot fail
	}
	return in.parse(message, request)
}

func (in inbox) parse(message mem.BufferSlice, request any) (held int, err error) {
	if ours, ok := apiMessage(request); ok && message.Len() > uncountedBytes {
		// The codec would make this copy otherwise.
		whole := message.MaterializeToBuffer(mem.DefaultBufferPool())
		defer whole.Free()
		message = mem.BufferSlice{whole}
		held, err = holdItems(in.call, wireItems(ours.Descriptor(), whole.ReadOnlyData()))
		if err != nil {
			return 0, err
		}
	}
	if requestCodec.Unmarshal(message, request) != nil {
		return 0, errBadFraming
	}
	return held + message.Len(), nil
}

func cutShort(err, end error) error {
	if errors.Is(err, end) {
		return errBadFraming
	}
	return err
}

func (in inbox) inflate(data mem.BufferSlice) (mem.BufferSlice, error) {
	compressor := encoding.GetCompressor(in.wire.RecvCompress())
	if compressor == nil {
		return nil, errBadFraming
	}
	compressed := data.Reader()
	defer compressed.Close()
	plain, err := compressor.Decompress(compressed)
	if err != nil {
		return nil, errBadFraming
	}
	message, err := readCounted(in.call, plain, in.limit)
	return mem.BufferSlice{mem.SliceBuffer(message)}, err
}

// readCounted reads a request whose size is not known beforehand.
func readCounted(call *access.Call, from io.Reader, limit int) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(countedReader{from, call}, int64(limit)+1))
	if err != nil {
		return nil, unreadable(err)
	}
	if len(content) > limit {
		return nil, requestTooLarge("the request so far", int64(len(content)), limit)
	}
	return content, nil
}

func unreadable(err error) error {
	switch {
	case errors.Is(err, access.ErrOverloaded):
		return err
	case errors.Is(err, os.ErrDeadlineExceeded):
		return errTooSlow
	}
	return refuse(codes.InvalidArgument, reasonMalformedRequest, "the body could not be read to its end")
}

type countedReader struct {
	io.Reader
	call *access.Call
}

func (r countedReader) Read(into []byte) (int, error) {
	n, err := r.Reader.Read(into)
	return n, cmp.Or(r.call.Hold(n), err)
}

// requestTooLarge has the code that gRPC itself uses for this limit.
func requestTooLarge(what string, size int64, limit int) error {
	r := tooLarge(reasonRequestTooLarge, what, int(size), limit, "send less history or fewer inline images")
	r.code = codes.ResourceExhausted
	return r
}

type admittedStream struct {
	grpc.ServerStream
	in inbox
	// many says that the client may send more than one message.
	many, started bool
	prefix        [5]byte
}

func (s *admittedStream) RecvMsg(request any) error {
	if !s.many {
		return s.in.receiveOnly(request)
	}
	defer s.in.endAfter(streamIdleTimeout).Stop()
	held, err := s.in.receive(s.prefix[:], request)
	if err != nil || !s.started {
		s.started = true
		return err
	}
	// Of the messages after the first, only the text is kept.
	if piece, ok := request.(interface{ GetText() string }); ok {
		held -= len(piece.GetText())
	}
	return s.in.call.Hold(-held)
}
