package fold

import (
	"cmp"
	"math/bits"
	"strings"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// A page holds the folded forms of 256 consecutive runes. Pages are built on
// first use, so a process pays only for the scripts that it sees.
type page struct {
	// form is 0 where a rune stays as it is, else 1 + an index into forms.
	form  [256]uint16
	forms []string
	// changes has a bit for each form that is set. Those of all Chinese fit in the cache.
	changes [4]uint64
}

var pages [modeCount][(unicode.MaxRune + 1) / 256]atomic.Pointer[page]

// lookup returns r's folded form, if that is not r itself.
func (m Mode) lookup(r rune) (folded string, changed bool) {
	p := m.page(r)
	if form := p.form[uint8(r)]; form != 0 {
		return p.forms[form-1], true
	}
	return "", false
}

// skipUnchanged passes over ASCII and three-byte characters that fold to themselves, and over A to Z.
func (m Mode) skipUnchanged(text string, i int) int {
	ascii, known := m.page(0), &pages[m]
	for i < len(text) {
		for i+8 <= len(text) && AllBetween(EightAt(text, i), ' ', '~') {
			i += 8
		}
		if i+8 <= len(text) {
			i += bits.TrailingZeros64(Between(EightAt(text, i), ' ', '~')^highBits) >> 3
		}
		if i < len(text) && text[i] < utf8.RuneSelf {
			if b := text[i]; (b < ' ' || b > '~') && ascii.form[b] != 0 {
				break
			}
			i++
			continue
		}
		from := i
		for ; uint(i+2) < uint(len(text)) && text[i]&0xF0 == 0xE0; i += 3 {
			first, middle, last := text[i], text[i+1], text[i+2]
			if p := known[first<<4|middle>>2&0x0F].Load(); p == nil || p.changes[middle&3]>>(last&63)&1 != 0 {
				return i
			}
		}
		if i == from {
			break
		}
	}
	return i
}

func (m Mode) page(r rune) *page {
	if p := pages[m][r>>8].Load(); p != nil {
		return p
	}
	return m.buildPage(r)
}

func (m Mode) buildPage(member rune) *page {
	p := &page{}
	for i := range p.form {
		r := member&^0xFF | rune(i)
		if folded := m.foldRune(r); folded != string(r) {
			p.forms = append(p.forms, folded)
			p.form[i] = uint16(len(p.forms))
			p.changes[i/64] |= 1 << (i % 64)
		}
	}
	pages[m][member>>8].Store(p)
	return p
}

// foldRune defines folding. It looks at one rune alone, which is what lets a
// text be folded piece by piece.
func (m Mode) foldRune(r rune) string {
	if r >= firstHan && r <= lastHan { // these have no case, no parts and no look-alike
		if m&Normalized != 0 {
			r = cmp.Or(simplified()[r], r)
		}
		return string(r)
	}
	switch m {
	case Caseless:
		return string(unicode.ToLower(unicode.ToUpper(r)))
	case Normalized:
		return normalize(r)
	case Full:
		// Lowering a letter can give one that has a look-alike of its own.
		var folded strings.Builder
		for _, lower := range cases.Fold().String(normalize(r)) {
			folded.WriteString(strings.ToLower(normalize(lower)))
		}
		return folded.String()
	}
	return string(r)
}

// longestExpansion keeps a folded text within a few times its original's size.
const longestExpansion = 4

func normalize(r rune) string {
	if plain, ok := lookAlikes()[r]; ok {
		return string(plain)
	}
	if r == '™' || r == '℠' {
		return string(r) // as letters they would lengthen the word before them
	}
	bare := strings.Map(func(r rune) rune {
		if invisible(r) || attached(r) {
			return -1
		}
		return cmp.Or(lookAlikes()[r], simplified()[r], r)
	}, norm.NFKD.String(string(r)))
	if composed := norm.NFC.String(bare); utf8.RuneCountInString(composed) <= longestExpansion {
		return composed
	}
	return string(r)
}
