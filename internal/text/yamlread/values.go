package yamlread

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/text/yamltext"
)

var (
	notOneText = i18n.Define("NOT_ONE_TEXT",
		"{key} must be one text; put quotes around a text that starts with [ or {", "{key} 只能是一段文字。以 [ 或 { 开头的文字要加英文引号。")
	invalidValue = i18n.Define("INVALID_VALUE", "{key} is {value}; {hint}", "{key} 不能是 {value}。{hint}")
	unknownValue = i18n.Define("UNKNOWN_VALUE", "{key} {value:.60q} is unknown; {hint}", "{key} 不能是 {value}。{hint}")
	writeFlag    = i18n.Define("WRITE_BOOLEAN", "write true or false", "请写 true 或 false。")
	writeNumber  = i18n.Define("WRITE_NUMBER", "write a number such as 3 or 0.5", "请写数字，例如 3 或 0.5。")
	writeInteger = i18n.Define("WRITE_INTEGER", "use a whole number from {min} to {max}", "请写 {min} 到 {max} 的整数。")
	writeTime    = i18n.Define("WRITE_DURATION",
		"write a time with its unit, such as 3s or 500ms, up to {max:.0f}s", "请写带单位的时间，例如 3s 或 500ms，最多 {max}s。")
	notPlainTexts = i18n.Define("NOT_PLAIN_TEXTS",
		`{key} must hold plain texts; put 'single quotes' around one with [ { or ": " in it`, "{key} 里只能是文字。含有 [ { 或“: ”的要加英文单引号。")
	emptyEntry = i18n.Define("EMPTY_ENTRY", "{key} has an empty entry; remove it, or put quotes around a text that starts with # & or !",
		"{key} 里有一项是空的，请删除。以 # & 或 ! 开头的文字要加英文引号。")
	takenForTag = i18n.Define("TAKEN_FOR_TAG", "YAML takes {tag:.60s} for a tag and drops it; put quotes around a text that starts with !",
		"YAML 会把 {tag} 当作标签丢掉。以 ! 开头的文字要加英文引号。")
	curlyQuotes = i18n.Define("CURLY_QUOTES",
		`the curly quotes would be part of the entry {entry:.60s}; type plain "quotes"`, "中文引号会成为 {entry} 的一部分，请改用英文引号。")
	emptyList = i18n.Define("EMPTY_LIST", "{key} is empty; give at least one entry", "{key} 是空的，请至少写一项。")
)

// show returns a value as a message may hold it.
func (r *Reader) show(value string) string {
	if r.Secret {
		return "…"
	}
	return value
}

// OptionalText returns nil if the key is absent.
func (m *Mapping) OptionalText(key string) *string {
	node := m.Node(key)
	if node == nil {
		return nil
	}
	if node.Kind != yaml.ScalarNode {
		m.Problem(node.Line, notOneText.With(key))
		return nil
	}
	return &node.Value
}

// Text returns a value as it was typed. Like those below, it returns otherwise
// if the key is absent or its value is a problem.
func (m *Mapping) Text(key, otherwise string) string {
	if text := m.OptionalText(key); text != nil {
		return *text
	}
	return otherwise
}

// Value returns what parse makes of a key's text. If parse refuses it, hint says what to write.
func Value[T any](m *Mapping, key string, otherwise T, hint i18n.Text, parse func(text string) (T, bool)) T {
	node := m.Node(key)
	if node == nil {
		return otherwise
	}
	if value, ok := parse(node.Value); ok {
		return value
	}
	shown := fmt.Sprintf("%.60q", node.Value)
	if m.Secret {
		shown = "not valid"
	}
	m.Problem(node.Line, invalidValue.With(key, shown, hint))
	return otherwise
}

// Flag returns true or false.
func (m *Mapping) Flag(key string, otherwise bool) bool {
	return Value(m, key, otherwise, writeFlag.With(), func(string) (value, ok bool) {
		err := m.Node(key).Decode(&value)
		return value, err == nil && !IsBlank(m.Node(key))
	})
}

// Number returns a finite number.
func (m *Mapping) Number(key string, otherwise float64) float64 {
	return Value(m, key, otherwise, writeNumber.With(), func(text string) (float64, bool) {
		n, err := strconv.ParseFloat(text, 64)
		return n, err == nil && !math.IsNaN(n) && !math.IsInf(n, 0)
	})
}

