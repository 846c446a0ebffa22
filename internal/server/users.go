package server

import (
	"cmp"
	"context"
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	moderatorv1 "github.com/moderatord/moderatord/gen/moderator/v1"
	"github.com/moderatord/moderatord/internal/moderator"
	"github.com/moderatord/moderatord/internal/moderator/access"
	"github.com/moderatord/moderatord/internal/ruleset"
	"github.com/moderatord/moderatord/internal/users"
)

const maxBanReasonBytes = 1024

type userService struct {
	moderatorv1.UnimplementedUserServiceServer
	moderator *moderator.Moderator
}

func checkUserID(id string) error {
	if id == "" {
		return invalidArgument("user_id is empty; give it as checks do")
	}
	return checkID("user_id", id)
}

func (s userService) ListUsers(ctx context.Context, request *moderatorv1.ListUsersRequest) (*moderatorv1.ListUsersResponse, error) {
	ruleSets, ruleSetErr := selectedRuleSets(ctx, request.GetRuleSet())
	since, until, timeErr := timeRange(request.GetStartTime(), request.GetEndTime())
	size, sizeErr := pageSize(request.GetPageSize())
	skip, until, tokenErr := parseUsersToken(request.GetPageToken(), cmp.Or(until, time.Now()))
	if err := cmp.Or(ruleSetErr, timeErr, sizeErr, tokenErr); err != nil {
		return nil, err
	}
	query := users.Query{Since: since, Until: until, RuleSets: ruleSets, BannedOnly: request.GetBannedOnly()}
	ranking, countedFrom, err := s.moderator.Users.Rank(ctx, query)
	if err != nil {
		return nil, storeError{err}
	}
	ranking = ranking[min(skip, len(ranking)):]
	response := &moderatorv1.ListUsersResponse{
		Users: convertAll(ranking[:min(size, len(ranking))], standingToProto), CountedFromTime: optionalTime(countedFrom),
	}
	if len(ranking) > size {
		response.NextPageToken = pageToken("users", strconv.Itoa(skip+size)+" "+until.Format(time.RFC3339Nano))
	}
	return response, nil
}

// parseUsersToken reads how many users to skip, and the end of the first page's
// period, so that new blocks do not reorder the later pages.
func parseUsersToken(token string, end time.Time) (skip int, until time.Time, err error) {
	if token == "" {
		return 0, end, nil
	}
	place, decodeErr := readPageToken("users", token)
	count, moment, _ := strings.Cut(place, " ")
	skip, skipErr := strconv.Atoi(count)
	until, timeErr := time.Parse(time.RFC3339Nano, moment)
	if cmp.Or(decodeErr, skipErr, timeErr) != nil || skip < 0 {
		return 0, end, errPageToken
	}
	return skip, until, nil
}

func (s userService) BanUser(ctx context.Context, request *moderatorv1.BanUserRequest) (*moderatorv1.BanUserResponse, error) {
	name := cmp.Or(request.GetRuleSet(), ruleset.DefaultName)
	if err := cmp.Or(checkName(ctx, "rule_set", name), checkUserID(request.GetUserId())); err != nil {
		return nil, err
	}
	duration := request.GetDuration().AsDuration()
	if request.GetDuration() != nil && duration <= 0 {
		return nil, invalidArgument("duration is %v; give more than 0s, or none for a ban for good", duration)
	}
	if size := len(request.GetReason()); size > maxBanReasonBytes {
		return nil, tooLarge(reasonInvalidArgument, "reason", size, maxBanReasonBytes, "shorten it")
	}
	// A ban under a mistyped name would stop nothing.
	if _, err := s.moderator.Catalog.Engine(name); err != nil {
		return nil, err
	}
	ban := users.Ban{RuleSet: name, UserID: request.GetUserId(), Reason: request.GetReason(), Author: access.From(ctx).Name}
	ban, err := s.moderator.Users.Ban(ctx, ban, duration)
	if err != nil {
		return nil, storeError{err}
	}
	return &moderatorv1.BanUserResponse{Ban: banToProto(ban)}, nil
}

func (s userService) UnbanUser(ctx context.Context, request *moderatorv1.UnbanUserRequest) (*moderatorv1.UnbanUserResponse, error) {
	name := cmp.Or(request.GetRuleSet(), ruleset.DefaultName)
	if err := cmp.Or(checkName(ctx, "rule_set", name), checkUserID(request.GetUserId())); err != nil {
		return nil, err
	}
	wasBanned, err := s.moderator.Users.Unban(ctx, name, request.GetUserId())
	if err != nil {
		return nil, storeError{err}
	}
	return &moderatorv1.UnbanUserResponse{WasBanned: wasBanned}, nil
}

func (s userService) EraseUser(ctx context.Context, request *moderatorv1.EraseUserRequest) (*moderatorv1.EraseUserResponse, error) {
	ruleSets, err := selectedRuleSets(ctx, request.GetRuleSet())
	if name := request.GetRuleSet(); name != "" {
		err = checkName(ctx, "rule_set", name)
	}
	if err := cmp.Or(err, checkUserID(request.GetUserId())); err != nil {
		return nil, err
	}
	records, banned, err := s.moderator.Users.Erase(ctx, users.Erasure{
		UserID: request.GetUserId(), RuleSets: ruleSets, KeyName: access.From(ctx).Name, Version: s.moderator.Version,
	})
	if err != nil {
		return nil, storeError{err}
	}
	return &moderatorv1.EraseUserResponse{ErasedRecords: int64(records), BannedRuleSets: banned}, nil
}

func standingToProto(s *users.Standing) *moderatorv1.User {
	return &moderatorv1.User{
		UserId: s.UserID, Blocked: s.Blocked, LastBlockTime: optionalTime(s.LastBlock),
		RuleSets: s.RuleSets, Bans: convertAll(s.Bans, banToProto),
	}
}

func banToProto(ban users.Ban) *moderatorv1.Ban {
	return &moderatorv1.Ban{
		RuleSet: ban.RuleSet, UserId: ban.UserID, StartTime: timestamppb.New(ban.Start), EndTime: optionalTime(ban.End),
		Reason: ban.Reason, Author: ban.Author, Strikes: int32(ban.Strikes),
	}
}
