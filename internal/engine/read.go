package engine

import (
	"context"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/text/read"
)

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
	switch ev.message.Stage {
	case decision.StageToolCall:
		return ev.readCall()
	case decision.StageToolResult:
		ev.reader = read.NewValue(ev.text)
	case decision.StageOutput:
		ev.removeMarkup()
		fallthrough
	default:
		ev.reader = read.New(ev.text)
	}
	return nil
}
