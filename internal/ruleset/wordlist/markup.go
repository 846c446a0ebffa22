package wordlist

import (
	"regexp"
	"slices"
	"strings"

	"github.com/moderatord/moderatord/internal/decision/i18n"
)

var markup = i18n.Define("LIST_IS_MARKUP",
	"the file looks like XML or HTML; save its words as plain text, one to a line, or add separator: line if the tags are part of the entries",
	"文件像是 XML 或 HTML。请另存为纯文本，每行一个词；如果标签本身是词的一部分，请把分隔符设为换行。")

var (
	// bareTag is a fair entry, as <script> and <|im_start|> are, and so proves nothing.
	bareTag = regexp.MustCompile(`^<[^<>=]*>$`)
	// element holds a word between tags or in an attribute. HTML needs no closing tag for an item or a line.
	element = regexp.MustCompile(`(?i)^<\pL.*(?:</\pL|=.*>)|^<(?:li|td|p)>|<br ?/?>$`)
)

// looksLikeMarkup knows XML and HTML that have no declaration, and so could also be a list of tags.
func looksLikeMarkup(lines []string) bool {
	if !slices.ContainsFunc(lines, func(line string) bool { return strings.Contains(line, "<") }) {
		return false
	}
	lines = mapEach(lines, trimPadding)
	hasRoot := bareTag.MatchString(lines[0]) && lines[len(lines)-1] == "</"+lines[0][1:]
	lines = slices.DeleteFunc(lines, bareTag.MatchString)
	isElement := func(line string) bool { return strings.Contains(line, "<") && element.MatchString(line) }
	return hasRoot && len(lines) > 0 || 2*count(lines, isElement) > len(lines)
}
