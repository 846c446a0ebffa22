package audit

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/store"
)

// The limits of a page.
const (
	maxExamined      = 10_000
	maxExaminedBytes = 16 << 20
	// maxPageBytes keeps a page under the 4 MiB that gRPC clients accept.
	maxPageBytes = 2 << 20
	// maxChunk bounds one read of one stream.
	maxChunk = 256
)

// Page is some records, newest first. It may be short, or even empty, and
// still be followed by more: only an empty NextToken ends a list.
type Page struct {
	Records   []decision.Record
	NextToken string
}

// Get returns a decision's record, or ErrNotFound.
func (l *Log) Get(ctx context.Context, id string) (decision.Record, error) {
	place, ok := parseID(id)
	if !ok {
		return decision.Record{}, fmt.Errorf("%w: that is not a decision id", ErrNotFound)
	}
	found, err := l.store.Read(ctx, []store.Range{{Stream: place.Stream, Min: place.Position, Max: place.Position, Limit: 1}})
	if err != nil {
		return decision.Record{}, err
	}
	if len(found[0]) == 0 {
		return decision.Record{}, fmt.Errorf("%w: %s", ErrNotFound, id)
	}
	return decode(found[0][0])
}

// List returns a page of up to size records, of all replicas. The token is empty,
// or the NextToken of a page with the same filter; any other is ErrPageToken.
func (l *Log) List(ctx context.Context, filter Filter, size int, token string) (Page, error) {
	last, err := parseToken(token, filter)
	if err != nil {
		return Page{}, err
	}
	merged, err := l.mergeBelow(ctx, filter, last)
	if err != nil {
		return Page{}, err
	}
	var page Page
	var examined, examinedBytes, pageBytes int
	for !merged.done() {
		if len(page.Records) == size || pageBytes >= maxPageBytes || examined == maxExamined || examinedBytes >= maxExaminedBytes {
			page.NextToken = formatToken(last, filter)
			break
		}
		last, err = merged.next(ctx)
		if err != nil {
			return Page{}, err
		}
		record, err := decode(last)
		if err != nil {
			return Page{}, err
		}
		examined++
		examinedBytes += len(last.Body)
		if filter.matches(&record) {
			page.Records = append(page.Records, record)
			pageBytes += len(last.Body)
		}
	}
	return page, nil
}

// compareEntries is the one order of all records, on which paging rests.
func compareEntries(a, b store.Entry) int {
	return cmp.Or(cmp.Compare(a.Position, b.Position), cmp.Compare(a.Stream, b.Stream))
}

// merger reads many streams as one, newest first.
type merger struct {
	store store.Store
	// cursors each hold an entry, and the last holds the newest.
	cursors []*cursor
}

type cursor struct {
	span    store.Range
	entries []store.Entry
}

func compareCursors(a, b *cursor) int { return compareEntries(a.entries[0], b.entries[0]) }

// mergeBelow starts with one entry of each stream, since most streams belong
// to processes long gone and add nothing to a page.
func (l *Log) mergeBelow(ctx context.Context, filter Filter, bound store.Entry) (*merger, error) {
	streams, err := l.store.Streams(ctx)
	if err != nil {
		return nil, err
	}
	var spans []store.Range
	for _, stream := range filter.narrow(streams) {
		span := filter.span(stream)
		span.Limit, span.Reverse = 1, true
		span.Max = min(span.Max, bound.Position)
		if stream >= bound.Stream {
			span.Max = min(span.Max, bound.Position-1)
		}
		spans = append(spans, span)
	}
	found, err := l.store.Read(ctx, spans)
	if err != nil {
		return nil, err
	}
	m := &merger{store: l.store}
	for i, entries := range found {
		if len(entries) > 0 {
			m.cursors = append(m.cursors, &cursor{spans[i], entries})
		}
	}
	slices.SortFunc(m.cursors, compareCursors)
	return m, nil
}

func (m *merger) done() bool { return len(m.cursors) == 0 }

func (m *merger) next(ctx context.Context) (store.Entry, error) {
	c := m.cursors[len(m.cursors)-1]
	m.cursors = m.cursors[:len(m.cursors)-1]
	entry := c.entries[0]
	c.entries = c.entries[1:]
	if len(c.entries) == 0 {
		c.span.Max, c.span.Limit = entry.Position-1, min(4*c.span.Limit, maxChunk)
		found, err := m.store.Read(ctx, []store.Range{c.span})
		if err != nil {
			return entry, err
		}
		c.entries = found[0]
	}
	if len(c.entries) > 0 {
		at, _ := slices.BinarySearchFunc(m.cursors, c, compareCursors)
		m.cursors = slices.Insert(m.cursors, at, c)
	}
	return entry, nil
}

// formatToken joins the last record examined to a checksum of it and the
// filter. That catches mistakes, and need not stop forgery: a token only says
// where to start, and the filter still applies.
func formatToken(last store.Entry, f Filter) string {
	id, span := formatID(last), f.span("")
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %d %d %q %q", id, span.Min, span.Max,
		slices.Sorted(slices.Values(f.RuleSets)),
		[]string{string(f.Verdict), string(f.Stage), f.RuleID, f.UserID, f.ConversationID}))
	return base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, "%s %s", id, sum[:8]))
}

func parseToken(token string, filter Filter) (store.Entry, error) {
	if token == "" {
		return store.Entry{Position: store.MaxPosition}, nil
	}
	decoded, err := base64.RawURLEncoding.DecodeString(token)
	id, _, _ := strings.Cut(string(decoded), " ")
	last, ok := parseID(id)
	if err != nil || !ok || formatToken(last, filter) != token {
		return last, ErrPageToken
	}
	return last, nil
}
