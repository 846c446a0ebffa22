package bolt

import (
	"bytes"
	"context"
	"time"

	"go.etcd.io/bbolt"

	"github.com/moderatord/moderatord/internal/store"
)

func talliesPath(width time.Duration) bucketPath {
	return bucketPath{talliesBucket, numbered(int64(width/time.Second), nil)}
}

// PutTally implements store.Store. It also clears out the expired tallies.
func (s *Store) PutTally(_ context.Context, tally store.Tally, expires time.Time) error {
	return s.updateBucket(talliesPath(tally.Width), func(bucket *bbolt.Bucket) error {
		if err := deleteWhile(bucket, func(_, value []byte) bool { return expired(value) }); err != nil {
			return err
		}
		return bucket.Put(numbered(tally.Start.Unix(), []byte(tally.Writer)), numbered(expires.Unix(), tally.Body))
	})
}

func expired(value []byte) bool { return number(value) <= time.Now().Unix() }

// Tallies implements store.Store.
func (s *Store) Tallies(_ context.Context, width time.Duration, from, to time.Time) (tallies []store.Tally, err error) {
	err = s.viewBucket(talliesPath(width), func(bucket *bbolt.Bucket) error {
		cursor := bucket.Cursor()
		for key, value := cursor.Seek(numbered(max(0, from.Unix()), nil)); key != nil; key, value = cursor.Next() {
			start := time.Unix(number(key), 0).UTC()
			if !start.Before(to) {
				break
			}
			if !expired(value) {
				tallies = append(tallies, store.Tally{Width: width, Start: start, Writer: store.Writer(key[8:]), Body: bytes.Clone(value[8:])})
			}
		}
		return nil
	})
	return tallies, err
}
