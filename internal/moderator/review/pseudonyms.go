package review

import (
	"maps"
	"slices"
	"strings"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/text/jsontree"
)

// withPseudonyms puts the placeholders back into an earlier turn, which the caller keeps with their values.
func withPseudonyms(turn decision.Turn, pseudonyms decision.Pseudonyms) decision.Turn {
	if turn.Role == "tool" {
		turn.Text = HideInJSON(pseudonyms, turn.Text)
	} else {
		turn.Text = pseudonyms.Hide(turn.Text)
	}
	turn.ToolCalls = slices.Clone(turn.ToolCalls)
	for i, call := range turn.ToolCalls {
		turn.ToolCalls[i].Arguments = HideInJSON(pseudonyms, call.Arguments)
	}
	return turn
}

// HideInJSON is Pseudonyms.Hide for a text that may be JSON. It sees through escapes, and keeps the JSON valid.
func HideInJSON(pseudonyms decision.Pseudonyms, text string) string {
	if len(pseudonyms) == 0 {
		return text
	}
	document, err := jsontree.Parse([]byte(text))
	if err != nil {
		return pseudonyms.Hide(text)
	}
	// One search of it all leaves few values to look for in each string.
	var all strings.Builder
	document.Walk(func(value *jsontree.Node) { all.WriteString(value.Key + "\n" + value.Text + "\n") })
	present := maps.Clone(pseudonyms)
	maps.DeleteFunc(present, func(_, value string) bool { return !strings.Contains(all.String(), value) })
	if len(present) == 0 {
		return text
	}
	// A number gives way only if all of it is a value.
	isValue := func(number string) bool { return present[present.Hide(number)] == number }
	if document.Kind == jsontree.Literal && isValue(document.Text) {
		return present.Hide(text) // by itself it is as likely plain text, where quotes would be wrong
	}
	document.Walk(func(value *jsontree.Node) {
		value.Key = present.Hide(value.Key)
		switch value.Kind {
		case jsontree.String:
			value.Text = present.Hide(value.Text)
		case jsontree.Literal:
			numbers := strings.Split(value.Text, ",")
			for i, number := range numbers {
				if isValue(number) {
					numbers[i] = string(jsontree.New(present.Hide(number)).Encode())
				}
			}
			value.Text = strings.Join(numbers, ",")
		}
	})
	return string(document.Encode())
}
