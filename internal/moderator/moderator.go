// Package moderator makes one check: it takes a rule set as it is at that
// moment, decides, and records the decision before giving it out.
//
// A trial of a draft is decided in the same way, and leaves no record.
package moderator

import (
	"cmp"
	"context"
	"log/slog"

	"github.com/moderatord/moderatord/internal/audit"
	"github.com/moderatord/moderatord/internal/catalog"
	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/engine"
	"github.com/moderatord/moderatord/internal/moderator/access"
	"github.com/moderatord/moderatord/internal/ruleset"
	"github.com/moderatord/moderatord/internal/users"
)

// Moderator is safe for concurrent use.
type Moderator struct {
	Catalog *catalog.Catalog
	Audit   *audit.Log
	Users   *users.Registry
	// Engine must be what the catalog was given.
	Engine engine.Options
	// Version is that of the binary, for records.
	Version string
	Logger  *slog.Logger
	// OnRecorded, if set, gets the record of each decision, followed by those of
	// its tool calls, and the rules that decided. It must not block.
	OnRecorded func(context.Context, []*decision.Record, *ruleset.RuleSet)
}

// Request names the rules for an exchange.
type Request struct {
	// Caller must be set: the zero one may use no rule set.
	Caller access.Caller
	// RuleSet is empty for the default.
	RuleSet string
	// Draft, if set, is tried in place of RuleSet.
	Draft *ruleset.Source
}

func (r Request) authorize() error {
	if r.Draft != nil {
		return r.Caller.May(access.Admin)
	}
	return cmp.Or(r.Caller.May(access.Check), r.Caller.MayUse(r.RuleSet))
}
