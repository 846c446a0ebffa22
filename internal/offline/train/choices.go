package train

import (
	"math/rand/v2"
	"regexp"
	"strings"
)

// innermostChoice matches {a|b} and {@name}, with no braces inside.
var innermostChoice = regexp.MustCompile(`\{(@[\pL\pN_]+|[^{}]*\|[^{}]*)\}`)

// expand replaces each {a|b} with one of its parts, and each {@name} with a line of that list.
func expand(text string, lists map[string][]string, random *rand.Rand) string {
	// The bound stops a list that names itself.
	const deepest = 8
	for range deepest {
		if !strings.Contains(text, "{") {
			break
		}
		text = innermostChoice.ReplaceAllStringFunc(text, func(choice string) string {
			parts := strings.Split(choice[1:len(choice)-1], "|")
			if len(parts) == 1 {
				parts = lists[parts[0][1:]]
			}
			if len(parts) == 0 {
				return choice
			}
			return parts[random.IntN(len(parts))]
		})
	}
	return text
}
