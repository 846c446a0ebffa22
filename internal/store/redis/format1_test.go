package redis

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	goredis "github.com/redis/go-redis/v9"

	"github.com/moderatord/moderatord/internal/store"
	"github.com/moderatord/moderatord/internal/store/redistest"
	"github.com/moderatord/moderatord/internal/store/storetest"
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
			storetest.Is(t, s.client.XAdd(ctx, args).Err(), nil)
			want = append(want, entry)
		}
	}
	write(1500)
	// A copy has begun when the entry is deleted, and again when the writer goes on.
	step := func() {
		storetest.Equal(t, storetest.Must(copyFormat1Script.Run(ctx, s.client, s.format1Keys(stream)).Bool()), false)
	}
	step()
	storetest.Is(t, s.Delete(ctx, stream, []store.Position{want[7].Position}), nil)
	step()
	write(600)
	storetest.Is(t, s.Scrub(ctx, []store.Stream{stream}), nil)
	write(1)

	storetest.Equal(t, strings.Contains(s.client.Dump(ctx, s.streamKey(stream)).Val(), "<7>"), false)
	storetest.Equal(t, s.client.TTL(ctx, s.streamKey(stream)).Val(), -1)
	storetest.Is(t, s.Trim(ctx, stream, want[2].Position), nil)
	found := storetest.Must(s.Read(ctx, []store.Range{{Stream: stream, Max: store.MaxPosition, Limit: 5000}}))
	storetest.Equal(t, found[0], slices.Delete(want, 7, 8)[2:])
}
