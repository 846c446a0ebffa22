// Package pseudonym puts placeholders back in place of the values that they were restored to, in a
// text that is on its way to a model: the model's own earlier words, or a tool's result that repeats them.
//
// It finds a value only as it was written. The Go client imports it, so it keeps to the standard library.
package pseudonym

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
)

var (
	shortValue = regexp.MustCompile(`^[A-Za-z\d]{1,4}$`)
	// escape gives a value as it stands in JSON that is only part of a text.
	escape = strings.NewReplacer(`"`, `\"`, `\`, `\\`, "\n", `\n`, "\r", `\r`, "\t", `\t`)
)

// Hide replaces the values of a map from placeholder to value. JSON stays valid, and keeps its layout.
//
// A value of up to four letters and digits is inside other words by chance. It counts only
// as a whole word, or as half of one such as 10B.
func Hide(text string, pseudonyms map[string]string) string {
	if len(pseudonyms) == 0 {
		return text
	}
	// A number by itself is as likely plain text, where quotes would be wrong.
	if !strings.ContainsAny(text, `{["`) || !json.Valid([]byte(text)) {
		return newHider(text, pseudonyms).hide(text)
	}
	h := newHider(replaceScalars(text, unquote), pseudonyms)
	return replaceScalars(text, func(scalar string) string {
		content := unquote(scalar)
		hidden := h.hide(content)
		// A number gives way only if all of it is a value.
		if hidden == content || scalar[0] != '"' && pseudonyms[hidden] != content {
			return scalar
		}
		return quote(hidden)
	})
}

// A hider works on plain text.
type hider struct {
	pseudonyms map[string]string
	anywhere   *strings.Replacer
	// asWords has the placeholders of the short values.
	asWords map[string]string
}

// newHider leaves out what the text lacks, which is most of a long conversation's map.
func newHider(text string, pseudonyms map[string]string) hider {
	var present []string
	for placeholder, value := range pseudonyms {
		escaped := escape.Replace(value)
		if strings.Contains(text, value) || escaped != value && strings.Contains(text, escaped) {
			present = append(present, placeholder)
		}
	}
	// The longest value wins, then the user's placeholder, whose number is shorter than a tool's.
	slices.SortFunc(present, func(a, b string) int {
		return cmp.Or(len(pseudonyms[b])-len(pseudonyms[a]), len(a)-len(b), cmp.Compare(a, b))
	})
	var pairs []string
	asWords := map[string]string{}
	for _, placeholder := range present {
		if value := pseudonyms[placeholder]; shortValue.MatchString(value) {
			asWords[value] = cmp.Or(asWords[value], placeholder)
		} else if value != "" {
			pairs = append(pairs, value, placeholder, escape.Replace(value), placeholder)
		}
	}
	return hider{pseudonyms, strings.NewReplacer(pairs...), asWords}
}

// hide leaves the placeholders in a text whole, since a value may be part of one.
func (h hider) hide(text string) string {
	return h.betweenPlaceholders(h.betweenPlaceholders(text, h.anywhere.Replace), h.hideWords)
}

func (h hider) betweenPlaceholders(text string, replace func(string) string) string {
	var out strings.Builder
	done, open := 0, 0
	for at := range len(text) {
		switch text[at] {
		case '[':
			open = at
		case ']':
			if _, known := h.pseudonyms[text[open:at+1]]; known {
				out.WriteString(replace(text[done:open]) + text[open:at+1])
				done = at + 1
			}
			open = at + 1
		}
	}
	return out.String() + replace(text[done:])
}

func (h hider) hideWords(text string) string {
	if len(h.asWords) == 0 {
		return text
	}
	var out strings.Builder
	for text != "" {
		end := 0
		for more := runLength(text); more > 0; more = runLength(text[end:]) {
			end += more
		}
		word := text[:max(end, 1)]
		first := runLength(word)
		if half := word[first:]; h.asWords[word] == "" && runLength(half) == len(half) {
			out.WriteString(cmp.Or(h.asWords[word[:first]], word[:first]))
			out.WriteString(cmp.Or(h.asWords[half], half))
		} else {
			out.WriteString(cmp.Or(h.asWords[word], word))
		}
		text = text[len(word):]
	}
	return out.String()
}

// runLength measures the Latin letters or the number that a text starts with. A date, a time or a decimal is one number.
func runLength(text string) (n int) {
	isDigit := func(at int) bool { return at < len(text) && '0' <= text[at] && text[at] <= '9' }
	if isDigit(0) {
		for isDigit(n) || isDigit(n+1) && strings.IndexByte(".:/-", text[n]) >= 0 {
			n++
		}
		return n
	}
	for n < len(text) && ('a' <= text[n] && text[n] <= 'z' || 'A' <= text[n] && text[n] <= 'Z') {
		n++
	}
	return n
}

// replaceScalars replaces each string and number of valid JSON, as it is written.
func replaceScalars(document string, replace func(scalar string) string) string {
	var out strings.Builder
	for {
		start := strings.IndexAny(document, `"-0123456789`)
		if start < 0 {
			return out.String() + document
		}
		end := len(document) - len(strings.TrimLeft(document[start:], "0123456789.eE+-"))
		if document[start] == '"' {
			for end++; document[end] != '"'; end++ {
				if document[end] == '\\' {
					end++
				}
			}
			end++
		}
		out.WriteString(document[:start] + replace(document[start:end]))
		document = document[end:]
	}
}

// unquote returns a string's content, or a number's digits.
func unquote(scalar string) (content string) {
	if !strings.Contains(scalar, `\`) {
		return strings.Trim(scalar, `"`)
	}
	_ = json.Unmarshal([]byte(scalar), &content) // it is part of valid JSON
	return content
}

func quote(text string) string {
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // any string can be encoded
	return strings.TrimSpace(quoted.String())
}
