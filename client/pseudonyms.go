package client

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// pseudonyms copies a conversation's map, which another check may be adding to.
func (c *Client) pseudonyms(chat Chat) map[string]string {
	c.pseudonymsLock.Lock()
	defer c.pseudonymsLock.Unlock()
	return maps.Clone(chat.Pseudonyms)
}

// learning runs a check that can give out pseudonyms, and adds them to the conversation's.
// If another check has meanwhile given one of them to another value, this one runs again.
func (c *Client) learning(chat Chat, check func() (Decision, error)) (Decision, error) {
	for {
		d, err := check()
		if err != nil || chat.Pseudonyms == nil || d.Blocked() || c.learn(chat.Pseudonyms, d.Pseudonyms) {
			return d, err
		}
	}
}

func (c *Client) learn(known, given map[string]string) (agrees bool) {
	c.pseudonymsLock.Lock()
	defer c.pseudonymsLock.Unlock()
	for placeholder, value := range given {
		if other, taken := known[placeholder]; taken && other != value {
			return false
		}
	}
	maps.Copy(known, given)
	return true
}

var (
	jsonScalar = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|-?\d[\d.eE+-]*`)
	shortWord  = regexp.MustCompile(`^[A-Za-z\d]{1,4}$`)
)

// word is a run of Latin letters and digits. A date, a time or a decimal is one word.
const word = `(?:[A-Za-z]|\d+(?:[.:/-]\d+)*)+`

// hide puts placeholders back in place of their values. JSON stays valid.
//
// In a tool's result a short value counts only as a whole word, since it is inside others by chance.
func hide(text string, pseudonyms map[string]string, fromTool bool) string {
	if len(pseudonyms) == 0 {
		return text
	}
	replace := replacer(pseudonyms, fromTool)
	if !strings.ContainsAny(text, "{[") || !json.Valid([]byte(text)) {
		return replace(text)
	}
	return jsonScalar.ReplaceAllStringFunc(text, func(scalar string) string {
		content := scalar
		isString := json.Unmarshal([]byte(scalar), &content) == nil
		hidden := replace(content)
		if hidden == content || !isString && pseudonyms[hidden] != content {
			return scalar
		}
		return quote(hidden)
	})
}

// replacer returns hide for plain text.
func replacer(pseudonyms map[string]string, fromTool bool) func(string) string {
	// The longest value wins, then the user's placeholder, whose number is shorter than a tool's.
	placeholders := slices.SortedFunc(maps.Keys(pseudonyms), func(a, b string) int {
		return cmp.Or(len(pseudonyms[b])-len(pseudonyms[a]), len(a)-len(b), cmp.Compare(a, b))
	})
	// Both searches skip a placeholder whole, since a short value may be part of it.
	var pairs []string
	asWords := map[string]string{}
	for _, placeholder := range placeholders {
		pairs = append(pairs, placeholder, placeholder)
		if value := pseudonyms[placeholder]; fromTool && shortWord.MatchString(value) {
			asWords[value] = cmp.Or(asWords[value], placeholder)
		} else if value != "" {
			quoted := quote(value)
			pairs = append(pairs, value, placeholder, quoted[1:len(quoted)-1], placeholder)
		}
	}
	anywhere := strings.NewReplacer(pairs...)
	if len(asWords) == 0 {
		return anywhere.Replace
	}
	words := regexp.MustCompile(word + "|" + strings.Join(convertAll(placeholders, regexp.QuoteMeta), "|"))
	return func(text string) string {
		return words.ReplaceAllStringFunc(anywhere.Replace(text), func(found string) string { return cmp.Or(asWords[found], found) })
	}
}

func quote(text string) string {
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // any string can be encoded
	return strings.TrimSpace(quoted.String())
}
