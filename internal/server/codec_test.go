package server

import (
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/moderatord/moderatord/e2e/test"
	pb "github.com/moderatord/moderatord/gen/moderator/v1"
)

func wireField(number protowire.Number, value string) string {
	return string(protowire.AppendString(protowire.AppendTag(nil, number, protowire.BytesType), value))
}

// rawMessage marshals to exactly these bytes.
func rawMessage(wire string) proto.Message {
	message := &emptypb.Empty{}
	message.ProtoReflect().SetUnknown([]byte(wire))
	return message
}

func TestUnreadableRequestsAreExplained(t *testing.T) {
	f := start(t)
	for _, c := range []struct{ wire, reason, message string }{
		{wireField(1, "你好"[:5]), reasonInvalidUTF8, "text is not valid UTF-8 at byte 3"},
		{wireField(1, "a") + wireField(6, wireField(2, "\xff")), reasonInvalidUTF8, "history.text is not valid UTF-8 at byte 0"},
		{wireField(1, "a") + wireField(99, "b"), reasonMalformedRequest, "no field number 99"},
		{wireField(1, "abc")[:3], reasonMalformedRequest, "is not a valid Check"},
		{"\x08\x01", reasonMalformedRequest, "is not a valid Check"}, // a number where the text belongs
	} {
		err := f.conn.Invoke(t.Context(), pb.ModerationService_CheckInput_FullMethodName, rawMessage(c.wire), &pb.CheckInputResponse{})
		expectError(t, err, codes.InvalidArgument, c.reason, c.message)

		stream := test.Must(f.CheckOutputStream(t.Context()))
		test.NoError(t, stream.SendMsg(rawMessage(c.wire)))
		expectError(t, errorOf(stream.Recv()), codes.InvalidArgument, c.reason, c.message)
	}
}

func FuzzNoUnreadableRequestPasses(f *testing.F) {
	f.Add([]byte(wireField(1, "a") + wireField(8, wireField(2, wireField(1, "\xff")))))
	f.Add([]byte(wireField(1, "a")))
	f.Fuzz(func(t *testing.T, wire []byte) {
		var want, got pb.CheckInputRequest
		readable := proto.Unmarshal(wire, &want) == nil && len(want.ProtoReflect().GetUnknown()) == 0
		if err := unmarshalStrictly(wire, &got); (err == nil) != readable || readable && !proto.Equal(&got, &want) {
			t.Errorf("readable = %v, but the request is %v with the error %v", readable, &got, err)
		}
	})
}
