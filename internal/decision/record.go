package decision

import (
	"time"

	"github.com/moderatord/moderatord/internal/decision/i18n"
)

// Record is a decision as the audit log keeps it. Its JSON and CBOR forms are
// stored: fields may be added, but no name or number may change its meaning.
type Record struct {
	// ID is the decision's.
	ID             string    `json:"id,omitempty" cbor:"-"`
	Time           time.Time `json:"time" cbor:"-"`
	KeyName        string    `json:"key,omitempty" cbor:"1,keyasint,omitempty"`
	UserID         string    `json:"user,omitempty" cbor:"2,keyasint,omitempty"`
	ConversationID string    `json:"conversation,omitempty" cbor:"3,keyasint,omitempty"`
	Stage          Stage     `json:"stage" cbor:"4,keyasint,omitempty"`
	ToolName       string    `json:"tool,omitempty" cbor:"5,keyasint,omitempty"`
	Verdict        Verdict   `json:"verdict" cbor:"6,keyasint,omitempty"`
	RuleSet        string    `json:"rule_set" cbor:"7,keyasint,omitempty"`
	Revision       string    `json:"revision" cbor:"8,keyasint,omitempty"`
	Bases          []Base    `json:"bases,omitempty" cbor:"20,keyasint,omitempty"`

	Findings        []Finding `json:"findings,omitempty" cbor:"-"`
	FindingsOmitted int       `json:"findings_omitted,omitempty" cbor:"9,keyasint,omitempty"`
	Errors          []string  `json:"errors,omitempty" cbor:"10,keyasint,omitempty"`
	// ErrorExplanations are the same errors with their codes. Older records have none.
	ErrorExplanations []i18n.Text `json:"error_explanations,omitempty" cbor:"11,keyasint,omitempty"`
	// Excerpt is masked text around the first finding that is not private.
	Excerpt      string        `json:"excerpt,omitempty" cbor:"12,keyasint,omitempty"`
	ExcerptSpans []ExcerptSpan `json:"excerpt_spans,omitempty" cbor:"13,keyasint,omitempty"`
	JudgeCalls   []JudgeCall   `json:"judge,omitempty" cbor:"14,keyasint,omitempty"`
	Candidate    *Candidate    `json:"candidate,omitempty" cbor:"15,keyasint,omitempty"`

	// Partial marks a stream that has acted and not ended. The whole reply's record takes its place.
	Partial bool `json:"partial,omitempty" cbor:"16,keyasint,omitempty"`
	// ErasedRecords is set for StageErasure.
	ErasedRecords int `json:"erased_records,omitempty" cbor:"17,keyasint,omitempty"`

	// Version is that of the binary that decided.
	Version string        `json:"version" cbor:"18,keyasint,omitempty"`
	Latency time.Duration `json:"latency_ns" cbor:"19,keyasint,omitempty"`
}

// ExcerptSpan is the part of an excerpt that shows a finding, or the mask that stands for it.
type ExcerptSpan struct {
	// Finding is an index into the record's findings.
	Finding int `json:"finding" cbor:"1,keyasint,omitempty"`
	// Start and End count Unicode code points of the excerpt.
	Start int `json:"start" cbor:"2,keyasint,omitempty"`
	End   int `json:"end" cbor:"3,keyasint,omitempty"`
}

// Candidate says which step of a review a reply is.
type Candidate struct {
	// Attempt is 0 for the first draft.
	Attempt int `json:"attempt" cbor:"1,keyasint,omitempty"`
	// Model is the configured model that wrote it, or empty for the caller's own.
	Model            string `json:"model,omitempty" cbor:"2,keyasint,omitempty"`
	PromptTokens     int    `json:"prompt_tokens,omitempty" cbor:"3,keyasint,omitempty"`
	CompletionTokens int    `json:"completion_tokens,omitempty" cbor:"4,keyasint,omitempty"`
}
