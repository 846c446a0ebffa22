package server

import (
	"cmp"
	"context"
	"net/http"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/reflection/grpc_reflection_v1"
	"google.golang.org/grpc/reflection/grpc_reflection_v1alpha"
	"google.golang.org/grpc/tap"

	moderatorv1 "github.com/moderatord/moderatord/gen/moderator/v1"
	"github.com/moderatord/moderatord/internal/moderator/access"
	"github.com/moderatord/moderatord/internal/server/auth"
)

// permissions says who may make each RPC. One that is missing here is served to nobody.
var permissions = map[string]access.Permission{
	moderatorv1.ModerationService_CheckInput_FullMethodName:        access.Check,
	moderatorv1.ModerationService_CheckOutput_FullMethodName:       access.Check,
	moderatorv1.ModerationService_CheckToolCall_FullMethodName:     access.Check,
	moderatorv1.ModerationService_CheckToolResult_FullMethodName:   access.Check,
	moderatorv1.ModerationService_Review_FullMethodName:            access.Check,
	moderatorv1.ModerationService_CheckOutputStream_FullMethodName: access.Check,

	moderatorv1.RuleSetService_PutRuleSet_FullMethodName:      access.Admin,
	moderatorv1.RuleSetService_GetRuleSet_FullMethodName:      access.Admin,
	moderatorv1.RuleSetService_ListRuleSets_FullMethodName:    access.Admin,
	moderatorv1.RuleSetService_ListRevisions_FullMethodName:   access.Admin,
	moderatorv1.RuleSetService_RollbackRuleSet_FullMethodName: access.Admin,
	moderatorv1.RuleSetService_DeleteRuleSet_FullMethodName:   access.Admin,
	moderatorv1.RuleSetService_PruneRuleSet_FullMethodName:    access.Admin,

	moderatorv1.AuditService_ListRecords_FullMethodName:  access.Audit,
	moderatorv1.AuditService_GetRecord_FullMethodName:    access.Audit,
	moderatorv1.AuditService_GetStats_FullMethodName:     access.Audit,
	moderatorv1.AuditService_WatchRecords_FullMethodName: access.Audit,

	moderatorv1.UserService_ListUsers_FullMethodName: access.Audit,
	moderatorv1.UserService_BanUser_FullMethodName:   access.Admin,
	moderatorv1.UserService_UnbanUser_FullMethodName: access.Admin,
	moderatorv1.UserService_EraseUser_FullMethodName: access.Admin,

	moderatorv1.AccessService_GetCaller_FullMethodName:                           access.AnyKey,
	grpc_reflection_v1.ServerReflection_ServerReflectionInfo_FullMethodName:      access.AnyKey,
	grpc_reflection_v1alpha.ServerReflection_ServerReflectionInfo_FullMethodName: access.AnyKey,

	grpc_health_v1.Health_Check_FullMethodName: access.Public,
	grpc_health_v1.Health_List_FullMethodName:  access.Public,
	grpc_health_v1.Health_Watch_FullMethodName: access.Public,
}

var errNoSuchMethod = refuse(codes.Unimplemented, reasonNoSuchRoute, "no such method; generate the client from this server's protos")

func authorize(caller access.Caller, method string) error {
	need, known := permissions[method]
	if !known {
		return errNoSuchMethod
	}
	return caller.May(need)
}

type accessService struct {
	moderatorv1.UnimplementedAccessServiceServer
}

func (accessService) GetCaller(ctx context.Context, _ *moderatorv1.GetCallerRequest) (*moderatorv1.GetCallerResponse, error) {
	caller := access.From(ctx)
	return &moderatorv1.GetCallerResponse{Name: caller.Name, Role: keyRoles[caller.Role], RuleSets: caller.RuleSets}, nil
}

// authenticate refuses a gRPC call by its headers, before it has a goroutine or a buffer.
func (s *server) authenticate(ctx context.Context, info *tap.Info) (context.Context, error) {
	if permissions[info.FullMethodName] == access.Public {
		return ctx, nil
	}
	if s.opts.Certificates.Mutual() {
		if err := s.opts.Certificates.CheckPeer(connectionOf(ctx).tlsState()); err != nil {
			return ctx, s.refused(info.FullMethodName, err)
		}
	}
	id, err := s.opts.Keys.Identify(info.Header["authorization"])
	err = cmp.Or(err, authorize(id.Caller, info.FullMethodName))
	if err == nil {
		err = id.Allow()
	}
	if err != nil {
		return ctx, s.refused(info.FullMethodName, err)
	}
	return access.NewContext(context.WithValue(ctx, identityKey{}, id), id.Caller), nil
}

type identityKey struct{}

func (s *server) identifyHTTP(r *http.Request, need access.Permission) (auth.Identity, error) {
	authorization := r.Header["Authorization"]
	// Anthropic's clients send their key in a header of its own.
	if keys := r.Header["X-Api-Key"]; len(authorization) == 0 && len(keys) == 1 {
		authorization = []string{"Bearer " + keys[0]}
	}
	id, err := s.opts.Keys.Identify(authorization)
	return id, cmp.Or(err, id.May(need))
}
