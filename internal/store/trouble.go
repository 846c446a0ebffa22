package store

import (
	"context"
	"log/slog"
)

// TroubleKind is a stable name for a kind of trouble, fit for a metric label.
type TroubleKind string

// The kinds of trouble.
const (
	TroubleOutage         TroubleKind = "store_outage"
	TroubleRecovered      TroubleKind = "store_recovered"
	TroubleFull           TroubleKind = "store_full"
	TroubleOverflow       TroubleKind = "audit_overflow"
	TroubleSizeLimit      TroubleKind = "audit_size_limit"
	TroubleRecordsLost    TroubleKind = "audit_records_lost"
	TroubleRuleSetLost    TroubleKind = "rule_set_lost"
	TroubleWillNotCompile TroubleKind = "rule_set_will_not_compile"
)

// Trouble is something that an administrator should hear of. It is reported
// when it begins, not for as long as it lasts, and holds no chat text.
type Trouble struct {
	Kind TroubleKind
	// RuleSet is set if the trouble concerns just one.
	RuleSet string
	Message string
}

// Report logs the trouble, and passes it to notify unless that is nil.
func (t Trouble) Report(logger *slog.Logger, notify func(Trouble)) {
	level := slog.LevelError
	if t.Kind == TroubleRecovered {
		level = slog.LevelInfo
	}
	logger.Log(context.Background(), level, t.Message, "trouble", t.Kind)
	if notify != nil {
		notify(t)
	}
}
