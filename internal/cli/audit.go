package cli

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	moderatorv1 "github.com/moderatord/moderatord/gen/moderator/v1"
	"github.com/moderatord/moderatord/internal/ruleset"
)

type auditCommand struct {
	List   auditListCommand   `cmd:"" help:"List recent decisions, newest first."`
	Get    auditGetCommand    `cmd:"" help:"Print the whole record of one decision, as JSON."`
	Tail   auditTailCommand   `cmd:"" help:"Print decisions as they are made."`
	Export auditExportCommand `cmd:"" help:"Print every matching record, as JSON Lines or CSV."`
}

type recordFilter struct {
	RuleSet      string `help:"Only decisions of this rule set."`
	Verdict      string `enum:"any,allow,rewrite,block" default:"any" help:"Only this verdict: allow, rewrite or block."`
	Stage        string `enum:"any,input,output,tool_call,tool_result,erasure" default:"any" help:"Only this stage: input, output, tool_call, tool_result or erasure."`
	Rule         string `help:"Only decisions with a finding of this rule."`
	Action       string `enum:"any,block,rewrite,redact,pseudonymize,flag" default:"any" help:"Only decisions with a finding of this action, such as flag."`
	Category     string `help:"Only decisions with a finding of this category. pii includes pii/phone."`
	User         string `help:"Only this user's."`
	Conversation string `help:"Only this conversation's."`
}

// verdict is UNSPECIFIED for "any".
func (f recordFilter) verdict() moderatorv1.Verdict {
	return moderatorv1.Verdict(moderatorv1.Verdict_value["VERDICT_"+strings.ToUpper(f.Verdict)])
}

func (f recordFilter) stage() moderatorv1.Stage {
	return moderatorv1.Stage(moderatorv1.Stage_value["STAGE_"+strings.ToUpper(f.Stage)])
}

func (f recordFilter) action() moderatorv1.Action {
	return moderatorv1.Action(moderatorv1.Action_value["ACTION_"+strings.ToUpper(f.Action)])
}

type timeFilter struct {
	Since moment `placeholder:"WHEN" help:"From this time on: an age (90m, 7d), a local date or time (2026-03-01, 2026-03-01 14:00), or RFC 3339."`
	Until moment `placeholder:"WHEN" help:"Before this time."`
}

// moment is a time given on the command line, or none.
type moment struct{ at *timestamppb.Timestamp }

func (m *moment) UnmarshalText(text []byte) error {
	at, err := parseMoment(string(text), time.Now())
	m.at = timestamppb.New(at)
	return err
}

func parseMoment(text string, now time.Time) (time.Time, error) {
	if age, err := ruleset.ParsePeriod(text); err == nil {
		return now.Add(-age.Abs()), nil
	}
	for _, layout := range []string{
		time.RFC3339, time.DateOnly, time.DateTime, "2006-01-02 15:04", "2006-01-02T15:04:05", "2006-01-02T15:04",
	} {
		if at, err := time.ParseInLocation(layout, text, now.Location()); err == nil {
			return at, nil
		}
	}
	return time.Time{}, fmt.Errorf("%q is not a time; write an age such as 90m or 7d, or a date such as 2026-03-01", text)
}

func (r *remote) records(ctx context.Context, f recordFilter, when timeFilter, limit int32) iter.Seq2[*moderatorv1.Record, error] {
	return pages(limit, func(token string) ([]*moderatorv1.Record, string, error) {
		page, err := r.audit.ListRecords(ctx, &moderatorv1.ListRecordsRequest{
			RuleSet: f.RuleSet, Verdict: f.verdict(), Stage: f.stage(), RuleId: f.Rule, UserId: f.User, ConversationId: f.Conversation,
			Action: f.action(), Category: f.Category, StartTime: when.Since.at, EndTime: when.Until.at,
			PageSize: limit, PageToken: token,
		})
		return page.GetRecords(), page.GetNextPageToken(), err
	})
}

var recordHeader = []string{"TIME", "ID", "STAGE", "VERDICT", "RULE SET", "RULES", "USER", "EXCERPT"}

func recordRow(r *moderatorv1.Record) []string {
	rules := ruleIDs(r)
	if len(r.GetErrors()) > 0 {
		rules = append(rules, "(errors)")
	}
	if r.GetPartial() {
		rules = append(rules, "(partial)")
	}
	return []string{
		localTime(r.GetTime()), r.GetId(), enumWord(r.GetStage()), enumWord(r.GetVerdict()),
		r.GetRuleSet(), strings.Join(rules, ","), r.GetUserId(), r.GetExcerpt(),
	}
}

// ruleIDs returns each rule that hit once, the deciding one first.
func ruleIDs(r *moderatorv1.Record) []string {
	var ids []string
	for _, finding := range r.GetFindings() {
		id := finding.GetRuleId()
		if finding.GetShadow() {
			id += "(shadow)"
		}
		if !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids
}

type auditListCommand struct {
	recordFilter
	timeFilter
	Limit int32 `short:"n" default:"50" help:"How many records to print. For all of them, use export."`
	JSON  bool  `help:"Print JSON Lines."`
	remote
}

func (c *auditListCommand) Run(ctx context.Context, t *terminal) error {
	if c.Limit < 1 {
		return errors.New("--limit must be at least 1; audit export prints every record")
	}
	return printList(t, c.records(ctx, c.recordFilter, c.timeFilter, c.Limit), c.JSON, recordHeader, recordRow)
}

type auditGetCommand struct {
	ID string `arg:"" help:"The decision's id."`
	remote
}

func (c *auditGetCommand) Run(ctx context.Context, t *terminal) error {
	response, err := c.audit.GetRecord(ctx, &moderatorv1.GetRecordRequest{Id: c.ID})
	if err != nil {
		return err
	}
	return t.printJSON(response.GetRecord())
}
