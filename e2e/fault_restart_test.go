package e2e_test

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	_ "google.golang.org/grpc/health" // for healthCheckConfig
	"google.golang.org/grpc/resolver"
	"google.golang.org/grpc/resolver/manual"

	"github.com/moderatord/moderatord/e2e"
	"github.com/moderatord/moderatord/e2e/test"
	pb "github.com/moderatord/moderatord/gen/moderator/v1"
	"github.com/moderatord/moderatord/internal/store/redistest"
)

// beginReply starts a stream. finish ends it, and returns its decision's id.
func beginReply(t *testing.T, client pb.ModerationServiceClient) (finish func() string) {
	stream := test.Must(client.CheckOutputStream(t.Context()))
	test.NoError(t, stream.Send(&pb.CheckOutputStreamRequest{Text: "Your order "}))
	shown := test.Must(stream.Recv()).GetText()
	return func() string {
		t.Helper()
		err := errors.Join(stream.Send(&pb.CheckOutputStreamRequest{Text: "has shipped."}), stream.CloseSend())
		var id string
		for err == nil {
			var response *pb.CheckOutputStreamResponse
			response, err = stream.Recv()
			if err == nil {
				shown, id = shown+response.GetText(), response.GetDecision().GetId()
			}
		}
		if !errors.Is(err, io.EOF) || shown != "Your order has shipped." {
			t.Fatalf("the stream gave %q and ended with %v", shown, err)
		}
		return id
	}
}

func addressesOf(servers []*e2e.Server) (state resolver.State) {
	for _, server := range servers {
		state.Addresses = append(state.Addresses, resolver.Address{Addr: server.GRPCAddr})
	}
	return state
}

// The client has no retry policy, and hears of each new replica only after the
// old one has gone, as it would from a slow DNS.
func TestFaultRollingRestart(t *testing.T) {
	t.Parallel()
	redis := redistest.Start(t)
	start := func() *e2e.Server {
		return e2e.Start(t, "--store", redis.URL(), "--require-rule-sets=default", "--drain-delay=1s")
	}
	replicas := []*e2e.Server{start()}
	revision := replicas[0].Publish("default", fraudRules)
	replicas = append(replicas, start(), start())

	names := manual.NewBuilderWithScheme("replicas")
	names.InitialState(addressesOf(replicas))
	conn := test.Must(grpc.NewClient("replicas:///moderatord",
		grpc.WithResolvers(names), grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithDefaultServiceConfig(`{"loadBalancingConfig": [{"round_robin": {}}], "healthCheckConfig": {"serviceName": ""}}`)))
	defer conn.Close()
	balanced := pb.NewModerationServiceClient(conn)
	load := startTraffic(t, balanced, balanced)

	var others []string
	for i, old := range replicas {
		replicas[i] = start()
		others = append(others, awaitRevision(t, replicas[i], revision)...)
		finish := beginReply(t, old)
		load.goOn(50)
		old.Terminate()
		test.Await(t, "the old replica to take no more calls", func() bool { return test.StatusOf(old.URL+"/healthz") == 0 })
		others = append(others, finish())
		if code := old.Wait(); code != 0 {
			t.Errorf("replica %d exited with %d", i, code)
		}
		names.UpdateState(addressesOf(replicas))
	}
	load.goOn(50)
	answered := load.endAllAnswered()
	expectFraudRules(t, answered, revision)
	expectExactlyStored(t, replicas[0], append(idsOf(answered), others...))
}

func TestFaultUnreadyReplicaAnswersDuringTheDrainDelay(t *testing.T) {
	t.Parallel()
	server := e2e.Start(t, "--drain-delay=10m")
	server.Terminate()
	test.Await(t, "readiness to end", func() bool { return test.StatusOf(server.URL+"/readyz") == http.StatusServiceUnavailable })
	beginReply(t, server)()
	response, err := http.Post(server.URL+"/v1/check/input", "application/json", strings.NewReader(`{"text": "hello"}`))
	test.NoError(t, err)
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK || !response.Close {
		t.Errorf("status %d, closing %v; want an answer that ends the connection", response.StatusCode, response.Close)
	}
}

func TestFaultAgedConnectionsFailNoCallAndCutNoStream(t *testing.T) {
	t.Parallel()
	server := e2e.Start(t, "--max-connection-age=1s")
	var dials atomic.Int32
	conn := test.Must(grpc.NewClient(server.GRPCAddr, grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithContextDialer(func(ctx context.Context, address string) (net.Conn, error) {
			dials.Add(1)
			return new(net.Dialer).DialContext(ctx, "tcp", address)
		})))
	defer conn.Close()
	client := pb.NewModerationServiceClient(conn)
	finish := beginReply(t, client)
	load := startTraffic(t, client)
	test.Await(t, "the third connection", func() bool { return dials.Load() >= 3 })
	expectExactlyStored(t, server, append(idsOf(load.endAllAnswered()), finish()))
}

func TestFaultEmbeddedStoreIsKilledAgainAndAgain(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	server := e2e.Start(t, "--store", folder)
	revision := server.Publish("default", fraudRules)
	for range 3 {
		load := startFlood(t, server)
		load.goOn(500)
		server.Kill()
		server = reopen(t, folder, server, load, revision)
	}
}

func TestFaultReplicasAreKilled(t *testing.T) {
	t.Parallel()
	location := redistest.Start(t).URL()
	first, second := e2e.Start(t, "--store", location), e2e.Start(t, "--store", location)
	revision := first.Publish("default", fraudRules)
	awaitRevision(t, second, revision)
	firstLoad, secondLoad := startFlood(t, first), startFlood(t, second)
	firstLoad.goOn(500)
	first.Kill()
	firstLoad.stop()
	secondLoad.goOn(500)
	second.Kill()
	reopen(t, location, second, secondLoad, revision)
	reopen(t, location, first, firstLoad, revision)
}

// reopen starts a server in place of a killed one, and counts the killed one's
// answers against the store and its process log.
func reopen(t *testing.T, location string, killed *e2e.Server, load *traffic, revision string) *e2e.Server {
	t.Helper()
	answered, failed := load.end()
	expectFraudRules(t, answered, revision)
	server := e2e.Start(t, "--store", location)
	expectRecordedOnce(t, server, idsOf(answered), killed)
	awaitRevision(t, server, revision)
	t.Logf("%d decisions, %d of them in the process log; %d calls failed", len(answered), len(logLines(killed, "audit record")), len(failed))
	return server
}
