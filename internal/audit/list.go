package audit

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"slices"
	"time"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/store"
)

const (
	// defaultPageBudget covers the index of about five million records.
	defaultPageBudget = 50_000
	// maxPageBytes bounds a page's stored size. Its records may be larger once decoded.
	maxPageBytes = 2 << 20
	// maxPageFindings bounds that too, since a stored finding may be a few bytes.
	maxPageFindings = 10_000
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
	bound, err := parseToken(token, filter)
	if err != nil {
		return Page{}, err
	}
	var page Page
	var last store.Entry
	var bytes, findings int
	// A token names one of the page's own records, or only a time, so it tells a
	// limited key nothing of the records that it may not see.
	reached, err := l.search(ctx, filter, bound, l.pageBudget, func(entry store.Entry, record *decision.Record) bool {
		if len(page.Records) == size || bytes >= maxPageBytes || findings >= maxPageFindings {
			page.NextToken = formatToken(last, filter)
			return false
		}
		page.Records, last = append(page.Records, *record), entry
		bytes, findings = bytes+len(entry.Body), findings+len(record.Findings)
		return true
	})
	if reached != 0 {
		page.NextToken = formatToken(store.Entry{Position: reached}, filter)
	}
	return page, err
}

// Each visits the matching records, newest first. If it has read about budget
// records and more remain, it stops, and returns the time from which it visited all.
func (l *Log) Each(ctx context.Context, filter Filter, budget int, visit func(*decision.Record)) (time.Time, error) {
	reached, err := l.search(ctx, filter, store.Entry{Position: store.MaxPosition}, budget, func(_ store.Entry, record *decision.Record) bool {
		visit(record)
		return true
	})
	if reached == 0 {
		return time.Time{}, err
	}
	return reached.Time(), err
}

const checksumBytes = 8

// formatToken joins the next page's bound to a checksum of it and the filter.
// That catches mistakes, and need not stop forgery: a token only says where to
// start, and the filter still applies.
func formatToken(bound store.Entry, f Filter) string {
	token := append(binary.BigEndian.AppendUint64(nil, uint64(bound.Position)), bound.Stream...)
	span := f.span("")
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %d %d %x %q %q", token, span.Min, span.Max, f.User, slices.Sorted(slices.Values(f.RuleSets)),
		[]string{string(f.Verdict), string(f.Stage), f.ConversationID, f.RuleID, string(f.Action), f.Category}))
	return base64.RawURLEncoding.EncodeToString(append(sum[:checksumBytes], token...))
}

func parseToken(token string, filter Filter) (store.Entry, error) {
	if token == "" {
		return store.Entry{Position: store.MaxPosition}, nil
	}
	decoded, err := base64.RawURLEncoding.DecodeString(token)
	if err != nil || len(decoded) < checksumBytes+8 {
		return store.Entry{}, ErrPageToken
	}
	decoded = decoded[checksumBytes:]
	bound := store.Entry{Position: store.Position(binary.BigEndian.Uint64(decoded)), Stream: store.Stream(decoded[8:])}
	if bound.Position < 0 || formatToken(bound, filter) != token {
		return store.Entry{}, ErrPageToken
	}
	return bound, nil
}
