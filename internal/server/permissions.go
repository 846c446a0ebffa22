package server

import (
	"context"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/reflection/grpc_reflection_v1"
	"google.golang.org/grpc/reflection/grpc_reflection_v1alpha"

	moderatorv1 "github.com/moderatord/moderatord/gen/moderator/v1"
	"github.com/moderatord/moderatord/internal/moderator/access"
	"github.com/moderatord/moderatord/internal/server/admission"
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
