package judge

import (
	"context"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/llm"
	"github.com/moderatord/moderatord/internal/text/read"
)

const (
	// Most classifiers read 512 tokens, and servers drop the rest without saying so.
	// No token is shorter than a byte, so a window of this size is always read whole.
	windowBytes = 500
	// overlapBytes puts a sentence that one window cuts whole into the next.
	overlapBytes = 160
	// wordBytes is how far a window's edge moves back, so as not to cut a word.
	wordBytes = 24
	// batchSize is the number of windows in one call.
	batchSize = 32
)

var classifierCategories = i18n.Define("CLASSIFIER_CATEGORIES",
	"model {model:q} is a classifier, whose hits are its labels in the config file; remove categories",
	"{model} 是分类模型，命中与否由配置文件中的 labels 决定。请删除 categories。")

// Span is a part of the judged text, in bytes.
type Span struct{ Start, End int }

// Match is a span that a classifier has rated at its threshold or above.
type Match struct {
	Span
	llm.Rating
}

// askClassifier rates the text alone: a classifier knows neither rules nor conversations.
func (j *Judge) askClassifier(ctx context.Context, q Question, call *decision.JudgeCall) ([]Verdict, error) {
	call.Method = string(llm.Classifier)
	reader := read.NewValue(q.Message.Text)
	reading := reader.At(read.Decoded)
	if reader.Differs(read.Plain) {
		// Removing terminal sequences would remove any text that is hidden in them.
		reading = reader.At(read.Coloured)
	}
	text := reading.Text
	var matches []Match
	for batch := range slices.Chunk(windows(text), batchSize) {
		texts := make([]string, len(batch))
		for i, window := range batch {
			texts[i] = text[window.Start:window.End]
		}
		ratings, usage, err := j.client.Classify(ctx, llm.Request{Optional: q.Optional, Timeout: q.Timeout}, texts)
		call.PromptTokens += usage.PromptTokens
		if err != nil {
			return nil, err
		}
		for i, rating := range ratings {
			if rating.Score >= j.client.Endpoint().Threshold {
				start, end := reading.Span(batch[i].Start, batch[i].End)
				matches = addMatch(matches, Match{Span{start, end}, rating})
			}
		}
	}
	return slices.Repeat([]Verdict{{Hit: matches != nil, Matches: matches}}, len(q.Rules)), nil
}

// addMatch joins overlapping windows, under the higher rating.
func addMatch(matches []Match, m Match) []Match {
	if len(matches) == 0 || matches[len(matches)-1].End < m.Start {
		return append(matches, m)
	}
	last := &matches[len(matches)-1]
	last.End = m.End
	if m.Score > last.Score {
		last.Rating = m.Rating
	}
	return matches
}

// windows covers a text with overlapping spans. It leaves out blank ones, which SGLang refuses.
func windows(text string) (all []Span) {
	for start := 0; start < len(text); {
		end := advance(text, start, windowBytes)
		if strings.TrimFunc(text[start:end], isBlank) != "" {
			all = append(all, Span{start, end})
		}
		if end == len(text) {
			break
		}
		start = advance(text, start, windowBytes-wordBytes-overlapBytes)
	}
	return all
}

// isBlank is Python's idea of white space, which includes the separators U+001C to U+001F.
func isBlank(c rune) bool { return unicode.IsSpace(c) || unicode.IsControl(c) }

// advance returns the offset up to size bytes after from, at the start of a word if one is near.
// A character counts as its decomposition if that is longer, since tokenizers normalise first.
func advance(text string, from, size int) int {
	wordStart := 0
	for at := from; at < len(text); {
		c, width := utf8.DecodeRuneInString(text[at:])
		if c < utf8.RuneSelf {
			size--
		} else {
			size -= max(width, len(norm.NFKD.String(text[at:at+width])))
		}
		if size < 0 {
			if wordStart > 0 {
				return wordStart
			}
			return at
		}
		at += width
		if size <= wordBytes && unicode.IsSpace(c) {
			wordStart = at
		}
	}
	return len(text)
}
