package audit

// The index lets a search skip the records that cannot match, at about 5 bytes a
// record. It is built behind the writers, by any replica, so recording never
// waits for it, and it serves format 1 too. What it does not cover is read whole.
//
// An entry of a stream's index is a segment, which covers the stream from the
// entry's own position on, in blocks of 16 records. A block is
//
//	uvarint   its last position, less the position before its first
//	uvarint   n
//	n × 2     fingerprints of its records' terms, such as "conversation 17"
//
// The segment's position salts the fingerprints, so a busy user whose fingerprint
// equals a rare one's does so in one segment, not in all.

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/store"
)

const (
	blockRecords   = 16
	segmentRecords = 1024
	// Fewer than minSegmentRecords wait for more, for at most maxUnindexedAge.
	minSegmentRecords = 256
	maxUnindexedAge   = time.Hour
	indexInterval     = 30 * time.Second
)

// A term is the hash of a field and its value.
type term uint64

// The fields of terms. They are part of the stored format.
const (
	ruleSetField, verdictField, stageField, conversationField = 's', 'v', 't', 'c'
	ruleField, actionField, categoryField                     = 'r', 'a', 'k'
)

func termOf[Value ~string](field byte, value Value) term {
	hash := fnv.New64a()
	hash.Write([]byte{field})
	hash.Write([]byte(value))
	return term(hash.Sum64())
}

func userTerm(user UserHash) term { return term(binary.BigEndian.Uint64(user[:])) }

func (t term) fingerprint(salt store.Position) uint16 {
	const goldenRatio = 0x9E3779B97F4A7C15
	return uint16((uint64(t) ^ uint64(salt)) * goldenRatio >> 48)
}

func appendTerms(terms []term, r *decision.Record) []term {
	terms = append(terms, termOf(ruleSetField, r.RuleSet), termOf(verdictField, r.Verdict), termOf(stageField, r.Stage),
		termOf(conversationField, r.ConversationID), userTerm(HashUser(r.UserID)))
	for _, finding := range r.Findings {
		terms = append(terms, termOf(ruleField, finding.RuleID), termOf(actionField, finding.Action), categoryTerm(finding.Category))
	}
	return terms
}

func categoryTerm(category string) term {
	top, _, _ := strings.Cut(category, "/")
	return termOf(categoryField, top)
}

// terms returns groups of terms. A record that matches has a term of each group.
func (f Filter) terms() (groups [][]term) {
	for t, wanted := range map[term]bool{
		termOf(verdictField, f.Verdict): f.Verdict != "", termOf(stageField, f.Stage): f.Stage != "",
		termOf(conversationField, f.ConversationID): f.ConversationID != "", userTerm(f.User): f.User != UserHash{},
		termOf(ruleField, f.RuleID): f.RuleID != "", termOf(actionField, f.Action): f.Action != "", categoryTerm(f.Category): f.Category != "",
	} {
		if wanted {
			groups = append(groups, []term{t})
		}
	}
	var ruleSets []term
	for _, name := range f.RuleSets {
		ruleSets = append(ruleSets, termOf(ruleSetField, name))
	}
	if len(ruleSets) > 0 {
		groups = append(groups, ruleSets)
	}
	return groups
}

type block struct {
	first, last  store.Position
	salt         store.Position
	fingerprints []byte
}

func (b block) has(t term) bool {
	wanted := t.fingerprint(b.salt)
	for rest := b.fingerprints; len(rest) >= 2; rest = rest[2:] {
		if binary.BigEndian.Uint16(rest) == wanted {
			return true
		}
	}
	return false
}

func (b block) mayMatch(groups [][]term) bool {
	for _, group := range groups {
		if !slices.ContainsFunc(group, b.has) {
			return false
		}
	}
	return true
}

// encodeSegment covers a stream from a position to the last of its entries.
func encodeSegment(from store.Position, entries []store.Entry) (store.Entry, error) {
	segment := store.Entry{Stream: entries[0].Stream.Index(), Position: from}
	var terms []term
	for some := range slices.Chunk(entries, blockRecords) {
		terms = terms[:0]
		for _, entry := range some {
			record, err := decode(entry)
			if err != nil {
				return segment, err
			}
			terms = appendTerms(terms, &record)
		}
		slices.Sort(terms)
		terms = slices.Compact(terms)
		next := some[len(some)-1].Position + 1
		segment.Body = binary.AppendUvarint(binary.AppendUvarint(segment.Body, uint64(next-from)), uint64(len(terms)))
		for _, t := range terms {
			segment.Body = binary.BigEndian.AppendUint16(segment.Body, t.fingerprint(segment.Position))
		}
		from = next
	}
	return segment, nil
}

