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

var jsonScalar = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|-?\d[\d.eE+-]*`)

// hide puts placeholders back in place of their values. JSON stays valid.
func hide(text string, pseudonyms map[string]string) string {
	if len(pseudonyms) == 0 {
		return text
	}
	// The longest value wins, then the user's placeholder, whose number is shorter than a tool's.
	var pairs []string
	placeholders := slices.SortedFunc(maps.Keys(pseudonyms), func(a, b string) int {
		return cmp.Or(len(pseudonyms[b])-len(pseudonyms[a]), len(a)-len(b), cmp.Compare(a, b))
	})
	for _, placeholder := range placeholders {
		if value := pseudonyms[placeholder]; value != "" {
			// A placeholder is skipped whole, since a short value may be part of it.
			quoted := quote(value)
			pairs = append(pairs, placeholder, placeholder, value, placeholder, quoted[1:len(quoted)-1], placeholder)
		}
	}
	replacer := strings.NewReplacer(pairs...)
	if !strings.ContainsAny(text, "{[") || !json.Valid([]byte(text)) {
		return replacer.Replace(text)
	}
	return jsonScalar.ReplaceAllStringFunc(text, func(scalar string) string {
		content := scalar
		isString := json.Unmarshal([]byte(scalar), &content) == nil
		hidden := replacer.Replace(content)
		if hidden == content || !isString && pseudonyms[hidden] != content {
			return scalar
		}
		return quote(hidden)
	})
}

func quote(text string) string {
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // any string can be encoded
	return strings.TrimSpace(quoted.String())
}
