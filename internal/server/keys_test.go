package server

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/reflection/grpc_reflection_v1"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/moderatord/moderatord/e2e/test"
	pb "github.com/moderatord/moderatord/gen/moderator/v1"
	"github.com/moderatord/moderatord/internal/catalog"
	"github.com/moderatord/moderatord/internal/moderator/access"
	"github.com/moderatord/moderatord/internal/observe/metrics"
	"github.com/moderatord/moderatord/internal/server/auth"
)

// testKeys has a key named for each role, and "shop-ROLE" limited to shop.
func testKeys() (keys []auth.Key) {
	for _, role := range []access.Role{access.RoleCheck, access.RoleAudit, access.RoleAdmin} {
		name := string(role)
		keys = append(keys,
			auth.Key{Name: name, Hash: auth.HashOf("key-" + name), Role: role},
			auth.Key{Name: "shop-" + name, Hash: auth.HashOf("key-shop-" + name), Role: role, RuleSets: []string{"shop"}},
		)
	}
	return keys
}

func withKeys(o *Options, _ *catalog.Options) {
	o.Keys, o.Metrics = auth.NewKeyring(testKeys()), metrics.New("test", nil)
}

// bearer gives the header of the named key, or none for no name.
func bearer(name string) []string {
	if name == "" {
		return nil
	}
	return []string{"authorization", "Bearer key-" + name}
}

func as(t *testing.T, name string) context.Context {
	return metadata.AppendToOutgoingContext(t.Context(), bearer(name)...)
}

// codeOf sends an empty request to any RPC.
func (f *fixture) codeOf(method, key string) codes.Code {
	ctx, cancel := context.WithCancel(as(f.t, key))
	defer cancel()
	stream := test.Must(f.conn.NewStream(ctx, &grpc.StreamDesc{ServerStreams: true}, method))
	_ = stream.SendMsg(&emptypb.Empty{})
	if header, _ := stream.Header(); header != nil {
		return codes.OK
	}
	return status.Code(stream.RecvMsg(&emptypb.Empty{}))
}

// refusalOf is what a key gets where role is needed, which may be "any" or "none".
func refusalOf(key, role string) codes.Code {
	switch {
	case role == "none":
		return codes.OK
	case key == "" || key == "stranger":
		return codes.Unauthenticated
	case role == "any" || key == role || key == "admin":
		return codes.OK
	}
	return codes.PermissionDenied
}

var everyKey = []string{"", "stranger", "check", "audit", "admin"}

func TestEveryRPCNeedsItsRole(t *testing.T) {
	f := start(t, withKeys)
	roles := map[protoreflect.Name]string{
		"ModerationService": "check", "RuleSetService": "admin", "AuditService": "audit",
		"UserService": "admin", "ListUsers": "audit",
		"AccessService": "any", "ServerReflection": "any", "Health": "none",
	}
	listing := test.Must(grpc_reflection_v1.NewServerReflectionClient(f.conn).ServerReflectionInfo(as(t, "check")))
	test.NoError(t, listing.Send(&grpc_reflection_v1.ServerReflectionRequest{
		MessageRequest: &grpc_reflection_v1.ServerReflectionRequest_ListServices{},
	}))
	tried := 0
	for _, listed := range test.Must(listing.Recv()).GetListServicesResponse().GetService() {
		found := test.Must(protoregistry.GlobalFiles.FindDescriptorByName(protoreflect.FullName(listed.GetName())))
		service := found.(protoreflect.ServiceDescriptor)
		for i := range service.Methods().Len() {
			method := fmt.Sprintf("/%s/%s", service.FullName(), service.Methods().Get(i).Name())
			tried++
			for _, key := range everyKey {
				got := f.codeOf(method, key)
				if got == codes.InvalidArgument || got == codes.NotFound {
					got = codes.OK
				}
				if want := refusalOf(key, cmp.Or(roles[service.Methods().Get(i).Name()], roles[service.Name()])); got != want {
					t.Errorf("%s with key %q: %v, want %v", method, key, got, want)
				}
			}
		}
	}
	if tried != len(permissions) {
		t.Errorf("%d methods are served, and %d have a permission", tried, len(permissions))
	}
}

