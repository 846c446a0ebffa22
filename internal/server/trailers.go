package server

import (
	"fmt"
	"strings"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	spb "google.golang.org/genproto/googleapis/rpc/status"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
)

// trailerBudget leaves room for the other trailers in the 8 KiB that gRPC's
// Python and Java clients accept. Past that they lose the status altogether.
const trailerBudget = 7000

// fitTrailers shortens a long gRPC error to whole lines. HTTP has no such limit.
func fitTrailers(err error) error {
	if err == nil {
		return nil
	}
	whole := status.Convert(err)
	message, short := whole.Message(), whole.Proto()
	if fittingBytes(message, trailerBudget-proto.Size(&spb.Status{Details: short.GetDetails()})*4/3) == len(message) {
		return err
	}
	// The explanation repeats the message, so it goes first.
	for i, detail := range whole.Details() {
		if info, ok := detail.(*errdetails.ErrorInfo); ok {
			delete(info.GetMetadata(), "explanation")
			_ = short.Details[i].MarshalFrom(info) // it was encoded before
		}
	}
	kept := message[:fittingBytes(message, trailerBudget)]
	if kept == message {
		return status.ErrorProto(short)
	}
	// A heading alone would say nothing, so a long second line is cut instead.
	if strings.Count(kept, "\n") > 1 {
		kept = kept[:strings.LastIndexByte(kept, '\n')]
	} else {
		kept = strings.ToValidUTF8(kept, "") + "…"
	}
	short.Message = kept
	if left := strings.Count(message, "\n") - strings.Count(kept, "\n"); left > 0 {
		short.Message += fmt.Sprintf("\nand %d more, which a gRPC error has no room for; `moderatord rules test` and the HTTP API list them",
			left)
	}
	return status.ErrorProto(short)
}

// fittingBytes counts each byte twice: percent-encoded in grpc-message, and as
// base64 in grpc-status-details-bin.
func fittingBytes(message string, budget int) int {
	escaped := 0
	for i := range len(message) {
		escaped++
		if c := message[i]; c < ' ' || c > '~' || c == '%' {
			escaped += 2
		}
		if escaped+i*4/3 > budget {
			return i
		}
	}
	return len(message)
}
