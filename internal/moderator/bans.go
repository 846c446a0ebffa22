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

// Banned returns the recorded decision that blocks a banned user's input, or nil.
// No rule runs, so a banned user costs no judge. Check asks by itself, and Decide does not.
func (e Exchange) Banned(ctx context.Context, message decision.Message) (*decision.Decision, error) {
	if e.trial || message.Stage != decision.StageInput {
		return nil, nil
	}
	ban, banned, err := e.moderator.Users.Banned(ctx, e.rules.Name(), message.UserID)
	if !banned {
		return nil, err
	}
	notice, reason := permanentBanNotice, bannedForGood.With()
	if !ban.End.IsZero() {
		notice, reason = temporaryBanNotice, bannedUntil.With(ban.End.Format(time.RFC3339))
	}
	d, err := e.Record(ctx, Pending{Message: message, Decision: decision.Decision{
		Verdict: decision.VerdictBlock, Text: notice.In(fold.MostlyChinese(message.Text)), Replaced: true,
		RuleSet: e.rules.Name(), Revision: e.rules.Revision(), Bases: e.rules.Bases(), Pseudonyms: message.Pseudonyms,
		Findings: []decision.Finding{{
			RuleID: users.RuleID, Category: users.Category, Severity: decision.SeverityLow, Action: decision.ActionBlock,
			Reason: reason.English, ReasonCode: reason.Code, ReasonArgs: reason.Args,
		}},
	}})
	return &d, err
}