// Integer returns a whole number from least to most.
func (m *Mapping) Integer(key string, otherwise, least, most int) int {
	return Value(m, key, otherwise, writeInteger.With(least, most), func(text string) (int, bool) {
		n, err := strconv.ParseFloat(text, 64)
		return int(n), err == nil && n >= float64(least) && n <= float64(most) && n == math.Trunc(n)
	})
}

// Duration returns a time above zero, and up to most.
func (m *Mapping) Duration(key string, otherwise, most time.Duration) time.Duration {
	return Value(m, key, otherwise, writeTime.With(most.Seconds()), func(text string) (time.Duration, bool) {
		d, err := time.ParseDuration(strings.ReplaceAll(text, " ", ""))
		return d, err == nil && d > 0 && d <= most
	})
}

// ItemsOf returns a list's items, and takes a lone value for a list of one.
func ItemsOf(node *yaml.Node) []*yaml.Node {
	if node.Kind != yaml.SequenceNode {
		return []*yaml.Node{node}
	}
	return node.Content
}

// Items is ItemsOf for a key's value, with aliases resolved.
func (m *Mapping) Items(key string) (items []*yaml.Node) {
	node := m.Node(key)
	if IsBlank(node) || !m.CountValues(node.Line, len(ItemsOf(node))) {
		return nil
	}
	for _, item := range ItemsOf(node) {
		items = append(items, yamltext.Resolve(item))
	}
	return items
}

// Entry is a value with the line that it stands on.
type Entry struct {
	Text string
	Line int
}

// Texts returns the entries without their lines.
func Texts(entries []Entry) (texts []string) {
	for _, entry := range entries {
		texts = append(texts, entry.Text)
	}
	return texts
}

// curlyQuoted is how quotes come from a Chinese keyboard or a word processor.
var curlyQuoted = regexp.MustCompile(`^(?:“[^“”]*”|‘[^‘’]*’)$`)

// Entries returns a list of texts.
func (m *Mapping) Entries(key string) (entries []Entry) {
	for _, item := range m.Items(key) {
		switch {
		case item.Kind != yaml.ScalarNode:
			m.Problem(item.Line, notPlainTexts.With(key))
		case item.Value == "":
			m.Problem(item.Line, emptyEntry.With(key))
		case !strings.HasPrefix(item.Tag, "!!"):
			m.Problem(item.Line, takenForTag.With(m.show(item.Tag)))
		case item.Style == 0 && curlyQuoted.MatchString(item.Value):
			m.Problem(item.Line, curlyQuotes.With(m.show(item.Value)))
		default:
			entries = append(entries, Entry{item.Value, item.Line})
		}
	}
	return entries
}

// NonEmptyEntries is Entries for a list that may be absent, but makes no sense empty.
func (m *Mapping) NonEmptyEntries(key string) []Entry {
	before := m.problems
	entries := m.Entries(key)
	if m.Has(key) && len(entries) == 0 && m.problems == before && !m.OverLimit() {
		m.Problem(m.LineOf(key), emptyList.With(key))
	}
	return entries
}

// Choice returns the key's value, which must be one of allowed.
func Choice[T ~string](m *Mapping, key string, otherwise T, allowed ...T) T {
	text := m.OptionalText(key)
	if text == nil {
		return otherwise
	}
	if !slices.Contains(allowed, T(*text)) {
		m.Problem(m.LineOf(key), unknownValue.With(key, m.show(*text), Suggest(*text, allowed)))
		return otherwise
	}
	return T(*text)
}

// Choices returns the key's distinct values, each of which must be one of allowed.
func Choices[T ~string](m *Mapping, key string, otherwise []T, allowed ...T) (chosen []T) {
	if m.Node(key) == nil {
		return otherwise
	}
	for _, entry := range m.NonEmptyEntries(key) {
		switch value := T(entry.Text); {
		case !slices.Contains(allowed, value):
			m.Problem(entry.Line, unknownValue.With(key, m.show(entry.Text), Suggest(entry.Text, allowed)))
		case !slices.Contains(chosen, value):
			chosen = append(chosen, value)
		}
	}
	return chosen
}
