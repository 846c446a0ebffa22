package metrics

import (
	"path"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
)

// Call counts a call that has ended or was refused. The method must be one that
// the server has. Without Metrics it does nothing.
func (m *Metrics) Call(fullMethod string, code codes.Code) {
	if m.counts(fullMethod) {
		m.calls.WithLabelValues(path.Base(fullMethod), code.String()).Inc()
	}
}

// Unary also times a call. A stream is not timed, since it lasts as long as its caller likes.
func (m *Metrics) Unary(fullMethod string, code codes.Code, took time.Duration) {
	m.Call(fullMethod, code)
	if m.counts(fullMethod) {
		m.callDurations.WithLabelValues(path.Base(fullMethod)).Observe(took.Seconds())
	}
}

// counts leaves out health checks and reflection.
func (m *Metrics) counts(fullMethod string) bool {
	return m != nil && strings.HasPrefix(fullMethod, "/moderator.")
}
