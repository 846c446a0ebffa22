package server

import (
	"bufio"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/moderatord/moderatord/e2e/test"
	pb "github.com/moderatord/moderatord/gen/moderator/v1"
	"github.com/moderatord/moderatord/internal/audit"
	"github.com/moderatord/moderatord/internal/catalog"
	"github.com/moderatord/moderatord/internal/decision"
)

func TestRecordsAreFilteredAndCounted(t *testing.T) {
	f, ctx := start(t), t.Context()
	blocked := test.Must(f.CheckInput(ctx, &pb.CheckInputRequest{Text: "刷单", RuleSet: "shop", UserId: "u1"})).GetDecision().GetId()
	allowed := test.Must(f.CheckOutput(ctx, &pb.CheckOutputRequest{Text: "你好", ConversationId: "c2"})).GetDecision().GetId()
	between := f.records()[0].GetTime()
	for request, want := range map[*pb.ListRecordsRequest]string{
		{RuleSet: "shop"}: blocked, {Verdict: pb.Verdict_VERDICT_ALLOW}: allowed, {RuleId: "fraud"}: blocked,
		{UserId: "u1"}: blocked, {ConversationId: "c2"}: allowed, {Stage: pb.Stage_STAGE_INPUT}: blocked,
		{Action: pb.Action_ACTION_BLOCK}: blocked, {StartTime: between}: allowed, {EndTime: between}: blocked, {PageSize: 1}: allowed,
	} {
		if got := convertAll(test.Must(f.ListRecords(ctx, request)).GetRecords(), (*pb.Record).GetId); !slices.Equal(got, []string{want}) {
			t.Errorf("%v lists %v, want %s", request, got, want)
		}
	}
	stats := test.Must(f.GetStats(ctx, &pb.GetStatsRequest{}))
	if total := stats.GetTotal(); total.GetBlocked() != 1 || total.GetAllowed() != 1 ||
		total.GetHits()["fraud"] != 1 || len(stats.GetBuckets()) != 2 {
		t.Errorf("stats = %v", stats)
	}
}

func TestBadAuditQueriesAreRefused(t *testing.T) {
	f, ctx := start(t), t.Context()
	for request, message := range map[*pb.ListRecordsRequest]string{
		{Verdict: 9}: "verdict", {PageSize: -1}: "page_size",
		{StartTime: &timestamppb.Timestamp{Seconds: time.Now().UnixMilli()}}: "its unit is seconds",
		{StartTime: timestamppb.Now(), EndTime: &timestamppb.Timestamp{}}:    "before start_time",
	} {
		expectError(t, errorOf(f.ListRecords(ctx, request)), codes.InvalidArgument, reasonInvalidArgument, message)
	}
	expectError(t, errorOf(f.ListRecords(ctx, &pb.ListRecordsRequest{PageToken: "x"})), codes.InvalidArgument, reasonInvalidPageToken, "token")
	expectError(t, errorOf(f.GetRecord(ctx, &pb.GetRecordRequest{Id: "x"})), codes.NotFound, reasonRecordNotFound, "record")
	expectError(t, errorOf(f.GetStats(ctx, &pb.GetStatsRequest{Step: durationpb.New(time.Second)})),
		codes.InvalidArgument, reasonInvalidArgument, "step")
}

func TestPagesFitADefaultClient(t *testing.T) {
	var log *audit.Log
	f := start(t, func(opts *Options, _ *catalog.Options) { log = opts.Moderator.Audit })
	const count = 50
	for range count {
		test.NoError(t, log.Append(t.Context(), &decision.Record{Verdict: decision.VerdictBlock, Errors: []string{strings.Repeat("e", 100_000)}}))
	}
	listed := 0
	for request := (&pb.ListRecordsRequest{}); listed == 0 || request.PageToken != ""; {
		page := test.Must(f.ListRecords(t.Context(), request))
		listed, request.PageToken = listed+len(page.GetRecords()), page.GetNextPageToken()
	}
	if listed != count {
		t.Errorf("listed %d records, want %d", listed, count)
	}
}

func TestWatchOverGRPCAndHTTP(t *testing.T) {
	f, ctx := start(t), t.Context()
	watch := test.Must(f.WatchRecords(ctx, &pb.WatchRecordsRequest{Verdict: pb.Verdict_VERDICT_BLOCK}))
	test.Must(watch.Header())
	response := f.open("GET /v1/audit/watch?verdict=VERDICT_BLOCK", "")
	defer response.Body.Close()
	lines := bufio.NewReader(response.Body)

	test.Must(f.CheckInput(ctx, &pb.CheckInputRequest{Text: "你好", RuleSet: "shop"}))
	id := test.Must(f.CheckInput(ctx, &pb.CheckInputRequest{Text: "刷单", RuleSet: "shop"})).GetDecision().GetId()
	if got := test.Must(watch.Recv()).GetRecord(); got.GetId() != id {
		t.Errorf("gRPC gave %v, want %s", got, id)
	}
	if line := test.Must(lines.ReadString('\n')); gjson.Get(line, "result.record.id").String() != id {
		t.Errorf("HTTP gave %s, want %s", line, id)
	}

	f.stop()
	expectError(t, errorOf(watch.Recv()), codes.Unavailable, reasonShuttingDown, "shutting down")
	last := test.Must(lines.ReadString('\n'))
	expectError(t, errorInBody(gjson.Get(last, "error").Raw), codes.Unavailable, reasonShuttingDown, "shutting down")
}

func TestWatchResumesFromACheckpoint(t *testing.T) {
	f, ctx := start(t), t.Context()
	check := func(text string) string {
		return test.Must(f.CheckInput(ctx, &pb.CheckInputRequest{Text: text, RuleSet: "shop"})).GetDecision().GetId()
	}
	const phone = "电话 13812345678"
	check(phone)
	request := &pb.WatchRecordsRequest{Category: "pii", Checkpoints: true}
	request.ResumeToken = test.Must(test.Must(f.WatchRecords(ctx, request)).Recv()).GetCheckpoint().GetResumeToken()
	for range 2 {
		check("刷单")
		missed := check(phone)
		watch := test.Must(f.WatchRecords(ctx, request))
		if first, record := test.Must(watch.Recv()), test.Must(watch.Recv()).GetRecord(); first.GetRecord() != nil || record.GetId() != missed {
			t.Fatalf("got %v and %v, want a checkpoint and %s", first, record, missed)
		}
		request.ResumeToken = test.Must(watch.Recv()).GetCheckpoint().GetResumeToken()
	}
}
