package jsondoc

import (
	"sort"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// escape is where one escape lies in the decoded and in the raw text.
type escape struct{ start, end, rawStart, rawEnd int32 }

// offsets maps decoded text to raw text. A nil one maps each offset to itself.
type offsets []escape

func (o *offsets) origin(start, end int) (int, int) {
	if o == nil {
		return start, end
	}
	rawStart := o.raw(start, false)
	if end <= start {
		return rawStart, rawStart
	}
	return rawStart, o.raw(end, true)
}

func (o offsets) raw(at int, roundUp bool) int {
	after := sort.Search(len(o), func(i int) bool { return int(o[i].start) >= at })
	if after == 0 {
		return at
	}
	switch e := o[after-1]; {
	case at >= int(e.end):
		return int(e.rawEnd) + at - int(e.end)
	case roundUp:
		return int(e.rawEnd)
	default:
		return int(e.rawStart)
	}
}

func decode(text string) (string, *offsets) {
	if !strings.Contains(text, `\`) {
		return text, nil
	}
	var decoded strings.Builder
	decoded.Grow(len(text))
	var escapes offsets
	for at := 0; ; {
		plain, _, found := strings.Cut(text[at:], `\`)
		decoded.WriteString(plain)
		if !found {
			return decoded.String(), &escapes
		}
		at += len(plain)
		r, size := readEscape(text[at:])
		start := decoded.Len()
		decoded.WriteRune(r)
		escapes = append(escapes, escape{int32(start), int32(decoded.Len()), int32(at), int32(at + size)})
		at += size
	}
}

// readEscape reads from the backslash that starts text.
func readEscape(text string) (r rune, size int) {
	if len(text) > 1 {
		if i := strings.IndexByte(`"\/bfnrt`, text[1]); i >= 0 {
			return rune("\"\\/\b\f\n\r\t"[i]), 2
		}
	}
	unit, ok := readCodeUnit(text)
	if !ok {
		return '\\', 1
	}
	if !utf16.IsSurrogate(unit) {
		return unit, codeUnitSize
	}
	low, _ := readCodeUnit(text[codeUnitSize:])
	r = utf16.DecodeRune(unit, low)
	if r == utf8.RuneError {
		return r, codeUnitSize
	}
	return r, 2 * codeUnitSize
}

const codeUnitSize = len(`\u0000`)

func readCodeUnit(text string) (rune, bool) {
	if len(text) < codeUnitSize || !strings.HasPrefix(text, `\u`) {
		return 0, false
	}
	unit, err := strconv.ParseUint(text[2:codeUnitSize], 16, 16)
	return rune(unit), err == nil
}
