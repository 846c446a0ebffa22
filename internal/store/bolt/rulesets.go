package bolt

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"math"

	"go.etcd.io/bbolt"

	"github.com/moderatord/moderatord/internal/ruleset"
	"github.com/moderatord/moderatord/internal/store"
)

// Commit implements store.Store.
func (s *Store) Commit(_ context.Context, change store.Change, src ruleset.Source, previous string) error {
	encoded, blobs, err := store.Pack(change, src)
	if err != nil {
		return err
	}
	name, sequence := []byte(change.Name), numbered(change.Sequence, nil)
	return s.updateBucket(bucketPath{historyBucket, name}, func(history *bbolt.Bucket) error {
		tx := history.Tx()
		head, err := readHead(tx, change.Name)
		if err != nil {
			return err
		}
		if head.Token != previous {
			if bytes.Equal(history.Get(sequence), encoded) {
				return nil
			}
			return store.ErrConflict
		}
		return errors.Join(putBlobs(tx, name, blobs), history.Put(sequence, encoded), tx.Bucket(headsBucket).Put(name, encoded))
	})
}

func readHead(tx *bbolt.Tx, name string) (head store.Change, err error) {
	if encoded := tx.Bucket(headsBucket).Get([]byte(name)); encoded != nil {
		err = json.Unmarshal(encoded, &head)
	}
	return head, err
}

// Head implements store.Store.
func (s *Store) Head(_ context.Context, name string) (head store.Change, err error) {
	err = s.view(func(tx *bbolt.Tx) error {
		head, err = readHead(tx, name)
		return err
	})
	return head, err
}

// Heads implements store.Store.
func (s *Store) Heads(context.Context) (heads []store.Change, err error) {
	err = s.view(func(tx *bbolt.Tx) error {
		return tx.Bucket(headsBucket).ForEach(func(_, encoded []byte) error {
			heads = append(heads, store.Change{})
			return json.Unmarshal(encoded, &heads[len(heads)-1])
		})
	})
	return heads, err
}

// History implements store.Store.
func (s *Store) History(_ context.Context, name string, before int64, limit int) (changes []store.Change, err error) {
	if before <= 0 {
		before = math.MaxInt64
	}
	err = s.viewBucket(bucketPath{historyBucket, []byte(name)}, func(history *bbolt.Bucket) error {
		cursor := history.Cursor()
		for key, encoded := seekDown(cursor, before-1); key != nil && len(changes) < limit; key, encoded = cursor.Prev() {
			var change store.Change
			if err := json.Unmarshal(encoded, &change); err != nil {
				return err
			}
			changes = append(changes, change)
		}
		return nil
	})
	return changes, err
}

// Changes signals nothing: the one process that holds the file knows its own commits.
func (s *Store) Changes(context.Context) <-chan struct{} { return nil }
