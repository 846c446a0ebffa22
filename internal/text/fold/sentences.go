package fold

import "strings"

// opensSentence reports whether w, whose first character is r, starts a
// sentence. It looks only backwards, so the answer holds as the text grows.
func (z *splitter) opensSentence(view *View, w Word, r rune) bool {
	before, ended := view.Text[:w.Start], z.ended
	joined := int(w.Start) == z.last.End()
	switch {
	case r == '.' || r == '!' || r == '?' || r == '。' || r == '\n':
		z.ended = true
		return false
	case z.lineBreak:
		z.ended = false
		// A line that starts in lower case goes on from a wrapped one.
		typed := view.raw[view.Origin(int(w.Start))]
		wrapped := typed >= 'a' && typed <= 'z' && (z.last.Kind == Letters || z.last.Hash == CommaHash)
		return !wrapped || strings.ContainsAny(before[z.last.End():], "-*")
	case joined && (r == '<' || r == '&' && strings.HasSuffix(before, ">")):
		z.ended = false
		return true
	case joined && w.Kind == Symbol:
		return false // a closing quote or bracket stays with its sentence
	}
	z.ended = false
	// A dot inside a name or a number ends nothing.
	inName := joined && w.Kind != Ideograph && (strings.HasSuffix(before, ".") || strings.HasSuffix(before, "?"))
	return ended && !inName || w.Kind != Symbol && (strings.HasSuffix(before, ">") || opensValue(before))
}

// opensValue reports whether a text ends with the opening quote of a value in
// JSON, in a Python literal or in an HTML tag.
func opensValue(text string) bool {
	if text == "" || !isQuote(text[len(text)-1]) {
		return false
	}
	text = strings.TrimSuffix(text[:len(text)-1], " ")
	if len(text) < 2 {
		return false
	}
	mark := text[len(text)-1]
	return mark == '[' || mark == '=' || (mark == ':' || mark == ',') && isQuote(text[len(text)-2])
}

func isQuote(b byte) bool { return b == '"' || b == '\'' }
