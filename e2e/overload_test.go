package e2e_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/encoding/gzip"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/moderatord/moderatord/e2e"
	"github.com/moderatord/moderatord/e2e/test"
	pb "github.com/moderatord/moderatord/gen/moderator/v1"
)

// sameRequest sends one encoded request every time, so that the client needs no memory for each.
type sameRequest []byte

func (r sameRequest) Marshal(any) ([]byte, error) { return r, nil }
func (sameRequest) Unmarshal([]byte, any) error   { return nil }
func (sameRequest) Name() string                  { return "proto" }

// slowConn pauses for five seconds once it has sent most of a large request.
type slowConn struct {
	net.Conn
	untilPause int
}

func (c *slowConn) Write(data []byte) (int, error) {
	if c.untilPause > 0 && c.untilPause <= len(data) {
		time.Sleep(5 * time.Second)
	}
	c.untilPause -= len(data)
	return c.Conn.Write(data)
}

type flood struct {
	name                 string
	callers, connections int
	request              *pb.CheckInputRequest
	slow, gzip, http     bool
}

// send makes one call, and reports whether the server refused it.
func (f flood) send(b *testing.B, server *e2e.Server, conn *grpc.ClientConn, request sameRequest) bool {
	if f.http {
		response, err := http.Post(server.URL+"/v1/check/input", "application/json", bytes.NewReader(request))
		if err != nil {
			b.Error(err)
			return true
		}
		defer response.Body.Close()
		test.Must(io.Copy(io.Discard, response.Body))
		return response.StatusCode == http.StatusTooManyRequests
	}
	options := []grpc.CallOption{grpc.ForceCodec(request)}
	if f.gzip {
		options = append(options, grpc.UseCompressor(gzip.Name))
	}
	err := conn.Invoke(b.Context(), pb.ModerationService_CheckInput_FullMethodName, request, nil, options...)
	if err != nil && status.Code(err) != codes.ResourceExhausted {
		b.Error(err)
	}
	return err != nil
}

func (f flood) run(b *testing.B, server *e2e.Server) (refusedShare float64) {
	request := test.Must(proto.Marshal(f.request))
	if f.http {
		request = test.Must(protojson.Marshal(f.request))
	}
	var refused atomic.Int64
	var callers sync.WaitGroup
	for range f.connections {
		conn := test.Must(grpc.NewClient(server.GRPCAddr, grpc.WithTransportCredentials(insecure.NewCredentials()),
			grpc.WithContextDialer(func(ctx context.Context, address string) (net.Conn, error) {
				conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
				if f.slow && err == nil {
					conn = &slowConn{conn, len(request) * 9 / 10}
				}
				return conn, err
			})))
		b.Cleanup(func() { conn.Close() })
		for range f.callers / f.connections {
			callers.Go(func() {
				for range 2 {
					if f.send(b, server, conn, request) {
						refused.Add(1)
					}
				}
			})
		}
	}
	callers.Wait()
	return float64(refused.Load()) / float64(2*f.callers)
}

// BenchmarkOverload has each caller send two large requests to a server with the manifests' memory
// limit. Meanwhile another client makes small checks. It needs Linux, for the peak resident memory.
func BenchmarkOverload(b *testing.B) {
	history := func(mebibytes int) *pb.CheckInputRequest {
		return &pb.CheckInputRequest{History: []*pb.Message{{Role: "user", Text: strings.Repeat("a", mebibytes<<20)}}}
	}
	text := func(size int) *pb.CheckInputRequest {
		const prose = "The order left our warehouse on Monday. 订单已经发出，请耐心等待。"
		return &pb.CheckInputRequest{Text: strings.Repeat(prose, size/len(prose))}
	}
	for _, f := range []flood{
		{name: "one-connection", callers: 5000, connections: 1, request: history(4)},
		{name: "many-connections", callers: 500, connections: 500, request: history(4)},
		{name: "slow-senders", callers: 200, connections: 200, request: history(15), slow: true},
		{name: "gzip", callers: 50, connections: 1, request: history(15), gzip: true},
		{name: "http", callers: 200, connections: 1, request: history(4), http: true},
		{name: "long-texts", callers: 200, connections: 4, request: text(1 << 20)},
		{name: "short-texts", callers: 4000, connections: 8, request: text(30 << 10)},
	} {
		b.Run(f.name, func(b *testing.B) {
			server := e2e.StartWith(b, []string{"GOMEMLIMIT=1024000000"})
			flooding, stop := context.WithCancel(b.Context())
			var small, smallRefused float64
			var probe sync.WaitGroup
			probe.Go(func() {
				for ; flooding.Err() == nil; time.Sleep(10 * time.Millisecond) {
					small++
					if _, err := server.CheckInput(b.Context(), &pb.CheckInputRequest{Text: "你好"}); err != nil {
						smallRefused++
					}
				}
			})
			for b.Loop() {
				b.ReportMetric(100*f.run(b, server), "%-refused")
			}
			stop()
			probe.Wait()
			b.ReportMetric(100*smallRefused/small, "%-small-refused")
			peak := regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(test.Must(os.ReadFile(fmt.Sprintf("/proc/%d/status", server.PID()))))[1]
			b.ReportMetric(test.Must(strconv.ParseFloat(string(peak), 64))/1024, "peak-MiB")
		})
	}
}
