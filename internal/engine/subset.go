package engine

import (
	"context"
	"slices"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/ruleset"
)

func stagesFor(only decision.Subset) []stage {
	switch only {
	case decision.FragmentRules:
		return fastStages
	case decision.PrivateMasks, decision.AllMasks, decision.StageMasks:
		return append(slices.Clip(fastStages), (*evaluation).maskOnly)
	}
	return stages()
}

func (r *rule) appliesTo(m *decision.Message) bool {
	switch m.Only {
	case decision.SideRules, decision.FragmentRules:
		return r.Covers(m.Stage) && r.Matcher != ruleset.MatcherRequire
	case decision.PrivateMasks, decision.AllMasks:
		inbound := r.builtin.Private && (r.Covers(decision.StageInput) || r.Covers(decision.StageToolResult))
		return r.conceals() && (inbound || m.Only == decision.AllMasks && r.Covers(m.Stage))
	case decision.StageMasks:
		return r.conceals() && r.Covers(m.Stage)
	}
	return r.Covers(m.Stage)
}

// sources returns the detectors to run.
func (ev *evaluation) sources(m *decision.Message) []*source {
	if ev.exempt && m.Only != decision.PrivateMasks { // trust in a user does not extend to the application's text
		return nil
	}
	if m.Only == 0 {
		return ev.engine.sources[m.Stage]
	}
	var sources []*source
	for _, stage := range everyStage {
		for _, s := range ev.engine.sources[stage] {
			shared := s.rule == nil && stage == m.Stage && m.Only != decision.PrivateMasks
			if shared || s.rule != nil && s.rule.appliesTo(m) && !slices.Contains(sources, s) {
				sources = append(sources, s)
			}
		}
	}
	return sources
}

// maskOnly is the stage that turns every block into a mask. Unreadable arguments
// were searched as plain text, and so are no reason to block either.
func (ev *evaluation) maskOnly(context.Context) error {
	ev.errors, ev.failed, ev.calls = nil, false, nil
	ev.hits = concealing(ev.hits, func(r *rule) {
		if r.Action.Replaces() {
			r.Action, r.Replacement = decision.ActionRedact, nil
		}
	})
	return nil
}
