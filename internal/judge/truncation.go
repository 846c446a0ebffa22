package judge

import (
	"fmt"
	"unicode"

	"github.com/moderatord/moderatord/internal/llm"
)

// smallestContext is below any model's context length, so a smaller count of
// prompt tokens says nothing about truncation.
const smallestContext = 1000

// checkNotTruncated catches a server that drops part of a long prompt and answers
// anyway, as Ollama does: it reports fewer tokens than the prompt can have.
func checkNotTruncated(request llm.Request, usage llm.Usage) error {
	if usage.PromptTokens < smallestContext {
		return nil
	}
	least := 0
	for _, message := range request.Messages {
		least += fewestTokens(message.Text)
	}
	if usage.PromptTokens < least {
		return fmt.Errorf("the server read %d tokens of a prompt that has at least %d; raise the model's context length",
			usage.PromptTokens, least)
	}
	return nil
}

// fewestTokens counts a token for each word and for three Chinese characters.
func fewestTokens(text string) int {
	words, han, afterSpace := 0, 0, true
	for _, c := range text {
		if unicode.Is(unicode.Han, c) {
			han++
		} else if afterSpace && unicode.IsLetter(c) {
			words++
		}
		afterSpace = c == ' '
	}
	return words + han/3
}
