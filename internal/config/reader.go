package config

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/moderatord/moderatord/internal/text/textfile"
	"github.com/moderatord/moderatord/internal/text/yamltext"
)

// reader walks the YAML tree and gathers problems. The YAML library's own
// decoding errors quote values, so they are never passed on.
type reader struct {
	path     string
	problems []error
}

// fields maps each key that a mapping may have to the code that reads its value.
type fields map[string]func(value *yaml.Node)

func (r *reader) problem(at *yaml.Node, format string, args ...any) {
	r.problems = append(r.problems, fmt.Errorf("%s:%d: %s", r.path, at.Line, fmt.Sprintf(format, args...)))
}

func isNull(n *yaml.Node) bool { return n.ShortTag() == "!!null" }

// entries visits a mapping in order. An empty value is an empty mapping.
func (r *reader) entries(n *yaml.Node, what string, visit func(key, value *yaml.Node)) {
	if n.Kind != yaml.MappingNode {
		if !isNull(n) {
			r.problem(n, "%s must be a mapping of `name: value` entries", what)
		}
		return
	}
	seen := map[string]int{}
	for pair := range slices.Chunk(n.Content, 2) {
		key := pair[0]
		if line, twice := seen[key.Value]; twice {
			r.problem(key, "%s already has this entry, on line %d; keep one", what, line)
			continue
		}
		seen[key.Value] = key.Line
		visit(key, yamltext.Resolve(pair[1]))
	}
}

// settingName tells a misspelt setting, which is safe to quote, from a stray key.
var settingName = regexp.MustCompile(`^[A-Za-z_-]{1,20}$`)

// fields reads a mapping with a fixed set of keys.
func (r *reader) fields(n *yaml.Node, what string, known fields) {
	r.entries(n, what, func(key, value *yaml.Node) {
		if read, ok := known[key.Value]; ok {
			read(value)
			return
		}
		name := "such setting"
		if settingName.MatchString(key.Value) {
			name = fmt.Sprintf("setting %q", key.Value)
		}
		r.problem(key, "%s has no %s; it has %s", what, name, strings.Join(slices.Sorted(maps.Keys(known)), ", "))
	})
}

func (r *reader) text(n *yaml.Node, what string) string {
	if n.Kind != yaml.ScalarNode || isNull(n) || strings.TrimSpace(n.Value) == "" {
		r.problem(n, "%s must be a text that is not empty", what)
		return ""
	}
	return strings.TrimSpace(n.Value)
}

func (r *reader) boolean(n *yaml.Node, what string) (value bool) {
	if isNull(n) || n.Decode(&value) != nil {
		r.problem(n, "%s must be true or false", what)
	}
	return value
}

func (r *reader) integer(n *yaml.Node, what string, least, most int) (value int) {
	if n.ShortTag() != "!!int" || n.Decode(&value) != nil || value < least || value > most {
		r.problem(n, "%s must be a whole number from %d to %d", what, least, most)
	}
	return value
}

func (r *reader) oneOf(n *yaml.Node, what string, choices ...string) string {
	if !slices.Contains(choices, n.Value) {
		r.problem(n, "%s must be one of %s", what, strings.Join(choices, ", "))
	}
	return n.Value
}

// secretFromEnv reads the environment variable that n names.
func (r *reader) secretFromEnv(n *yaml.Node, what string) string {
	name := r.text(n, what)
	if name == "" {
		return ""
	}
	return r.secret(n, os.Getenv(name), what+" names an environment variable that",
		"give the variable's name alone, and set it for the server")
}

// locate takes a relative path from the config file's folder.
func (r *reader) locate(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(r.path), path)
}

// secretFromFile reads the file that n names.
func (r *reader) secretFromFile(n *yaml.Node, what string) string {
	path := r.text(n, what)
	if path == "" {
		return ""
	}
	content, err := os.ReadFile(r.locate(path))
	if err != nil {
		r.problem(n,
			"%s names a file that cannot be read; give a path that is absolute or relative to the config file, and readable by the server", what)
		return ""
	}
	text, err := textfile.Decode(content, "")
	if err != nil {
		r.problem(n, "%s names a file that is not text; save it as UTF-8", what)
		return ""
	}
	return r.secret(n, text, what+" names a file that", "it should hold the secret and nothing else")
}

func (r *reader) secret(at *yaml.Node, value, source, remedy string) string {
	value = strings.TrimSpace(value)
	switch {
	case value == "":
		r.problem(at, "%s is missing or empty; %s", source, remedy)
	case !oneWord(value):
		r.problem(at, "%s holds spaces or several lines; it should hold the secret and nothing else", source)
	}
	return value
}

func oneWord(text string) bool {
	return !strings.ContainsFunc(text, func(c rune) bool { return unicode.IsSpace(c) || unicode.IsControl(c) })
}
