package admission

import (
	"context"
	"errors"
	"math/rand/v2"
	"net"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

const gibibyte = 1 << 30

// fill admits calls of one size until the budget refuses.
func fill(b *Budget, class Class, bytes int) (admitted int) {
	for ; ; admitted++ {
		call, err := b.Admit(class)
		if err != nil {
			return admitted
		}
		if call.Reserve(bytes) != nil {
			call.Release()
			return admitted
		}
	}
}

func TestSlowAndLargeCallsStarveNoOthers(t *testing.T) {
	const photo = 8 << 20 // 3 MB in base64, and a copy
	b := NewBudget(gibibyte)
	judged, _ := b.Admit(Fast)
	for _, step := range []struct {
		class        Class
		bytes, least int
	}{{Chat, photo, 40}, {Fast, photo, 7}, {Chat, 100, 400}, {Slow, 100, 400}, {Fast, 100, 400}} {
		if err := judged.BeginWait(t.Context()); err != nil {
			t.Errorf("a judge could not be asked before %+v", step)
		}
		if got := fill(b, step.class, step.bytes); got < step.least {
			t.Errorf("%d were admitted of %+v", got, step)
		}
	}
	if judged.BeginWait(t.Context()) == nil {
		t.Error("a judged check took the fast ones' share")
	}
	if got := fill(NewBudget(4*gibibyte), Chat, photo); got < 160 {
		t.Errorf("four times the memory holds %d chats", got)
	}
}

func TestBudgetCountsExactlyWhatCallsHold(t *testing.T) {
	random, b, calls := rand.New(rand.NewPCG(1, 1)), NewBudget(16*CallBytes), make([]*Call, 10)
	for range 10_000 {
		switch i := random.IntN(len(calls)); {
		case calls[i] == nil:
			calls[i], _ = b.Admit(Class(random.IntN(3)))
		case random.IntN(4) == 0:
			calls[i].Release()
			_ = calls[i].Reserve(CallBytes)
			calls[i] = nil
		default:
			_ = calls[i].Reserve(random.IntN(4*CallBytes) - CallBytes)
		}
		var held int64
		for _, call := range calls {
			if call != nil {
				held += weight(call.reserved)
			}
		}
		if used := b.used.Load(); used != held || used > b.size {
			t.Fatalf("the budget counts %d of %d, and calls hold %d", used, b.size, held)
		}
	}
}

func TestLongSearchesQueueAndHoldUpNoShortOnes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		call, _ := NewBudget(gibibyte).Admit(Fast)
		expectSearch := func(bytes int, want bool) {
			t.Helper()
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			_, end, err := call.BeginSearch(ctx, bytes)
			if (err == nil) != want {
				t.Fatalf("%d bytes: %v, want a search = %v", bytes, err, want)
			}
			if want {
				end()
			}
		}
		searching, end, _ := call.BeginSearch(t.Context(), 16<<20)
		expectSearch(SmallBytes+1, false)
		expectSearch(SmallBytes, true)
		_ = call.BeginWait(searching)
		expectSearch(16<<20, true)
		end()
		expectSearch(16<<20, true)
	})
}

// endless fills every read.
type endless struct{ net.Conn }

func (endless) Read(into []byte) (int, error) { return len(into), nil }

// receive waits for a request as the server does, until it is refused or ended.
func receive(t *testing.T, conn *Conn, authenticated bool) (_ context.Context, end func()) {
	ctx, refuse := context.WithCancelCause(t.Context())
	end = sync.OnceFunc(conn.ReceiveRequest(authenticated, refuse))
	context.AfterFunc(ctx, end)
	return ctx, end
}

func TestUnfinishedMessagesAreCharged(t *testing.T) {
	const mebibyte = 1 << 20
	b, buffer := NewBudget(64*mebibyte), make([]byte, mebibyte)
	conn := b.NewConn(endless{}, mebibyte)
	idle := conn.ReceivePiece()
	var calls []context.Context
	var ends []func()
	for range 100 {
		ctx, end := receive(t, conn, true)
		calls, ends = append(calls, ctx), append(ends, end)
	}
	if used := b.used.Load(); used != 0 {
		t.Errorf("silent senders hold %d bytes", used)
	}
	for range 17 {
		if _, err := conn.Read(buffer); err != nil {
			t.Fatal(err)
		}
	}
	if calls[0].Err() != nil || !errors.Is(context.Cause(calls[7]), ErrOverloaded) {
		t.Error("want the oldest request kept, and all refused that could overfill half the budget")
	}
	for _, end := range ends {
		end()
	}
	if _, err := conn.Read(buffer[:1]); err != nil || b.used.Load() > Copies {
		t.Errorf("with only an idle stream left: %v, and %d bytes held", err, b.used.Load())
	}
	idle()

	stranger := b.NewConn(endless{}, mebibyte)
	ctx, _ := receive(t, stranger, false)
	_, _ = stranger.Read(buffer)
	if ctx.Err() == nil || b.used.Load() != 0 {
		t.Error("a caller with no key drew on the budget")
	}

	streams := b.NewConn(endless{}, 64*mebibyte)
	defer streams.ReceivePiece()()
	_, end := receive(t, streams, true)
	end()
	var err error
	for range 32 {
		_, err = streams.Read(buffer)
	}
	if !errors.Is(err, ErrOverloaded) {
		t.Errorf("a stream's piece outgrew the budget: %v", err)
	}
}
