package moderator

import (
	"context"
	"time"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/text/fold"
	"github.com/moderatord/moderatord/internal/users"
)

var (
	// The moderator's own reason stays out of decisions, which a bot may show.
	bannedUntil   = i18n.Define("USER_BANNED_UNTIL", "the user is banned until {time}", "该用户已被封禁，直到 {time}")
	bannedForGood = i18n.Define("USER_BANNED", "the user is banned", "该用户已被封禁")

	temporaryBanNotice = decision.Wording{En: "You can't send messages here for now. Please try again later.", Zh: "你暂时无法在这里发送消息，请稍后再试。"}
	permanentBanNotice = decision.Wording{En: "You can no longer send messages here.", Zh: "你已无法在这里发送消息。"}
)

// banned returns the recorded decision that blocks a banned user's input, or nil.
// No rule runs, so a banned user costs no judge.
func (s session) banned(ctx context.Context, message decision.Message) (*decision.Decision, error) {
	if s.Users == nil || s.trial || message.Stage != decision.StageInput {
		return nil, nil
	}
	ban, banned, err := s.Users.Banned(ctx, s.rules.Name(), message.UserID)
	if !banned {
		return nil, err
	}
	notice, reason := permanentBanNotice, bannedForGood.With()
	if !ban.End.IsZero() {
		notice, reason = temporaryBanNotice, bannedUntil.With(ban.End.Format(time.RFC3339))
	}
	d, err := s.record(ctx, message, decision.Decision{
		Verdict: decision.VerdictBlock, Text: notice.In(fold.MostlyChinese(message.Text)), Replaced: true,
		RuleSet: s.rules.Name(), Revision: s.rules.Revision(), Bases: s.rules.Bases(), Pseudonyms: message.Pseudonyms,
		Findings: []decision.Finding{{
			RuleID: users.RuleID, Category: users.Category, Severity: decision.SeverityLow, Action: decision.ActionBlock,
			Reason: reason.English, ReasonCode: reason.Code, ReasonArgs: reason.Args,
		}},
	}, 0)
	return &d, err
}

// strike counts a recorded decision against its user, if that earns a strike.
func (s session) strike(ctx context.Context, message decision.Message, d decision.Decision) {
	if s.Users != nil && !s.trial && d.Verdict == decision.VerdictBlock {
		record := s.newRecord(message, d, 0)
		record.ID, record.Time = d.ID, time.Now()
		s.Users.Strike(ctx, record, s.rules.RuleSet())
	}
}
