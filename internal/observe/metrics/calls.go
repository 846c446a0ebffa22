package metrics

import (
	"path"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"google.golang.org/grpc/codes"
)

// Unary counts and times a finished call. Without Metrics it does nothing.
func (m *Metrics) Unary(fullMethod string, code codes.Code, took time.Duration) {
	if m == nil {
		return
	}
	if method := m.calls.count(fullMethod, code, true); method != nil {
		method.duration.Observe(took.Seconds())
	}
}

// Stream counts a finished stream, which lasted as long as its caller liked.
func (m *Metrics) Stream(fullMethod string, code codes.Code) {
	if m != nil {
		m.calls.count(fullMethod, code, false)
	}
}

// Refused counts a call that was refused before its handler. The method
// must be one that the server has.
func (m *Metrics) Refused(fullMethod string, code codes.Code) {
	if m != nil && strings.HasPrefix(fullMethod, "/moderator.") {
		m.calls.codes.WithLabelValues(path.Base(fullMethod), code.String()).Inc()
	}
}

type calls struct {
	codes     *prometheus.CounterVec
	durations *prometheus.HistogramVec
	// methods is bounded, since an unknown one is refused before any interceptor.
	methods sync.Map
}

// method caches the series of a successful call, to spare it a lookup by label.
type method struct {
	name      string
	succeeded prometheus.Counter
	duration  prometheus.Observer
}

// count leaves out health checks and reflection, for which it returns nil.
func (c *calls) count(fullName string, code codes.Code, timed bool) *method {
	if !strings.HasPrefix(fullName, "/moderator.") {
		return nil
	}
	known, ok := c.methods.Load(fullName)
	if !ok {
		m := &method{name: path.Base(fullName)}
		m.succeeded = c.codes.WithLabelValues(m.name, codes.OK.String())
		if timed {
			m.duration = c.durations.WithLabelValues(m.name)
		}
		known, _ = c.methods.LoadOrStore(fullName, m)
	}
	m := known.(*method)
	if code == codes.OK {
		m.succeeded.Inc()
	} else {
		c.codes.WithLabelValues(m.name, code.String()).Inc()
	}
	return m
}
