package bolt

import (
	"bytes"
	"encoding/binary"
	"iter"

	"go.etcd.io/bbolt"
)

// bucketPath names a bucket, after the buckets that hold it.
type bucketPath [][]byte

// find returns nil if the bucket is not there.
func (p bucketPath) find(tx *bbolt.Tx) *bbolt.Bucket {
	bucket := tx.Bucket(p[0])
	for i := 1; i < len(p) && bucket != nil; i++ {
		bucket = bucket.Bucket(p[i])
	}
	return bucket
}

// viewBucket reads nothing if the bucket is not there.
func (s *Store) viewBucket(p bucketPath, read func(*bbolt.Bucket) error) error {
	return s.view(func(tx *bbolt.Tx) error {
		if bucket := p.find(tx); bucket != nil {
			return read(bucket)
		}
		return nil
	})
}

// updateBucket creates the bucket if need be.
func (s *Store) updateBucket(p bucketPath, write func(*bbolt.Bucket) error) error {
	return s.update(func(tx *bbolt.Tx) error {
		bucket, err := tx.CreateBucketIfNotExists(p[0])
		for i := 1; i < len(p) && err == nil; i++ {
			bucket, err = bucket.CreateBucketIfNotExists(p[i])
		}
		if err != nil {
			return err
		}
		return write(bucket)
	})
}

// numbered returns n followed by rest.
func numbered(n int64, rest []byte) []byte {
	return append(binary.BigEndian.AppendUint64(make([]byte, 0, 8+len(rest)), uint64(n)), rest...)
}

// number returns the number that b starts with.
func number(b []byte) int64 { return int64(binary.BigEndian.Uint64(b)) }

// seekDown moves to the last key that is at most n.
func seekDown(cursor *bbolt.Cursor, n int64) (key, value []byte) {
	key, value = cursor.Seek(numbered(n, nil))
	switch {
	case key == nil:
		return cursor.Last()
	case number(key) > n:
		return cursor.Prev()
	}
	return key, value
}

// deleteWhile deletes a bucket's first keys for as long as expired holds.
func deleteWhile(bucket *bbolt.Bucket, expired func(key, value []byte) bool) error {
	// A cursor skips keys if they are deleted under it.
	var keys [][]byte
	cursor := bucket.Cursor()
	for key, value := cursor.First(); key != nil && expired(key, value); key, value = cursor.Next() {
		keys = append(keys, key)
	}
	return deleteKeys(bucket, keys)
}

func deleteKeys[Key string | []byte](bucket *bbolt.Bucket, keys []Key) error {
	for _, key := range keys {
		if err := bucket.Delete([]byte(key)); err != nil {
			return err
		}
	}
	return nil
}

// withPrefix yields the keys that have a prefix, and their values. bucket may be nil.
func withPrefix(bucket *bbolt.Bucket, prefix string) iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		if bucket == nil {
			return
		}
		cursor := bucket.Cursor()
		key, value := cursor.Seek([]byte(prefix))
		for key != nil && bytes.HasPrefix(key, []byte(prefix)) && yield(string(key), value) {
			key, value = cursor.Next()
		}
	}
}
