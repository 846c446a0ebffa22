package alert

import (
	"context"
	"crypto/rand"
	"log/slog"
	mathrand "math/rand/v2"
	"time"

	"github.com/moderatord/moderatord/internal/async/wait"
)

const (
	firstPause, longestPause = time.Second, time.Minute
	// retryFor outlasts the ten minutes for which DingTalk blocks a sender that is over its rate limit.
	retryFor = 15 * time.Minute
)

// sender delivers one outbox, in order.
type sender struct {
	box     *outbox
	replica string
	log     *slog.Logger
	// next is the earliest time for another post.
	next time.Time
}

// run sends until serving has ended and the outbox is empty.
func (s *sender) run(alive, serving context.Context) {
	for {
		draining := serving.Err() != nil
		if n := s.box.pop(); n != nil {
			s.send(alive, serving, n)
			continue
		}
		if draining {
			return
		}
		wait.On(serving, s.box.wake)
	}
}

func (s *sender) send(alive, serving context.Context, n notice) {
	id := "msg_" + rand.Text()
	m, unquoted := n.render(true).from(s.replica, id), n.render(false).from(s.replica, id)
	target, deadline := s.box.target, time.Now().Add(retryFor)
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		wait.For(serving, time.Until(s.next))
		last := serving.Err() != nil
		r := try(alive, target, m)
		s.next = time.Now().Add(protocols[target.Kind].gap)
		s.box.count(func(c *Counts) { c.Failing = r.outcome != delivered })

		delay := r.delay(pause)
		switch {
		case r.outcome == delivered:
			s.box.count(func(c *Counts) { c.Sent++ })
			return
		case (r.outcome == rejected || r.outcome == declined) && m.Text != unquoted.Text:
			// Chat services and firewalls filter text too, so a user could
			// otherwise silence an alert by what they write.
			s.log.Warn("an alert was refused; sending it without the user and the excerpt", "alert", m.Type, "cause", r.cause)
			m = unquoted
			continue
		case r.outcome == rejected || last || time.Until(deadline) < delay:
			s.box.count(func(c *Counts) { c.Failed++ })
			s.log.Error("an alert was not delivered", "alert", m.Type, "cause", r.cause)
			return
		case pause == firstPause:
			s.log.Warn("cannot deliver an alert; retrying", "alert", m.Type, "cause", r.cause)
		}
		s.next = time.Now().Add(delay)
	}
}

// delay adds jitter, so that replicas that failed together do not retry together.
func (r result) delay(pause time.Duration) time.Duration {
	if r.retryAfter > 0 {
		pause = max(pause, r.retryAfter)
	} else if r.outcome == throttled {
		pause = longestPause
	}
	return pause + mathrand.N(pause/4)
}
