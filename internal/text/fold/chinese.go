package fold

import (
	_ "embed"
	"strings"
	"sync"
)

//go:generate go run ./gen

var (
	//go:embed simplified.txt
	simplifiedTable string
	//go:embed pinyin.txt
	pinyinTable string
)

const firstHan, lastHan = 0x4E00, 0x9FFF

// tableLines skips a table's header line.
func tableLines(table string) []string {
	return strings.Split(strings.TrimSpace(table), "\n")[1:]
}

var simplified = sync.OnceValue(func() map[rune]rune {
	forms := map[rune]rune{}
	for _, line := range tableLines(simplifiedTable) {
		pairs := []rune(strings.TrimSpace(line))
		for i := 0; i < len(pairs); i += 2 {
			forms[pairs[i]] = pairs[i+1]
		}
	}
	return forms
})

var readings = sync.OnceValue(func() [][]string {
	byRune := make([][]string, lastHan-firstHan+1)
	for _, line := range tableLines(pinyinTable) {
		syllable, characters, _ := strings.Cut(strings.TrimSpace(line), " ")
		for _, r := range characters {
			byRune[r-firstHan] = append(byRune[r-firstHan], syllable)
		}
	}
	return byRune
})

// Readings returns the common toneless pinyin readings of a Chinese character,
// or nil for any other rune. The caller must not change the result.
func Readings(r rune) []string {
	if r < firstHan || r > lastHan {
		return nil
	}
	return readings()[r-firstHan]
}

// HanSize is the size of each character that HanAt returns.
const HanSize = 3

// HanAt returns the Chinese character at an offset of valid UTF-8, or else 0.
// For hot loops: it is inlined, and utf8's decoder is not.
func HanAt(text string, i int) rune {
	text = text[i:]
	if len(text) >= HanSize && text[0]-0xE4 <= 0xE9-0xE4 {
		if r := rune(text[0]&0x0F)<<12 | rune(text[1]&0x3F)<<6 | rune(text[2]&0x3F); r >= firstHan {
			return r
		}
	}
	return 0
}

// MostlyChinese reports whether a reader of s would expect an answer in Chinese.
func MostlyChinese(s string) bool {
	han, latin := 0, 0
	for _, r := range s {
		switch {
		case r >= firstHan && r <= lastHan:
			han++
		case r|0x20 >= 'a' && r|0x20 <= 'z':
			latin++
		}
	}
	// Chinese text borrows Latin names and markup far more than the reverse.
	const lettersPerCharacter = 8
	return han > 0 && han*lettersPerCharacter >= latin
}
