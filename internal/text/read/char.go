package read

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// A char is one byte of a text, or one character that an escape spells.
type char struct {
	r rune
	// end is unfinished if the text ends inside the escape.
	end int
	// closes and breaks name the string, counted from the outermost, that this
	// ends: with its closing quote, or with what JSON does not allow.
	closes, breaks int
}

func (c char) ordinary() bool { return c.end != unfinished && c.closes == 0 && c.breaks == 0 }

// readChar reads at an offset that lies inside depth JSON strings, each of
// which is written inside the last.
func readChar(text string, at, depth int) char {
	if at == len(text) {
		return char{end: unfinished}
	}
	if depth == 0 {
		return char{r: rune(text[at]), end: at + 1}
	}
	c := readChar(text, at, depth-1)
	switch {
	case !c.ordinary():
	case c.r == '"':
		c.closes = depth
	case c.r == '\n':
		c.breaks = depth
	case c.r == '\\':
		c = readEscaped(text, c.end, depth)
		if c.ordinary() && utf16.IsSurrogate(c.r) {
			return withLowSurrogate(text, c, depth)
		}
	}
	return c
}

// readEscaped reads what follows a backslash, as one UTF-16 code unit.
func readEscaped(text string, at, depth int) char {
	c := readChar(text, at, depth-1)
	if i := strings.IndexRune(`"\/bfnrt`, c.r); i >= 0 && c.ordinary() {
		return char{r: rune("\"\\/\b\f\n\r\t"[i]), end: c.end}
	}
	var digits [4]byte
	valid := c.r == 'u'
	for i := 0; i < len(digits) && valid && c.ordinary(); i++ {
		c = readChar(text, c.end, depth-1)
		digits[i], valid = byte(c.r), strings.ContainsRune(hexDigits, c.r)
	}
	if c.end == unfinished {
		return c
	}
	if !valid || !c.ordinary() {
		return char{breaks: depth}
	}
	unit, _ := strconv.ParseUint(string(digits[:]), 16, 16)
	return char{r: rune(unit), end: c.end}
}

// withLowSurrogate completes a pair. A lone surrogate becomes U+FFFD.
func withLowSurrogate(text string, high char, depth int) char {
	low := readChar(text, high.end, depth-1)
	if low.ordinary() && low.r == '\\' {
		low = readEscaped(text, low.end, depth)
	}
	if low.end == unfinished {
		return low
	}
	if r := utf16.DecodeRune(high.r, low.r); r != utf8.RuneError {
		return char{r: r, end: low.end}
	}
	return char{r: utf8.RuneError, end: high.end}
}

// indexAny returns where the first of a few ASCII stops is, or else the text's length. It looks for each
// with the processor's vector instructions, in pieces that double, so that a near stop is found soon.
func indexAny(text, stops string) int {
	for from, size := 0, 64; from < len(text); from, size = from+size, 2*size {
		piece, found := text[from:min(len(text), from+size)], false
		for i := range len(stops) {
			if at := strings.IndexByte(piece, stops[i]); at >= 0 {
				piece, found = piece[:at], true
			}
		}
		if found {
			return from + len(piece)
		}
	}
	return len(text)
}
