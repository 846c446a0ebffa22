package server

import (
	"bytes"
	"context"
	"io"
	"iter"
	"runtime"
	"unicode/utf8"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/encoding/gzip"
	protocodec "google.golang.org/grpc/encoding/proto"
	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	moderatorv1 "github.com/moderatord/moderatord/gen/moderator/v1"
	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/moderator/access"
	"github.com/moderatord/moderatord/internal/server/admission"
)

// rawRequest is a message as it arrived. It is parsed outside the codec, because
// it has to be counted first, and gRPC turns a codec's error into a bare INTERNAL.
type rawRequest struct{ data mem.BufferSlice }

// rawCodec receives rawRequests, and sends protos.
type rawCodec struct{ encoding.CodecV2 }

func newRawCodec() rawCodec { return rawCodec{encoding.GetCodecV2(protocodec.Name)} }

func (rawCodec) Unmarshal(data mem.BufferSlice, into any) error {
	data.Ref()
	into.(*rawRequest).data = data
	return nil
}

// parse returns the bytes that it has reserved for the request.
func (raw rawRequest) parse(ctx context.Context, need access.Permission, request any) (reserved int, err error) {
	size, limit := raw.data.Len(), MaxRequestBytes
	if need == access.Public {
		limit = maxPublicRequestBytes
	}
	if size > limit {
		return 0, requestTooLarge("the request", size, limit)
	}
	if err := decision.Reserve(ctx, admission.Copies*size); err != nil {
		return 0, err
	}
	wire, message := raw.data.Materialize(), request.(proto.Message)
	raw.data.Free() // after a refusal, the collector takes it
	if size > uncountedBytes {
		reserved, err = reserveItems(ctx, wireItems(message.ProtoReflect().Descriptor(), wire))
		if err != nil {
			return 0, err
		}
	}
	return admission.Copies*size + reserved, unmarshalStrictly(wire, message)
}

// unmarshalStrictly also refuses a field that this server's API lacks, since its text would go unchecked.
func unmarshalStrictly(wire []byte, request proto.Message) error {
	err := proto.Unmarshal(wire, request)
	descriptor := request.ProtoReflect().Descriptor()
	if err == nil && (len(request.ProtoReflect().GetUnknown()) == 0 ||
		descriptor.ParentFile().Package() != moderatorv1.File_moderator_v1_decision_proto.Package()) {
		return nil
	}
	if fault := findWireFault(descriptor, wire, ""); fault != nil {
		return fault
	}
	return refuse(codes.InvalidArgument, reasonMalformedRequest,
		"the request is not a valid %s; generate the client from this server's protos", descriptor.Name())
}

// findWireFault recurses no deeper than the request types nest.
func findWireFault(message protoreflect.MessageDescriptor, wire []byte, prefix string) error {
	for number, value := range wireFields(wire) {
		field := message.Fields().ByNumber(number)
		if field == nil {
			return refuse(codes.InvalidArgument, reasonMalformedRequest,
				"%s has no field number %d; generate the client from this server's protos", message.Name(), int(number))
		}
		name := prefix + string(field.Name())
		if field.Kind() == protoreflect.StringKind && !utf8.Valid(value) {
			return invalidUTF8(name, value)
		}
		if field.Kind() == protoreflect.MessageKind {
			if err := findWireFault(field.Message(), value, name+"."); err != nil {
				return err
			}
		}
	}
	return nil
}

// wireFields yields a message's fields up to any fault, each with its content if it is a string or a message.
func wireFields(wire []byte) iter.Seq2[protowire.Number, []byte] {
	return func(yield func(protowire.Number, []byte) bool) {
		for len(wire) > 0 {
			number, kind, size := protowire.ConsumeField(wire)
			var value []byte
			if size > 0 && kind == protowire.BytesType {
				_, _, tagSize := protowire.ConsumeTag(wire)
				value, _ = protowire.ConsumeBytes(wire[tagSize:])
			}
			if size < 0 || !yield(number, value) {
				return
			}
			wire = wire[size:]
		}
	}
}

func invalidUTF8(what string, text []byte) error {
	offset := 0
	for offset < len(text) {
		r, size := utf8.DecodeRune(text[offset:])
		if r == utf8.RuneError && size == 1 {
			break
		}
		offset += size
	}
	return refuse(codes.InvalidArgument, reasonInvalidUTF8,
		"%s is not valid UTF-8 at byte %d; encode it as UTF-8, and do not cut it inside a character", what, offset)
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
