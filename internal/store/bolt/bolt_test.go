package bolt

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"go.etcd.io/bbolt"

	"github.com/moderatord/moderatord/e2e/test"
	"github.com/moderatord/moderatord/internal/store"
	"github.com/moderatord/moderatord/internal/store/storetest"
)

func TestConformance(t *testing.T) {
	t.Parallel()
	storetest.Run(t, func(t *testing.T) store.Store { return test.Must(Open(t.TempDir())) })
}

func TestScrubEndsThoughReadersNeverPause(t *testing.T) {
	s := test.Must(Open(t.TempDir()))
	defer s.Close()
	reading, stop := context.WithCancel(t.Context())
	var readers, begun sync.WaitGroup
	for i := range 8 {
		begun.Add(1)
		begin := sync.OnceFunc(begun.Done)
		readers.Go(func() {
			for reading.Err() == nil {
				_ = s.view(func(*bbolt.Tx) error { begin(); time.Sleep(time.Duration(5+i) * time.Millisecond); return nil })
			}
		})
	}
	begun.Wait()
	err := s.Scrub(t.Context(), nil)
	stop()
	readers.Wait()
	test.NoError(t, err)
}

func TestNewerFormatIsRefused(t *testing.T) {
	folder := t.TempDir()
	s := test.Must(Open(folder))
	test.NoError(t, s.db.Update(func(tx *bbolt.Tx) error { return tx.Bucket(metaBucket).Put(formatKey, []byte("2")) }))
	test.NoError(t, s.Close())
	_, err := Open(folder)
	test.ErrorIs(t, err, store.ErrFormat)
}

func TestSecondOpenSaysTheStoreIsInUse(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	defer test.Must(Open(folder)).Close()
	if _, err := Open(folder); err == nil || !strings.Contains(err.Error(), "in use") {
		t.Fatalf("got %v", err)
	}
}

func TestDamagedFileIsRefusedAndLeftAlone(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	path, s := filepath.Join(folder, fileName), test.Must(Open(folder))
	src := storetest.Listing(storetest.Words(3000))
	test.NoError(t, s.Commit(t.Context(), store.Change{Name: "a", Sequence: 1, Revision: src.Revision(), Token: "t"}, src, ""))
	var used int
	test.NoError(t, s.db.View(func(tx *bbolt.Tx) error { used = int(tx.Size()); return nil }))
	test.NoError(t, s.Close())
	whole := test.Must(os.ReadFile(path))

	files := [][]byte{[]byte("not a database"), whole[:used-1], append(whole[:used/2:used/2], make([]byte, used)...)}
	for size := 0; size < used; size += os.Getpagesize() / 2 {
		files = append(files, whole[:size])
	}
	for _, content := range files {
		test.NoError(t, os.WriteFile(path, content, 0o600))
		if _, err := Open(folder); err == nil || !strings.Contains(err.Error(), path) || !strings.Contains(err.Error(), "backup") {
			t.Fatalf("%d bytes: got %v", len(content), err)
		}
		test.Equal(t, bytes.Equal(test.Must(os.ReadFile(path)), content), true)
	}
	// The rest of the file is only room to grow.
	test.NoError(t, os.WriteFile(path, whole[:used], 0o600))
	test.NoError(t, test.Must(Open(folder)).Close())
}
