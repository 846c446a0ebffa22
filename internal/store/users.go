package store

import (
	"context"
	"time"
)

// Users is the part of a Store that holds bans, notices of erasure and strikes.
// Package users describes the keys and bodies.
type Users interface {
	// PutUserState stores a state, unless its key has this version or a later one.
	PutUserState(ctx context.Context, state UserState) error
	// DeleteUserState removes a key, unless it has a later version.
	DeleteUserState(ctx context.Context, key string, version int64) error
	// UserStates returns the states that were put since an earlier call returned
	// cursor. For an empty cursor, or one that the store has lost, it returns all.
	// So does a store that is not Shared.
	UserStates(ctx context.Context, cursor string) (UserChanges, error)

	// AddStrike returns how many unexpired strikes the user now has under the rule set.
	AddStrike(ctx context.Context, strike Strike) (int, error)
	// ClearStrikes removes a user's strikes under some rule sets. None means all.
	ClearStrikes(ctx context.Context, user string, ruleSets []string) error
}

// UserState is something about one user that every replica keeps in memory.
type UserState struct {
	Key string
	// Version is positive.
	Version int64
	Body    []byte
}

// UserChanges is the answer of UserStates.
type UserChanges struct {
	States []UserState
	// All says that the store has no other state.
	All    bool
	Cursor string
}

// Strike is one blocked input. None of its strings holds a space.
type Strike struct {
	// User is a hash of the user's id.
	User    string
	RuleSet string
	// ID makes a repeated strike count once.
	ID      string
	Expires time.Time
}
