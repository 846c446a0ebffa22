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

type marks uint16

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
	case w.gapKinds&joinsWords != 0 && w.lastKind == letter && ch.kind == letter:
		w.marks |= spelledOut
	}
	w.marks &^= atBreak | stretched | doubled | exclaimed
	w.node, w.last, w.lastKind, w.gap, w.gapKinds = node, ch.r, ch.kind, 0, 0
	return w, w.marks&(tight|spelledOut) != tight|spelledOut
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
	case w.marks&exclaimed != 0: // "lol!"
		return false
	case w.marks&digitForLetter != 0 && w.letters < enoughLetters: // "A55", "5B"
		return false
	case w.marks&symbolForLetter != 0 && (w.letters == 0 || end.length < 3): // "$$$", "$b"
		return false
	}
	return true
}
