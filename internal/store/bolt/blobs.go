package bolt

import (
	"bytes"
	"context"
	"errors"

	"go.etcd.io/bbolt"

	"github.com/moderatord/moderatord/internal/store"
)

// Blobs implements store.Store.
func (s *Store) Blobs(_ context.Context, name string, keys []string) (map[string][]byte, error) {
	found := map[string][]byte{}
	err := s.viewBucket(bucketPath{blobsBucket, []byte(name)}, func(blobs *bbolt.Bucket) error {
		for _, key := range keys {
			if blob := blobs.Get([]byte(key)); blob != nil {
				found[key] = bytes.Clone(blob)
			}
		}
		return nil
	})
	return found, err
}

// BlobKeys implements store.Store.
func (s *Store) BlobKeys(_ context.Context, name string) (keys []string, err error) {
	err = s.viewBucket(bucketPath{blobsBucket, []byte(name)}, func(blobs *bbolt.Bucket) error {
		return blobs.ForEach(func(key, _ []byte) error {
			keys = append(keys, string(key))
			return nil
		})
	})
	return keys, err
}

// Rewrite implements store.Store.
func (s *Store) Rewrite(_ context.Context, r store.Rewrite) error {
	name := []byte(r.Name)
	return s.updateBucket(bucketPath{blobsBucket, name}, func(blobs *bbolt.Bucket) error {
		tx := blobs.Tx()
		head, err := readHead(tx, r.Name)
		if err != nil {
			return err
		}
		if head.Token != r.Token || !bytes.Equal(blobs.Get([]byte(store.IndexKey)), r.Index) {
			return store.ErrConflict
		}
		pruned := func(sequence, _ []byte) bool { return number(sequence) < r.Oldest }
		return errors.Join(deleteKeys(blobs, r.Delete), putBlobs(tx, name, r.Put), deleteWhile(tx.Bucket(historyBucket).Bucket(name), pruned))
	})
}

// NeedsWholeFiles reports false: no other process has the file open.
func (s *Store) NeedsWholeFiles(context.Context) (bool, error) { return false, nil }

func putBlobs(tx *bbolt.Tx, name []byte, blobs map[string][]byte) error {
	bucket, err := tx.Bucket(blobsBucket).CreateBucketIfNotExists(name)
	if err != nil {
		return err
	}
	for key, blob := range blobs {
		if err := bucket.Put([]byte(key), blob); err != nil {
			return err
		}
	}
	return nil
}
