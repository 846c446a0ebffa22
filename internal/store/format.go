package store

// What a release has stored must open in every later one, and replicas of two
// releases share a Redis during an update. So the format only grows: a release
// may add JSON fields, and keys or buckets that earlier releases do not look at.
// The version changes only when those could no longer share a store.
//
// blobs.go describes rule sets, records.go the audit log and package users the
// bans. Packages redis and bolt each say where they put them.

import "fmt"

// Format is the version of the stored format.
const Format = "1"

// CheckFormat returns ErrFormat unless this release reads the version found.
func CheckFormat(found string) error {
	if found != Format {
		return fmt.Errorf("%w: the store has format %q and this release reads format %s; run a newer moderatord", ErrFormat, found, Format)
	}
	return nil
}
