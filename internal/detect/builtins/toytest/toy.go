// Package toytest is a whole builtin, to show what adding one takes.
package toytest

import (
	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/ruleset"
	"github.com/moderatord/moderatord/internal/text/fold"
)

// Builtin masks order numbers.
var Builtin = &detect.Builtin{
	Builtin: ruleset.Builtin{
		Name:     "orders",
		Title:    decision.Wording{En: "Order numbers", Zh: "订单号"},
		Category: "order",
		Scope:    []decision.Stage{decision.StageInput, decision.StageOutput},
		Action:   decision.ActionRedact,
		Severity: decision.SeverityLow,
	},
	New: func(*ruleset.Rule) (detect.Detector, error) {
		label := &detect.Label{Entry: "order", Category: "order", Placeholder: "[ORDER]"}
		return detect.NewPatterns(fold.Normalized, []detect.Pattern{{Regex: detect.MustCompile(`ORD-\d+`), Label: label}}), nil
	},
	Streams: detect.Always,
}
