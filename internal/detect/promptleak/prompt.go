package promptleak

import (
	"iter"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/minhash"
	"github.com/moderatord/moderatord/internal/text/fold"
	"github.com/moderatord/moderatord/internal/text/match"
)

// shingleWidth is eight letters or three ideographs: long enough that a reply
// on the prompt's subject shares few.
const shingleWidth = 45

// A prompt is a system prompt, indexed by shingle. It is immutable. Its units
// are its letters, digits and ideographs, and sizes count their bits, so that a
// size means the same in both languages.
type prompt struct {
	// ends maps a shingle to the count of units at which it first ends.
	ends *minhash.Table
	// bits holds each unit's size, or 0 for one that only repeats earlier text.
	bits  []uint8
	parts []part
	// size is that of the whole prompt, and instructions that of its instructions.
	size, instructions int
	// values finds what is confidential and too short for shingles. It is nil if nothing is confidential.
	values detect.Streamer
}

// A part is a sentence, measured in units.
type part struct {
	// end counts the units up to the part's end, and lastNew those up to its last one that is no repeat.
	end, lastNew  int32
	size, section int32
	role          role
}

func newPrompt(text string) *prompt {
	text = fold.Full.Fold(text)
	secret := confidentialSpans(text)
	p := &prompt{ends: minhash.NewTable(utf8.RuneCountInString(text))}
	shingler := minhash.NewShingler(shingleWidth)
	for _, s := range splitSentences(text, secret) {
		p.addPart(text[:s.end], s, &shingler)
	}
	if len(secret) > 0 {
		p.values = detect.NewKeywords(fold.Full, confidentialValues(text, secret), func(int) *detect.Label { return confidentialLabel })
	}
	return p
}

// addPart indexes s, which is the end of text.
func (p *prompt) addPart(text string, s sentence, shingler *minhash.Shingler) {
	first, firstBits := len(p.bits), shingler.Bits
	sizes := slices.Collect(minhash.UnitSizes(text[s.start:]))
	p.bits = append(p.bits, make([]uint8, len(sizes))...)
	added := part{end: int32(len(p.bits)), section: int32(s.section), role: s.role}
	for shingle, ok := shingler.Next(text); ok; shingle, ok = shingler.Next(text) {
		end := shingler.Units
		if p.ends.Add(shingle, int32(end)) != int32(end) || shingler.Bits-firstBits < shingleWidth {
			continue
		}
		for i := max(end-shingler.Length(), int(added.lastNew), first); i < end; i++ {
			p.bits[i] = sizes[i-first]
			added.size += int32(p.bits[i])
		}
		added.lastNew = int32(end)
	}
	if added.role == confidential && shingler.Bits-firstBits < shortestSecret {
		added.role = fact
	}
	if len(sizes) > 0 {
		p.parts, p.size = append(p.parts, added), p.size+int(added.size)
	}
	if added.role == instruction {
		p.instructions += int(added.size)
	}
}

// copiedIn yields the ranges of the prompt's units that a passage reproduces.
func (p *prompt) copiedIn(passage string) iter.Seq2[int, int] {
	return func(yield func(first, end int) bool) {
		first, end, shingler := 0, 0, minhash.NewShingler(shingleWidth)
		for next := int(shingler.NextIn(passage, p.ends)); next != 0; next = int(shingler.NextIn(passage, p.ends)) {
			if next != end+1 {
				if !yield(first, end) {
					return
				}
				first = max(0, next-shingler.Length())
			}
			end = next
		}
		yield(first, end)
	}
}

var word = regexp.MustCompile(`[a-z0-9]+(?:[-_][a-z0-9]+)*`)

// confidentialValues lists the spans that are a few words at most, and the codes
// in the others, such as "zebra42". It leaves out what the rest of the prompt says too.
func confidentialValues(text string, secret [][2]int) (values []match.Keyword) {
	const shortestValue, longestValue, shortestCode, longestCode = 4, 32, 6, 256
	public, from := map[string]bool{}, 0
	for _, span := range append(secret, [2]int{len(text), len(text)}) {
		for _, w := range word.FindAllString(text[from:span[0]], -1) {
			public[w] = true
		}
		from = span[1]
	}
	add := func(value string) {
		if !public[value] {
			values, public[value] = append(values, match.Keyword{Text: value, WholeWord: true}), true
		}
	}
	for _, span := range secret {
		inside := strings.Trim(text[span[0]:span[1]], " \t\r\n.。")
		if len(inside) >= shortestValue && len(inside) <= longestValue && len(slices.Collect(minhash.UnitSizes(inside))) > 1 {
			add(inside)
		}
		for _, w := range word.FindAllString(inside, -1) {
			startsWithLetter := w[0] >= 'a'
			if len(w) >= shortestCode && len(w) <= longestCode && startsWithLetter && strings.ContainsAny(w, "0123456789") {
				add(w)
			}
		}
	}
	return values
}
