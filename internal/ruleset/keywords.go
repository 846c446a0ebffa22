package ruleset

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/moderatord/moderatord/internal/text/fold"
)

// readKeywords returns a rule's own keywords and those of its files, once each.
func readKeywords(s *section) []string {
	first := len(s.problems)
	keywords := s.words("keywords", s.entries)
	if files := s.entries("keywords_file"); len(files) > 0 {
		encoding, separator := s.text("encoding", ""), s.text("separator", "")
		for _, name := range files {
			keywords = append(keywords, s.wordList(name, encoding, separator)...)
		}
	}
	keywords = distinct(keywords)
	if len(keywords) > MaxListEntries {
		s.problem(s.line, "the rule has %d keywords and the limit is %d; split the list between two rules", len(keywords), MaxListEntries)
		return nil
	}
	if len(keywords) == 0 && len(s.problems) == first {
		s.problem(s.line, "the rule has no keywords; give at least one")
	}
	return keywords
}

func (s *section) wordList(name Entry, encoding, separator string) []string {
	if s.spent > MaxTotalEntries {
		return nil
	}
	data, ok := s.file(name)
	if !ok {
		return nil
	}
	words, err := ParseWordList(data, encoding, separator)
	if err != nil {
		s.problem(name.Line, "%.200s: %v", name.Text, err)
	}
	for range words {
		s.spend(name.Line)
	}
	return words
}

func (s *section) file(name Entry) ([]byte, bool) {
	data, err := s.readFile(name.Text)
	if err != nil {
		s.problem(name.Line, "cannot read %.200s: %v", name.Text, err)
	}
	return data, err == nil
}

// words reads a list of words or names with read, and refuses what YAML takes
// for one entry where its author probably meant several.
func (s *section) words(key string, read func(key string) []Entry) []string {
	entries := read(key)
	if list := s.node(key); list != nil && (list.Kind == yaml.ScalarNode || list.Style&yaml.FlowStyle != 0) {
		for _, item := range itemsOf(list) {
			if item.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) == 0 && strings.ContainsAny(strings.TrimSpace(item.Value), ",，、；\n") {
				s.problem(item.Line, `%s entry %.60q looks like several; write [one, two] with plain commas, or put "quotes" around one phrase`,
					key, item.Value)
			}
		}
	}
	for _, entry := range entries {
		if len(entry.Text) > MaxEntryBytes {
			s.problem(entry.Line, "an entry of %s is %d bytes and the limit is %d; shorten it, or use a similar rule",
				key, len(entry.Text), MaxEntryBytes)
		} else if ShowsNothing(entry.Text) {
			s.problem(entry.Line, "%s entry %+.60q holds nothing visible; remove it, or match it with a regex", key, entry.Text)
		}
	}
	return texts(entries)
}

// ShowsNothing reports whether an entry has no visible character, and so cannot be listed.
func ShowsNothing(entry string) bool { return strings.TrimSpace(fold.Normalized.Fold(entry)) == "" }

func distinct(words []string) []string {
	seen := make(map[string]struct{}, len(words))
	kept := words[:0]
	for _, word := range words {
		if _, again := seen[word]; !again {
			seen[word] = struct{}{}
			kept = append(kept, word)
		}
	}
	return kept
}
