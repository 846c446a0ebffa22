// Package builtins lists the detectors that ship with the program. A new one is
// a package with a descriptor, and a line in All.
package builtins

import (
	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/detect/commands"
	"github.com/moderatord/moderatord/internal/detect/controltokens"
	"github.com/moderatord/moderatord/internal/detect/general"
	"github.com/moderatord/moderatord/internal/detect/injection"
	"github.com/moderatord/moderatord/internal/detect/markup"
	"github.com/moderatord/moderatord/internal/detect/pii"
	"github.com/moderatord/moderatord/internal/detect/promptleak"
	"github.com/moderatord/moderatord/internal/detect/secrets"
	"github.com/moderatord/moderatord/internal/ruleset"
)

// All is in the order in which the console shows them.
var All = []*detect.Builtin{
	injection.Builtin,
	general.Builtin,
	pii.Builtin,
	secrets.Builtin,
	promptleak.Builtin,
	commands.Builtin,
	controltokens.Builtin,
	markup.Builtin,
}

// Catalogue returns the part of each that package ruleset reads.
func Catalogue() []ruleset.Builtin {
	catalogue := make([]ruleset.Builtin, len(All))
	for i, b := range All {
		catalogue[i] = b.Builtin
	}
	return catalogue
}

// Of returns the descriptor of a rule's builtin. For any other rule it is empty.
func Of(r *ruleset.Rule) *detect.Builtin {
	for _, b := range All {
		if b.Name == r.Builtin.Name {
			return b
		}
	}
	return new(detect.Builtin)
}
