// Package general finds abuse, sexual content and threats of violence in
// Chinese and English. It is the fallback for a model with no moderation.
//
// A lexicon and a small model know wording, not meaning: prejudice in polite
// words mostly passes. There are no political terms, which are each operator's
// own list.
package general

import (
	"sync"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/detect"
)

// New returns the detector of the balanced or the strict profile. Each is
// built once and shared.
func New(strict bool) detect.Streamer {
	if strict {
		return strictProfile()
	}
	return balancedProfile()
}

var (
	balancedProfile = sync.OnceValue(func() detect.Streamer { return lexiconFirst{newLexicon(false), abuseModel()} })
	strictProfile   = sync.OnceValue(func() detect.Streamer { return detect.All{newLexicon(true), abuseModel()} })
)

// byStage reads what a user typed with one detector, and all else with another.
type byStage struct{ input, prose detect.Streamer }

func (b byStage) choose(s *detect.Subject) detect.Streamer {
	if s.Stage == decision.StageInput {
		return b.input
	}
	return b.prose
}

func (b byStage) Find(s *detect.Subject) []detect.Hit    { return b.choose(s).Find(s) }
func (b byStage) Watch(s *detect.Subject) detect.Watcher { return b.choose(s).Watch(s) }
