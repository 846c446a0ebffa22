package e2e_test

import (
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/moderatord/moderatord/e2e"
	pb "github.com/moderatord/moderatord/gen/moderator/v1"
)

// sameRequest sends one encoded request every time, so that the client needs no memory for each.
type sameRequest []byte

func (r sameRequest) Marshal(any) ([]byte, error) { return r, nil }
func (sameRequest) Unmarshal([]byte, any) error   { return nil }
func (sameRequest) Name() string                  { return "proto" }

// BenchmarkOverload has each caller send five requests of 4 MiB, and reports
// the most memory that the server has taken from the system.
func BenchmarkOverload(b *testing.B) {
	request := sameRequest(
		must(proto.Marshal(&pb.CheckInputRequest{History: []*pb.Message{{Role: "user", Text: strings.Repeat("a", 4<<20)}}})))
	for _, callers := range []int{50, 500, 5000} {
		b.Run(fmt.Sprint(callers), func(b *testing.B) {
			server := e2e.Start(b)
			var refused atomic.Int64
			for b.Loop() {
				var all sync.WaitGroup
				for range callers {
					all.Go(func() {
						for range 5 {
							err := server.Conn.Invoke(b.Context(), pb.ModerationService_CheckInput_FullMethodName, request, nil, grpc.ForceCodec(request))
							if status.Code(err) == codes.ResourceExhausted {
								refused.Add(1)
							} else if err != nil {
								b.Error(err)
							}
						}
					})
				}
				all.Wait()
			}
			b.ReportMetric(100*float64(refused.Load())/float64(5*callers*b.N), "%-refused")
			b.ReportMetric(memoryTaken(b, server)/(1<<20), "server-MiB")
		})
	}
}

func memoryTaken(b *testing.B, server *e2e.Server) float64 {
	response, err := http.Get(server.URL + "/metrics")
	if err != nil {
		b.Fatal(err)
	}
	defer response.Body.Close()
	value := regexp.MustCompile(`\ngo_memstats_sys_bytes (\S+)`).FindSubmatch(must(io.ReadAll(response.Body)))[1]
	return must(strconv.ParseFloat(string(value), 64))
}
