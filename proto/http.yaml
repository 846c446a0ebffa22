# The routes of the HTTP/JSON twin.
type: google.api.Service
config_version: 3

http:
  rules:
    - selector: moderator.v1.ModerationService.CheckInput
      post: /v1/check/input
      body: "*"
    - selector: moderator.v1.ModerationService.CheckOutput
      post: /v1/check/output
      body: "*"
    - selector: moderator.v1.ModerationService.CheckToolCall
      post: /v1/check/tool-call
      body: "*"
    - selector: moderator.v1.ModerationService.CheckToolResult
      post: /v1/check/tool-result
      body: "*"
    - selector: moderator.v1.ModerationService.Review
      post: /v1/review
      body: "*"

    - selector: moderator.v1.RuleSetService.PutRuleSet
      put: /v1/rule-sets/{name}
      body: "*"
    - selector: moderator.v1.RuleSetService.GetRuleSet
      get: /v1/rule-sets/{name}
    - selector: moderator.v1.RuleSetService.ListRuleSets
      get: /v1/rule-sets
    - selector: moderator.v1.RuleSetService.ListRevisions
      get: /v1/rule-sets/{name}/revisions
    - selector: moderator.v1.RuleSetService.RollbackRuleSet
      post: /v1/rule-sets/{name}/rollback
      body: "*"
    - selector: moderator.v1.RuleSetService.DeleteRuleSet
      delete: /v1/rule-sets/{name}
    - selector: moderator.v1.RuleSetService.PruneRuleSet
      post: /v1/rule-sets/{name}/prune
      body: "*"

    - selector: moderator.v1.AuditService.ListRecords
      get: /v1/audit/records
    - selector: moderator.v1.AuditService.GetRecord
      get: /v1/audit/records/{id}
    - selector: moderator.v1.AuditService.WatchRecords
      get: /v1/audit/watch
    - selector: moderator.v1.AuditService.GetStats
      get: /v1/audit/stats

    - selector: moderator.v1.UserService.ListUsers
      get: /v1/users
    - selector: moderator.v1.UserService.BanUser
      post: /v1/users/ban
      body: "*"
    - selector: moderator.v1.UserService.UnbanUser
      post: /v1/users/unban
      body: "*"
    - selector: moderator.v1.UserService.EraseUser
      post: /v1/users/erase
      body: "*"

    - selector: moderator.v1.AccessService.GetCaller
      get: /v1/caller
