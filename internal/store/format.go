package store

// The stored format, version 1. What is written here must open in every later
// release: JSON fields may be added, and anything else takes a new version.
//
// Rule sets are described in blobs.go.
//
// Audit log. Each process draws a random writer id and appends to two streams
// of its own: "<writer>p" for plain allows and "<writer>n" for all else. An
// entry has
//
//	position  Unix nanoseconds, strictly increasing within the writer
//	offset    the sum of the sizes of the earlier entries of its stream
//	body      decision.Record as JSON, without the id
//
// Offsets give the size of any stretch of a stream from its two ends, with no
// counter that a repeated write could spoil. A decision's id is its position in
// 16 hex digits, a hyphen and its stream.
//
// Statistics. A tally is one writer's running totals for one minute or hour:
// JSON, from rule set name to audit.Counts. Readers add up the writers.
//
// Packages redis and bolt each say where they put these.

import (
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"math"
	"regexp"
	"strings"
	"time"
)

// Format is the version of the stored format.
const Format = "1"

// CheckFormat returns ErrFormat unless this release reads the version found.
func CheckFormat(found string) error {
	if found != Format {
		return fmt.Errorf("%w: the store has format %q and this release reads format %s; run a newer moderatord", ErrFormat, found, Format)
	}
	return nil
}

// Writer names one run of one process.
type Writer string

// NewWriter draws a writer id.
func NewWriter() Writer {
	var id [8]byte
	rand.Read(id[:])
	return Writer(hex.EncodeToString(id[:]))
}

// Stream returns the writer's stream for plain allows, or for all else.
func (w Writer) Stream(plain bool) Stream {
	if plain {
		return Stream(w + "p")
	}
	return Stream(w + "n")
}

// Stream names a sequence of entries that one writer appends to.
type Stream string

var streamName = regexp.MustCompile(`^[0-9a-f]{16}[pn]$`)

// Valid reports whether a name that came from outside could be a stream's.
func (s Stream) Valid() bool { return streamName.MatchString(string(s)) }

// Plain reports whether the stream holds plain allows.
func (s Stream) Plain() bool { return strings.HasSuffix(string(s), "p") }

// Writer returns the stream's owner.
func (s Stream) Writer() Writer { return Writer(s[:len(s)-1]) }

// Position is an entry's place in its stream, and its time.
type Position int64

// MaxPosition is past every entry.
const MaxPosition Position = math.MaxInt64

// PositionAt returns the position of a time, clamped to those that exist.
func PositionAt(t time.Time) Position {
	return Position(max(0, t.Sub(time.Unix(0, 0))))
}

// Time returns the position as a time in UTC.
func (p Position) Time() time.Time { return time.Unix(0, int64(p)).UTC() }

// Entry is one audit record in its stream.
type Entry struct {
	Stream   Stream
	Position Position
	Offset   int64
	Body     []byte
}

// entryOverhead stands for what a store spends on an entry beside its body.
const entryOverhead = 32

// Size is what the entry counts for in retention.
func (e Entry) Size() int64 { return int64(len(e.Body)) + entryOverhead }

// Range asks for up to Limit entries with positions from Min to Max, both
// included: the oldest in rising order or, if Reverse, the newest in falling order.
type Range struct {
	Stream   Stream
	Min, Max Position
	Limit    int
	Reverse  bool
}

// Tally is one writer's totals for one stretch of time.
type Tally struct {
	Width  time.Duration
	Start  time.Time
	Writer Writer
	Body   []byte
}
