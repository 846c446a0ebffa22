package decision

import (
	"time"

	"github.com/moderatord/moderatord/internal/decision/i18n"
)

// Record is a decision as the audit log keeps it. Its JSON form is the stored
// format: fields may be added, but none renamed or given another meaning.
type Record struct {
	// ID is the decision's.
	ID             string    `json:"id,omitempty"`
	Time           time.Time `json:"time"`
	KeyName        string    `json:"key,omitempty"`
	UserID         string    `json:"user,omitempty"`
	ConversationID string    `json:"conversation,omitempty"`
	Stage          Stage     `json:"stage"`
	ToolName       string    `json:"tool,omitempty"`
	Verdict        Verdict   `json:"verdict"`
	RuleSet        string    `json:"rule_set"`
	Revision       string    `json:"revision"`

	Findings        []Finding `json:"findings,omitempty"`
	FindingsOmitted int       `json:"findings_omitted,omitempty"`
	Errors          []string  `json:"errors,omitempty"`
	// ErrorExplanations are the same errors with their codes. Older records have none.
	ErrorExplanations []i18n.Text `json:"error_explanations,omitempty"`
	// Excerpt is masked text around the first finding.
	Excerpt      string        `json:"excerpt,omitempty"`
	ExcerptSpans []ExcerptSpan `json:"excerpt_spans,omitempty"`
	JudgeCalls   []JudgeCall   `json:"judge,omitempty"`
	Candidate    *Candidate    `json:"candidate,omitempty"`

	// Version is that of the binary that decided.
	Version string        `json:"version"`
	Latency time.Duration `json:"latency_ns"`
}

// Plain reports whether r is an allow with nothing to say. Plain records are
// retained apart, so that ordinary traffic never pushes out the others.
func (r *Record) Plain() bool {
	return r.Verdict == VerdictAllow && len(r.Findings) == 0 && len(r.Errors) == 0
}

// ExcerptSpan is the part of an excerpt that shows a finding, or the mask that stands for it.
type ExcerptSpan struct {
	// Finding is an index into the record's findings.
	Finding int `json:"finding"`
	// Start and End count Unicode code points of the excerpt.
	Start int `json:"start"`
	End   int `json:"end"`
}

// Candidate says which step of a review a reply is.
type Candidate struct {
	// Attempt is 0 for the first draft.
	Attempt int `json:"attempt"`
	// Model is the configured model that wrote it, or empty for the caller's own.
	Model            string `json:"model,omitempty"`
	PromptTokens     int    `json:"prompt_tokens,omitempty"`
	CompletionTokens int    `json:"completion_tokens,omitempty"`
}
