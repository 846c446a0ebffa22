package audit

import (
	"crypto/sha256"
	"slices"
	"strings"
	"time"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/store"
)

// UserHash stands for a user's id where that must not be kept.
type UserHash [16]byte

// HashUser returns the hash of a user's id.
func HashUser(id string) UserHash {
	sum := sha256.Sum256([]byte(id))
	return UserHash(sum[:])
}

// Filter selects records. A zero field selects all.
type Filter struct {
	// Since is included, and Until is not.
	Since, Until time.Time
	// RuleSets selects the records of any of these.
	RuleSets       []string
	Verdict        decision.Verdict
	Stage          decision.Stage
	User           UserHash
	ConversationID string
	// One finding must match all of these three. The category "pii" includes "pii/phone".
	RuleID   string
	Action   decision.Action
	Category string
}

// matches leaves the time to span.
func (f Filter) matches(r *decision.Record) bool {
	return f.covers(r.RuleSet) &&
		(f.Verdict == "" || f.Verdict == r.Verdict) &&
		(f.Stage == "" || f.Stage == r.Stage) &&
		(f.User == UserHash{} || f.User == HashUser(r.UserID)) &&
		(f.ConversationID == "" || f.ConversationID == r.ConversationID) &&
		(!f.needsFinding() || slices.ContainsFunc(r.Findings, f.matchesFinding))
}

func (f Filter) covers(ruleSet string) bool {
	return len(f.RuleSets) == 0 || slices.Contains(f.RuleSets, ruleSet)
}

func (f Filter) needsFinding() bool { return f.RuleID != "" || f.Action != "" || f.Category != "" }

func (f Filter) matchesFinding(finding decision.Finding) bool {
	return (f.RuleID == "" || f.RuleID == finding.RuleID) &&
		(f.Action == "" || f.Action == finding.Action) &&
		(f.Category == "" || strings.HasPrefix(finding.Category+"/", f.Category+"/"))
}

// span returns the part of a stream that lies in the filter's time.
func (f Filter) span(stream store.Stream) store.Range {
	r := store.Range{Stream: stream, Min: store.PositionAt(f.Since), Max: store.MaxPosition}
	if !f.Until.IsZero() {
		r.Max = store.PositionAt(f.Until) - 1
	}
	return r
}

// narrow returns the streams that may hold a match.
func (f Filter) narrow(streams []store.Stream) []store.Stream {
	acted := f.Verdict != "" && f.Verdict != decision.VerdictAllow || f.Stage == decision.StageErasure
	return slices.DeleteFunc(slices.Clone(streams), func(stream store.Stream) bool {
		return stream.IsIndex() || acted && stream.Class() != store.Acted || f.needsFinding() && stream.Class() == store.Plain
	})
}

func classOf(r *decision.Record) store.Class {
	switch {
	case r.Verdict != decision.VerdictAllow || r.Stage == decision.StageErasure:
		return store.Acted
	case len(r.Findings) > 0 || len(r.Errors) > 0:
		return store.Flagged
	}
	return store.Plain
}
