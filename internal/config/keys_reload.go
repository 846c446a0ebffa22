package config

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"os"
	"reflect"
	"time"

	"github.com/moderatord/moderatord/internal/async/wait"
	"github.com/moderatord/moderatord/internal/server/auth"
)

const reloadInterval = 500 * time.Millisecond

// Reloader keeps the keys and certificates in step with the config file. It
// polls, which also sees a swapped symlink and works on every file system.
type Reloader struct {
	Path         string
	Keys         *auth.Keyring
	Certificates *auth.Certificates
	Logger       *slog.Logger

	// good is the latest that parsed, from the text parsed.
	good         *Config
	seen, parsed []byte
	inForce      []auth.Key
	reported     string
}

// Run follows the file from which loaded came, until ctx ends.
func (r *Reloader) Run(ctx context.Context, loaded *Config) {
	r.good, r.inForce = loaded, loaded.Keys
	// A pipe can be read only once.
	if info, err := os.Stat(r.Path); r.Path == "" || err == nil && !info.Mode().IsRegular() {
		return
	}
	for wait.For(ctx, reloadInterval) {
		r.poll()
	}
}

// poll goes on after an error, so that a broken certificate cannot hold up a revocation.
func (r *Reloader) poll() {
	err := errors.Join(r.readFile(), r.reloadKeys(), r.reloadCertificates())
	switch {
	case err == nil:
		r.reported = ""
	case err.Error() != r.reported:
		r.reported = err.Error()
		r.Logger.Error("a reload was refused; the last good keys or certificates stay in force", "error", err)
	}
}

func (r *Reloader) readFile() error {
	text, err := os.ReadFile(r.Path)
	if err != nil {
		return err
	}
	// A file is used once two readings agree: half of one could be a key without its rule_sets.
	settled := bytes.Equal(text, r.seen)
	r.seen = text
	if !settled || r.parsed != nil && bytes.Equal(text, r.parsed) {
		return nil
	}
	next, err := Parse(r.Path, text)
	if err == nil {
		r.good, r.parsed = next, text
	}
	return err
}

func (r *Reloader) reloadKeys() error {
	if reflect.DeepEqual(r.good.Keys, r.inForce) {
		return nil
	}
	if err := r.Keys.Replace(r.good.Keys); err != nil {
		return err
	}
	r.inForce = r.good.Keys
	r.Logger.Info("keys reloaded", "keys", len(r.inForce))
	return nil
}

func (r *Reloader) reloadCertificates() error {
	changed, err := r.Certificates.Reload(r.good.TLS)
	if changed {
		r.Logger.Info("certificates reloaded")
	}
	return err
}
