package wordlist

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/moderatord/moderatord/internal/decision/i18n"
)

var wildcardDropped = i18n.Define("LIST_WILDCARD_DROPPED",
	"wildcards are dropped, so {line:.40q} is {entry:.40q}; add whole_word: false to hit inside longer words too",
	"通配符已去掉，例如 {line} 读作 {entry}。要在更长的英文单词里也命中，请设置 whole_word: false。")

// What people write around a word is removed from any line where it could be
// nothing else. Where it could be part of an entry, as in 3.15晚会, -rf or
// windows 10, the rest of the file must bear it out.

// filler is a comment, a Markdown heading, rule or fence, or Excel's line that names the separator.
var filler = regexp.MustCompile("^(?:(?:#+|//)(?:[ \\x{3000}]|$)|```|sep=.?$|[|: ]*[-=]{3,}[-=|: ]*$)")

func isFiller(line string) bool {
	line = strings.Trim(line, " \u3000")
	return startsWithAny(line, "#/`s|:-=") && filler.MatchString(line)
}

func startsWithAny(text, characters string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	return strings.ContainsRune(characters, first)
}

var comment = regexp.MustCompile(`[\s\x{3000}](?:#[\s\x{3000}]|//)|[\s\x{3000}]{2}#|\t#`)

// cutComment also trims the line.
func cutComment(line string) string {
	line = trimPadding(line)
	if strings.ContainsAny(line, "#/") && !isQuoted(line) {
		if at := comment.FindStringIndex(line); at != nil {
			return trimPadding(line[:at[0]])
		}
	}
	return line
}

const (
	space  = `[\s\x{3000}]`
	bullet = `[-*]` + space + `+(?:\[[ xX]\] )?|[•·●○◦▪■□◆①-⑳]`
	number = `\d{1,6}[.)]` + space + `|[(（]\d{1,6}[)）]`
)

var (
	sureMarker = regexp.MustCompile(`^(?:` + bullet + `|` + number + `)` + space + `*(.*[\pL\pN].*)|^\d{1,6}[、．）]` + space + `*(\D.*)`)
	// looseMarker's groups are the number, if there is one, and the entry.
	looseMarker = regexp.MustCompile(`^(?:(\d{1,6})(?:[.):：]|` + space + `)|[一二三四五六七八九十]+、|[-–—]|\+ )` + space + `*(\D.*)`)
)

const markerStarts = "0123456789-*+–—(（•·●○◦▪■□◆①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳一二三四五六七八九十"

// stripMarkers removes bullets and numbering, and the headings of a list that has them.
func stripMarkers(lines []string) []string {
	loose := isLooselyMarked(lines)
	stripped, marked := slices.Clone(lines), 0
	for i, line := range lines {
		if !startsWithAny(line, markerStarts) {
			continue
		}
		if found := sureMarker.FindStringSubmatch(line); found != nil {
			stripped[i] = found[1] + found[2]
		} else if found := looseMarker.FindStringSubmatch(line); loose && found != nil {
			stripped[i] = found[2]
		}
		if stripped[i] != line {
			marked++
		}
	}
	var kept []string
	for i, line := range stripped {
		isHeading := 2*marked >= len(lines) && line == lines[i] && (strings.HasSuffix(line, ":") || strings.HasSuffix(line, "："))
		if !isHeading {
			kept = append(kept, line)
		}
	}
	return kept
}

// isLooselyMarked reports whether most lines have a dash, or a number that counts on from the last.
func isLooselyMarked(lines []string) bool {
	last := 0
	return most(lines, func(line string) bool {
		if !startsWithAny(line, markerStarts) {
			return false
		}
		found := looseMarker.FindStringSubmatch(line)
		if found == nil || found[1] == "" {
			return found != nil
		}
		before := last
		last, _ = strconv.Atoi(found[1])
		return last == before+1 || last <= 1 && last != before
	})
}

var (
	// weight may have a part of speech after it, as in a segmenter's dictionary.
	weight = regexp.MustCompile(`^(.*?[\pL+#*])(?:` + space + `*([=:：])` + space + `*|` + space + `+)(\d{1,6}(?:\.\d+)?)(?: [a-z]{1,2})?$`)
	// smallWeight tells scam 1 and scam 0.8 from windows 10.
	smallWeight = regexp.MustCompile(`^(?:\d|[01]\.\d+)$`)
)

func findWeight(line string) []string {
	if !strings.ContainsAny(line[max(0, len(line)-len("1 nz")):], "0123456789") || !strings.ContainsAny(line, " \u3000=:：") {
		return nil
	}
	return weight.FindStringSubmatch(line)
}

// stripWeights drops a number from the end of each line, if every line plainly has one.
func stripWeights(lines []string) (words []string, ok bool) {
	for _, line := range lines {
		found := findWeight(line)
		if found == nil || found[2] == "" && !smallWeight.MatchString(found[3]) {
			return nil, false
		}
		words = append(words, found[1])
	}
	// ps 4 and ps 5 are two entries.
	return words, len(words) > 1 && len(Distinct(slices.Clone(words))) == len(Distinct(slices.Clone(lines)))
}

