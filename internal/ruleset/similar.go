package ruleset

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/ruleset/wordlist"
)

// The limits on a similar rule, and on one text from a file.
const (
	MaxKnownTexts     = 100_000
	MaxKnownTextBytes = 64 << 10
)

var (
	noKnownTexts      = i18n.Define("NO_KNOWN_TEXTS", "to is empty; give at least one entry, or a to_file", "还没有已知文本，请至少写一条。")
	emptyKnownFile    = i18n.Define("KNOWN_FILE_EMPTY", "the file has no texts; write one on each line", "文件里没有文本，请每行写一条。")
	tooManyKnownTexts = i18n.Define("TOO_MANY_KNOWN_TEXTS",
		"the rule has {count} known texts and the limit is {limit}; split the list between two rules",
		"这条规则有 {count} 条已知文本，上限是 {limit}，请拆成两条规则。")
	knownTextTooLong = i18n.Define("KNOWN_TEXT_TOO_LONG",
		"the text that starts {text:.30q} is {size} bytes and the limit is {limit}; write each text on a line of its own",
		"以 {text} 开头的文本长 {size} 字节，上限是 {limit}，请每行写一条。")
	notTextList = i18n.Define("KNOWN_FILE_NOT_TEXTS",
		`the file looks like JSON, but is no list of strings; write ["one text", "another"], or a plain text on each line`,
		`文件像是 JSON，但不是字符串列表。请写成 ["一条", "另一条"]，或每行写一条纯文本。`)
)

func readSimilar(rule *section, r *Rule) {
	first := rule.ProblemCount()
	s := rule.open(rule.Node("similar"), "similar", `{to: ["a known text"]}`)
	r.KnownTexts, r.Threshold = s.NonEmptyEntries("to"), readThreshold(s)
	r.InlineTexts = len(r.KnownTexts)
	if files := s.NonEmptyEntries("to_file"); len(files) > 0 {
		// The key may stand beside similar, as it does beside keywords_file.
		encoding := s.Text("encoding", rule.Text("encoding", ""))
		for _, name := range files {
			for _, text := range s.knownTexts(name, encoding) {
				r.KnownTexts = append(r.KnownTexts, Entry{Text: text, Line: name.Line})
			}
		}
		if len(r.KnownTexts) > MaxKnownTexts {
			s.Problem(s.LineOf("to_file"), tooManyKnownTexts.With(len(r.KnownTexts), MaxKnownTexts))
			r.KnownTexts, r.InlineTexts = nil, 0
		}
	}
	if len(r.KnownTexts) == 0 && s.ProblemCount() == first {
		s.Problem(s.Line, noKnownTexts.With())
	}
	s.Close()
}

func (s *section) knownTexts(name Entry, encoding string) []string {
	data, ok := s.file(name)
	if !ok {
		return nil
	}
	texts, err := parseKnownTexts(data, encoding)
	if err != nil {
		s.Problem(name.Line, inFile.With(fmt.Sprintf("%.200s", name.Text), err))
	}
	s.CountValues(name.Line, len(texts))
	return texts
}

// startsAsJSON does not match a line of text that opens with a tag, such as "[Ad] …".
var startsAsJSON = regexp.MustCompile(`^\s*(?:\[\s*["\[{]|\{\s*")`)

// parseKnownTexts returns the distinct texts of a file: a JSON list, or one on each line.
func parseKnownTexts(data []byte, encoding string) ([]string, error) {
	content, err := wordlist.Decode(data, encoding)
	if err != nil {
		return nil, err
	}
	var all []string
	if json.Unmarshal([]byte(content), &all) != nil {
		if startsAsJSON.MatchString(content) {
			return nil, notTextList.With()
		}
		all = strings.FieldsFunc(content, func(r rune) bool { return r == '\n' || r == '\r' })
	}
	texts := all[:0]
	for _, text := range all {
		text = strings.TrimSpace(text)
		if len(text) > MaxKnownTextBytes {
			return nil, knownTextTooLong.With(text, len(text), MaxKnownTextBytes)
		}
		if !wordlist.ShowsNothing(text) {
			texts = append(texts, text)
		}
	}
	if len(texts) == 0 {
		return nil, emptyKnownFile.With()
	}
	return wordlist.Distinct(texts), nil
}