// decodeSegment returns at least one block.
func decodeSegment(segment store.Entry) ([]block, error) {
	blocks := make([]block, 0, segmentRecords/blockRecords)
	for first, rest := segment.Position, segment.Body; len(rest) > 0 || len(blocks) == 0; {
		width, widthBytes := binary.Uvarint(rest)
		count, countBytes := binary.Uvarint(rest[max(0, widthBytes):])
		if widthBytes <= 0 || countBytes <= 0 || count > uint64(len(rest)-widthBytes-countBytes)/2 {
			return nil, fmt.Errorf("the audit index %s is damaged", segment.Stream)
		}
		rest = rest[widthBytes+countBytes:]
		next := first + store.Position(width)
		blocks = append(blocks, block{first: first, last: next - 1, salt: segment.Position, fingerprints: rest[:2*count]})
		first, rest = next, rest[2*count:]
	}
	return blocks, nil
}

// indexLoop keeps up with this process's streams, and visits all the others at the start and on a timer.
func (l *Log) indexLoop(ctx context.Context) {
	ticker := time.NewTicker(indexInterval)
	defer ticker.Stop()
	for err := l.Index(ctx); ctx.Err() == nil; {
		if err != nil {
			l.opts.Logger.Debug("cannot index the audit log yet", "error", err)
		}
		select {
		case <-ticker.C:
			err = l.Index(ctx)
		case <-l.indexDue:
			err = l.indexStreams(ctx, slices.Collect(maps.Values(l.streams)))
		case <-ctx.Done():
		}
	}
}

// Index brings the index of every stream up to date. The log calls it by itself.
func (l *Log) Index(ctx context.Context) error {
	streams, err := l.store.Streams(ctx)
	if err != nil {
		return err
	}
	return l.indexStreams(ctx, Filter{}.narrow(streams))
}

func (l *Log) indexStreams(ctx context.Context, streams []store.Stream) (failure error) {
	for _, stream := range streams {
		for more := true; more && ctx.Err() == nil; {
			var err error
			more, err = l.extendIndex(ctx, stream)
			failure = cmp.Or(failure, err)
		}
	}
	return cmp.Or(failure, ctx.Err())
}

// extendIndex adds one segment. Two replicas that race give theirs the same
// position, so the store drops the second.
func (l *Log) extendIndex(ctx context.Context, stream store.Stream) (more bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	found, err := l.store.Read(ctx, []store.Range{lastOf(stream.Index())})
	if err != nil {
		return false, err
	}
	from := store.Position(1)
	if len(found[0]) > 0 {
		blocks, err := decodeSegment(found[0][0])
		if err != nil {
			return false, err
		}
		from = blocks[len(blocks)-1].last + 1
	}
	var entries []store.Entry
	bytes := 0
	for r := (store.Range{Stream: stream, Min: from, Max: store.MaxPosition, Limit: maxChunk / 2}); ; {
		found, err = l.store.Read(ctx, []store.Range{r})
		if err != nil {
			return false, err
		}
		entries, bytes = append(entries, found[0]...), bytes+bodyBytes(found[0])
		more = len(found[0]) >= r.Limit
		if !more || len(entries) >= segmentRecords || bytes >= maxPageBytes {
			break
		}
		r.Min = entries[len(entries)-1].Position + 1
	}
	if len(entries) == 0 || !more && len(entries) < minSegmentRecords && time.Since(entries[0].Position.Time()) < maxUnindexedAge {
		return false, nil
	}
	segment, err := encodeSegment(from, entries)
	if err == nil {
		err = l.store.Append(ctx, []store.Entry{segment})
	}
	return more && err == nil, err
}

func firstOf(stream store.Stream) store.Range {
	return store.Range{Stream: stream, Max: store.MaxPosition, Limit: 1}
}

func lastOf(stream store.Stream) store.Range {
	return store.Range{Stream: stream, Max: store.MaxPosition, Limit: 1, Reverse: true}
}

func bodyBytes(entries []store.Entry) (bytes int) {
	for _, entry := range entries {
		bytes += len(entry.Body)
	}
	return bytes
}
