package server

import (
	"context"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/moderatord/moderatord/internal/decision"
)

// An empty turn of history is two bytes on the wire and a hundred times that
// once parsed, so the items of a request's lists are counted before parsing.
const (
	maxItems  = 100_000
	itemBytes = 256
	// uncountedBytes spares most checks the counting.
	uncountedBytes = 1 << 10
)

// reserveItems returns the bytes that it has reserved.
func reserveItems(ctx context.Context, items int) (reserved int, err error) {
	if items > maxItems {
		r := refuse(codes.ResourceExhausted, reasonRequestTooLarge,
			"the request's lists have %d items, the limit is %d; send less history", items, maxItems)
		return 0, r.over(items, maxItems)
	}
	return items * itemBytes, decision.Reserve(ctx, items*itemBytes)
}

// wireItems stops at a fault, as the parser will. It recurses no deeper than the request types nest.
func wireItems(message protoreflect.MessageDescriptor, wire []byte) (items int) {
	for number, value := range wireFields(wire) {
		if field := message.Fields().ByNumber(number); field != nil && value != nil {
			if field.Cardinality() == protoreflect.Repeated {
				items++
			}
			if field.Message() != nil {
				items += wireItems(field.Message(), value)
			}
		}
	}
	return items
}

// measureJSON counts the elements of all arrays, and the deepest nesting. Whatever follows a fault cannot lower them.
func measureJSON(body []byte) (items, deepest int) {
	var inArray [64]bool
	depth, expecting := 0, false
	for i := 0; i < len(body); i++ {
		c := body[i]
		if c <= ' ' {
			continue
		}
		if expecting && c != ']' {
			items++
		}
		switch c {
		case '"':
			for i++; i < len(body) && body[i] != '"'; i++ {
				if body[i] == '\\' {
					i++
				}
			}
		case '[', '{':
			depth++
			deepest = max(deepest, depth)
			if depth < len(inArray) {
				inArray[depth] = c == '['
			}
		case ']', '}':
			depth = max(0, depth-1)
		}
		expecting = c == '[' || c == ',' && (depth >= len(inArray) || inArray[depth])
	}
	return items, deepest
}
