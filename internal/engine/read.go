package engine

import (
	"context"
	"slices"
	"strings"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/text/read"
)

// A pass is one reading of a message or of a part of it, and the detectors to run on it.
type pass struct {
	read.Reading
	level   read.Level
	sources []*source
	// message says which rules apply. A call that sends a message is also a reply.
	message *decision.Message
	call    *detect.Call
	// origin, if set, maps a span of the part to the message.
	origin func(start, end int) (int, int)
}

// verbatim is the level of a text that is left in its wrapping.
const verbatim = read.Decoded + 1

// readsAt reports whether a source runs at a level. Most read what the receiver
// will, but a regex may be looking for terminal codes, and require for a format.
func (s *source) readsAt(level read.Level) bool {
	switch {
	case s.reads == detect.Structure, s.isRequire():
		return level == verbatim
	case level == read.Coloured:
		return s.isRegex
	}
	return level != verbatim
}

// isNew reports whether a level has to be scanned. Plain always is, and the
// others where they differ from it.
func isNew(reader *read.Reader, level read.Level) bool {
	return level == read.Plain || reader.Differs(max(level, read.Plain))
}

// read is the stage that takes the message out of its wrapping.
func (ev *evaluation) read(context.Context) error {
	m, sources := ev.message, ev.sources(ev.message)
	switch m.Stage {
	case decision.StageToolCall:
		return ev.readCall(sources)
	case decision.StageToolResult:
		ev.reader = read.NewValue(ev.text)
	case decision.StageOutput:
		ev.removeMarkup()
		if len(ev.calls) > 0 && strings.TrimSpace(ev.text) == "" {
			// A reply that only calls tools owes a require rule no prose.
			sources = slices.DeleteFunc(slices.Clone(sources), (*source).isRequire)
		}
		fallthrough
	default:
		ev.reader = read.New(ev.text)
	}
	ev.textSources = sources
	return nil
}

// passes yields each reading of the message.
func (ev *evaluation) passes(yield func(pass) bool) {
	if ev.callSources != nil {
		ev.callPasses(yield)
	} else {
		pass{sources: ev.textSources, message: ev.message}.over(ev.reader, yield)
	}
}

// over yields the pass at each level of a text, and reports whether to go on.
func (p pass) over(reader *read.Reader, yield func(pass) bool) bool {
	for p.level = range verbatim {
		if isNew(reader, p.level) {
			p.Reading = reader.At(p.level)
			if !yield(p) {
				return false
			}
		}
	}
	// The format of a tool's JSON is the tool's own, so require reads its strings.
	p.level, p.Reading = verbatim, read.Reading{Text: reader.Typed()}
	if stage := p.message.Stage; stage == decision.StageToolCall || stage == decision.StageToolResult {
		p.Reading = reader.At(read.Coloured)
	}
	return yield(p)
}
