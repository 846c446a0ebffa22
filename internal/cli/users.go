package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	moderatorv1 "github.com/moderatord/moderatord/gen/moderator/v1"
)

type usersCommand struct {
	List  usersListCommand  `cmd:"" help:"List the users who had most blocked, and those who are banned."`
	Ban   usersBanCommand   `cmd:"" help:"Block a user's input under a rule set."`
	Unban usersUnbanCommand `cmd:"" help:"Lift a ban, and clear the user's strikes."`
	Erase usersEraseCommand `cmd:"" help:"Remove a user's audit records and strikes, for good."`
}

type usersListCommand struct {
	RuleSet string `help:"Only blocks and bans of this rule set."`
	Since   moment `placeholder:"WHEN" help:"Count blocks from this time on: an age (90m, 7d) or a date (default: 24h)."`
	Until   moment `placeholder:"WHEN" help:"Count blocks before this time."`
	Banned  bool   `help:"Only users who are banned now."`
	Limit   int32  `short:"n" default:"50" help:"How many users to print."`
	JSON    bool   `help:"Print JSON Lines."`
	remote
}

func (c *usersListCommand) Run(ctx context.Context, t *terminal) error {
	if c.Limit < 1 {
		return errors.New("--limit must be at least 1")
	}
	users := pages(c.Limit, func(token string) ([]*moderatorv1.User, string, error) {
		page, err := c.users.ListUsers(ctx, &moderatorv1.ListUsersRequest{
			RuleSet: c.RuleSet, StartTime: c.Since.at, EndTime: c.Until.at, BannedOnly: c.Banned, PageSize: c.Limit, PageToken: token,
		})
		if from := page.GetCountedFromTime(); from != nil && token == "" {
			fmt.Fprintf(t.err, "note: the period holds too many records; blocks are counted from %s\n", localTime(from))
		}
		return page.GetUsers(), page.GetNextPageToken(), err
	})
	return printList(t, users, c.JSON, []string{"USER", "BLOCKED", "LAST BLOCK", "RULE SETS", "BANNED"}, userRow)
}

func userRow(user *moderatorv1.User) []string {
	var bans []string
	for _, ban := range user.GetBans() {
		bans = append(bans, describeBan(ban))
	}
	return []string{
		user.GetUserId(), fmt.Sprint(user.GetBlocked()), localTime(user.GetLastBlockTime()),
		strings.Join(user.GetRuleSets(), ","), strings.Join(bans, "; "),
	}
}

func describeBan(ban *moderatorv1.Ban) string {
	text := "from " + ban.GetRuleSet() + " for good"
	if ban.GetEndTime() != nil {
		text = "from " + ban.GetRuleSet() + " until " + localTime(ban.GetEndTime())
	}
	if ban.GetStrikes() > 0 {
		return fmt.Sprintf("%s (strikes: %d)", text, ban.GetStrikes())
	}
	if ban.GetReason() != "" {
		return fmt.Sprintf("%s (%s)", text, ban.GetReason())
	}
	return text
}

// userArgs name the user of a command that changes one.
type userArgs struct {
	User string `arg:"" help:"The user's id, as checks give it."`
	JSON bool   `help:"Print the result as JSON."`
	remote
}

type usersBanCommand struct {
	userArgs
	RuleSet  string `default:"default" help:"The rule set to ban from (default: default)."`
	Duration age    `aliases:"for" placeholder:"AGE" help:"How long, such as 90m or 7d (default: for good)."`
	Reason   string `help:"A note for other moderators."`
}

func (c *usersBanCommand) Run(ctx context.Context, t *terminal) error {
	request := &moderatorv1.BanUserRequest{RuleSet: c.RuleSet, UserId: c.User, Reason: c.Reason}
	if c.Duration != 0 {
		request.Duration = durationpb.New(time.Duration(c.Duration))
	}
	response, err := c.users.BanUser(ctx, request)
	if err != nil {
		return err
	}
	return t.report(c.JSON, response, "Banned "+c.User+" "+describeBan(response.GetBan())+".")
}

type usersUnbanCommand struct {
	userArgs
	RuleSet string `default:"default" help:"The rule set to lift the ban from (default: default)."`
}

func (c *usersUnbanCommand) Run(ctx context.Context, t *terminal) error {
	response, err := c.users.UnbanUser(ctx, &moderatorv1.UnbanUserRequest{RuleSet: c.RuleSet, UserId: c.User})
	if err != nil {
		return err
	}
	if !response.GetWasBanned() {
		return t.report(c.JSON, response, c.User+" was not banned from "+c.RuleSet+". Any strikes there are cleared.")
	}
	return t.report(c.JSON, response, "Lifted the ban of "+c.User+" from "+c.RuleSet+".")
}

type usersEraseCommand struct {
	userArgs
	RuleSet string `help:"Only under this rule set (default: all that the key sees)."`
}

func (c *usersEraseCommand) Run(ctx context.Context, t *terminal) error {
	response, err := c.users.EraseUser(ctx, &moderatorv1.EraseUserRequest{RuleSet: c.RuleSet, UserId: c.User})
	if err != nil {
		return err
	}
	text := fmt.Sprintf("Records erased: %d.", response.GetErasedRecords())
	if banned := response.GetBannedRuleSets(); len(banned) > 0 {
		text += " The user is still banned from " + strings.Join(banned, ", ") + "; users unban lifts that."
	}
	return t.report(c.JSON, response, text)
}
