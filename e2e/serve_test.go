package e2e_test

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"

	"github.com/moderatord/moderatord/e2e"
	"github.com/moderatord/moderatord/e2e/test"
	pb "github.com/moderatord/moderatord/gen/moderator/v1"
)

func TestServesWithNoSetUp(t *testing.T) {
	t.Parallel()
	server := e2e.Start(t)
	d := test.Must(server.CheckInput(t.Context(), &pb.CheckInputRequest{Text: attack})).GetDecision()
	if d.GetVerdict() != pb.Verdict_VERDICT_BLOCK || d.GetFindings()[0].GetReason() == "" {
		t.Errorf("decision = %v, want a block with a reason", d)
	}
	if list := server.Run("audit", "list"); !regexp.MustCompile(d.GetId() + ` +input +block +default +injection`).MatchString(list.Stdout) {
		t.Errorf("audit list = %+v, want the block", list)
	}

	suggested := regexp.MustCompile(`grpcurl -plaintext -d '(.*)' ` + server.GRPCAddr).FindStringSubmatch(server.Output())
	if _, body := exchange(t, http.MethodPost, server.URL+"/v1/check/input", suggested[1]); !strings.Contains(body, "VERDICT_BLOCK") {
		t.Errorf("the banner's request gave %s, want a block", body)
	}
}

func TestHeadersOutsideASCIILeaveTheLogAlone(t *testing.T) {
	t.Parallel()
	server := e2e.Start(t)
	code, body := exchange(t, http.MethodPost, server.URL+"/v1/check/input", `{}`, "User-Agent", "机器人", "Cookie", "name=小明")
	server.Terminate()
	server.Wait()
	if code != http.StatusOK || strings.Contains(server.Output(), "ERROR") {
		t.Errorf("got %d %s, and the log:\n%s", code, body, server.Output())
	}
}

func TestTerminateEndsWatchesAndLetsStreamsFinish(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	server := e2e.Start(t, "--store", folder)
	health := test.Must(grpc_health_v1.NewHealthClient(server.Conn).Watch(t.Context(), &grpc_health_v1.HealthCheckRequest{}))
	test.Must(health.Recv())
	watch := test.Must(server.WatchRecords(t.Context(), &pb.WatchRecordsRequest{}))
	test.Must(watch.Header())
	httpWatch, err := http.Get(server.URL + "/v1/audit/watch")
	test.NoError(t, err)
	defer httpWatch.Body.Close()
	finish := beginReply(t, server)

	server.Terminate()
	if _, err := watch.Recv(); status.Code(err) != codes.Unavailable {
		t.Errorf("the watch ended with %v, want UNAVAILABLE", err)
	}
	id := finish()
	if code := server.Wait(); code != 0 {
		t.Errorf("exit code %d", code)
	}
	if strings.Contains(server.Output(), "WriteHeader") {
		t.Errorf("the idle watch got a second header:\n%s", server.Output())
	}
	expectRecordedOnce(t, e2e.Start(t, "--store", folder), []string{id}, server)
}
