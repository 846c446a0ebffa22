// Package bolt is the embedded store: one bbolt file, held by one process.
//
// It lays out the format of package store in these buckets. Numbers are 8
// bytes, big-endian.
//
//	meta              "format" -> version
//	heads             name -> change
//	history/<name>    sequence -> change
//	blobs/<name>      key -> blob
//	records/<stream>  position -> offset, body
//	streams/<stream>  the same, for format 1
//	users             key -> version, body
//	strikes           "<user> <rule set> <id>" -> expiry (in milliseconds)
//	tallies/<width>   start, writer -> expiry, body (all in seconds)
package bolt

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/moderatord/moderatord/internal/store"
)

const fileName = "moderatord.db"

// lockTimeout lets a process that is just stopping release the file.
const lockTimeout = 2 * time.Second

var (
	metaBucket    = []byte("meta")
	headsBucket   = []byte("heads")
	historyBucket = []byte("history")
	blobsBucket   = []byte("blobs")
	// recordsBucket is apart from streamsBucket, where the first release takes every stream for format 1.
	recordsBucket = []byte("records")
	streamsBucket = []byte("streams")
	usersBucket   = []byte("users")
	strikesBucket = []byte("strikes")
	talliesBucket = []byte("tallies")
	formatKey     = []byte("format")
)

// Store is a store.Store whose every write is synced to disk.
type Store struct {
	db   *bbolt.DB
	path string
	// readers is read-locked during each view, so that Scrub can outlast them.
	readers sync.RWMutex
}

// Open opens the store in a folder, creating both if need be.
func Open(folder string) (*Store, error) {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, fmt.Errorf("create the store's folder: %w", err)
	}
	path := filepath.Join(folder, fileName)
	var db *bbolt.DB
	err := verify(path)
	if err == nil {
		// Retention frees many pages, and a stored list of them would be rewritten
		// by every commit. It is rebuilt on opening instead.
		db, err = bbolt.Open(path, 0o600, &bbolt.Options{Timeout: lockTimeout, NoFreelistSync: true, FreelistType: bbolt.FreelistMapType})
	}
	if errors.Is(err, bolterrors.ErrTimeout) {
		return nil, fmt.Errorf("%s is in use by another process; stop it, or give this one another --store (replicas share a Redis)", path)
	}
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", path, err)
	}
	s := &Store{db: db, path: path}
	if err := s.prepare(); err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", path, err), db.Close())
	}
	return s, nil
}

// prepare writes only to a new file, so that a store opens on a full disk.
func (s *Store) prepare() error {
	fresh := false
	err := s.view(func(tx *bbolt.Tx) error {
		meta := tx.Bucket(metaBucket)
		fresh = meta == nil
		if fresh {
			return nil
		}
		return store.CheckFormat(string(meta.Get(formatKey)))
	})
	if !fresh {
		return err
	}
	return s.update(func(tx *bbolt.Tx) error {
		for _, name := range [][]byte{metaBucket, headsBucket, historyBucket, blobsBucket, streamsBucket, talliesBucket} {
			if _, err := tx.CreateBucket(name); err != nil {
				return err
			}
		}
		return tx.Bucket(metaBucket).Put(formatKey, []byte(store.Format))
	})
}

func (s *Store) view(read func(*bbolt.Tx) error) error {
	s.readers.RLock()
	defer s.readers.RUnlock()
	return s.db.View(read)
}

func (s *Store) update(write func(*bbolt.Tx) error) error {
	err := s.db.Update(write)
	if err == nil {
		return nil
	}
	// bbolt passes on a failure to grow the file as text alone.
	for _, full := range []error{syscall.ENOSPC, syscall.EDQUOT, syscall.EFBIG} {
		if strings.Contains(err.Error(), full.Error()) {
			return fmt.Errorf("%w: %w", store.ErrFull, err)
		}
	}
	return err
}

// Persist has nothing to do: every write is synced.
func (s *Store) Persist(context.Context) error { return nil }

// Warnings returns none: the file has no setting that loses data.
func (s *Store) Warnings(context.Context) ([]string, error) { return nil, nil }

// Shared implements store.Store.
func (s *Store) Shared() bool { return false }

func (s *Store) String() string { return "embedded, " + s.path }

// Close releases the file.
func (s *Store) Close() error { return s.db.Close() }
