package ruleset

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/ruleset/wordlist"
	"github.com/moderatord/moderatord/internal/text/yamlread"
)

var (
	tooManyKeywords = i18n.Define("TOO_MANY_KEYWORDS",
		"the rule has {count} keywords and the limit is {limit}; split the list between two rules",
		"这条规则有 {count} 个关键词，上限是 {limit}，请拆成两条规则。")
	noKeywords     = i18n.Define("NO_KEYWORDS", "the rule has no keywords; give at least one", "这条规则没有关键词，请至少写一个。")
	unreadableFile = i18n.Define("UNREADABLE_FILE", "cannot read {file:.200s}: {cause}", "无法读取 {file}：{cause}")
	severalInOne   = i18n.Define("SEVERAL_IN_ONE_ENTRY",
		`{key} entry {entry:.60q} looks like several; write [one, two] with plain commas, or put "quotes" around one phrase`,
		"{entry} 像是多个词。请写成 [甲, 乙]，用英文逗号分隔；如果是一个短语，请加英文引号。")
	entryTooLong = i18n.Define("ENTRY_TOO_LONG",
		"an entry of {key} is {size} bytes and the limit is {limit}; shorten it, or use a similar rule",
		"{key} 中有一项长 {size} 字节，上限是 {limit}，请缩短。")
	invisibleEntry = i18n.Define("INVISIBLE_ENTRY",
		"{key} entry {entry:+.60q} holds nothing visible; remove it, or match it with a regex", "{entry} 里没有可见字符。请删除，或改用正则。")
)

// readKeywords returns a rule's own keywords and those of its files, once each.
func readKeywords(s *section) (keywords []string, notes []i18n.Text) {
	first := s.ProblemCount()
	keywords = s.words("keywords", s.Entries)
	if files := s.Entries("keywords_file"); len(files) > 0 {
		options := wordlist.Options{
			Encoding: s.Text("encoding", ""), Separator: s.Text("separator", ""), Columns: yamlread.Texts(s.NonEmptyEntries("column")),
		}
		for _, name := range files {
			list := s.wordList(name, options)
			keywords, notes = append(keywords, list.Entries...), append(notes, list.Notes...)
		}
	}
	keywords = wordlist.Distinct(keywords)
	if len(keywords) > MaxListEntries {
		s.Problem(s.Line, tooManyKeywords.With(len(keywords), MaxListEntries))
		return nil, nil
	}
	if len(keywords) == 0 && s.ProblemCount() == first {
		s.Problem(s.Line, noKeywords.With())
	}
	return keywords, notes
}

func (s *section) wordList(name Entry, options wordlist.Options) (list wordlist.List) {
	data, ok := s.file(name)
	if !ok {
		return list
	}
	list, err := wordlist.Read(data, options)
	if s.stored && len(list.Entries) == 0 && options.Columns == nil {
		if err != nil {
			list.Notes = []i18n.Text{i18n.Of(err)}
		}
		list.Entries, err = wordlist.ReadLiterally(data, options)
	}
	file := fmt.Sprintf("%.200s", name.Text)
	if err != nil {
		s.Problem(name.Line, inFile.With(file, err))
	}
	for i, note := range list.Notes {
		list.Notes[i] = inFile.With(file, note)
	}
	s.CountValues(name.Line, len(list.Entries))
	return list
}

// file reads no more files once the rule set is too large.
func (s *section) file(name Entry) ([]byte, bool) {
	if s.OverLimit() {
		return nil, false
	}
	data, err := s.readFile(name.Text)
	if err != nil {
		s.Problem(name.Line, unreadableFile.With(name.Text, err))
	}
	return data, err == nil
}

// words reads a list of words or names with read, and refuses what YAML takes
// for one entry where its author probably meant several.
func (s *section) words(key string, read func(key string) []Entry) []string {
	entries := read(key)
	if list := s.Node(key); list != nil && (list.Kind == yaml.ScalarNode || list.Style&yaml.FlowStyle != 0) {
		for _, item := range yamlread.ItemsOf(list) {
			if item.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) == 0 && strings.ContainsAny(strings.TrimSpace(item.Value), ",，、；\n") {
				s.Problem(item.Line, severalInOne.With(key, item.Value))
			}
		}
	}
	for _, entry := range entries {
		if len(entry.Text) > MaxEntryBytes {
			s.Problem(entry.Line, entryTooLong.With(key, len(entry.Text), MaxEntryBytes))
		} else if wordlist.ShowsNothing(entry.Text) {
			s.Problem(entry.Line, invisibleEntry.With(key, entry.Text))
		}
	}
	return yamlread.Texts(entries)
}
