package redis

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	goredis "github.com/redis/go-redis/v9"

	"github.com/moderatord/moderatord/e2e/test"
	"github.com/moderatord/moderatord/internal/store"
	"github.com/moderatord/moderatord/internal/store/redistest"
)

func TestScrubbingFormat1KeepsWhatItsWriterAddsMeanwhile(t *testing.T) {
	s, ctx := open(t, redistest.Start(t, "--rdbcompression", "no").URL()), t.Context()
	stream := store.Stream(store.NewWriter() + "n")
	var want []store.Entry
	write := func(count int) {
		for range count {
			position := 1_800_000_000_000_999_000 + store.Position(len(want))
			entry := store.Entry{Stream: stream, Position: position, Offset: int64(len(want)), Body: fmt.Appendf(nil, "<%d>", len(want))}
			args := &goredis.XAddArgs{Stream: s.streamKey(stream), ID: entryID(position), Values: []any{"o", entry.Offset, "b", entry.Body}}
			test.NoError(t, s.client.XAdd(ctx, args).Err())
			want = append(want, entry)
		}
	}
	write(1500)
	// A copy has begun when the entry is deleted, and again when the writer goes on.
	step := func() {
		test.Equal(t, test.Must(copyFormat1Script.Run(ctx, s.client, s.format1Keys(stream)).Bool()), false)
	}
	step()
	test.NoError(t, s.Delete(ctx, stream, []store.Position{want[7].Position}))
	step()
	write(600)
	test.NoError(t, s.Scrub(ctx, []store.Stream{stream}))
	write(1)

	test.Equal(t, strings.Contains(s.client.Dump(ctx, s.streamKey(stream)).Val(), "<7>"), false)
	test.Equal(t, s.client.TTL(ctx, s.streamKey(stream)).Val(), -1)
	test.NoError(t, s.Trim(ctx, stream, want[2].Position))
	found := test.Must(s.Read(ctx, []store.Range{{Stream: stream, Max: store.MaxPosition, Limit: 5000}}))
	test.Equal(t, found[0], slices.Delete(want, 7, 8)[2:])
}
