package admission

import (
	"container/list"
	"context"
	"net"
	"sync"
)

const (
	// framingBytes is more than the headers and frames around a message usually take.
	framingBytes = 512
	// strayBytes is more than a client still sends of a message after its refusal.
	strayBytes = 8 << 20
)

// Conn charges a budget for the gRPC messages that are still arriving.
//
// grpc-go tells a message's size only when it has all of it, so the bytes are counted
// as the connection reads them, until they turn up as a message. Which call they are
// for is unknown. When they no longer fit, the connection's newest calls are refused.
type Conn struct {
	net.Conn
	budget     *Budget
	maxMessage int64

	mu sync.Mutex
	// ended is signalled when the receive of a request ends.
	ended sync.Cond
	// buffered estimates the bytes of unfinished messages, and charged is what the budget has of them.
	buffered, charged int64
	// requests and pieces count the receives in progress: of a call's first message, and of later ones.
	requests, pieces int64
	// refusable has the cancel function of each such request, oldest first.
	refusable list.List
	// authenticated is false until a call brings a valid key. Until then, the connection gets none of the budget.
	authenticated bool
}

// NewConn wraps a connection whose messages have up to maxMessage bytes.
func (b *Budget) NewConn(conn net.Conn, maxMessage int64) *Conn {
	c := &Conn{Conn: conn, budget: b, maxMessage: maxMessage}
	c.ended.L = &c.mu
	return c
}

// ReceiveRequest counts the wait for a call's first message, until done is called.
// On overload, refuse is called with ErrOverloaded, and must end the receive.
func (c *Conn) ReceiveRequest(authenticated bool, refuse context.CancelCauseFunc) (done func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.authenticated = c.authenticated || authenticated
	c.requests++
	entry := c.refusable.PushBack(refuse)
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.requests--
		c.refusable.Remove(entry)
		// What was sent for a refused or cancelled call never turns up as a message.
		c.buffered = min(c.buffered, c.requests*c.maxMessage+c.pieces*SmallBytes)
		_ = c.settle() // Read deals with overload
		c.ended.Broadcast()
	}
}

// ReceivePiece counts the wait for a later message of a stream, until done is called.
// Such a wait is nearly always idle, so it is not refused for other calls' bytes.
func (c *Conn) ReceivePiece() (done func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.pieces++
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.pieces--
		_ = c.settle() // Read deals with overload
	}
}

// Received says that a whole message has arrived, and is its call's to count from now on.
func (c *Conn) Received(wireBytes int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.buffered = max(0, c.buffered-int64(wireBytes+wireBytes/256+framingBytes))
}

func (c *Conn) Read(into []byte) (int, error) {
	n, err := c.Conn.Read(into)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.buffered += int64(n)
	if c.settle() == nil {
		return n, err
	}
	if c.requests == 0 && c.buffered > strayBytes {
		return 0, ErrOverloaded // only streams are left to blame, so the connection ends
	}
	// Freeing half at once lets the oldest requests finish, and small ones pass meanwhile.
	for int64(c.refusable.Len()) > c.charged/2/(Copies*c.maxMessage) {
		c.refusable.Remove(c.refusable.Back()).(context.CancelCauseFunc)(ErrOverloaded)
	}
	// Until they have ended, whatever is read for them would be kept.
	for c.requests > int64(c.refusable.Len()) {
		c.ended.Wait()
	}
	return n, err
}

// settle brings the charge in line with the estimate.
func (c *Conn) settle() error {
	c.buffered = min(c.buffered, (c.requests+c.pieces)*c.maxMessage)
	charge := Copies * max(0, c.buffered-(c.requests+c.pieces)*SmallBytes)
	if charge > 0 && !c.authenticated {
		return ErrOverloaded
	}
	if err := c.budget.acquire(charge-c.charged, largeCeiling[Fast]); err != nil {
		return err
	}
	c.charged = charge
	return nil
}
