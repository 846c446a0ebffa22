package e2e_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/moderatord/moderatord/e2e"
	"github.com/moderatord/moderatord/e2e/test"
	pb "github.com/moderatord/moderatord/gen/moderator/v1"
	"github.com/moderatord/moderatord/internal/store/redistest"
)

// fillFormat1 writes records as the first release does, from a time in milliseconds
// on. One in 4,000 is the rare user's. Sending as many checks would take far longer.
const fillFormat1 = `
local stream = '0123456789abcdefp'
redis.call('HSET', 'moderatord:{main}:streams', stream, 'token')
for i = 0, ARGV[2] - 1 do
  local user, conversation = i % 50000, i
  if i % 4000 == 0 then
    user, conversation = 'rare', 'rare'
  end
  redis.call('XADD', 'moderatord:{0123456789abcdef}:' .. stream, ARGV[1] .. '-' .. i, 'o', i * 120,
    'b', '{"user":"' .. user .. '","conversation":"' .. conversation .. '","stage":"input","verdict":"allow"}')
end
return 0`

// A page may read a quarter of these records, so it holds all fifty only if it
// skips the rest. BenchmarkRareUser in package audit times that among a million.
func TestFirstPageHoldsARareUserOfTheFirstRelease(t *testing.T) {
	t.Parallel()
	redis := redistest.Start(t)
	redis.Do("eval", fillFormat1, 0, time.Now().Add(-time.Minute).UnixMilli(), 200_000)
	server := e2e.Start(t, "--store", redis.URL())
	for _, request := range []*pb.ListRecordsRequest{{UserId: "rare", PageSize: 100}, {ConversationId: "rare", PageSize: 100}} {
		// The index is built in the background.
		test.Await(t, "one page with all fifty", func() bool {
			time.Sleep(500 * time.Millisecond)
			page := test.Must(server.ListRecords(t.Context(), request))
			return len(page.GetRecords()) == 50 && page.GetNextPageToken() == ""
		})
	}
}

func TestSystemPromptIsLimitedAndIndexedOnce(t *testing.T) {
	t.Parallel()
	server := e2e.Start(t)
	_, err := server.CheckOutput(t.Context(), &pb.CheckOutputRequest{Text: "hello", SystemPrompt: strings.Repeat("Be kind. ", 14<<20/9)})
	if status.Code(err) != codes.InvalidArgument || !strings.Contains(err.Error(), "the limit is 1,048,576") {
		t.Errorf("a prompt of 14 MB gave %v", err)
	}

	var prompt strings.Builder
	for i := 0; prompt.Len() < 30_000; i++ {
		fmt.Fprintf(&prompt, "Never offer coupon %d to a customer of branch %d. ", i, i*7)
	}
	// allocatedEach opens streams, and leaves them open.
	allocatedEach := func(streams int) float64 {
		before := scrapeSeries(t, server)["go_memstats_alloc_bytes_total"]
		for range streams {
			stream := test.Must(server.CheckOutputStream(t.Context()))
			test.NoError(t, stream.Send(&pb.CheckOutputStreamRequest{
				SystemPrompt: prompt.String(), Text: strings.Repeat("The shop opens at nine. ", 10),
			}))
			test.Must(stream.Recv())
		}
		return (scrapeSeries(t, server)["go_memstats_alloc_bytes_total"] - before) / float64(streams)
	}
	first, later := allocatedEach(1), allocatedEach(100)
	t.Logf("the first stream took %.0f bytes, and each later one %.0f", first, later)
	if later > 300_000 {
		t.Error("the streams do not share the prompt's index")
	}
}
