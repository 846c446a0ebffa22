package e2e_test

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	otlp "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"github.com/moderatord/moderatord/e2e/test"
)

// collector receives OTLP traces on loopback.
type collector struct {
	otlp.UnimplementedTraceServiceServer
	// env has a server send its spans here, and soon.
	env []string

	mu       sync.Mutex
	received otlp.ExportTraceServiceRequest
}

func startCollector(t *testing.T, protocol string) *collector {
	c := &collector{env: []string{"OTEL_EXPORTER_OTLP_PROTOCOL=" + protocol, "OTEL_BSP_SCHEDULE_DELAY=20"}}
	if protocol == "grpc" {
		listener, server := test.Must(net.Listen("tcp", "127.0.0.1:0")), grpc.NewServer()
		otlp.RegisterTraceServiceServer(server, c)
		go func() { _ = server.Serve(listener) }()
		t.Cleanup(server.Stop)
		c.env = append(c.env, "OTEL_EXPORTER_OTLP_ENDPOINT=http://"+listener.Addr().String())
		return c
	}
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var request otlp.ExportTraceServiceRequest
		if err := proto.Unmarshal(test.Must(io.ReadAll(r.Body)), &request); err != nil || r.URL.Path != "/v1/traces" {
			t.Errorf("the collector got %s: %v", r.URL, err)
		}
		test.Must(c.Export(r.Context(), &request))
	}))
	t.Cleanup(server.Close)
	c.env = append(c.env, "OTEL_EXPORTER_OTLP_ENDPOINT="+server.URL)
	return c
}

func (c *collector) Export(_ context.Context, request *otlp.ExportTraceServiceRequest) (*otlp.ExportTraceServiceResponse, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	proto.Merge(&c.received, request)
	return &otlp.ExportTraceServiceResponse{}, nil
}

// raw returns all that was received, as it was on the wire.
func (c *collector) raw() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return string(test.Must(proto.Marshal(&c.received)))
}

func (c *collector) spans() (spans []*tracepb.Span) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, resource := range c.received.GetResourceSpans() {
		for _, scope := range resource.GetScopeSpans() {
			spans = append(spans, scope.GetSpans()...)
		}
	}
	return spans
}
