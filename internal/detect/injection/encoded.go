package injection

import (
	"unicode"
	"unicode/utf8"

	"github.com/moderatord/moderatord/internal/text/fold"
	"github.com/moderatord/moderatord/internal/text/read"
)

const (
	deepest = 3
	// decodedPerByte is more than honest nesting takes, as decoding shortens a text.
	decodedPerByte = 4
	// Anything shorter cannot hold an attack.
	shortestDecoded = 12
	shortestRun     = shortestDecoded * 4 / 3
)

var (
	tooDeepLabel   = override.label("text under too many encodings")
	invisibleLabel = override.label("text in invisible characters")
)

// readEncoded returns the signals inside the encoded runs of text, each spanning its run.
func (sc *scan) readEncoded(text string, depth int) (signals []signal) {
	open := func(at span, decoded string) {
		if len(decoded) < shortestDecoded {
			return
		}
		sc.allowance -= len(decoded)
		if depth == deepest || sc.allowance < 0 {
			signals = append(signals, signal{span: at, label: tooDeepLabel, weight: suspect})
			return
		}
		// The engine takes the escapes off a message, but not off what is decoded from it.
		inner := fold.NewText(read.New(decoded).At(read.Decoded).Text)
		defer inner.Release()
		for _, s := range sc.read(inner, depth+1) {
			s.span, s.concealed = at, s.concealed || s.label != tooDeepLabel
			signals = append(signals, s)
		}
	}
	eachTagRun(text, func(at span, decoded string) {
		if len(decoded) >= shortestDecoded {
			signals = append(signals, signal{span: at, label: invisibleLabel, weight: suspect})
		}
		open(at, decoded)
	})
	eachBase64Run(text, func(at span) { open(at, decodeBase64(text[at.start:at.end])) })
	eachHexRun(text, func(at span, decoded []byte) { open(at, readable(nil, decoded)) })
	return signals
}

// readable returns the stretches of data that are text, one a line, after kept.
func readable(kept, data []byte) string {
	start := 0
	for i := 0; i <= len(data); {
		if i < len(data) && (data[i] >= ' ' && data[i] < unicode.MaxASCII || data[i] == '\n' || data[i] == '\r' || data[i] == '\t') {
			i++
			continue
		}
		if _, size := utf8.DecodeRune(data[i:]); size > 1 {
			i += size
			continue
		}
		if i-start >= shortestDecoded {
			kept = append(append(kept, data[start:i]...), '\n')
		}
		i++
		start = i
	}
	return string(kept)
}
