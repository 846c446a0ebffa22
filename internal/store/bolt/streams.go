package bolt

import (
	"bytes"
	"context"

	"go.etcd.io/bbolt"

	"github.com/moderatord/moderatord/internal/store"
)

// trimStep bounds a trimming transaction, since appends wait behind it.
const trimStep = 4096

func streamPath(stream store.Stream) bucketPath {
	if stream.Format1() {
		return bucketPath{streamsBucket, []byte(stream)}
	}
	return bucketPath{recordsBucket, []byte(stream)}
}

// Append implements store.Store.
func (s *Store) Append(_ context.Context, entries []store.Entry) error {
	if len(entries) == 0 {
		return nil
	}
	return s.updateBucket(bucketPath{recordsBucket}, func(parent *bbolt.Bucket) error {
		ends := map[store.Stream]store.Position{}
		for _, entry := range entries {
			bucket, err := parent.CreateBucketIfNotExists([]byte(entry.Stream))
			if err != nil {
				return err
			}
			if _, known := ends[entry.Stream]; !known {
				// Keys only ever come at the end, so pages need no space to spare.
				bucket.FillPercent = 1
				if last, _ := bucket.Cursor().Last(); last != nil {
					ends[entry.Stream] = store.Position(number(last))
				}
			}
			if entry.Position <= ends[entry.Stream] {
				continue
			}
			ends[entry.Stream] = entry.Position
			err = bucket.Put(numbered(int64(entry.Position), nil), numbered(entry.Offset, entry.Body))
			if err == nil && entry.Replaces != 0 {
				err = bucket.Delete(numbered(int64(entry.Replaces), nil))
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// AppendAfter implements store.Store. The file loses nothing that it has acknowledged.
func (s *Store) AppendAfter(ctx context.Context, _ store.Writer, _ store.Position, entries []store.Entry) error {
	return s.Append(ctx, entries)
}

// Streams implements store.Store.
func (s *Store) Streams(context.Context) (streams []store.Stream, err error) {
	err = s.view(func(tx *bbolt.Tx) error {
		for _, name := range [][]byte{streamsBucket, recordsBucket} {
			for stream := range withPrefix(tx.Bucket(name), "") {
				streams = append(streams, store.Stream(stream))
			}
		}
		return nil
	})
	return streams, err
}

// Read implements store.Store.
func (s *Store) Read(_ context.Context, ranges []store.Range) ([][]store.Entry, error) {
	found := make([][]store.Entry, len(ranges))
	err := s.view(func(tx *bbolt.Tx) error {
		for i, r := range ranges {
			if bucket := streamPath(r.Stream).find(tx); bucket != nil {
				found[i] = readRange(bucket.Cursor(), r)
			}
		}
		return nil
	})
	return found, err
}

func readRange(cursor *bbolt.Cursor, r store.Range) (entries []store.Entry) {
	var key, value []byte
	step := cursor.Next
	if r.Reverse {
		key, value = seekDown(cursor, int64(r.Max))
		step = cursor.Prev
	} else {
		key, value = cursor.Seek(numbered(int64(r.Min), nil))
	}
	for ; key != nil && len(entries) < r.Limit; key, value = step() {
		position := store.Position(number(key))
		if position < r.Min || position > r.Max {
			break
		}
		entries = append(entries, store.Entry{Stream: r.Stream, Position: position, Offset: number(value), Body: bytes.Clone(value[8:])})
	}
	return entries
}

// Trim implements store.Store.
func (s *Store) Trim(ctx context.Context, stream store.Stream, before store.Position) error {
	for ctx.Err() == nil {
		examined := 0
		err := s.update(func(tx *bbolt.Tx) error {
			bucket := streamPath(stream).find(tx)
			if bucket == nil {
				return nil
			}
			if last, _ := bucket.Cursor().Last(); last == nil || number(last) < int64(before) {
				return tx.Bucket(streamPath(stream)[0]).DeleteBucket([]byte(stream))
			}
			return deleteWhile(bucket, func(key, _ []byte) bool {
				examined++
				return examined <= trimStep && number(key) < int64(before)
			})
		})
		if err != nil || examined <= trimStep {
			return err
		}
	}
	return ctx.Err()
}

// Delete implements store.Store.
func (s *Store) Delete(_ context.Context, stream store.Stream, positions []store.Position) error {
	return s.update(func(tx *bbolt.Tx) error {
		bucket := streamPath(stream).find(tx)
		if bucket == nil {
			return nil
		}
		for _, position := range positions {
			if err := bucket.Delete(numbered(int64(position), nil)); err != nil {
				return err
			}
		}
		return nil
	})
}

// Nodes returns none: the file has no limit of its own.
func (s *Store) Nodes(context.Context, []store.Stream) ([]store.Node, error) { return nil, nil }
