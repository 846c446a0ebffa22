package config

import (
	"encoding/hex"
	"math"

	"go.yaml.in/yaml/v3"

	"github.com/moderatord/moderatord/internal/access"
	"github.com/moderatord/moderatord/internal/ruleset"
	"github.com/moderatord/moderatord/internal/text/yamltext"
)

const maxRate = 10_000_000

func (r *reader) keys(n *yaml.Node) (keys []access.Key) {
	if n.Kind != yaml.SequenceNode {
		if !isNull(n) {
			r.problem(n, "keys must be a list of the lines that `moderatord keys new` prints")
		}
		return nil
	}
	names, hashes := map[string]int{}, map[access.Hash]int{}
	for _, entry := range n.Content {
		before := len(r.problems)
		key := r.key(yamltext.Resolve(entry))
		switch {
		case len(r.problems) > before:
			continue
		case key.Name == "" || key.Hash == access.Hash{} || key.Role == "":
			r.problem(entry, "a key needs name, sha256 and role; `moderatord keys new` prints such a line")
			continue
		case names[key.Name] != 0:
			r.problem(entry, "the key on line %d has this name already; records tell keys apart by name", names[key.Name])
		case hashes[key.Hash] != 0:
			r.problem(entry, "the key on line %d has this sha256 already; a key has one name and one role", hashes[key.Hash])
		}
		names[key.Name], hashes[key.Hash] = entry.Line, entry.Line
		keys = append(keys, key)
	}
	return keys
}

func (r *reader) key(n *yaml.Node) (key access.Key) {
	limited := false
	r.fields(n, "a key", fields{
		"name": func(n *yaml.Node) {
			key.Name = n.Value
			if err := access.CheckName(key.Name); err != nil {
				r.problem(n, "name %v", err)
			}
		},
		"sha256": func(n *yaml.Node) { key.Hash = r.keyHash(n) },
		"role": func(n *yaml.Node) {
			key.Role = access.Role(r.oneOf(n, "role", string(access.RoleCheck), string(access.RoleAudit), string(access.RoleAdmin)))
		},
		"rule_sets": func(n *yaml.Node) { key.RuleSets = r.keyRuleSets(n) },
		"rate_limit": func(n *yaml.Node) {
			limited = true
			if n.Decode(&key.RateLimit) != nil || math.IsNaN(key.RateLimit) || key.RateLimit <= 0 || key.RateLimit > maxRate {
				r.problem(n, "rate_limit must be a number of calls a second, above 0 and at most %d; leave it out for no limit", maxRate)
			}
		},
		"burst": func(n *yaml.Node) { key.Burst = r.integer(n, "burst", 1, maxRate) },
	})
	switch {
	case key.Burst == 0:
		key.Burst = int(math.Ceil(key.RateLimit))
	case !limited:
		r.problem(n, "burst does nothing without rate_limit; give both")
	}
	return key
}

func (r *reader) keyHash(n *yaml.Node) (hash access.Hash) {
	decoded, err := hex.DecodeString(n.Value)
	copy(hash[:], decoded)
	switch {
	case err != nil || len(decoded) != len(hash):
		r.problem(n, "sha256 must be the 64 hex digits of the key's hash, not the key; `moderatord keys new` prints both")
	case hash == access.HashOf("") || hash == access.HashOf("\n"):
		r.problem(n, "sha256 is the hash of an empty key; make one with `moderatord keys new`")
	}
	return hash
}

func (r *reader) keyRuleSets(n *yaml.Node) (names []string) {
	entries := n.Content
	if n.Kind == yaml.ScalarNode && !isNull(n) {
		entries = []*yaml.Node{n}
	}
	// An empty list could mean all as well as none.
	if len(entries) == 0 || n.Kind == yaml.MappingNode {
		r.problem(n, "rule_sets must list at least one name; leave it out to allow all")
		return nil
	}
	for _, entry := range entries {
		name := yamltext.Resolve(entry).Value
		if ruleset.CheckName(name) != nil {
			r.problem(entry, "rule_sets takes whole names, as in [support, sales]; leave it out to allow all")
		}
		names = append(names, name)
	}
	return names
}
