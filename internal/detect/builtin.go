package detect

import (
	"github.com/moderatord/moderatord/internal/ruleset"
)

// Builtin describes a detector that ships with the program. Package builtins
// lists them, and no other code tests a builtin's name.
type Builtin struct {
	ruleset.Builtin
	// New makes the detector for one rule. An error is a problem in the rule
	// set, and may be a ruleset.Problem to name its line.
	New   func(r *ruleset.Rule) (Detector, error)
	Reads Input
	// Streams reports whether a rule's detector is a Streamer that can be
	// trusted to say what is safe to show. If nil, it holds the whole reply.
	Streams func(r *ruleset.Rule) bool
	// AppliesExcept says that New reads the rule's except entries, so the engine need not.
	AppliesExcept bool
	// Private says that what it finds must reach no record and no model.
	Private bool
	// Reversible says that its hits may be pseudonymized. Otherwise that action
	// masks them for good.
	Reversible bool
	// Placeholders returns the names that a rule's masks have between brackets.
	Placeholders func(r *ruleset.Rule) []string
}

// Input says how a detector reads a tool call.
type Input uint8

// The ways to read a tool call.
const (
	// EachValue makes a subject of each string and number in the arguments.
	EachValue Input = iota
	// WholeText reads the arguments as one text, where keys label their values.
	WholeText
	// Structure reads Subject.Call.
	Structure
)

// Shared is Builtin.New for a detector that has no options.
func Shared[D Detector](get func() D) func(*ruleset.Rule) (Detector, error) {
	return func(*ruleset.Rule) (Detector, error) { return get(), nil }
}

// Always is Builtin.Streams for a detector that releases no part of a match.
func Always(*ruleset.Rule) bool { return true }

// UnlessRedacting is Builtin.Streams for a detector that weighs evidence. It
// finds a match some way into it, in time to halt but too late to mask its start.
func UnlessRedacting(r *ruleset.Rule) bool { return !r.Action.Masks() }
