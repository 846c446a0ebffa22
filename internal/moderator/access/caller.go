// Package access says who is calling, and what they may do.
//
// It knows neither keys nor transports. Every zero value refuses: a context with no caller may
// do nothing, and a permission that was never set admits nobody.
package access

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/moderatord/moderatord/internal/ruleset"
)

// Callers test for these with errors.Is.
var (
	ErrRole    = errors.New("the API key's role does not allow this")
	ErrRuleSet = errors.New("the API key is limited to some rule sets")
)

// Role is what a key may do.
type Role string

// The roles. An admin may do all.
const (
	RoleCheck Role = "check"
	RoleAudit Role = "audit"
	RoleAdmin Role = "admin"
)

// Permission is what a call asks of its caller.
type Permission int

// The permissions.
const (
	// Public needs no key.
	Public Permission = iota + 1
	// AnyKey needs a key of any role.
	AnyKey
	Check
	Audit
	// AuditAll needs a key that is not limited to some rule sets as well.
	AuditAll
	Admin
)

// Caller is the holder of a key. It never changes.
type Caller struct {
	// Name is empty on a server without keys.
	Name string
	Role Role
	// RuleSets is empty for a caller who may use all. It is in the config file's
	// order, since the proxy applies the first.
	RuleSets []string
}

// May returns ErrRole or ErrRuleSet unless the caller has the permission.
func (c Caller) May(need Permission) error {
	var role Role
	switch need {
	case Public:
		return nil
	case AnyKey:
		role = c.Role
	case Check:
		role = RoleCheck
	case Audit, AuditAll:
		role = RoleAudit
	case Admin:
		role = RoleAdmin
	}
	switch {
	case role == "" || c.Role == "":
		return ErrRole
	case c.Role != role && c.Role != RoleAdmin:
		return fmt.Errorf("%w: key %q has the role %s, and this needs %s", ErrRole, c.Name, c.Role, role)
	case need == AuditAll && c.Limited():
		return fmt.Errorf("%w, and this tells of all; use a key with no rule_sets", ErrRuleSet)
	}
	return nil
}

// Limited reports whether some rule sets are hidden from the caller.
func (c Caller) Limited() bool { return len(c.RuleSets) > 0 }

// Sees reports whether the caller may know of a rule set.
func (c Caller) Sees(ruleSet string) bool {
	return c.Role != "" && (!c.Limited() || slices.Contains(c.RuleSets, ruleSet))
}

// MayUse returns ErrRuleSet unless the caller sees the rule set; an empty name
// means the default. Ask before looking it up, so that the answer cannot tell
// whether it exists.
func (c Caller) MayUse(ruleSet string) error {
	if c.Sees(cmp.Or(ruleSet, ruleset.DefaultName)) {
		return nil
	}
	return fmt.Errorf("%w; name one of them: %s", ErrRuleSet, strings.Join(c.RuleSets, ", "))
}

type callerKey struct{}

// NewContext returns a context that carries caller.
func NewContext(ctx context.Context, caller Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

// From returns the caller of the request that ctx belongs to.
func From(ctx context.Context) Caller {
	caller, _ := ctx.Value(callerKey{}).(Caller)
	return caller
}
