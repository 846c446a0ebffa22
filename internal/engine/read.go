package engine

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/ruleset"
	"github.com/moderatord/moderatord/internal/text/jsondoc"
)

// read is the stage that takes the message out of its wrapping.
func (ev *evaluation) read(context.Context) error {
	sources := ev.sources()
	switch ev.message.Stage {
	case decision.StageToolCall:
		return ev.readCall()
	case decision.StageToolResult:
		ev.plan(sources, readings(ev.text)...)
		return nil
	case decision.StageOutput:
		ev.removeMarkup()
		if len(ev.calls) > 0 && strings.TrimSpace(ev.text) == "" {
			// A reply that only calls tools owes a require rule no prose.
			sources = slices.DeleteFunc(slices.Clone(sources), func(s *source) bool {
				return s.rule != nil && s.rule.Matcher == ruleset.MatcherRequire
			})
		}
	}
	ev.plan(sources, reading{text: ev.text})
	return nil
}

// plan has the Scan stage run sources on each of the readings.
func (ev *evaluation) plan(sources []*source, readings ...reading) {
	for i := 0; i < len(readings) && len(sources) > 0; i++ {
		ev.passes = append(ev.passes, pass{readings[i], sources})
	}
}

// A reading is a text as its receiver will understand it.
type reading struct {
	text string
	// origin maps a span back to the text that was read. Nil leaves it as it is.
	origin func(start, end int) (int, int)
}

func (r reading) trace(found detect.Hit) detect.Hit {
	if r.origin != nil {
		found.Start, found.End = r.origin(found.Start, found.End)
	}
	return found
}

func (r reading) unescaped() reading {
	text, origin := jsondoc.Unescape(r.text)
	if r.origin == nil {
		return reading{text, origin}
	}
	return reading{text, func(start, end int) (int, int) { return r.origin(origin(start, end)) }}
}

// readings returns the ways to read a text that may hold JSON escapes. JSON is
// often sent as a string inside JSON, so escapes are decoded up to twice.
func readings(text string) []reading {
	all := []reading{{text: text}}
	for range 2 {
		last := all[len(all)-1]
		next := last.unescaped()
		if len(next.text) == len(last.text) {
			break
		}
		all = append(all, next)
	}
	if len(all) > 1 && json.Valid([]byte(text)) {
		return all[1:] // in JSON an escape is never meant as typed
	}
	return all
}
