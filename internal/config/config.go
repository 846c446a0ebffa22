// Package config reads the server's --config file, the only place where
// addresses and credentials live.
//
// It reports every problem with its line. No error quotes a value from the
// file, since a key pasted in the wrong place would end up in a log.
package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"go.yaml.in/yaml/v3"

	"github.com/moderatord/moderatord/internal/access"
	"github.com/moderatord/moderatord/internal/llm"
	"github.com/moderatord/moderatord/internal/observe/alert"
)

// Config is the server's configuration. The zero value is that of no file.
type Config struct {
	Models map[string]llm.Endpoint
	Keys   []access.Key
	TLS    access.TLSFiles
	Alerts []alert.Target
}

// Load reads a config file, and the keys that it names. An empty path gives an
// empty Config.
func Load(path string) (*Config, error) {
	if path == "" {
		return &Config{}, nil
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("read the config file: %w", err)
	}
	return Parse(path, text)
}

// Parse reads the text of the config file at path. Files that it names are
// relative to that file's folder.
func Parse(path string, text []byte) (*Config, error) {
	var document, second yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	err := decoder.Decode(&document)
	if err == nil {
		err = decoder.Decode(&second)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("%s: %w%s", path, err, syntaxHint(text))
	}
	r := &reader{path: path}
	if len(second.Content) > 0 && !isNull(second.Content[0]) {
		r.problem(&second, "a second YAML document starts here; remove the ---")
	}
	c := &Config{}
	if len(document.Content) > 0 {
		r.fields(document.Content[0], "the config file", fields{
			"models": func(n *yaml.Node) { c.Models = r.models(n) },
			"keys":   func(n *yaml.Node) { c.Keys = r.keys(n) },
			"tls":    func(n *yaml.Node) { c.TLS = r.tls(n) },
			"alerts": func(n *yaml.Node) { c.Alerts = r.alerts(n) },
		})
	}
	if len(r.problems) > 0 {
		return nil, errors.Join(r.problems...)
	}
	return c, nil
}

// syntaxHint names the usual causes of a syntax error, which are hard to see.
func syntaxHint(text []byte) string {
	for _, cause := range [][2]string{
		{"```", "remove the ``` lines"},
		{"\n\t", "indent with spaces, not tabs"},
		{"\u00a0", "replace the no-break spaces with ordinary ones"},
		{"：", "write an ASCII colon and a space after each key, not ："},
	} {
		if bytes.Contains(text, []byte(cause[0])) {
			return "; " + cause[1]
		}
	}
	return ""
}