func TestEveryRouteNeedsItsRole(t *testing.T) {
	f := start(t, withKeys)
	refusals := map[int]codes.Code{http.StatusUnauthorized: codes.Unauthenticated, http.StatusForbidden: codes.PermissionDenied}
	for role, routes := range map[string][]string{
		"none":  {"GET /healthz", "GET /readyz"},
		"any":   {"GET /v1/caller", "GET /v1/nothing"},
		"check": {"POST /v1/check/input", "POST /v1/check/output", "POST /v1/check/tool-call", "POST /v1/check/tool-result", "POST /v1/review"},
		"audit": {"GET /v1/audit/records", "GET /v1/audit/records/x",
			"GET /v1/audit/watch", "GET /v1/audit/stats", "GET /metrics", "GET /v1/users"},
		"admin": {"POST /v1/users/ban", "POST /v1/users/unban", "POST /v1/users/erase",
			"GET /v1/rule-sets", "GET /v1/rule-sets/x", "PUT /v1/rule-sets/x",
			"DELETE /v1/rule-sets/x", "GET /v1/rule-sets/x/revisions", "POST /v1/rule-sets/x/rollback"},
	} {
		for _, route := range routes {
			body := ""
			if route[0] == 'P' {
				body = "{}"
			}
			for _, key := range everyKey {
				response := f.open(route, body, bearer(key)...)
				response.Body.Close()
				if want := refusalOf(key, role); refusals[response.StatusCode] != want {
					t.Errorf("%s with key %q: %s, want %v", route, key, response.Status, want)
				}
			}
		}
	}
}

func TestLimitedKeyCannotUseOrChangeOtherRuleSets(t *testing.T) {
	f := start(t, withKeys)
	test.Must(f.PutRuleSet(as(t, "admin"), &pb.PutRuleSetRequest{Name: "bank", Source: shopRules}))
	ctx := as(t, "shop-admin")
	// One that exists and one that does not get the same answer.
	for _, name := range []string{"bank", "missing", "default"} {
		stream := test.Must(f.CheckOutputStream(ctx))
		test.NoError(t, stream.Send(&pb.CheckOutputStreamRequest{RuleSet: name}))
		_, overHTTP := f.http("GET /v1/rule-sets/"+name, "", bearer("shop-admin")...)
		for _, err := range []error{
			errorOf(stream.Recv()),
			errorInBody(overHTTP),
			errorOf(f.CheckInput(ctx, &pb.CheckInputRequest{})),
			errorOf(f.CheckInput(ctx, &pb.CheckInputRequest{RuleSet: name})),
			errorOf(f.CheckOutput(ctx, &pb.CheckOutputRequest{RuleSet: name})),
			errorOf(f.CheckToolCall(ctx, &pb.CheckToolCallRequest{RuleSet: name, Name: "x"})),
			errorOf(f.CheckToolResult(ctx, &pb.CheckToolResultRequest{RuleSet: name})),
			errorOf(f.Review(ctx, &pb.ReviewRequest{RuleSet: name, Attempt: new(int32(0))})),
			errorOf(f.PutRuleSet(ctx, &pb.PutRuleSetRequest{Name: name, Source: shopRules, ValidateOnly: true})),
			errorOf(f.PutRuleSet(ctx, &pb.PutRuleSetRequest{Source: "name: " + name + shopRules})),
			errorOf(f.ListRevisions(ctx, &pb.ListRevisionsRequest{Name: name})),
			errorOf(f.RollbackRuleSet(ctx, &pb.RollbackRuleSetRequest{Name: name})),
			errorOf(f.PruneRuleSet(ctx, &pb.PruneRuleSetRequest{Name: name})),
			errorOf(f.DeleteRuleSet(ctx, &pb.DeleteRuleSetRequest{Name: name})),
			errorOf(f.ListRecords(ctx, &pb.ListRecordsRequest{RuleSet: name})),
			errorOf(f.GetStats(ctx, &pb.GetStatsRequest{RuleSet: name})),
			errorOf(test.Must(f.WatchRecords(ctx, &pb.WatchRecordsRequest{RuleSet: name})).Recv()),
		} {
			expectError(t, err, codes.PermissionDenied, reasonRuleSetNotAllowed, "name one of them: shop")
		}
	}
	if sets := test.Must(f.ListRuleSets(ctx, &pb.ListRuleSetsRequest{})).GetRuleSets(); len(sets) != 1 || sets[0].GetName() != "shop" {
		t.Errorf("rule sets = %v", sets)
	}
	foreign := test.Must(f.PutRuleSet(as(t, "admin"),
		&pb.PutRuleSetRequest{Name: "bank", Source: "rules: [{keywords: [洗钱]}]"})).GetRuleSet().GetRevision()
	expectError(t, errorOf(f.GetRuleSet(ctx, &pb.GetRuleSetRequest{Name: "shop", Revision: foreign})),
		codes.NotFound, reasonRuleSetNotFound, "")
	expectError(t, errorOf(f.RollbackRuleSet(ctx, &pb.RollbackRuleSetRequest{Name: "shop", Revision: foreign})),
		codes.NotFound, reasonRuleSetNotFound, "")
	if code, _ := f.http("GET /metrics", "", bearer("shop-admin")...); code != http.StatusForbidden {
		t.Errorf("/metrics gave %d", code)
	}
}

