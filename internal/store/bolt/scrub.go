package bolt

import (
	"bytes"
	"context"
	"errors"
	"os"

	"github.com/moderatord/moderatord/internal/store"
)

// scrubStep bounds the pages looked at while appends wait.
const scrubStep = 4096

// Scrub implements store.Store. bbolt never changes a page in place: it writes
// a new one and lists the old as free, with all that it held. Scrub zeroes those.
func (s *Store) Scrub(_ context.Context, _ []store.Stream) error {
	file, err := os.OpenFile(s.path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	for first, more := 0, true; more && err == nil; first += scrubStep {
		more, err = s.zeroFreePages(file, first)
	}
	return errors.Join(err, file.Sync(), file.Close())
}

func (s *Store) zeroFreePages(file *os.File, first int) (more bool, err error) {
	// While this transaction is open, no free page is put to use.
	tx, err := s.db.Begin(true)
	if err != nil {
		return false, err
	}
	defer func() { err = errors.Join(err, tx.Rollback()) }()
	s.awaitReaders()
	size := s.db.Info().PageSize
	page, zeros := make([]byte, size), make([]byte, size)
	for id := first; id < first+scrubStep; id++ {
		info, err := tx.Page(id)
		if err != nil || info == nil {
			return false, err
		}
		if info.Type != "free" {
			continue
		}
		at := int64(id) * int64(size)
		_, err = file.ReadAt(page, at)
		if err == nil && !bytes.Equal(page, zeros) {
			_, err = file.WriteAt(zeros, at)
		}
		if err != nil {
			return false, err
		}
	}
	return true, nil
}

// awaitReaders outlasts the readers that began before the last commit, which may
// still be on pages that it freed. Later ones cannot hold it up.
func (s *Store) awaitReaders() {
	s.readers.Lock()
	defer s.readers.Unlock()
}
