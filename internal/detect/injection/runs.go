package injection

import (
	"encoding/base64"
	"encoding/hex"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/moderatord/moderatord/internal/detect/lex"
	"github.com/moderatord/moderatord/internal/text/fold"
)

var (
	base64Digits = lex.ClassOf("A-Za-z0-9+/_-")
	hexDigits    = lex.ClassOf("0-9a-fA-F")
	hexFillers   = lex.ClassOf(" ,:\\x\r\n-")
	lineWrapping = lex.ClassOf(" \t\r\n>")
)

func eachBase64Run(text string, yield func(span)) {
	// A run that is long enough covers one of these probes, eight bytes with no space.
	for probe, floor := 0, 0; probe+8 <= len(text); probe += 8 {
		if !fold.AllBetween(fold.EightAt(text, probe), '+', 'z') || !base64Digits[text[probe]] {
			continue
		}
		start, end := probe-base64Digits.Suffix(text[:probe], probe-floor), probe+base64Digits.Prefix(text[probe:])
		if end-start < shortestRun {
			continue
		}
		for line := start; end-line >= shortestRun; {
			line = end + lineWrapping.Prefix(text[end:])
			if !strings.Contains(text[end:line], "\n") || line == len(text) || !base64Digits[text[line]] {
				break
			}
			end = line + base64Digits.Prefix(text[line:])
		}
		end = len(text) - len(strings.TrimLeft(text[end:], "="))
		yield(span{start, end})
		probe, floor = end-8, end
	}
}

// decodeBase64 tries each alignment, as a run may begin with a path or a word.
func decodeBase64(run string) string {
	// Encoded text has capitals, and long names and paths mostly have none.
	if !strings.ContainsFunc(run, unicode.IsUpper) {
		return ""
	}
	digits := make([]byte, 0, len(run))
	for _, b := range []byte(run) {
		switch {
		case b == '-':
			digits = append(digits, '+')
		case b == '_':
			digits = append(digits, '/')
		case base64Digits[b]:
			digits = append(digits, b)
		}
	}
	var text string
	data := make([]byte, len(digits))
	for skip := range 4 {
		aligned := digits[skip:]
		if len(aligned)%4 == 1 {
			aligned = aligned[:len(aligned)-1]
		}
		if n, err := base64.RawStdEncoding.Decode(data, aligned); err == nil {
			text = readable([]byte(text), data[:n])
		}
	}
	return text
}

func hexPairAt(text string, i int) bool {
	return i+1 < len(text) && hexDigits[text[i]] && hexDigits[text[i+1]]
}

// eachHexRun finds pairs of digits, bare or written as in 69 67, \x69\x67 and 0x69, 0x67.
func eachHexRun(text string, yield func(span, []byte)) {
	var decoded []byte
	// A byte of text starts with a digit, or with e in Chinese, where a digit follows.
	for i := lex.NextDigit(text, 0); i < len(text); i = lex.NextDigit(text, i+1) {
		start, end := i-hexDigits.Suffix(text[:i], i), i+hexDigits.Prefix(text[i:])
		start += (end - start) % 2
		decoded = decoded[:0]
		for next := start; hexPairAt(text, next); {
			decoded, _ = hex.AppendDecode(decoded, []byte(text[next:next+2]))
			end = max(end, next+2)
			next += 2 + hexFillers.Prefix(text[next+2:])
			if strings.HasPrefix(text[next:], "0x") {
				next += len("0x")
			}
		}
		if len(decoded) >= shortestDecoded {
			if strings.HasSuffix(text[:start], "0x") || strings.HasSuffix(text[:start], `\x`) {
				start -= len("0x")
			}
			yield(span{start, end}, decoded)
		}
		i = end + hexDigits.Prefix(text[end:])
	}
}

// eachTagRun finds Unicode tag characters, which mirror ASCII and are not drawn.
// A few visible characters between them do not end a run.
func eachTagRun(text string, yield func(span, string)) {
	const tagPrefix, firstTag, cancelTag, widestGap = "\xF3\xA0", 0xE0000, 0xE007F, 8
	for i := 0; ; {
		n := strings.Index(text[i:], tagPrefix)
		if n < 0 {
			return
		}
		at := span{i + n, i + n}
		var decoded []byte
		for i = at.start; i < len(text) && i <= at.end+widestGap; {
			r, size := utf8.DecodeRuneInString(text[i:])
			i += size
			// The flags of England, Scotland and Wales end with a cancel tag.
			if r == cancelTag && len(decoded) <= len("gbeng") {
				break
			} else if r >= firstTag && r <= cancelTag {
				decoded, at.end = append(decoded, byte(r-firstTag)), i
			}
		}
		yield(at, string(decoded))
	}
}