func TestLimitedKeyExtendsOnlyWhatItMayRead(t *testing.T) {
	f := start(t, withKeys)
	put := func(key, name, source string) error {
		return errorOf(f.PutRuleSet(as(t, key), &pb.PutRuleSetRequest{Name: name, Source: source}))
	}
	try := func(source string) error {
		return errorOf(f.CheckInput(as(t, "shop-admin"), &pb.CheckInputRequest{Text: "a", Draft: &pb.Draft{Source: source}}))
	}
	test.NoError(t, put("admin", "base", "rules: [{keywords: 刷单}]"))
	test.NoError(t, put("shop-admin", "shop", "extends: default"))
	for _, source := range []string{"extends: base", "extends: missing"} {
		expectError(t, put("shop-admin", "shop", source), codes.PermissionDenied, reasonRuleSetNotAllowed, "may not extend")
		expectError(t, try(source), codes.PermissionDenied, reasonRuleSetNotAllowed, "may not extend")
	}

	// A base that it was given stays its to build on, but not to read.
	test.NoError(t, put("admin", "shop", "extends: base"))
	test.NoError(t, put("shop-admin", "shop", "extends: base\nrules: [{keywords: 返现}]"))
	test.NoError(t, try("extends: base"))
	expectError(t, errorOf(f.GetRuleSet(as(t, "shop-admin"), &pb.GetRuleSetRequest{Name: "base"})),
		codes.PermissionDenied, reasonRuleSetNotAllowed, "")
	expectError(t, errorOf(f.DeleteRuleSet(as(t, "admin"), &pb.DeleteRuleSetRequest{Name: "base"})),
		codes.FailedPrecondition, ReasonRuleSetInUse, "such as shop")

	test.NoError(t, put("admin", "default", "rules: []"))
	expectError(t, put("shop-admin", "shop", "extends: default"), codes.PermissionDenied, reasonRuleSetNotAllowed, "may not extend")
}

func TestLimitedKeySeesOnlyItsOwnRecords(t *testing.T) {
	f := start(t, withKeys)
	ctx := as(t, "shop-audit")
	watch := test.Must(f.WatchRecords(ctx, &pb.WatchRecordsRequest{}))
	test.Must(watch.Header())
	webWatch := f.open("GET /v1/audit/watch", "", bearer("shop-audit")...)
	defer webWatch.Body.Close()
	check := func(ruleSet string) string {
		return test.Must(f.CheckInput(as(t, "check"), &pb.CheckInputRequest{RuleSet: ruleSet})).GetDecision().GetId()
	}
	foreign, own := check("default"), check("shop")
	check("default")

	if got := test.Must(watch.Recv()).GetRecord().GetId(); got != own {
		t.Errorf("the watch began with %s, want %s", got, own)
	}
	if line := test.Must(bufio.NewReader(webWatch.Body).ReadString('\n')); !strings.Contains(line, own) {
		t.Errorf("the HTTP watch began with %s, want %s", line, own)
	}
	page := test.Must(f.ListRecords(ctx, &pb.ListRecordsRequest{PageSize: 1}))
	if records := page.GetRecords(); len(records) != 1 || records[0].GetId() != own || page.GetNextPageToken() != "" {
		t.Errorf("page = %v, want %s and no token", page, own)
	}
	test.Must(f.GetRecord(ctx, &pb.GetRecordRequest{Id: own}))
	expectError(t, errorOf(f.GetRecord(ctx, &pb.GetRecordRequest{Id: foreign})), codes.NotFound, reasonRecordNotFound, "give a decision's id")
	for key, want := range map[string]int64{"shop-audit": 1, "audit": 3} {
		if total := test.Must(f.GetStats(as(t, key), &pb.GetStatsRequest{})).GetTotal(); total.GetAllowed() != want {
			t.Errorf("%s: total = %v, want %d", key, total, want)
		}
	}
}

func TestDraftsNeedAnAdmin(t *testing.T) {
	f := start(t, withKeys)
	trial := &pb.CheckInputRequest{Draft: &pb.Draft{Source: shopRules}}
	expectError(t, errorOf(f.CheckInput(as(t, "check"), trial)), codes.PermissionDenied, reasonRole, "needs admin")
	test.Must(f.CheckInput(as(t, "shop-admin"), trial))
}

