package server

import (
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"

	"github.com/moderatord/moderatord/e2e/test"
	pb "github.com/moderatord/moderatord/gen/moderator/v1"
)

func TestJSONItems(t *testing.T) {
	for body, want := range map[string]int{
		`{"a": 1, "b": {"c": 2, "d": 3}}`:            0,
		`{"a": [ ], "b": "[1,2,\"],[3,4]\\", "c":1}`: 0,
		`[{}, {"a": 1, "b": [10, "x"]}, [], true]`:   6,
		`[1,2,3]]]}:::"`:                             3,
		strings.Repeat("[", 100) + "1,2":             101,
	} {
		if got, _ := measureJSON([]byte(body)); got != want {
			t.Errorf("%s: %d items, want %d", body, got, want)
		}
	}
}

func TestManyTinyItemsCountForWhatTheyTakeInMemory(t *testing.T) {
	f := start(t, withBudget(2<<20))
	for _, c := range []struct {
		images          int
		reason, message string
	}{
		{maxItems, reasonRequestTooLarge, "100,001 items, the limit is 100,000"},
		{10_000, reasonOverloaded, "overloaded"},
	} {
		request := &pb.CheckInputRequest{History: []*pb.Message{{Role: "user", Images: make([]string, c.images)}}}
		expectError(t, errorOf(f.CheckInput(t.Context(), request)), codes.ResourceExhausted, c.reason, c.message)
		_, body := f.http("POST /v1/check/input", string(test.Must(JSON.Marshal(request))))
		expectError(t, errorInBody(body), codes.ResourceExhausted, c.reason, c.message)
	}
	test.Must(f.CheckInput(t.Context(), &pb.CheckInputRequest{History: slices.Repeat([]*pb.Message{{Role: "user", Text: "你好"}}, 2000)}))
}
