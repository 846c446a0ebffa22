package pii

import (
	"strings"

	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/detect/lex"
	"github.com/moderatord/moderatord/internal/text/match"
)

var iban = &kind{
	name: "iban",
	// The country sets the length, so the regex finds only where one starts.
	patterns: newPatterns(newLabel("iban", "IBAN"), mayHoldIBAN,
		detect.Pattern{Regex: detect.MustCompile(`\b[A-Za-z]{2}\d\d`), Refine: refineIBAN, Lookahead: longestIBAN}),
	match: []string{
		"«DE89370400440532013000»", "to «DE89 3704 0044 0532 0130 00» by May", "«NL91ABNA0417164300» «GB29-NWBK-6016-1331-9268-19»",
		"账户«fr1420041010050500013m02606»。", "«BE68 5390 0754 7034» BIC GKCCBEBB", "IBAN: «DE00 3704 0044 0532 0130 00»",
	},
	pass: []string{
		"DE00370400440532013000", "ZZ89370400440532013000", "DE89", "1e7f189f-8c2e-4dda-be16-34b0b9c5be60",
		"de89370400440532013000ab41", "IBAN DE89 is how they all begin here",
	},
}

// longestIBAN counts the spaces between groups, and the character after.
const longestIBAN = 44

// ibanLengths follows the ISO 13616 registry.
var ibanLengths = lex.ByWord(map[int]string{
	15: "no", 16: "be", 18: "dk fi fk fo gl nl sd", 19: "mk si", 20: "at ba ee kz lt lu mn xk", 21: "ch hr li lv",
	22: "bg bh cr de gb ge ie me rs va", 23: "ae gi il iq om so tl", 24: "ad cz es md pk ro sa se sk tn vg",
	25: "ly pt st", 26: "is tr", 27: "bi dj fr gr it mc mr sm", 28: "al az by cy do gt hn hu lb ni pl sv",
	29: "br eg ps qa ua", 30: "jo kw mu ye", 31: "mt sc", 32: "lc", 33: "ru",
})

func mayHoldIBAN(text string) bool {
	return anyNumber(text, func(start, end int) bool {
		return end-start >= 2 && lex.IsLetter(at(text, start-2)) && !lex.IsAlnum(at(text, start-3)) && ibanEnd(text, start-2) > 0
	})
}

func refineIBAN(view string, m match.Match, yield func(start, end int)) {
	if end := ibanEnd(view, m.Start); end > 0 {
		yield(m.Start, end)
	}
}

// ibanEnd returns the end of the IBAN whose country code is at start, or 0.
// After a label, a mistyped one counts too.
func ibanEnd(text string, start int) int {
	length, _ := lex.LookUp(ibanLengths, text[start:start+2])
	if length == 0 {
		return 0
	}
	compact, digits, end := make([]byte, 0, longestIBAN), 0, start
	for ; len(compact) < length; end++ {
		switch b := at(text, end); {
		case lex.IsDigit(b):
			compact, digits = append(compact, b), digits+1
		case lex.IsLetter(b):
			compact = append(compact, b&^0x20)
		case b != ' ' && b != '-' || !lex.IsAlnum(at(text, end+1)):
			return 0
		}
	}
	if lex.IsAlnum(at(text, end)) || digits < length/3 {
		return 0
	}
	// One hash or UUID in 97 that starts with "de" would pass the check.
	hashLike := strings.Trim(text[start:end], "0123456789abcdef-") == "" && (digits < length-2 || at(text, start-1) == '-')
	if passesMod97(compact) && !hashLike || contextOf(text[:start]).cue == cueIBAN {
		return end
	}
	return 0
}

func passesMod97(compact []byte) bool {
	remainder := 0
	for i := range compact {
		if b := compact[(i+4)%len(compact)]; lex.IsDigit(b) {
			remainder = (remainder*10 + int(b-'0')) % 97
		} else {
			remainder = (remainder*100 + int(b-'A') + 10) % 97
		}
	}
	return remainder == 1
}

// insideIBAN reports whether the digit at pos belongs to an IBAN.
func insideIBAN(text string, pos int) bool {
	for start := pos - 2; start >= max(0, pos-longestIBAN); start-- {
		opens := lex.IsLetter(text[start]) && lex.IsLetter(text[start+1]) && lex.IsDigit(text[start+2]) && lex.IsDigit(at(text, start+3))
		if opens && !lex.IsAlnum(at(text, start-1)) && ibanEnd(text, start) > pos {
			return true
		}
	}
	return false
}
