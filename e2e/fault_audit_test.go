package e2e_test

import (
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/moderatord/moderatord/e2e"
	"github.com/moderatord/moderatord/e2e/test"
	pb "github.com/moderatord/moderatord/gen/moderator/v1"
	"github.com/moderatord/moderatord/internal/observe/alert/alerttest"
	"github.com/moderatord/moderatord/internal/store/redistest"
)

const flaggingRules = `rules: [{keywords: [代开发票]}, {builtin: pii, types: [email], scope: [tool_result], action: flag}]`

// floodWithFlags sends tool results of a hundred addresses each, until the first one's record is gone.
func floodWithFlags(t *testing.T, server *e2e.Server) (last string) {
	var text strings.Builder
	for i := range 100 {
		fmt.Fprintf(&text, "buyer%d@shop-mail.cn\n", i)
	}
	request := &pb.CheckToolResultRequest{Name: "search", Text: text.String(), UserId: strings.Repeat("u", 250)}
	first := test.Must(server.CheckToolResult(t.Context(), request)).GetDecision()
	if first.GetVerdict() != pb.Verdict_VERDICT_ALLOW || len(first.GetFindings()) != 100 {
		t.Fatalf("got %v, want a hundred flags", first)
	}
	test.Await(t, "the oldest flags to go", func() bool {
		for range 50 {
			last = test.Must(server.CheckToolResult(t.Context(), request)).GetDecision().GetId()
		}
		_, err := server.GetRecord(t.Context(), &pb.GetRecordRequest{Id: first.GetId()})
		return status.Code(err) == codes.NotFound
	})
	return last
}

func TestFaultFloodOfFlagsSparesBlocksAndRaisesAnAlert(t *testing.T) {
	t.Parallel()
	for name, flags := range map[string]func(*testing.T) []string{
		"size limit": func(t *testing.T) []string { return []string{"--store", t.TempDir(), "--audit-max-mib=1"} },
		"nearly full Redis": func(t *testing.T) []string {
			return []string{"--store", redistest.Start(t, "--maxmemory", "2500kb").URL()}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			alerts := alerttest.New(t)
			server := e2e.Start(t, append(flags(t), alertOfTrouble(t, alerts))...)
			server.Publish("default", flaggingRules)

			ids := []string{say(t, server, "", fraud).GetId(), floodWithFlags(t, server), say(t, server, "", fraud).GetId()}
			awaitAlert(t, alerts, "data", "audit_size_limit")
			awaitStored(t, server, ids)
		})
	}
}

func TestFaultNobodyReadsTheLogWhileRedisIsPaused(t *testing.T) {
	t.Parallel()
	for _, pipe := range []string{"unread", "closed"} {
		t.Run(pipe, func(t *testing.T) {
			t.Parallel()
			reader, writer, err := os.Pipe()
			test.NoError(t, err)
			defer reader.Close()
			redis := redistest.Start(t)
			command := e2e.Command(t, "--store", redis.URL())
			command.Stderr = writer
			server := e2e.StartCommand(t, command)
			test.NoError(t, writer.Close())
			ids := awaitRevision(t, server, server.Publish("default", fraudRules))
			if pipe == "closed" {
				test.NoError(t, reader.Close())
			}
			checkUntil := func(want codes.Code) {
				test.Await(t, want.String(), func() bool {
					// Long ids fill the pipe sooner.
					request := &pb.CheckInputRequest{Text: fraud, UserId: strings.Repeat("u", 250), ConversationId: strings.Repeat("c", 250)}
					response, err := server.CheckInput(t.Context(), request)
					if err == nil {
						ids = append(ids, response.GetDecision().GetId())
					} else if status.Code(err) != codes.Unavailable {
						t.Fatal(err)
					}
					return status.Code(err) == want
				})
			}

			redis.Freeze()
			checkUntil(codes.Unavailable)
			redis.Thaw()
			checkUntil(codes.OK)
			if pipe == "unread" {
				redis.Freeze()
				checkUntil(codes.Unavailable)
				go func() { _, _ = io.Copy(io.Discard, reader) }()
				checkUntil(codes.OK)
				redis.Thaw()
			}
			awaitStored(t, server, ids)
		})
	}
}

func TestFaultKillDuringAStreamThatHasActed(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	server := e2e.Start(t, "--store", folder)
	server.Publish("default", `rules: [{id: mask, keywords: [刷单], action: redact}, {id: stop, keywords: [代开发票]}]`)
	write := func(user string, pieces ...string) pb.ModerationService_CheckOutputStreamClient {
		stream := test.Must(server.CheckOutputStream(t.Context()))
		for _, piece := range pieces {
			test.NoError(t, stream.Send(&pb.CheckOutputStreamRequest{Text: piece + strings.Repeat("，我们再说些别的事情", 5), UserId: user}))
			test.Must(stream.Recv())
			user = ""
		}
		return stream
	}
	write("clean", "你好")
	write("masked", "你好", "可以刷单", "再刷单")
	write("halted", "可以刷单", fraud)
	ended := write("ended", "可以刷单", "再刷单")
	test.NoError(t, ended.CloseSend())
	test.Must(ended.Recv())
	server.Kill()

	var got []string
	for _, r := range e2e.Start(t, "--store", folder).Records() {
		got = append(got, fmt.Sprint(r.GetUserId(), " ", r.GetVerdict(), " ",
			r.GetFindings()[0].GetRuleId(), " ", len(r.GetFindings()), r.GetPartial()))
	}
	const want = "ended VERDICT_REWRITE mask 2 false; halted VERDICT_BLOCK stop 1 true; masked VERDICT_REWRITE mask 1 true"
	if strings.Join(got, "; ") != want {
		t.Errorf("the records are %q, want %q", got, want)
	}
}

func TestFaultTailMissesNothingAcrossARestartAndAFrozenRedis(t *testing.T) {
	t.Parallel()
	redis := redistest.Start(t)
	watched, other := e2e.Start(t, "--store", redis.URL()), e2e.Start(t, "--store", redis.URL())
	awaitRevision(t, other, watched.Publish("default", fraudRules))
	tail := test.StartProcess(t, e2e.Command(t, "audit", "tail", "--verdict=block", "--server", watched.GRPCAddr))
	var ids []string
	block := func() {
		for range 20 {
			ids = append(ids, say(t, other, "u", fraud).GetId())
		}
	}

	tail.AwaitOutput("Watching")
	block()
	tail.AwaitOutput(ids[0])
	watched.Kill()
	block()
	e2e.Start(t, "--store", redis.URL(), "--grpc-addr", watched.GRPCAddr)
	tail.AwaitOutput(ids[len(ids)-1])
	redis.Freeze()
	block()
	tail.AwaitOutput("cannot read its store")
	redis.Thaw()
	tail.AwaitOutput(ids[len(ids)-1])
	for _, id := range ids {
		if count := strings.Count(tail.Output(), id); count != 1 {
			t.Errorf("%s was printed %d times", id, count)
		}
	}
}
