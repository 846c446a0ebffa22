// Package ruleset reads and validates the rule-set format.
//
// It reports every problem in a document, each with its line and remedy. It
// does not compile anything, so a bad regex is the engine's to find.
package ruleset

import (
	"regexp"
	"slices"
	"unicode/utf8"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/ruleset/wordlist"
	"github.com/moderatord/moderatord/internal/text/yamlread"
)

var invalidName = i18n.Define("INVALID_RULE_SET_NAME",
	`{name:.80q} is not a rule-set name; use 1 to 64 letters, digits, "-", "_" and ".", starting with a letter or digit`,
	"{name} 不能用作规则集名称。请用 1 到 64 个文字、数字或 - _ .，并以文字或数字开头。")

// Limits on a rule set. They keep compiling within seconds.
const (
	MaxSourceBytes  = 8 << 20
	MaxRules        = 2000
	MaxListEntries  = wordlist.MaxEntries
	MaxTotalEntries = 1_000_000
	MaxEntryBytes   = wordlist.MaxEntryBytes
	MaxIDBytes      = 256
)

// Mode says how far a rule set's findings count.
type Mode string

// The modes.
const (
	ModeEnforce Mode = "enforce"
	ModeShadow  Mode = "shadow"
	ModeOff     Mode = "off"
)

// RuleSet is a parsed document with every default filled in.
type RuleSet struct {
	Name string
	// Extends names the base, if there is one.
	Extends Entry
	Mode    Mode
	// TrustedUsers is nil if the key is absent.
	TrustedUsers []string
	// Notice stands in for a message or reply whose rule has no replacement. Empty means the usual ones.
	Notice string
	Rules  []Rule
	// Off holds the IDs of the rules that Extend has left out, here or in a base.
	Off     []string
	Review  Review
	Strikes Strikes
}

// Matcher is the key that says what a rule looks for.
type Matcher string

// The matchers.
const (
	MatcherKeywords Matcher = "keywords"
	MatcherRegex    Matcher = "regex"
	MatcherRequire  Matcher = "require"
	MatcherSimilar  Matcher = "similar"
	MatcherJudge    Matcher = "judge"
	MatcherTool     Matcher = "tool"
	MatcherBuiltin  Matcher = "builtin"
)

// Rule is one matcher and what follows from its hits.
type Rule struct {
	ID   string
	Line int
	// Unnamed says that its ID is only its place in the document.
	Unnamed bool
	// From names the rule set whose document has it, if it is inherited.
	From string
	// Disabled says that it does not run, nor does an inherited rule with its ID. It may have no Matcher.
	Disabled bool

	Scope  []decision.Stage
	Action decision.Action
	// ActionLine is 0 if the action is the default.
	ActionLine int
	Severity   decision.Severity
	// Replacement is nil where the default applies. It may be empty.
	Replacement *string
	Category    string
	Guidance    string
	Shadow      bool

	Normalize, CaseSensitive, WholeWord, Homophones bool

	Matcher  Matcher
	Keywords []string
	// ListNotes say how its word lists were read.
	ListNotes []i18n.Text
	// Patterns are the regexes of a regex or require rule.
	Patterns []Entry
	// KnownTexts are those of a similar rule. The first InlineTexts stand in the document, and the rest in files.
	KnownTexts  []Entry
	InlineTexts int
	// Threshold is that of a similar rule, or of a builtin with that option.
	Threshold float64
	Tool      Tool
	Builtin   Builtin
	// Settings are the builtin's options, by key.
	Settings map[string]Setting
	// Judge is set for a judge rule, and for a builtin that escalates.
	Judge *Judge

	Except      []string
	ExceptRegex []Entry
	Examples    []Example
}

// Covers reports whether the rule applies at a stage.
func (r *Rule) Covers(stage decision.Stage) bool { return slices.Contains(r.Scope, stage) }

// Entry is a value with the line that it stands on.
type Entry = yamlread.Entry

// Example is a message that its rule must hit, or must not.
type Example struct {
	Line         int
	Match        bool
	Text         string
	ToolName     string
	SystemPrompt string
}

var validName = regexp.MustCompile(`^[\pL\pN][\pL\pN_.-]*$`)

// CheckName says why name cannot be a rule set's.
func CheckName(name string) error {
	if !validName.MatchString(name) || utf8.RuneCountInString(name) > 64 {
		return invalidName.With(name)
	}
	return nil
}
