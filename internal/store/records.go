package store

// The audit log. Each process draws a random writer id, and appends to streams
// of its own, one for each Class: "<writer>a", "<writer>f" and "<writer>b". An
// entry has
//
//	position  Unix nanoseconds, strictly increasing within the writer
//	offset    the sum of the sizes of the earlier entries of its stream
//	body      a record, as audit/encoding.go describes
//
// Offsets give the size of any stretch of a stream from its two ends, with no
// counter that a repeated write could spoil. A decision's id is its position in
// 16 hex digits, a hyphen and its stream.
//
// The stream "<stream>i" is the index of <stream>; see audit/index.go.
//
// Format 1 has the streams "<writer>p" for plain allows and "<writer>n" for all
// else. They are read, indexed and trimmed where they are, and never appended to.
//
// A tally is one writer's running totals for one minute or hour: JSON, from
// rule set name to audit.Counts. Readers add up the writers.

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"math"
	"regexp"
	"strings"
	"time"
)

// Records is the part of a Store that holds the audit log.
type Records interface {
	// Append stores entries of one writer, all or none. An entry that is not
	// past the end of its stream is taken for a repeat, and dropped.
	Append(ctx context.Context, entries []Entry) error
	// AppendAfter is Append, in one round trip, for a writer that has stored
	// entries up to previous. If the store has since lost some, it stores nothing
	// and returns a BehindError. With no entries it only looks.
	AppendAfter(ctx context.Context, writer Writer, previous Position, entries []Entry) error
	// Streams returns every stream that may hold entries.
	Streams(ctx context.Context) ([]Stream, error)
	// Read returns the entries of each range, in one round trip.
	Read(ctx context.Context, ranges []Range) ([][]Entry, error)
	// Trim removes the entries below before, and the stream if none is left.
	Trim(ctx context.Context, stream Stream, before Position) error
	// Delete removes single entries.
	Delete(ctx context.Context, stream Stream, positions []Position) error
	// Scrub overwrites the bytes that deletions, from these streams and of user
	// data, have left in the store's memory or file.
	Scrub(ctx context.Context, streams []Stream) error
	// Nodes returns the servers that have a memory limit, each with its share of the streams.
	Nodes(ctx context.Context, streams []Stream) ([]Node, error)

	// PutTally replaces the tally of the same width, start and writer.
	PutTally(ctx context.Context, tally Tally, expires time.Time) error
	// Tallies returns every writer's tallies of a width that start in
	// [from, to), oldest first. from is a multiple of width.
	Tallies(ctx context.Context, width time.Duration, from, to time.Time) ([]Tally, error)
}

// BehindError says that the store has lost a writer's entries after End, as in
// a failover to a replica that lagged.
type BehindError struct{ End Position }

func (BehindError) Error() string { return "the store has lost records that it had acknowledged" }

// Writer names one run of one process.
type Writer string

const writerLength = 16

// NewWriter draws a writer id.
func NewWriter() Writer {
	var id [writerLength / 2]byte
	rand.Read(id[:])
	return Writer(hex.EncodeToString(id[:]))
}

// Class sorts records by how much they matter. Each class has its own streams
// and its own share of the size limit.
type Class string

// The classes.
const (
	// Acted is blocks, rewrites and erasures.
	Acted Class = "b"
	// Flagged is allows with a finding or an error.
	Flagged Class = "f"
	// Plain is all other allows.
	Plain Class = "a"
)

// Stream returns the writer's stream for a class.
func (w Writer) Stream(class Class) Stream { return Stream(w) + Stream(class) }

// Stream names a sequence of entries.
type Stream string

var streamName = regexp.MustCompile(`^[0-9a-f]{16}[afbpn]i?$`)

// Valid reports whether a name that came from outside could be a stream's.
func (s Stream) Valid() bool { return streamName.MatchString(string(s)) }

// Writer returns the stream's owner.
func (s Stream) Writer() Writer { return Writer(s[:writerLength]) }

// Class returns the class of the stream's most important records.
func (s Stream) Class() Class {
	switch class := Class(s[writerLength : writerLength+1]); class {
	case "p":
		return Plain
	case "n":
		return Acted
	default:
		return class
	}
}

// Format1 reports whether the stream is laid out and encoded as in format 1.
func (s Stream) Format1() bool { return s[writerLength:] == "p" || s[writerLength:] == "n" }

// Index returns the stream that holds the index of s.
func (s Stream) Index() Stream { return s + "i" }

// IsIndex reports whether s holds an index rather than records.
func (s Stream) IsIndex() bool { return strings.HasSuffix(string(s), "i") }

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

// Entry is one audit record, or one segment of an index, in its stream.
type Entry struct {
	Stream   Stream
	Position Position
	Offset   int64
	Body     []byte
	// Replaces, unless zero, is an earlier entry of the stream that the same write deletes. It is not stored.
	Replaces Position
}

// entryOverhead stands for what a store and the index spend on an entry beside its body.
const entryOverhead = 32

// Size is what the entry counts for in retention.
func (e Entry) Size() int64 { return int64(len(e.Body)) + entryOverhead }

// Range asks for the entries with positions from Min to Max, both included: the
// oldest in rising order or, if Reverse, the newest in falling order.
type Range struct {
	Stream   Stream
	Min, Max Position
	// Limit is how many are wanted. A store that keeps small entries in packs may
	// return more, up to a pack for each. Fewer means that there are no more.
	Limit   int
	Reverse bool
}

// Node is one server's memory, in bytes. Free is negative past the limit.
type Node struct {
	Limit, Free int64
	Streams     []Stream
}

// Tally is one writer's totals for one stretch of time.
type Tally struct {
	Width  time.Duration
	Start  time.Time
	Writer Writer
	Body   []byte
}