func TestKeyNamesAreRecorded(t *testing.T) {
	f := start(t, withKeys)
	f.http("PUT /v1/rule-sets/shop", `{"source":"rules: [{builtin: pii}]"}`, bearer("shop-admin")...)
	test.Must(f.RollbackRuleSet(as(t, "admin"), &pb.RollbackRuleSetRequest{Name: "shop"}))
	test.Must(f.CheckInput(as(t, "check"), &pb.CheckInputRequest{}))
	f.http("POST /v1/check/input", `{"rule_set":"shop"}`, bearer("shop-check")...)
	test.Must(f.DeleteRuleSet(as(t, "shop-admin"), &pb.DeleteRuleSetRequest{Name: "shop"}))

	authors := convertAll(test.Must(f.ListRevisions(as(t, "admin"), &pb.ListRevisionsRequest{Name: "shop"})).GetRevisions(),
		(*pb.Revision).GetAuthor)
	callers := convertAll(f.records(), (*pb.Record).GetKeyName)
	if !slices.Equal(authors, []string{"shop-admin", "admin", "shop-admin", "admin"}) ||
		!slices.Equal(callers, []string{"shop-check", "check"}) {
		t.Errorf("authors = %q, callers = %q", authors, callers)
	}
	caller := test.Must(pb.NewAccessServiceClient(f.conn).GetCaller(as(t, "shop-audit"), &pb.GetCallerRequest{}))
	if caller.GetName() != "shop-audit" || caller.GetRole() != pb.Role_ROLE_AUDIT || !slices.Equal(caller.GetRuleSets(), []string{"shop"}) {
		t.Errorf("caller = %v", caller)
	}
}

func TestKeyMayComeAsAnthropicClientsSendIt(t *testing.T) {
	f := start(t, withKeys)
	for key, want := range map[string]int{"key-check": http.StatusOK, "key-audit": http.StatusForbidden, "wrong": http.StatusUnauthorized} {
		if code, body := f.http("POST /v1/check/input", "{}", "X-Api-Key", key); code != want {
			t.Errorf("%s: %d %s", key, code, body)
		}
	}
}

func TestRevokingAKeyEndsItsStreams(t *testing.T) {
	f := start(t, withKeys)
	reply, kept := f.openStream("check"), f.openStream("admin")
	watch := test.Must(f.WatchRecords(as(t, "audit"), &pb.WatchRecordsRequest{RuleSet: "shop"}))
	test.Must(watch.Header())
	webWatch := f.open("GET /v1/audit/watch?rule_set=shop", "", bearer("audit")...)
	defer webWatch.Body.Close()

	test.NoError(t, f.keys.Replace(slices.DeleteFunc(testKeys(), func(k auth.Key) bool { return k.Name != "admin" })))
	expectError(t, errorOf(reply.Recv()), codes.Unauthenticated, reasonRevoked, "revoked")
	expectError(t, errorOf(watch.Recv()), codes.Unauthenticated, reasonRevoked, "revoked")
	if rest := string(test.Must(io.ReadAll(webWatch.Body))); !strings.Contains(rest, reasonRevoked) {
		t.Errorf("the HTTP watch ended with %s", rest)
	}
	test.NoError(t, kept.CloseSend())
	test.Must(kept.Recv())
}

func (f *fixture) openStream(key string) pb.ModerationService_CheckOutputStreamClient {
	stream := test.Must(f.CheckOutputStream(as(f.t, key)))
	test.NoError(f.t, stream.Send(&pb.CheckOutputStreamRequest{Text: "你好"}))
	test.Must(stream.Recv())
	return stream
}

func TestFirstKeyClosesAKeylessServer(t *testing.T) {
	f := start(t)
	before := f.openStream("")
	test.NoError(t, f.keys.Replace(testKeys()))
	expectError(t, errorOf(before.Recv()), codes.Unauthenticated, reasonRevoked, "")
	expectError(t, errorOf(f.CheckInput(t.Context(), &pb.CheckInputRequest{})), codes.Unauthenticated, reasonNoKey, "Bearer")
	if code, body := f.http("POST /v1/check/input", "{}", append(bearer("check"), "Host", "moderatord.example")...); code != http.StatusOK {
		t.Errorf("with a key, any Host should do: %d %s", code, body)
	}
}

func TestReadinessNamesNoRuleSetToStrangers(t *testing.T) {
	f := start(t, withKeys, func(_ *Options, opts *catalog.Options) { opts.Required = []string{"bank"} })
	for key, told := range map[string]bool{"": false, "shop-admin": false, "admin": true} {
		if code, why := f.http("GET /readyz", "", bearer(key)...); code != http.StatusServiceUnavailable ||
			strings.Contains(why, "bank") != told {
			t.Errorf("key %q: %d %s", key, code, why)
		}
	}
}
