// Package fold makes views of a text in which disguises are undone, each with
// a map back to the original's offsets.
//
// Folding looks at one character at a time, so a text can grow while it is
// being read. All offsets count bytes. A Text is not safe for concurrent use.
package fold

import (
	"strings"
	"sync"
)

// Mode says which differences a view ignores.
type Mode uint8

const (
	// Raw is the text as typed.
	Raw Mode = iota
	// Caseless ignores only case.
	Caseless
	// Normalized ignores width, accents, invisible characters, look-alike
	// letters and traditional script, and keeps case.
	Normalized
	// Full is Normalized, in lower case.
	Full

	modeCount
)

// ModeOf returns the mode for a rule's two switches.
func ModeOf(normalize, caseSensitive bool) Mode {
	mode := Raw
	if normalize {
		mode |= Normalized
	}
	if !caseSensitive {
		mode |= Caseless
	}
	return mode
}

// Fold returns s as a view in this mode would show it.
func (m Mode) Fold(s string) string {
	view := View{mode: m}
	view.catchUp(s)
	return view.Text
}

// Text is a text with its views, which are built when first asked for.
type Text struct {
	raw   string
	grown strings.Builder
	views [modeCount]View
	words wordList
	kept  []kept
}

// kept is a result that a reader left on a text.
type kept struct {
	owner, value any
	key          uint64
}

// Keep leaves a result on the text for the next reader. It lasts until the text grows.
func (t *Text) Keep(owner any, key uint64, value any) {
	t.kept = append(t.kept, kept{owner, value, key})
}

// Kept returns what Keep left with the same owner and key, or else nil.
func (t *Text) Kept(owner any, key uint64) any {
	for _, k := range t.kept {
		if k.owner == owner && k.key == key {
			return k.value
		}
	}
	return nil
}

var released = sync.Pool{New: func() any { return new(Text) }}

// NewText wraps s, which must be valid UTF-8.
func NewText(s string) *Text {
	t, _ := released.Get().(*Text)
	t.raw = s
	return t
}

// Release lets another text reuse this one's memory, and is optional. The Text,
// its views and its words must not be used again, but their strings stay valid.
func (t *Text) Release() {
	const longestKept = 64 << 10
	if len(t.raw) > longestKept {
		return
	}
	for i := range t.views {
		t.views[i] = View{shifts: t.views[i].shifts[:0]}
	}
	clear(t.kept)
	t.raw, t.grown, t.words, t.kept = "", strings.Builder{}, wordList{words: t.words.words[:0]}, t.kept[:0]
	released.Put(t)
}

// Raw returns the text as typed.
func (t *Text) Raw() string { return t.raw }

// Append adds whole characters to the text.
func (t *Text) Append(s string) {
	if t.grown.Len() == 0 {
		t.grown.WriteString(t.raw)
	}
	t.grown.WriteString(s)
	t.raw, t.kept = t.grown.String(), nil
}

// View returns the text so far in the given mode.
func (t *Text) View(mode Mode) *View {
	view := &t.views[mode]
	view.mode = mode
	view.catchUp(t.raw)
	return view
}
