// Package moderatortest sets up a moderator for tests of the packages above it.
package moderatortest

import (
	"context"
	"log/slog"
	"testing"
	"time"

	"github.com/moderatord/moderatord/e2e/test"
	"github.com/moderatord/moderatord/internal/audit"
	"github.com/moderatord/moderatord/internal/catalog"
	"github.com/moderatord/moderatord/internal/moderator"
	"github.com/moderatord/moderatord/internal/store/bolt"
	"github.com/moderatord/moderatord/internal/users"
)

// New returns a quiet moderator on an embedded store, which lasts as long as the test. adjust runs before the catalog is made.
func New(t testing.TB, adjust func(*moderator.Moderator, *catalog.Options)) *moderator.Moderator {
	storage, logger := test.Must(bolt.Open(t.TempDir())), slog.New(slog.DiscardHandler)
	// With so much patience, a slow machine is not taken for an outage.
	m := &moderator.Moderator{Audit: audit.New(storage, audit.Options{Logger: logger, Patience: time.Minute}), Logger: logger}
	m.Users = users.New(storage, m.Audit, users.Options{Logger: logger, Patience: time.Minute})
	options := catalog.Options{Logger: logger}
	adjust(m, &options)
	m.Catalog, m.Engine = test.Must(catalog.New(t.Context(), storage, options)), options.Engine
	t.Cleanup(func() {
		m.Catalog.Close()
		m.Users.Close()
		defer storage.Close()
		test.NoError(t, m.Audit.Close(context.Background()))
	})
	return m
}
