// Package decision holds the words that every other package shares: the
// message to check, the findings, the decision and its audit record.
package decision

import "github.com/moderatord/moderatord/internal/decision/i18n"

// MaxFindings bounds a decision's size. Spans past it are still acted on.
const MaxFindings = 100

// MaxIDBytes bounds an id or a name in a request, since records store them as given.
const MaxIDBytes = 256

// MaxToolCalls bounds the records and the judge calls that one reply can cause.
const MaxToolCalls = 128

// SystemPromptBytes is the limit on a system prompt, unless the one on texts is
// higher. The index that finds a prompt's leaks takes many times its size.
const SystemPromptBytes = 1 << 20

// Message is one text to check, with its context.
type Message struct {
	Stage Stage
	// Text is valid UTF-8. For a tool call it is the arguments' JSON.
	Text string
	// ToolName is set for tool calls and tool results.
	ToolName       string
	UserID         string
	ConversationID string
	SystemPrompt   string
	// History is context for a judge, and is not itself judged.
	History []Turn
	// Images are URLs or data URLs. They are passed on, never fetched.
	Images []string
	// Pseudonyms are those of the conversation so far. A check does not change them.
	Pseudonyms Pseudonyms
	// Candidate is set for a reply under review.
	Candidate *Candidate
	// Only is set for a text that is not a new message.
	Only Subset
}

// Subset names the rules for a text that is not a new message. Those from PrivateMasks on block nothing.
type Subset uint8

// The subsets. The zero value is the whole rule set.
const (
	// SideRules leave out require, which is about the form of an answer. They are for reasoning and refusals.
	SideRules Subset = iota + 1
	// FragmentRules also leave out judges.
	FragmentRules
	// PrivateMasks hide the secrets and personal data that are kept out of input
	// or tool results, and block nothing. They are for the application's own text.
	PrivateMasks
	// AllMasks also hide what the stage's rules redact. They are for the model's earlier turns.
	AllMasks
	// StageMasks hide only what the stage's own rules keep from models. They are for a judge's context and a retry's.
	StageMasks
)

// Turn is one message of a conversation, in the OpenAI chat format's terms.
type Turn struct {
	Role       string
	Text       string
	ToolCalls  []TurnToolCall
	ToolCallID string
	Images     []string
}

// IsSystem reports whether the turn holds the operator's instructions.
func (t Turn) IsSystem() bool { return t.Role == "system" || t.Role == "developer" }

// TextsOf returns what a model could quote of some turns.
func TextsOf(turns ...Turn) (texts []string) {
	for _, turn := range turns {
		texts = append(texts, turn.Text)
		for _, call := range turn.ToolCalls {
			texts = append(texts, call.Arguments)
		}
	}
	return texts
}

// TurnToolCall is a call that the model made in an earlier turn.
type TurnToolCall struct {
	ID        string
	Name      string
	Arguments string
}

// Finding is one hit of one rule. Its tags are part of the stored format.
type Finding struct {
	RuleID string `json:"rule" cbor:"1,keyasint,omitempty"`
	// Entry is the listed word or pattern, never text from the message.
	Entry    string   `json:"entry,omitempty" cbor:"2,keyasint,omitempty"`
	Category string   `json:"category,omitempty" cbor:"3,keyasint,omitempty"`
	Severity Severity `json:"severity" cbor:"4,keyasint,omitempty"`
	Action   Action   `json:"action" cbor:"5,keyasint,omitempty"`
	Score    float64  `json:"score,omitempty" cbor:"6,keyasint,omitempty"`
	Reason   string   `json:"reason,omitempty" cbor:"7,keyasint,omitempty"`
	Shadow   bool     `json:"shadow,omitempty" cbor:"8,keyasint,omitempty"`
	// Path names a value inside a tool call's arguments.
	Path string `json:"path,omitempty" cbor:"-"`
	// Start and End count Unicode code points of the original text.
	Start int `json:"start" cbor:"-"`
	End   int `json:"end" cbor:"-"`
	// ReasonCode and ReasonArgs are those of an i18n.Text.
	ReasonCode string            `json:"reason_code,omitempty" cbor:"9,keyasint,omitempty"`
	ReasonArgs map[string]string `json:"reason_args,omitempty" cbor:"10,keyasint,omitempty"`
}

// Decision is the answer to a check.
type Decision struct {
	ID      string
	Verdict Verdict
	// Text is always what to use next: the original, the changed text or a notice.
	Text string
	// Replaced says that Text stands in for the whole message.
	Replaced bool
	// Pseudonyms are the message's, and those that this check added.
	Pseudonyms Pseudonyms
	// Rejected is the message that was replaced, as a model may see it.
	Rejected string
	// Excerpt and ExcerptSpans are for the record.
	Excerpt      string
	ExcerptSpans []ExcerptSpan
	// Findings has the deciding finding first, then the rest by start.
	Findings        []Finding
	FindingsOmitted int
	RuleSet         string
	Revision        string
	// Bases are the rule sets that it extends, nearest first.
	Bases []Base
	// Errors names the checks that could not run.
	Errors []i18n.Text
	// ToolCalls are the calls parsed from a reply's DSML markup.
	ToolCalls []ToolCall
	// JudgeCalls are the judgements that went into the decision.
	JudgeCalls []JudgeCall
}

// Base is the revision of a rule set that another extends. It is stored in records.
type Base struct {
	RuleSet  string `json:"rule_set" cbor:"1,keyasint,omitempty"`
	Revision string `json:"revision" cbor:"2,keyasint,omitempty"`
}

// ToolCall is a call found in a reply. It may be run unless its decision blocks.
type ToolCall struct {
	Name string
	// Arguments is JSON, after redaction.
	Arguments string
	Decision  Decision
}

// JudgeCall says how a model was asked and what that cost. Its tags are
// part of the stored format.
type JudgeCall struct {
	Model  string `json:"model" cbor:"1,keyasint,omitempty"`
	Method string `json:"method,omitempty" cbor:"2,keyasint,omitempty"`
	// Cached says that the verdict came from an earlier or a concurrent call.
	Cached           bool `json:"cached,omitempty" cbor:"3,keyasint,omitempty"`
	PromptTokens     int  `json:"prompt_tokens,omitempty" cbor:"4,keyasint,omitempty"`
	CompletionTokens int  `json:"completion_tokens,omitempty" cbor:"5,keyasint,omitempty"`
}
