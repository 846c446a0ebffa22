package store

// Diff summarizes what a change did to the rules that were in force before it.
type Diff struct {
	Rules []RuleDiff `json:"rules,omitempty"`
	// RulesOmitted counts the further rules that differ.
	RulesOmitted int `json:"rules_omitted,omitempty"`
	// Mode is the new mode, if it differs.
	Mode string `json:"mode,omitempty"`
	// SettingsChanged is about everything but the rules and the mode.
	SettingsChanged bool `json:"settings_changed,omitempty"`
	// Reordered says that the same rules stand in another order.
	Reordered bool `json:"reordered,omitempty"`
}

// RuleDiffKind says what happened to a rule.
type RuleDiffKind string

// The kinds of RuleDiff.
const (
	RuleAdded   RuleDiffKind = "added"
	RuleRemoved RuleDiffKind = "removed"
	RuleChanged RuleDiffKind = "changed"
)

// RuleDiff is what happened to one rule.
type RuleDiff struct {
	ID   string       `json:"id"`
	Kind RuleDiffKind `json:"kind"`
	// Added and Removed are keywords, regexes or known texts.
	Added   EntryDiff `json:"added,omitzero"`
	Removed EntryDiff `json:"removed,omitzero"`
	// SettingsChanged is about everything else in a changed rule.
	SettingsChanged bool `json:"settings_changed,omitempty"`
}

// EntryDiff counts entries, and quotes the first few short ones.
type EntryDiff struct {
	Count   int      `json:"count"`
	Samples []string `json:"samples,omitempty"`
}
