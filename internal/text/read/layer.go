package read

import (
	"strings"

	"github.com/moderatord/moderatord/internal/text/offsets"
)

// A layer undoes one round of escaping, and maps its output back to its input.
type layer struct {
	// out is a prefix of in until the first edit.
	in, out string
	built   strings.Builder
	// read is how much of in has been decoded.
	read  int
	edits offsets.Map
	// plusIsSpace is set from a percent escape to the end of its word, as forms
	// write a space as +. A word that has %20 is no such form.
	plusIsSpace, hasPercentSpace bool
}

func (l *layer) replace(start, end int, with string) {
	if l.edits == nil {
		l.built.Grow(len(l.in))
		l.read = 0
	}
	l.built.WriteString(l.in[l.read:start])
	l.edits.Add(l.built.Len(), l.built.Len()+len(with), start, end)
	l.built.WriteString(with)
	l.read = end
}

// settle ends a round of decoding that got as far as end.
func (l *layer) settle(end int) {
	l.out = l.in[:end]
	if l.edits != nil {
		l.built.WriteString(l.in[l.read:end])
		l.out = l.built.String()
	}
	l.read = end
}
