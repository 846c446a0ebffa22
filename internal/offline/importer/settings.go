package importer

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/moderatord/moderatord/internal/text/yamltext"
)

// settings is a JSON object being read. A value that is missing or of the wrong
// kind gives its default, and asking for a key is what makes that key known.
type settings struct {
	draft  *draft
	path   string
	values map[string]any
	known  []string
}

// readSettings refuses a file with keys but none of the expected ones.
func readSettings(d *draft, text string, expected ...string) (*settings, error) {
	if strings.TrimSpace(text) == "" {
		return nil, fmt.Errorf("the file is empty; give the JSON config of %s", d.origin)
	}
	// Unmarshal checks the whole text, which a decoder does not.
	if syntax, bad := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), new(json.RawMessage))); bad {
		line := 1 + strings.Count(text[:max(syntax.Offset-1, 0)], "\n")
		return nil, fmt.Errorf("line %d: not valid JSON (%w); look for a comment, a comma too many or too few, or curly quotes", line, syntax)
	}
	s := &settings{draft: d}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if decoder.Decode(&s.values) != nil || s.values == nil || len(s.values) > 0 && !slices.ContainsFunc(expected, s.has) {
		return nil, fmt.Errorf("this is not a config of %s, which is one JSON object with keys such as %s; "+
			"check the format's name and the file", d.origin, strings.Join(expected[:2], " and "))
	}
	return s, nil
}

func (s *settings) has(key string) bool { return s.values[key] != nil }

func (s *settings) value(key string) any {
	s.known = append(s.known, key)
	return s.values[key]
}

// skip makes keys known that have no bearing on decisions.
func (s *settings) skip(keys ...string) { s.known = append(s.known, keys...) }

func (s *settings) wrong(key, wanted string) {
	s.draft.note("%s%s is not %s, so it counts as not set; correct it and import again", s.path, key, wanted)
}

// close notes unknown keys. Their values may be secrets, and are not shown.
func (s *settings) close() {
	for _, key := range slices.Sorted(maps.Keys(s.values)) {
		if !slices.Contains(s.known, key) {
			s.draft.note("the setting %s is unknown and left out; if it is misspelt, correct it and import again", shown(s.path+key))
		}
	}
}

func (s *settings) child(key string, value any) *settings {
	values, ok := value.(map[string]any)
	if !ok && value != nil {
		s.wrong(key, "an object")
	}
	return &settings{draft: s.draft, path: s.path + key + ".", values: values}
}

func (s *settings) object(key string) *settings { return s.child(key, s.value(key)) }

// items returns a list's items. A lone value counts as a list of one.
func (s *settings) items(key string) []any {
	value := s.value(key)
	if items, ok := value.([]any); ok || value == nil {
		return items
	}
	return []any{value}
}

func (s *settings) objects(key string) (all []*settings) {
	for i, item := range s.items(key) {
		all = append(all, s.child(fmt.Sprintf("%s[%d]", key, i), item))
	}
	return all
}

// untrimmed returns a string, or a number as it was typed.
func (s *settings) untrimmed(key string, value any) string {
	switch value := value.(type) {
	case string:
		return value
	case json.Number:
		return value.String()
	case nil:
	default:
		s.wrong(key, "a text")
	}
	return ""
}

func (s *settings) text(key string) string {
	return strings.TrimSpace(strings.ReplaceAll(s.untrimmed(key, s.value(key)), "\r\n", "\n"))
}

func (s *settings) flag(key string, otherwise bool) bool {
	value := s.value(key)
	flag, err := strconv.ParseBool(fmt.Sprint(value))
	if err == nil {
		return flag
	}
	if value != nil {
		s.wrong(key, "true or false")
	}
	return otherwise
}

func (s *settings) count(key string, otherwise, most int) int {
	value := s.value(key)
	n, err := strconv.ParseFloat(fmt.Sprint(value), 64)
	switch {
	case value == nil:
	case err != nil || math.IsNaN(n) || n < 0:
		s.wrong(key, "a number of 0 or more")
	case n > float64(most):
		s.draft.note("%s%s is lowered from %v to the limit, %d", s.path, key, n, most)
		return most
	default:
		return int(n)
	}
	return otherwise
}

// choice returns one of allowed, in whatever case it was typed, or otherwise.
func (s *settings) choice(key, otherwise string, allowed ...string) string {
	typed := s.text(key)
	if at := slices.IndexFunc(allowed, func(option string) bool { return strings.EqualFold(option, typed) }); at >= 0 {
		return allowed[at]
	}
	if typed != "" {
		s.wrong(key, strings.Join(allowed, " or "))
	}
	return otherwise
}

// modelName reads the name of a model, unless a key or an address was pasted there.
func (s *settings) modelName(key, standIn string) string {
	name := s.text(key)
	if shown(name) != yamltext.Quote(name) || strings.Contains(name, "://") {
		s.draft.note("%s%s looks like a key or an address, so the model is called %s here", s.path, key, standIn)
		return standIn
	}
	return name
}
