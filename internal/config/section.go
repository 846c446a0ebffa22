package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/text/textfile"
	"github.com/moderatord/moderatord/internal/text/yamlread"
)

// A section is a mapping of the config file.
type section struct {
	*yamlread.Mapping
	// folder is the file's, from which relative paths start.
	folder string
}

func (s section) open(node *yaml.Node, what, example string) section {
	return section{s.Open(node, what, example), s.folder}
}

// problemf needs no code, since the console never shows the config file.
func (s section) problemf(line int, format string, args ...any) {
	s.Problem(line, i18n.Plain(fmt.Sprintf(format, args...)))
}

// text is empty if the key is absent, and otherwise must not be.
func (s section) text(key string) string {
	text := s.OptionalText(key)
	if text == nil {
		return ""
	}
	if yamlread.IsBlank(s.Node(key)) || strings.TrimSpace(*text) == "" {
		s.problemf(s.LineOf(key), "%s must be a text that is not empty", key)
		return ""
	}
	return strings.TrimSpace(*text)
}

func (s section) path(key string) string {
	path := s.text(key)
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(s.folder, path)
}

// secret reads the environment variable named by NAME_env, or the file named by NAME_file.
func (s section) secret(name string) string {
	fromEnv, fromFile := name+"_env", name+"_file"
	variable, path := s.text(fromEnv), s.path(fromFile)
	switch {
	case variable != "" && path != "":
		s.problemf(s.LineOf(fromFile), "keep either %s or %s", fromEnv, fromFile)
	case variable != "":
		return s.checkSecret(fromEnv, os.Getenv(variable), "an environment variable", "give the variable's name alone, and set it for the server")
	case path != "":
		content, err := os.ReadFile(path)
		if err != nil {
			s.problemf(s.LineOf(fromFile), "%s names a file that cannot be read; "+
				"give a path that is absolute or relative to the config file, and readable by the server", fromFile)
			return ""
		}
		text, err := textfile.Decode(content, "")
		if err != nil {
			s.problemf(s.LineOf(fromFile), "%s names a file that is not text; save it as UTF-8", fromFile)
			return ""
		}
		return s.checkSecret(fromFile, text, "a file", "it should hold the secret and nothing else")
	}
	return ""
}

func (s section) checkSecret(key, value, source, remedy string) string {
	value = strings.TrimSpace(value)
	switch {
	case value == "":
		s.problemf(s.LineOf(key), "%s names %s that is missing or empty; %s", key, source, remedy)
	case !oneWord(value):
		s.problemf(s.LineOf(key), "%s names %s that holds spaces or several lines; it should hold the secret and nothing else", key, source)
	}
	return value
}

func oneWord(text string) bool {
	return !strings.ContainsFunc(text, func(c rune) bool { return unicode.IsSpace(c) || unicode.IsControl(c) })
}
