package config

import (
	"encoding/hex"
	"math"
	"slices"

	"github.com/moderatord/moderatord/internal/moderator/access"
	"github.com/moderatord/moderatord/internal/ruleset"
	"github.com/moderatord/moderatord/internal/server/auth"
	"github.com/moderatord/moderatord/internal/text/yamlread"
)

const maxRate = 10_000_000

func readKeys(file section) (keys []auth.Key) {
	names, hashes := map[string]int{}, map[auth.Hash]int{}
	for _, entry := range file.Items("keys") {
		before := file.ProblemCount()
		key := readKey(file.open(entry, "a key", "the line that `moderatord keys new` prints"))
		switch {
		case file.ProblemCount() > before:
			continue
		case key.Name == "" || key.Hash == auth.Hash{} || key.Role == "":
			file.problemf(entry.Line, "a key needs name, sha256 and role; `moderatord keys new` prints such a line")
			continue
		case names[key.Name] != 0:
			file.problemf(entry.Line, "the key on line %d has this name already; records tell keys apart by name", names[key.Name])
		case hashes[key.Hash] != 0:
			file.problemf(entry.Line, "the key on line %d has this sha256 already; a key has one name and one role", hashes[key.Hash])
		}
		names[key.Name], hashes[key.Hash] = entry.Line, entry.Line
		keys = append(keys, key)
	}
	return keys
}

func readKey(s section) auth.Key {
	key := auth.Key{
		Name: s.Text("name", ""),
		Hash: readKeyHash(s),
		Role: yamlread.Choice(s.Mapping, "role", "", access.RoleCheck, access.RoleAudit, access.RoleAdmin),
		// An empty list could mean all as well as none.
		RuleSets:  yamlread.Texts(s.NonEmptyEntries("rule_sets")),
		RateLimit: s.Number("rate_limit", 0),
	}
	key.Burst = s.Integer("burst", int(math.Ceil(key.RateLimit)), 1, maxRate)
	s.Close()
	if err := auth.CheckName(key.Name); s.Has("name") && err != nil {
		s.problemf(s.LineOf("name"), "name %v", err)
	}
	if slices.ContainsFunc(key.RuleSets, func(name string) bool { return ruleset.CheckName(name) != nil }) {
		s.problemf(s.LineOf("rule_sets"), "rule_sets takes whole names, as in [support, sales]; leave it out to allow all")
	}
	if s.Has("rate_limit") && (key.RateLimit <= 0 || key.RateLimit > maxRate) {
		s.problemf(s.LineOf("rate_limit"),
			"rate_limit must be a number of calls a second, above 0 and at most %d; leave it out for no limit", maxRate)
	}
	if s.Has("burst") && !s.Has("rate_limit") {
		s.problemf(s.Line, "burst does nothing without rate_limit; give both")
	}
	return key
}

func readKeyHash(s section) (hash auth.Hash) {
	decoded, err := hex.DecodeString(s.Text("sha256", ""))
	copy(hash[:], decoded)
	switch {
	case !s.Has("sha256"):
	case err != nil || len(decoded) != len(hash):
		s.problemf(s.LineOf("sha256"), "sha256 must be the 64 hex digits of the key's hash, not the key; `moderatord keys new` prints both")
	case hash == auth.HashOf("") || hash == auth.HashOf("\n"):
		s.problemf(s.LineOf("sha256"), "sha256 is the hash of an empty key; make one with `moderatord keys new`")
	}
	return hash
}