var (
	// sureRemark starts at a spreadsheet's separator, or at a mark that entries hardly hold.
	sureRemark = regexp.MustCompile(`\t|\D[,;]\S|\d[,;][^\d\s]|.` + space + `(?:[-–—=|#]|=>|->)` + space + `|.` + space + `{3}|` +
		`(?:[\p{Han} ]\(|.[（【])[^()（）]+[)）】]$|\p{Han}(?:#[^#]+$|//|——)`)
	// proseRemark starts at punctuation that a phrase may hold too.
	proseRemark = regexp.MustCompile(`[，、；：｜|]|[,;:] | #|\p{Han}:|\pL=>?\pL`)
	// remarkMark finds the mark within a match of either.
	remarkMark  = regexp.MustCompile(`[\s\x{3000},;:(（【#/—，、；：｜|]+(?:[-–=]>?\s)?|=>?`)
	remarkWords = regexp.MustCompile(`(?i)\b(?:notes?|added|todo|see|per|since|old|new|20\d\d)\b|备注|新增|添加|待定|暂时|临时|举报|投诉`)
)

// splitRemark parts a line where a note may begin, and says how sure that is.
func splitRemark(line string) (word, remark string, sure bool) {
	hasMark := strings.ContainsFunc(line, func(r rune) bool { return r != ' ' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if !hasMark && !strings.Contains(line, "   ") || isEnclosed(line) {
		return line, "", false
	}
	at := sureRemark.FindStringIndex(line)
	sure = at != nil
	if !sure {
		at = proseRemark.FindStringIndex(line)
	}
	if at == nil || strings.Contains(line[:at[1]], "://") && !strings.ContainsAny(line[at[0]:at[1]], " \t") {
		return line, "", false
	}
	mark := remarkMark.FindStringIndex(line[at[0]:])
	word, remark = line[:at[0]+mark[0]], line[at[0]+mark[1]:]
	if word == "" || remark == "" {
		return line, "", false
	}
	// The clauses of a phrase are about as long as each other, while a note is longer than its word.
	return word, remark, sure || utf8.RuneCountInString(remark) > utf8.RuneCountInString(word) || remarkWords.MatchString(remark)
}

func mayHoldRemark(line string) bool {
	_, remark, _ := splitRemark(line)
	return remark != ""
}

// findRemark returns the first line that is likely to hold a note or a weight, or -1.
func findRemark(lines []string) int {
	weighted := most(lines, func(line string) bool { return findWeight(line) != nil })
	remarked := most(lines, mayHoldRemark)
	return slices.IndexFunc(lines, func(line string) bool {
		_, remark, sure := splitRemark(line)
		found := findWeight(line)
		return sure || remarked && remark != "" || found != nil && (weighted || found[2] == "=")
	})
}

// splitRemarks makes a table of words and the notes or weights that follow them.
func splitRemarks(lines []string) (rows [][]string) {
	weighted := most(lines, func(line string) bool { return findWeight(line) != nil })
	for _, line := range lines {
		word, remark, _ := splitRemark(line)
		if found := findWeight(word); found != nil && (weighted || found[2] != "") {
			word, remark = found[1], found[3]
		}
		rows = append(rows, []string{word, remark})
	}
	return rows
}

var (
	quoted = regexp.MustCompile(`^(?:"(?:[^"]|"")*"|'[^']+'|“[^“”]+”|` + "`[^`]+`" + `)$`)
	// starred is in bold, has a wildcard at an end, or is a regex's \bscam\b or SQL's %scam%.
	// Stars inside, as in f**k, are part of an entry.
	starred = regexp.MustCompile(`^\*\*([^*]+)\*\*$|^\\b([\pL\pN ]+)\\b$|^%(\pL[\pL\pN ]*)%$|` +
		`^(?:\.?\*)?((?:\p{Han}|[\pL\pN][^*])[^*]*[\pL\pN])(?:\.?\*)?$`)
)

func isQuoted(entry string) bool { return startsWithAny(entry, "\"'“`") && quoted.MatchString(entry) }

// isEnclosed reports whether a line is one entry whatever marks it holds, as <|im_start|> is.
func isEnclosed(line string) bool {
	return isQuoted(line) || strings.HasPrefix(line, "<") && bareTag.MatchString(line)
}

func unquote(entry string) string {
	if !isQuoted(entry) {
		return entry
	}
	characters := []rune(entry)
	return strings.TrimSpace(strings.ReplaceAll(string(characters[1:len(characters)-1]), `""`, `"`))
}

// WithoutWildcards returns scam for scam* or *scam*, and any other entry as it is.
func WithoutWildcards(entry string) string {
	if strings.ContainsAny(entry, `*\%`) {
		if found := starred.FindStringSubmatch(entry); found != nil {
			return strings.Join(found[1:], "")
		}
	}
	return entry
}

// clean takes each entry out of its quotes, markers and wildcards.
func (r *reader) clean(entries []string) []string {
	entries = stripMarkers(mapEach(entries, unquote))
	cleaned := mapEach(entries, WithoutWildcards)
	for i, entry := range entries {
		if cleaned[i] != entry && !strings.HasPrefix(entry, "**") {
			r.note(wildcardDropped.With(entry, cleaned[i]))
			break
		}
	}
	return cleaned
}
