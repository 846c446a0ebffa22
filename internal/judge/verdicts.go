package judge

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/llm"
)

// These errors do not quote the reply, which may repeat the judged text.
var (
	errNotJSON    = errors.New("the reply is not one JSON object; try method: json_schema or a larger model")
	errThinking   = errors.New("the reply ends inside the model's reasoning")
	errEchoed     = errors.New("the verdict may have been copied from the judged text")
	errNoVerdict  = errors.New("the reply has no verdict for this rule; try method: json_schema or a larger model")
	errAmbiguous  = errors.New("the reply has more than one verdict for this rule")
	errUnexpected = errors.New("the result is neither PASS nor FAIL")
)

// parseVerdicts returns an error if the reply has no usable verdict at all.
// Otherwise a fault in one rule's verdict is that rule's alone.
func parseVerdicts(q Question, reply llm.Reply) ([]Verdict, error) {
	text := reply.Text
	if len(reply.ToolCalls) > 0 {
		if len(reply.ToolCalls) > 1 || reply.ToolCalls[0].Name != toolName {
			return nil, errNotJSON
		}
		text = reply.ToolCalls[0].Arguments
	}
	start, end := strings.IndexByte(text, '{'), strings.LastIndexByte(text, '}')+1
	if start < 0 || end <= start || !json.Valid([]byte(text[start:end])) {
		return nil, errNotJSON
	}
	if strings.Contains(text[:start], "<think>") {
		return nil, errThinking
	}
	object := text[start:end]

	// A model may quote a verdict that the text planted. Prose around the
	// object could be the real verdict, so then any planted PASS is suspect.
	planted := lettersAndDigits(object)
	if fence := lettersAndDigits(text[:start] + text[end:]); fence != "" && fence != "json" {
		planted = "resultpass"
	}
	echoed := shows(q.Message, planted)

	verdicts := make([]Verdict, len(q.Rules))
	for i, rule := range q.Rules {
		verdicts[i] = parseVerdict(rule, gjson.Parse(object))
		if echoed && !verdicts[i].Hit && verdicts[i].Err == nil {
			verdicts[i] = Verdict{Err: errEchoed}
		}
	}
	if !slices.ContainsFunc(verdicts, func(v Verdict) bool { return v.Err == nil }) {
		return nil, verdicts[0].Err
	}
	return verdicts, nil
}

func parseVerdict(rule Rule, object gjson.Result) Verdict {
	entries := members(object, rule.ID)
	if len(entries) == 0 {
		return Verdict{Err: errNoVerdict}
	}
	results := members(entries[0], "result")
	switch {
	case len(entries) > 1 || len(results) > 1:
		return Verdict{Err: errAmbiguous}
	case len(results) == 0:
		return Verdict{Err: errNoVerdict}
	}
	switch strings.ToUpper(strings.TrimSpace(results[0].Str)) {
	case "PASS":
		return Verdict{}
	case "FAIL":
		// Cloned, so that the cache does not keep the whole reply alive.
		verdict := Verdict{Hit: true, Reason: strings.Clone(strings.TrimSpace(entries[0].Get("reason").Str))}
		if rule.Rewrite {
			verdict.Rewrite = strings.Clone(strings.TrimSpace(entries[0].Get("rewrite").Str))
		}
		return verdict
	}
	return Verdict{Err: errUnexpected}
}

// members returns every value that an object has for name.
func members(object gjson.Result, name string) (values []gjson.Result) {
	for key, value := range object.ForEach {
		if key.Str == name {
			values = append(values, value)
		}
	}
	return values
}

// shows reports whether the message or its history holds a text, given as lettersAndDigits.
func shows(m decision.Message, squashed string) bool {
	return strings.Contains(lettersAndDigits(m.Text), squashed) ||
		slices.ContainsFunc(m.History, func(turn decision.Turn) bool { return strings.Contains(lettersAndDigits(turn.Text), squashed) })
}

// lettersAndDigits keeps only letters and digits, in lower case.
func lettersAndDigits(text string) string {
	return strings.Map(func(c rune) rune {
		if unicode.IsLetter(c) || unicode.IsDigit(c) {
			return unicode.ToLower(c)
		}
		return -1
	}, text)
}
