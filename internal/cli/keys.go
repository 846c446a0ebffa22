package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/moderatord/moderatord/internal/ruleset"
	"github.com/moderatord/moderatord/internal/server/auth"
)

type keysCommand struct {
	New keysNewCommand `cmd:"" help:"Print a new API key, and its line for the config file."`
}

type keysNewCommand struct {
	Name     string   `default:"bot" help:"What records and rule-set history call the key."`
	Role     string   `default:"check" enum:"check,audit,admin" help:"check, audit or admin."`
	RuleSets []string `aliases:"rule-set" placeholder:"NAME" help:"Limit the key to these rule sets (default: all)."`
	JSON     bool     `help:"Print key, sha256 and config as one JSON object."`
}

func (c *keysNewCommand) Run(_ context.Context, t *terminal) error {
	if err := auth.CheckName(c.Name); err != nil {
		return fmt.Errorf("--name %w", err)
	}
	// An unset shell variable must not make a key for every rule set.
	if c.RuleSets != nil && len(c.RuleSets) == 0 {
		return errors.New("--rule-sets is empty; name some, or leave it out to allow all")
	}
	limit := ""
	for _, name := range c.RuleSets {
		if err := ruleset.CheckName(name); err != nil {
			return fmt.Errorf("--rule-sets: %w", err)
		}
		limit = `, rule_sets: ["` + strings.Join(c.RuleSets, `", "`) + `"]`
	}
	secret := auth.NewSecret()
	hash := fmt.Sprintf("%x", auth.HashOf(secret))
	entry := fmt.Sprintf("{name: %q, sha256: %q, role: %s%s}", c.Name, hash, c.Role, limit)
	if c.JSON {
		return json.NewEncoder(t.out).Encode(map[string]string{"key": secret, "sha256": hash, "config": entry})
	}
	_, err := fmt.Fprintf(t.out, "The key, which is stored nowhere and shown only now:\n"+
		"\n  %s\n\nIts line for the server's --config file:\n\nkeys:\n  - %s\n", secret, entry)
	return err
}
