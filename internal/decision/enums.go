package decision

import "slices"

// The values below are written into audit records, so they never change.

// Stage is the point in a conversation at which a text is checked.
type Stage string

// The stages.
const (
	StageInput      Stage = "input"
	StageOutput     Stage = "output"
	StageToolCall   Stage = "tool_call"
	StageToolResult Stage = "tool_result"
	// StageErasure is no check: it marks the record of a user's erasure.
	StageErasure Stage = "erasure"
)

// Verdict says what became of a message. The zero value permits nothing.
type Verdict string

// The verdicts. A redaction is a rewrite.
const (
	VerdictAllow   Verdict = "allow"
	VerdictRewrite Verdict = "rewrite"
	VerdictBlock   Verdict = "block"
)

// Action is what a rule does when it hits.
type Action string

// The actions.
const (
	ActionBlock        Action = "block"
	ActionRewrite      Action = "rewrite"
	ActionRedact       Action = "redact"
	ActionPseudonymize Action = "pseudonymize"
	ActionFlag         Action = "flag"
)

// Replaces reports whether the action puts a notice in place of the whole message.
func (a Action) Replaces() bool { return a == ActionBlock || a == ActionRewrite }

// Masks reports whether the action puts a placeholder in place of each hit.
func (a Action) Masks() bool { return a == ActionRedact || a == ActionPseudonymize }

// Severity ranks rules that hit the same message.
type Severity string

// The severities.
const (
	SeverityHigh   Severity = "high"
	SeverityMedium Severity = "medium"
	SeverityLow    Severity = "low"
)

// Rank is larger for a higher severity.
func (s Severity) Rank() int {
	return 1 + slices.Index([]Severity{SeverityLow, SeverityMedium, SeverityHigh}, s)
}
