// Package config reads the server's --config file, the only place where
// addresses and credentials live.
//
// It reports every problem with its line. No error quotes a value from the
// file, since a key pasted in the wrong place would end up in a log.
package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/llm"
	"github.com/moderatord/moderatord/internal/observe/alert"
	"github.com/moderatord/moderatord/internal/server/auth"
	"github.com/moderatord/moderatord/internal/text/yamlread"
)

// maxValues is far beyond any real file.
const maxValues = 1_000_000

// Config is the server's configuration. The zero value is that of no file.
type Config struct {
	Models map[string]llm.Endpoint
	Keys   []auth.Key
	TLS    auth.TLSFiles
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
	var problems []error
	r := &yamlread.Reader{Kind: "config", Secret: true, MaxValues: maxValues, Report: func(line int, message i18n.Text) {
		problems = append(problems, fmt.Errorf("%s:%d: %w", path, line, message))
	}}
	c := &Config{}
	if root := r.Document(string(text)); root != nil {
		s := section{r.Open(root, "the config file", "models: {}"), filepath.Dir(path)}
		c.Models, c.Keys, c.TLS, c.Alerts = readModels(s), readKeys(s), readTLS(s), readAlerts(s)
		s.Close()
	}
	if len(problems) > 0 {
		return nil, errors.Join(problems...)
	}
	return c, nil
}

// readTLS gives paths alone: the files are the server's to read, and to read again.
func readTLS(file section) (files auth.TLSFiles) {
	if file.Node("tls") == nil {
		return files
	}
	before := file.ProblemCount()
	s := file.open(file.Node("tls"), "tls", "{cert_file: cert.pem, key_file: key.pem}")
	files = auth.TLSFiles{Cert: s.path("cert_file"), Key: s.path("key_file"), ClientCA: s.path("client_ca_file")}
	s.Close()
	if s.ProblemCount() == before && (files.Cert == "" || files.Key == "") {
		s.problemf(s.Line, "tls needs both cert_file and key_file")
	}
	return files
}
