package cli

import (
	"cmp"
	"context"
	"encoding/csv"
	"io"
	"iter"
	"regexp"
	"strconv"
	"strings"
	"time"

	moderatorv1 "github.com/moderatord/moderatord/gen/moderator/v1"
)

type auditExportCommand struct {
	recordFilter
	timeFilter
	Format string `enum:"jsonl,csv" default:"jsonl" help:"jsonl has every field, for programs; csv is for spreadsheets."`
	JSON   bool   `help:"The same as --format jsonl."`
	remote
}

func (c *auditExportCommand) Run(ctx context.Context, t *terminal) error {
	records := c.records(ctx, c.recordFilter, c.timeFilter, everyItem)
	if c.Format == "csv" && !c.JSON {
		return writeRecordsCSV(t.out, records)
	}
	return printList(t, records, true, nil, nil)
}

// A spreadsheet reads anyNumber as a number, and gives back only an exactNumber as it was written.
var anyNumber, exactNumber = regexp.MustCompile(`^\d*\.?\d+([eE][-+]?\d+)?$`), regexp.MustCompile(`^(0|[1-9]\d{0,14})$`)

// unrounded keeps an id a text, since one that is rounded or loses a zero is another user's.
func unrounded(id string) string {
	if anyNumber.MatchString(id) && !exactNumber.MatchString(id) {
		return "'" + id
	}
	return id
}

func writeRecordsCSV(out io.Writer, records iter.Seq2[*moderatorv1.Record, error]) error {
	table := csv.NewWriter(out)
	// Without a byte order mark, Excel garbles Chinese. A failed write is reported by the next, or by Error.
	_ = table.Write([]string{
		"\uFEFFtime", "id", "stage", "verdict", "rule_set", "revision", "rules", "category", "severity", "reason",
		"user_id", "conversation_id", "key_name", "tool_name", "excerpt", "errors", "latency_us", "entry",
	})
	for r, err := range records {
		if err != nil {
			return err
		}
		var first *moderatorv1.Finding
		var severity string
		if findings := r.GetFindings(); len(findings) > 0 {
			first, severity = findings[0], enumWord(findings[0].GetSeverity())
		}
		row := []string{
			r.GetTime().AsTime().Format(time.RFC3339Nano), r.GetId(), enumWord(r.GetStage()), enumWord(r.GetVerdict()),
			r.GetRuleSet(), unrounded(r.GetRevision()), strings.Join(ruleIDs(r), " "),
			first.GetCategory(), severity, cmp.Or(first.GetReason(), first.GetEntry()),
			unrounded(r.GetUserId()), unrounded(r.GetConversationId()), r.GetKeyName(), r.GetToolName(), r.GetExcerpt(),
			strings.Join(r.GetErrors(), " | "), strconv.FormatInt(r.GetLatency().AsDuration().Microseconds(), 10), unrounded(first.GetEntry()),
		}
		for i, cell := range row {
			row[i] = spreadsheetCell(cell)
		}
		if err := table.Write(row); err != nil {
			return err
		}
	}
	table.Flush()
	return table.Error()
}
