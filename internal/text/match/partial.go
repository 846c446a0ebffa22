package match

// A partial match is one way of reading the latest text as the start of a keyword. Its
// methods hold the rules on which disguises count and which are ordinary talk.
type partial struct {
	start, node int32
	state
}

type state struct {
	// last is the keyword's latest character, and lastKind its kind.
	last     rune
	marks    marks
	lastKind kind
	// gap counts the separators since last, and gapKinds holds their kinds.
	gap      uint8
	gapKinds kind
	// letters counts the letters typed as themselves, up to enoughLetters.
	letters uint8
}

type marks uint32

const (
	startsInsideWord marks = 1 << iota
	// atBreak: at the root, or just past a word break of the keyword's own.
	atBreak
	// tight: two characters stood side by side.
	tight
	// spelledOut: a gap was one that counts only if there is one everywhere.
	spelledOut
	// punctuated: a gap held clause punctuation or a line break.
	punctuated
	// stretched: last was repeated; doubled: once, as ordinary spelling does.
	stretched
	doubled
	// twice: last was typed exactly twice; hasPair: an earlier letter was.
	twice
	hasPair
	// likeCode: letters were joined over ASCII punctuation, or the first was typed as $ or @.
	likeCode
	// spacedSymbol: letters were joined over a symbol and a space, as in "a * b".
	spacedSymbol
	digitForLetter
	symbolForLetter
	// exclaimed: last was typed as "!".
	exclaimed
	// bySound: a character was taken by its sound; syllableEnd: last was.
	bySound
	syllableEnd
)

const (
	longestGap    = 5
	enoughLetters = 2
)

// stepTo returns w after the keyword's next character, if the gap before that
// character is one to see through.
func (w partial) stepTo(node int32, ch character) (partial, bool) {
	if w.marks&doubled != 0 && ch.r != w.last {
		return w, false
	}
	if w.marks&twice != 0 && ch.r != w.last {
		w.marks |= hasPair
	}
	betweenLetters := w.lastKind == letter && ch.kind == letter
	if betweenLetters && w.marks&atBreak == 0 && w.gapKinds&syntaxKinds != 0 {
		added, joins := w.overSyntax()
		if !joins {
			return w, false
		}
		w.marks |= added
	}
	breaks, joinsWords := clauseMark|lineBreak, space|apostrophe
	if w.marks&atBreak != 0 {
		breaks, joinsWords = clauseMark, 0
	}
	switch {
	case w.node == 0:
	case w.gap == 0:
		w.marks |= tight
	case w.gapKinds&breaks != 0:
		w.marks |= spelledOut | punctuated
	case w.gapKinds&joinsWords != 0 && betweenLetters:
		w.marks |= spelledOut
	}
	w.marks &^= atBreak | stretched | doubled | twice | exclaimed
	w.node, w.last, w.lastKind, w.gap, w.gapKinds = node, ch.r, ch.kind, 0, 0
	return w, w.marks&(tight|spelledOut) != tight|spelledOut
}

// overSyntax returns the marks for a gap between two letters that holds the
// punctuation of source code, or false if such a gap always parts them.
func (w *partial) overSyntax() (added marks, joins bool) {
	spaced := w.gapKinds&(space|lineBreak) != 0
	switch {
	case w.gapKinds&bracket != 0, spaced && w.gapKinds&(operator|comma) != 0: // "s[b]", "a + b", "a, b"
		return 0, false
	case spaced:
		return likeCode | spacedSymbol, true
	case w.gapKinds&(operator|underscore) != 0 && w.marks&tight == 0: // "s_hit", "s=hit"
		return likeCode | spelledOut, true
	}
	return likeCode, true
}

// completes reports whether w is a match of a keyword that ends at its node.
func (w *partial) completes(end *ending, following character) bool {
	wordEnd := end.wholeWord && w.lastKind&wordPart != 0
	switch {
	case end.wholeWord && w.marks&startsInsideWord != 0, wordEnd && following.kind&wordPart != 0:
		return false
	case w.marks&bySound != 0 && !end.phonetic:
		return false
	case w.marks&punctuated != 0 && end.length < 3: // "很大，麻烦"
		return false
	case w.marks&stretched != 0 && !wordEnd: // matched already, without the repeats
		return false
	case w.marks&doubled != 0 && (end.length < 4 || w.last == 's' || w.last == 'e'): // "butt", "princess"
		return false
	case w.marks&(twice|hasPair) != 0 && end.length < 4: // "BBC"
		return false
	case w.marks&likeCode != 0 && end.length < 3, w.marks&spacedSymbol != 0 && end.length < 4: // "a*v", "a - s - s"
		return false
	case w.marks&exclaimed != 0: // "lol!"
		return false
	case w.marks&digitForLetter != 0 && w.letters < enoughLetters: // "A55", "5B"
		return false
	case w.marks&symbolForLetter != 0 && (w.letters == 0 || end.length < 3): // "$$$", "$b"
		return false
	}
	return true
}
