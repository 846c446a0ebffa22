package fold

import (
	"strings"
	"unicode/utf8"

	"github.com/moderatord/moderatord/internal/text/offsets"
)

// View is a folded text that can say where each part of it came from.
type View struct {
	Text string

	mode Mode
	raw  string
	// folded stays empty, and Text is raw itself, until a character changes.
	folded  strings.Builder
	changed bool
	// shifts has the characters whose folded form has another size.
	shifts offsets.Map
}

// catchUp folds the part of raw that the view has not seen.
func (v *View) catchUp(raw string) {
	from := len(v.raw)
	v.raw = raw
	if v.mode == Raw {
		v.Text = raw
		return
	}
	next := v.mode.nextChange(raw, from)
	if !v.changed {
		if next == len(raw) && (v.mode&Caseless == 0 || !hasCapital(raw[from:])) {
			v.Text = raw
			return
		}
		v.changed, from = true, 0
		v.folded.Grow(len(raw))
	}
	// The text goes through a buffer, where A to Z are lowered all at once.
	var buffer [bufferSize]byte
	for from < len(raw) {
		out := buffer[:0]
		for from < len(raw) && len(out) < bufferSize-longestForm {
			if from < next {
				end := min(next, from+bufferSize-len(out))
				out, from = append(out, raw[from:end]...), end
				continue
			}
			r, size := utf8.DecodeRuneInString(raw[from:])
			form, _ := v.mode.lookup(r)
			v.noteShift(v.folded.Len()+len(out), form, from, size)
			out, from = append(out, form...), from+size
			next = v.mode.nextChange(raw, from)
		}
		if v.mode&Caseless != 0 {
			LowerASCII(out)
		}
		v.folded.Write(out)
	}
	v.Text = v.folded.String()
}

const bufferSize, longestForm = 512, 32

// nextChange returns the offset of the next character that folding changes, other than A to Z.
func (m Mode) nextChange(text string, i int) int {
	for i = m.skipUnchanged(text, i); i < len(text); i = m.skipUnchanged(text, i) {
		r, size := utf8.DecodeRuneInString(text[i:])
		if _, changed := m.lookup(r); changed {
			break
		}
		i += size
	}
	return i
}

func (v *View) noteShift(start int, form string, rawStart, size int) {
	if _, first := utf8.DecodeRuneInString(form); first != size || len(form) != size {
		v.shifts.Add(start, start+len(form), rawStart, rawStart+size)
	}
}

// Origin returns where the character behind the view's offset starts in the
// original. For the view's end, that is the original's end.
func (v *View) Origin(offset int) int { return v.shifts.Start(offset) }

// Span returns the whole characters of the original that the view's span came
// from, with any accents that folding dropped from the last of them.
func (v *View) Span(start, end int) (rawStart, rawEnd int) {
	rawStart, rawEnd = v.shifts.Span(start, end)
	if start < end && v.mode&Normalized != 0 {
		rawEnd = len(v.raw) - len(strings.TrimLeftFunc(v.raw[rawEnd:], attached))
	}
	return rawStart, rawEnd
}
