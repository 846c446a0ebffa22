package server

import (
	"fmt"
	"strings"

	"google.golang.org/grpc/status"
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
	message := whole.Message()
	kept := message[:fittingBytes(message)]
	if kept == message {
		return err
	}
	short := whole.Proto()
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
func fittingBytes(message string) int {
	escaped := 0
	for i := range len(message) {
		escaped++
		if c := message[i]; c < ' ' || c > '~' || c == '%' {
			escaped += 2
		}
		if escaped+i*4/3 > trailerBudget {
			return i
		}
	}
	return len(message)
}
