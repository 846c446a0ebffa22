package alert

// An interval opens with the first alert. In it, Burst findings and Burst
// troubles are queued singly, and the rest are folded into a summary, which is
// queued when it ends. While a flood lasts, each interval sends only that.

import (
	"slices"
	"sync"
	"time"

	"github.com/moderatord/moderatord/internal/async/wait"
)

// outbox holds what waits for one target: at most 2*Burst alerts, a queued
// summary, and the summary that is being gathered.
type outbox struct {
	target Target
	wake   chan struct{}

	mu    sync.Mutex
	queue []notice
	// held is the summary that is being gathered.
	held                       *summary
	inInterval                 bool
	findingsLeft, troublesLeft int
	counts                     Counts
}

func (o *outbox) addFinding(f finding) {
	if !o.target.Excerpt {
		f.Excerpt = ""
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.admit(&o.findingsLeft, o.target.Burst) {
		o.push(f)
	} else {
		o.hold().addFinding(f)
	}
}

func (o *outbox) addTrouble(t trouble) {
	o.mu.Lock()
	defer o.mu.Unlock()
	// Once one trouble is in the summary, later ones go there too, or a recovery could be sent before its outage.
	if (o.held == nil || len(o.held.troubles) == 0) && o.admit(&o.troublesLeft, 2*o.target.Burst) {
		o.push(t)
	} else {
		o.hold().addTrouble(t)
	}
}

// admit uses up one of the alerts left in this interval, unless the queue is at capacity.
func (o *outbox) admit(left *int, capacity int) bool {
	if !o.inInterval {
		o.open(o.target.Burst)
	}
	if *left == 0 || len(o.queue) >= capacity {
		return false
	}
	*left--
	return true
}

func (o *outbox) open(findings int) {
	o.inInterval, o.findingsLeft, o.troublesLeft = true, findings, o.target.Burst
	time.AfterFunc(o.target.Interval, o.endInterval)
}

func (o *outbox) endInterval() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.inInterval = false
	if o.held == nil {
		return
	}
	if o.held.findings > o.target.Burst {
		o.open(0)
	} else {
		o.open(o.target.Burst)
	}
	// A target that is down gets one summary of all that it missed.
	if !slices.ContainsFunc(o.queue, func(n notice) bool { _, is := n.(*summary); return is }) {
		o.release()
	}
}

func (o *outbox) hold() *summary {
	if o.held == nil {
		o.held = &summary{since: time.Now(), rules: map[ruleKey]int{}, users: map[string]int{}}
	}
	o.counts.Summarized++
	return o.held
}

func (o *outbox) release() {
	if o.held != nil {
		o.push(o.held)
		o.held = nil
	}
}

func (o *outbox) push(n notice) {
	o.queue = append(o.queue, n)
	wait.Signal(o.wake)
}

// pop returns nil if nothing waits.
func (o *outbox) pop() notice {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.queue) == 0 {
		return nil
	}
	next := o.queue[0]
	o.queue = slices.Delete(o.queue, 0, 1)
	return next
}

func (o *outbox) count(use func(*Counts)) {
	o.mu.Lock()
	defer o.mu.Unlock()
	use(&o.counts)
}

// flush queues the summary before its interval ends.
func (o *outbox) flush() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.release()
}
