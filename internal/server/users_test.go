package server

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/moderatord/moderatord/e2e/test"
	pb "github.com/moderatord/moderatord/gen/moderator/v1"
)

func TestBanBlocksInputAloneWithANotice(t *testing.T) {
	f, ctx := start(t), t.Context()
	code, body := f.http("POST /v1/users/ban", `{"rule_set":"shop","user_id":"u1","duration":"3600s","reason":"a private note"}`)
	if code != http.StatusOK || !gjson.Get(body, "ban.end_time").Time().After(time.Now()) {
		t.Fatalf("got %d %s", code, body)
	}
	input := func(request *pb.CheckInputRequest) *pb.Decision {
		return test.Must(f.CheckInput(ctx, request)).GetDecision()
	}
	for text, notice := range map[string]string{"hello": "for now", "你好": "暂时"} {
		d := input(&pb.CheckInputRequest{RuleSet: "shop", UserId: "u1", Text: text})
		if d.GetVerdict() != pb.Verdict_VERDICT_BLOCK || !strings.Contains(d.GetText(), notice) || strings.Contains(d.String(), "private") ||
			test.Must(f.GetRecord(ctx, &pb.GetRecordRequest{Id: d.GetId()})).GetRecord().GetFindings()[0].GetCategory() != "banned" {
			t.Errorf("%s got %v", text, d)
		}
	}
	for name, d := range map[string]*pb.Decision{
		"another user":     input(&pb.CheckInputRequest{RuleSet: "shop", UserId: "u2"}),
		"another rule set": input(&pb.CheckInputRequest{UserId: "u1"}),
		"a draft":          input(&pb.CheckInputRequest{UserId: "u1", Draft: &pb.Draft{Source: "name: shop\nrules: []"}}),
		"a reply":          test.Must(f.CheckOutput(ctx, &pb.CheckOutputRequest{RuleSet: "shop", UserId: "u1"})).GetDecision(),
	} {
		if d.GetVerdict() != pb.Verdict_VERDICT_ALLOW {
			t.Errorf("%s got %v", name, d)
		}
	}
	_, body = f.http("POST /v1/users/unban", `{"rule_set":"shop","user_id":"u1"}`)
	if d := input(&pb.CheckInputRequest{RuleSet: "shop", UserId: "u1"}); !gjson.Get(body, "was_banned").Bool() || d.GetReplaced() {
		t.Errorf("after %s got %v", body, d)
	}
}

func TestUsersArePagedWorstFirst(t *testing.T) {
	f := start(t)
	block := func(users ...string) {
		for _, user := range users {
			test.Must(f.CheckInput(t.Context(), &pb.CheckInputRequest{RuleSet: "shop", UserId: user, Text: "刷单"}))
		}
	}
	block("a", "b", "b", "b", "c", "c")
	_, first := f.http("GET /v1/users?rule_set=shop&page_size=2", "")
	block("a", "a", "a")
	_, second := f.http("GET /v1/users?rule_set=shop&page_size=2&page_token="+gjson.Get(first, "next_page_token").String(), "")
	got := gjson.Get(first, "users.#.user_id").Raw + gjson.Get(second, "users.#.user_id").Raw + gjson.Get(second, "next_page_token").String()
	if got != `["b","c"]["a"]` {
		t.Errorf("the pages are %s and %s", first, second)
	}
}

func TestBadUserRequestsAreRefused(t *testing.T) {
	f, ctx := start(t), t.Context()
	for request, message := range map[*pb.BanUserRequest]string{
		{}: "user_id is empty", {UserId: "u", Duration: durationpb.New(0)}: "duration", {UserId: "u", RuleSet: "erased:"}: "rule_set",
		{UserId: "u", Reason: strings.Repeat("x", 1025)}: "reason",
	} {
		expectError(t, errorOf(f.BanUser(ctx, request)), codes.InvalidArgument, reasonInvalidArgument, message)
	}
	expectError(t, errorOf(f.BanUser(ctx, &pb.BanUserRequest{UserId: "u", RuleSet: "shpo"})), codes.NotFound, reasonRuleSetNotFound, "shpo")
	expectError(t, errorOf(f.EraseUser(ctx, &pb.EraseUserRequest{})), codes.InvalidArgument, reasonInvalidArgument, "user_id is empty")
	expectError(t, errorOf(f.ListUsers(ctx, &pb.ListUsersRequest{PageToken: "x"})), codes.InvalidArgument, reasonInvalidPageToken, "token")
}

func TestLimitedKeyReachesOnlyItsOwnUsers(t *testing.T) {
	f := start(t, withKeys)
	limited, admin := as(t, "shop-admin"), as(t, "admin")
	test.Must(f.CheckInput(admin, &pb.CheckInputRequest{RuleSet: "shop", UserId: "u", Text: "刷单"}))
	foreign := test.Must(f.CheckInput(admin, &pb.CheckInputRequest{UserId: "u"})).GetDecision().GetId()
	test.Must(f.BanUser(admin, &pb.BanUserRequest{UserId: "u"}))
	test.Must(f.BanUser(admin, &pb.BanUserRequest{UserId: "foreign"}))
	for _, err := range []error{
		errorOf(f.BanUser(limited, &pb.BanUserRequest{UserId: "u"})),
		errorOf(f.UnbanUser(limited, &pb.UnbanUserRequest{UserId: "u"})),
		errorOf(f.EraseUser(limited, &pb.EraseUserRequest{UserId: "u", RuleSet: "default"})),
		errorOf(f.ListUsers(limited, &pb.ListUsersRequest{RuleSet: "default"})),
	} {
		expectError(t, err, codes.PermissionDenied, reasonRuleSetNotAllowed, "shop")
	}
	users := test.Must(f.ListUsers(as(t, "shop-audit"), &pb.ListUsersRequest{})).GetUsers()
	if len(users) != 1 || len(users[0].GetBans()) > 0 {
		t.Errorf("a limited key lists %v", users)
	}

	if erased := test.Must(f.EraseUser(limited, &pb.EraseUserRequest{UserId: "u"})); erased.GetErasedRecords() != 1 ||
		erased.BannedRuleSets != nil {
		t.Errorf("got %v", erased)
	}
	left := test.Must(f.ListRecords(admin, &pb.ListRecordsRequest{UserId: "u"})).GetRecords()
	own := test.Must(f.ListRecords(limited, &pb.ListRecordsRequest{})).GetRecords()
	if !slices.Equal(convertAll(left, (*pb.Record).GetId), []string{foreign}) ||
		len(own) != 1 || own[0].GetStage() != pb.Stage_STAGE_ERASURE || own[0].GetKeyName() != "shop-admin" || own[0].GetUserId() != "" {
		t.Errorf("the user has %v, and the key sees %v", left, own)
	}
}
