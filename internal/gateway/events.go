package gateway

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/moderatord/moderatord/internal/async/wait"
)

// heartbeat is well inside the idle limits of load balancers and clients.
const heartbeat = 10 * time.Second

// events writes server-sent events. A failed write ends the request's context,
// which is how its handler learns of it.
type events struct {
	w http.ResponseWriter
	// named says that each event is named by its type. Anthropic's SDKs drop one that is not.
	named bool

	writing sync.Mutex
	opened  bool
	// count is the number of events so far.
	count int
}

func (e *events) write(format string, args ...any) {
	e.writing.Lock()
	defer e.writing.Unlock()
	if !e.opened {
		e.opened = true
		e.w.Header().Set("Content-Type", "text/event-stream; charset=utf-8")
		e.w.Header().Set("Cache-Control", "no-cache")
		e.w.Header().Set("X-Accel-Buffering", "no")
	}
	fmt.Fprintf(e.w, format, args...)
	_ = http.NewResponseController(e.w).Flush()
}

func (e *events) send(data *node) {
	e.count++
	if e.named {
		e.write("event: %s\ndata: %s\n\n", data.Get("type").Str(), data.Encode())
	} else {
		e.write("data: %s\n\n", data.Encode())
	}
}

// keepAlive sends comments, for the times when text is held back, until stop returns.
func (e *events) keepAlive() (stop func()) {
	streaming, cancel := context.WithCancel(context.Background())
	var beating sync.WaitGroup
	beating.Go(func() {
		for wait.For(streaming, heartbeat) {
			e.write(": keep-alive\n\n")
		}
	})
	return func() {
		cancel()
		beating.Wait()
	}
}
