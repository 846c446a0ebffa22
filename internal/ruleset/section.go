package ruleset

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v3"

	"github.com/moderatord/moderatord/internal/text/yamltext"
)

// A section is a YAML mapping being read. Asking for a key is what makes that
// key known, so close can report the ones that nothing asked for.
type section struct {
	*parser
	line   int
	keys   []*yaml.Node
	values map[string]*yaml.Node
	known  []string
	merged []*yaml.Node
}

// open reads node as a mapping. Anything else is a problem and an empty section.
func (p *parser) open(node *yaml.Node, what, example string) *section {
	s := &section{parser: p, line: node.Line, values: map[string]*yaml.Node{}}
	node = yamltext.Resolve(node)
	if node.Kind != yaml.MappingNode {
		p.problem(node.Line, "%s must be keys with values, such as %s", what, example)
		return s
	}
	s.add(node, false)
	return s
}

// add takes mapping's keys, and then those that it merges in with "<<".
func (s *section) add(mapping *yaml.Node, merged bool) {
	if slices.Contains(s.merged, mapping) {
		return
	}
	s.merged = append(s.merged, mapping)
	var bases []*yaml.Node
	for pair := range slices.Chunk(mapping.Content, 2) {
		key, value := yamltext.Resolve(pair[0]), yamltext.Resolve(pair[1])
		switch {
		case !s.spend(key.Line):
			return
		case key.Tag == "!!merge" && value.Kind == yaml.MappingNode:
			bases = append(bases, value)
		case s.values[key.Value] == nil:
			s.keys, s.values[key.Value] = append(s.keys, key), value
		case !merged:
			s.problem(key.Line, "key %.60q appears twice; keep one", key.Value)
		}
	}
	for _, base := range bases {
		s.add(base, true)
	}
}

// close reports unknown keys.
func (s *section) close() {
	for _, key := range s.keys {
		if !slices.Contains(s.known, key.Value) {
			s.problem(key.Line, "unknown key %.60q here; %s", key.Value, suggest(key.Value, s.known))
		}
	}
}

// node returns nil if the key is absent.
func (s *section) node(key string) *yaml.Node {
	if !slices.Contains(s.known, key) {
		s.known = append(s.known, key)
	}
	return s.values[key]
}

func (s *section) has(key string) bool { return s.values[key] != nil }

// lineOf returns the line of a key's value, or else the section's.
func (s *section) lineOf(key string) int {
	if s.has(key) {
		return s.values[key].Line
	}
	return s.line
}

// optionalText returns a value as it was typed, so that 007 and no stay text.
func (s *section) optionalText(key string) *string {
	node := s.node(key)
	if node == nil {
		return nil
	}
	if node.Kind != yaml.ScalarNode {
		s.problem(node.Line, "%s must be one text; put quotes around a text that starts with [ or {", key)
		return nil
	}
	return &node.Value
}

func (s *section) text(key, otherwise string) string {
	if text := s.optionalText(key); text != nil {
		return *text
	}
	return otherwise
}

func (s *section) flag(key string, otherwise bool) bool {
	if node := s.node(key); node != nil && (isBlank(node) || node.Decode(&otherwise) != nil) {
		s.problem(node.Line, "%s is %.60q; write true or false", key, node.Value)
	}
	return otherwise
}

func (s *section) number(key string, otherwise float64) float64 {
	node := s.node(key)
	if node == nil {
		return otherwise
	}
	n, err := strconv.ParseFloat(node.Value, 64)
	if err != nil || math.IsNaN(n) || math.IsInf(n, 0) {
		s.problem(node.Line, "%s is %.60q; write a number such as 3 or 0.5", key, node.Value)
		return otherwise
	}
	return n
}

// itemsOf takes a lone value for a list of one.
func itemsOf(node *yaml.Node) []*yaml.Node {
	if node.Kind != yaml.SequenceNode {
		return []*yaml.Node{node}
	}
	return node.Content
}

// items returns a list's items.
func (s *section) items(key string) []*yaml.Node {
	node := s.node(key)
	if node == nil || isBlank(node) {
		return nil
	}
	var items []*yaml.Node
	for _, item := range itemsOf(node) {
		if !s.spend(node.Line) {
			break
		}
		items = append(items, yamltext.Resolve(item))
	}
	return items
}

// curlyQuoted is how quotes come from a Chinese keyboard or a word processor.
var curlyQuoted = regexp.MustCompile(`^(?:“[^“”]*”|‘[^‘’]*’)$`)

func (s *section) entries(key string) []Entry {
	var entries []Entry
	for _, item := range s.items(key) {
		switch {
		case item.Kind != yaml.ScalarNode:
			s.problem(item.Line, `%s must hold plain texts; put 'single quotes' around one with [ { or ": " in it`, key)
		case item.Value == "":
			s.problem(item.Line, "%s has an empty entry; remove it, or put quotes around a text that starts with # & or !", key)
		case !strings.HasPrefix(item.Tag, "!!"):
			s.problem(item.Line, "YAML takes %.60s for a tag and drops it; put quotes around a text that starts with !", item.Tag)
		case item.Style == 0 && curlyQuoted.MatchString(item.Value):
			s.problem(item.Line, `the curly quotes would be part of the entry %.60s; type plain "quotes"`, item.Value)
		default:
			entries = append(entries, Entry{item.Value, item.Line})
		}
	}
	return entries
}

// requiredEntries is entries for a list that makes no sense empty.
func (s *section) requiredEntries(key string) []Entry {
	before := len(s.problems)
	entries := s.entries(key)
	if len(entries) == 0 && len(s.problems) == before {
		s.problem(s.lineOf(key), "%s is empty; give at least one entry", key)
	}
	return entries
}

func texts(entries []Entry) []string {
	all := make([]string, len(entries))
	for i, entry := range entries {
		all[i] = entry.Text
	}
	return all
}

// choice returns the key's value, which must be one of allowed.
func choice[T ~string](s *section, key string, otherwise T, allowed ...T) T {
	text := s.optionalText(key)
	if text == nil || !among(s, key, Entry{*text, s.lineOf(key)}, allowed) {
		return otherwise
	}
	return T(*text)
}

// choices returns the key's values, each of which must be one of allowed.
func choices[T ~string](s *section, key string, otherwise []T, allowed ...T) []T {
	if s.node(key) == nil {
		return otherwise
	}
	var chosen []T
	for _, entry := range s.requiredEntries(key) {
		if among(s, key, entry, allowed) && !slices.Contains(chosen, T(entry.Text)) {
			chosen = append(chosen, T(entry.Text))
		}
	}
	return chosen
}

func among[T ~string](s *section, key string, value Entry, allowed []T) bool {
	if slices.Contains(allowed, T(value.Text)) {
		return true
	}
	s.problem(value.Line, "%s %.60q is unknown; %s", key, value.Text, suggest(value.Text, allowed))
	return false
}

// suggest lists the options, and names the one that typed is a slip for.
func suggest[T ~string](typed string, options []T) string {
	const mostSlips = 2
	names, nearest, least := make([]string, len(options)), "", mostSlips+1
	for i, option := range options {
		names[i] = string(option)
		if len(typed) <= len(option)+mostSlips {
			if slips := levenshtein.ComputeDistance(strings.ToLower(typed), names[i]); slips < least {
				nearest, least = names[i], slips
			}
		}
	}
	if nearest != "" {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	return "use one of " + strings.Join(names, ", ")
}
