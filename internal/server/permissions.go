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
	"github.com/moderatord/moderatord/internal/server/admission"
	"github.com/moderatord/moderatord/internal/server/auth"
)

// policy says who may make a call, and how it is admitted.
type policy struct {
	need  access.Permission
	class admission.Class
}

// policies has every RPC. One that is missing here is served to nobody.
var policies = map[string]policy{
	moderatorv1.ModerationService_CheckInput_FullMethodName:        {access.Check, admission.Fast},
	moderatorv1.ModerationService_CheckOutput_FullMethodName:       {access.Check, admission.Fast},
	moderatorv1.ModerationService_CheckToolCall_FullMethodName:     {access.Check, admission.Fast},
	moderatorv1.ModerationService_CheckToolResult_FullMethodName:   {access.Check, admission.Fast},
	moderatorv1.ModerationService_Review_FullMethodName:            {access.Check, admission.Fast},
	moderatorv1.ModerationService_CheckOutputStream_FullMethodName: {access.Check, admission.Slow},

	moderatorv1.RuleSetService_PutRuleSet_FullMethodName:      {access.Admin, admission.Fast},
	moderatorv1.RuleSetService_GetRuleSet_FullMethodName:      {access.Admin, admission.Fast},
	moderatorv1.RuleSetService_ListRuleSets_FullMethodName:    {access.Admin, admission.Fast},
	moderatorv1.RuleSetService_ListRevisions_FullMethodName:   {access.Admin, admission.Fast},
	moderatorv1.RuleSetService_RollbackRuleSet_FullMethodName: {access.Admin, admission.Fast},
	moderatorv1.RuleSetService_DeleteRuleSet_FullMethodName:   {access.Admin, admission.Fast},
	moderatorv1.RuleSetService_PruneRuleSet_FullMethodName:    {access.Admin, admission.Fast},

	moderatorv1.AuditService_ListRecords_FullMethodName:  {access.Audit, admission.Fast},
	moderatorv1.AuditService_GetRecord_FullMethodName:    {access.Audit, admission.Fast},
	moderatorv1.AuditService_GetStats_FullMethodName:     {access.Audit, admission.Fast},
	moderatorv1.AuditService_WatchRecords_FullMethodName: {access.Audit, admission.Slow},

	moderatorv1.UserService_ListUsers_FullMethodName: {access.Audit, admission.Fast},
	moderatorv1.UserService_BanUser_FullMethodName:   {access.Admin, admission.Fast},
	moderatorv1.UserService_UnbanUser_FullMethodName: {access.Admin, admission.Fast},
	moderatorv1.UserService_EraseUser_FullMethodName: {access.Admin, admission.Fast},

	moderatorv1.AccessService_GetCaller_FullMethodName:                           {access.AnyKey, admission.Fast},
	grpc_reflection_v1.ServerReflection_ServerReflectionInfo_FullMethodName:      {access.AnyKey, admission.Slow},
	grpc_reflection_v1alpha.ServerReflection_ServerReflectionInfo_FullMethodName: {access.AnyKey, admission.Slow},

	grpc_health_v1.Health_Check_FullMethodName: {access.Public, admission.Fast},
	grpc_health_v1.Health_List_FullMethodName:  {access.Public, admission.Fast},
	grpc_health_v1.Health_Watch_FullMethodName: {access.Public, admission.Slow},
}

var errNoSuchMethod = refuse(codes.Unimplemented, reasonNoSuchRoute, "no such method; generate the client from this server's protos")

func authorize(caller access.Caller, method string) error {
	p, known := policies[method]
	if !known {
		return errNoSuchMethod
	}
	return caller.May(p.need)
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
	if policies[info.FullMethodName].need == access.Public {
		return ctx, nil
	}
	if s.opts.Certificates.Mutual() {
		if err := s.opts.Certificates.CheckPeer(connectionOf(ctx).tlsState()); err != nil {
			return ctx, s.refused(info.FullMethodName, err)
		}
	}
	id, err := s.identify(info)
	if err == nil {
		err = id.Allow()
	}
	if err != nil {
		return ctx, s.refused(info.FullMethodName, err)
	}
	return withIdentity(ctx, id), nil
}

// authenticateTwin finds the caller of an HTTP stream, which has been admitted already.
func (s *server) authenticateTwin(ctx context.Context, info *tap.Info) (context.Context, error) {
	id, err := s.identify(info)
	if err != nil {
		return ctx, toStatus(err).Err()
	}
	return withIdentity(ctx, id), nil
}

func (s *server) identify(info *tap.Info) (auth.Identity, error) {
	id, err := s.opts.Keys.Identify(info.Header["authorization"])
	if err != nil {
		return id, err
	}
	return id, authorize(id.Caller, info.FullMethodName)
}

type identityKey struct{}

func withIdentity(ctx context.Context, id auth.Identity) context.Context {
	return access.NewContext(context.WithValue(ctx, identityKey{}, id), id.Caller)
}

func (s *server) identifyHTTP(r *http.Request, need access.Permission) (auth.Identity, error) {
	authorization := r.Header["Authorization"]
	// Anthropic's clients send their key in a header of its own.
	if keys := r.Header["X-Api-Key"]; len(authorization) == 0 && len(keys) == 1 {
		authorization = []string{"Bearer " + keys[0]}
		r.Header["Authorization"] = authorization // for the twin's streams, which authenticate again
	}
	id, err := s.opts.Keys.Identify(authorization)
	return id, cmp.Or(err, id.May(need))
}
