package bolt

import (
	"bytes"
	"context"
	"slices"
	"strings"
	"time"

	"go.etcd.io/bbolt"

	"github.com/moderatord/moderatord/internal/store"
)

// sweepStep is how many other strikes each new one checks for expiry. Keys begin
// with a hash, so those are a random sample, and few expired ones remain.
const sweepStep = 16

// PutUserState implements store.Store.
func (s *Store) PutUserState(_ context.Context, state store.UserState) error {
	return s.updateBucket(bucketPath{usersBucket}, func(bucket *bbolt.Bucket) error {
		if stored := bucket.Get([]byte(state.Key)); stored != nil && number(stored) >= state.Version {
			return nil
		}
		return bucket.Put([]byte(state.Key), numbered(state.Version, state.Body))
	})
}

// DeleteUserState implements store.Store.
func (s *Store) DeleteUserState(_ context.Context, key string, version int64) error {
	return s.updateBucket(bucketPath{usersBucket}, func(bucket *bbolt.Bucket) error {
		if stored := bucket.Get([]byte(key)); stored == nil || number(stored) > version {
			return nil
		}
		return bucket.Delete([]byte(key))
	})
}

// UserStates implements store.Store. The one process that holds the file knows
// its own changes, and asks only at its start.
func (s *Store) UserStates(context.Context, string) (store.UserChanges, error) {
	changes := store.UserChanges{All: true, Cursor: "start"}
	err := s.viewBucket(bucketPath{usersBucket}, func(bucket *bbolt.Bucket) error {
		for key, value := range withPrefix(bucket, "") {
			changes.States = append(changes.States, store.UserState{Key: key, Version: number(value), Body: bytes.Clone(value[8:])})
		}
		return nil
	})
	return changes, err
}

// AddStrike implements store.Store.
func (s *Store) AddStrike(_ context.Context, strike store.Strike) (count int, err error) {
	prefix, now := strike.User+" "+strike.RuleSet+" ", time.Now().UnixMilli()
	err = s.updateBucket(bucketPath{strikesBucket}, func(bucket *bbolt.Bucket) error {
		if err := bucket.Put([]byte(prefix+strike.ID), numbered(strike.Expires.UnixMilli(), nil)); err != nil {
			return err
		}
		var expired []string
		cursor, others := bucket.Cursor(), 0
		for key, value := cursor.Seek([]byte(prefix)); key != nil && others < sweepStep; key, value = cursor.Next() {
			own := bytes.HasPrefix(key, []byte(prefix))
			if !own {
				others++
			}
			if number(value) <= now {
				expired = append(expired, string(key))
			} else if own {
				count++
			}
		}
		return deleteKeys(bucket, expired)
	})
	return count, err
}

// ClearStrikes implements store.Store.
func (s *Store) ClearStrikes(_ context.Context, user string, ruleSets []string) error {
	return s.updateBucket(bucketPath{strikesBucket}, func(bucket *bbolt.Bucket) error {
		var keys []string
		for key := range withPrefix(bucket, user+" ") {
			ruleSet, _, _ := strings.Cut(key[len(user)+1:], " ")
			if len(ruleSets) == 0 || slices.Contains(ruleSets, ruleSet) {
				keys = append(keys, key)
			}
		}
		return deleteKeys(bucket, keys)
	})
}
