package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	moderatorv1 "github.com/moderatord/moderatord/gen/moderator/v1"
	"github.com/moderatord/moderatord/internal/audit"
	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/moderator/access"
)

type auditService struct {
	moderatorv1.UnimplementedAuditServiceServer
	log *audit.Log
}

// filterRequest is what the requests to list and to watch have in common.
type filterRequest interface {
	GetRuleSet() string
	GetVerdict() moderatorv1.Verdict
	GetStage() moderatorv1.Stage
	GetRuleId() string
	GetAction() moderatorv1.Action
	GetCategory() string
	GetUserId() string
	GetConversationId() string
	GetStartTime() *timestamppb.Timestamp
}

func recordFilter(ctx context.Context, request filterRequest, endTime *timestamppb.Timestamp) (audit.Filter, error) {
	verdict, verdictErr := filterFromProto("verdict", request.GetVerdict(), verdicts)
	stage, stageErr := filterFromProto("stage", request.GetStage(), stages)
	action, actionErr := filterFromProto("action", request.GetAction(), actions)
	since, until, timeErr := timeRange(request.GetStartTime(), endTime)
	ruleSets, ruleSetErr := selectedRuleSets(ctx, request.GetRuleSet())
	var user audit.UserHash
	if request.GetUserId() != "" {
		user = audit.HashUser(request.GetUserId())
	}
	return audit.Filter{
		Since:          since,
		Until:          until,
		RuleSets:       ruleSets,
		Verdict:        verdict,
		Stage:          stage,
		RuleID:         request.GetRuleId(),
		Action:         action,
		Category:       request.GetCategory(),
		User:           user,
		ConversationID: request.GetConversationId(),
	}, cmp.Or(ruleSetErr, verdictErr, stageErr, actionErr, timeErr)
}

func timeRange(start, end *timestamppb.Timestamp) (since, until time.Time, err error) {
	since, sinceErr := timeFromProto("start_time", start)
	until, untilErr := timeFromProto("end_time", end)
	err = cmp.Or(sinceErr, untilErr)
	if err == nil && end != nil && until.Before(since) {
		err = invalidArgument("end_time is before start_time")
	}
	return since, until, err
}

// selectedRuleSets takes an empty name for all that the caller sees.
func selectedRuleSets(ctx context.Context, name string) ([]string, error) {
	caller := access.From(ctx)
	if name == "" {
		return caller.RuleSets, nil
	}
	return []string{name}, caller.MayUse(name)
}

func (s auditService) ListRecords(ctx context.Context, request *moderatorv1.ListRecordsRequest) (*moderatorv1.ListRecordsResponse, error) {
	filter, filterErr := recordFilter(ctx, request, request.GetEndTime())
	size, sizeErr := pageSize(request.GetPageSize())
	if err := cmp.Or(filterErr, sizeErr); err != nil {
		return nil, err
	}
	for {
		page, err := s.log.List(ctx, filter, size, request.GetPageToken())
		if err != nil {
			return nil, storeError{err}
		}
		response := &moderatorv1.ListRecordsResponse{Records: convertAll(page.Records, recordToProto), NextPageToken: page.NextToken}
		if len(page.Records) <= 1 || proto.Size(response) <= maxPageBytes {
			return response, nil
		}
		size = len(page.Records) / 2
	}
}

func (s auditService) GetRecord(ctx context.Context, request *moderatorv1.GetRecordRequest) (*moderatorv1.GetRecordResponse, error) {
	if err := checkID("id", request.GetId()); err != nil {
		return nil, err
	}
	record, err := s.log.Get(ctx, request.GetId())
	// Another's record and a missing one get the same words.
	if errors.Is(err, audit.ErrNotFound) || err == nil && !access.From(ctx).Sees(record.RuleSet) {
		return nil, fmt.Errorf("%w; give a decision's id, within the time that records are kept", audit.ErrNotFound)
	}
	if err != nil {
		return nil, storeError{err}
	}
	return &moderatorv1.GetRecordResponse{Record: recordToProto(record)}, nil
}

func (s auditService) GetStats(ctx context.Context, request *moderatorv1.GetStatsRequest) (*moderatorv1.GetStatsResponse, error) {
	since, until, timeErr := timeRange(request.GetStartTime(), request.GetEndTime())
	ruleSets, ruleSetErr := selectedRuleSets(ctx, request.GetRuleSet())
	if err := cmp.Or(ruleSetErr, timeErr); err != nil {
		return nil, err
	}
	buckets, err := s.log.Stats(ctx, audit.StatsQuery{
		Since: since, Until: until, Step: request.GetStep().AsDuration(), RuleSets: ruleSets,
	})
	if err != nil {
		return nil, storeError{err}
	}
	var total audit.Counts
	response := &moderatorv1.GetStatsResponse{}
	for _, bucket := range buckets {
		total.Add(&bucket.Counts)
		response.Buckets = append(response.Buckets, &moderatorv1.StatsBucket{
			StartTime: timestamppb.New(bucket.Start), RuleSet: bucket.RuleSet, Counts: countsToProto(&bucket.Counts),
		})
	}
	response.Total = countsToProto(&total)
	return response, nil
}

func countsToProto(c *audit.Counts) *moderatorv1.Counts {
	return &moderatorv1.Counts{
		Allowed:          c.Verdicts[decision.VerdictAllow],
		Rewritten:        c.Verdicts[decision.VerdictRewrite],
		Blocked:          c.Verdicts[decision.VerdictBlock],
		Errors:           c.Errors,
		Hits:             c.Hits,
		ShadowHits:       c.ShadowHits,
		LatencyP50:       durationpb.New(c.Latency(0.5)),
		LatencyP99:       durationpb.New(c.Latency(0.99)),
		JudgeCalls:       c.JudgeCalls,
		CachedJudgeCalls: c.CachedJudgeCalls,
		PromptTokens:     c.PromptTokens,
		CompletionTokens: c.CompletionTokens,
	}
}
