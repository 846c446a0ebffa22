package bolt

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime/debug"
	"syscall"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// verify refuses a damaged file, and leaves it as it is. Opened for writing,
// bbolt would take an empty file for a new one, and would crash on a short one
// in a goroutine of its own, where nothing can recover.
func verify(path string) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case info.Size() == 0:
		return damaged("it is empty")
	}
	db, err := bbolt.Open(path, 0o600, &bbolt.Options{Timeout: lockTimeout, ReadOnly: true})
	if errors.Is(err, bolterrors.ErrTimeout) || errors.As(err, new(syscall.Errno)) {
		return err
	}
	if err != nil {
		return damaged(err.Error())
	}
	defer db.Close()
	return db.View(verifyPages)
}

func verifyPages(tx *bbolt.Tx) (err error) {
	// The file may have grown while its lock was awaited.
	info, err := os.Stat(tx.DB().Path())
	if err != nil {
		return err
	}
	if info.Size() < tx.Size() {
		return damaged(fmt.Sprintf("it has been cut to %d of at least %d bytes", info.Size(), tx.Size()))
	}
	// bbolt reports a bad page only by panicking.
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if recover() != nil {
			err = damaged("it has a page that cannot be read")
		}
	}()
	return visit(tx.Cursor().Bucket())
}

func visit(bucket *bbolt.Bucket) error {
	return bucket.ForEachBucket(func(name []byte) error { return visit(bucket.Bucket(name)) })
}

func damaged(cause string) error {
	return fmt.Errorf("the file is damaged (%s); restore it from a backup, or move it away to start with no rule sets and no records", cause)
}
