package wordlist

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/moderatord/moderatord/internal/text/fold"
)

// Headers are known by their words, in lower case and simplified script.
const (
	englishKind = `(?:banned|blocked|black ?listed|forbidden|prohibited|restricted|sensitive|bad|filter(?:ed)?|stop|spam|trigger|search|key)`
	englishNoun = `(?:key ?word|word|term|phrase)`
	englishList = `(?:(?:(?:key ?word|word|term|phrase)s? ?|block ?|black ?|deny ?|ban ?)list|list of (?:\w+ )?` + englishNoun + `s)`
	chineseNoun = `(?:(?:敏感|违禁|违规|屏蔽|关键|禁用|过滤|拦截|禁止|禁|黑名单|不良|触发)(?:关键)?(?:词语|词汇|词条|字词|词|字)|词语|词汇|词条|词组|单词|短语|词)`
	chineseList = `(?:列表|清单|名单|汇总|大全|库|表)`
)

var (
	// wordsHeader heads the column of words, or the whole list.
	wordsHeader = regexp.MustCompile(`^(?:` + strings.Join([]string{
		englishKind + ` ?` + englishNoun + `s`, `(?:banned|blocked|sensitive|key) ` + englishNoun, englishNoun + `s?(?: to (?:ban|block))?`,
		`(?:.* )?` + englishList, `entry|entries|pattern|banned|blocked`,
		chineseNoun + `(?:内容|名称)?`, `.*` + chineseNoun + chineseList, `黑名单`,
	}, "|") + `)$`)
	// title is beyond doubt, even above another header.
	title = regexp.MustCompile(`list|s$|` + chineseList)
	// vagueHeader heads the words only where no other header does.
	vagueHeader = regexp.MustCompile(`^(?:text|name|value|content|item|string|文本|名称|内容)$`)
	// sideHeader heads a column that says something about the words.
	sideHeader = regexp.MustCompile(
		`^(?:#|no\.?|(?:\w+ )?(?:id|index|number|row|category|type|class|group|label|tags?|level|severity|priority|risk|` +
			`weight|score|count|frequency|action|replacement|notes?|comments?|remarks?|description|reason|source|language|status|enabled|date|` +
			`time|by|at|author)|(?:敏感|风险|处理|添加|创建|更新|所属|命中)?` +
			`(?:序号|编号|分类|类别|类型|标签|等级|级别|权重|次数|频率|动作|方式|替换词?|备注|说明|原因|来源|语言|状态|日期|时间|添加人|创建人))$`)
	// afterHeader is a colon, a remark in brackets or a date.
	afterHeader = regexp.MustCompile(` ?(?::|\(.*\):?|(?:- )?\d{4}[-\d./年月日]*:?)$`)
)

func matches(header *regexp.Regexp, cell string) bool {
	const longestHeader = 120
	if len(cell) > longestHeader {
		return false
	}
	plain := strings.ReplaceAll(strings.Trim(headerKey(cell), "*[]【】"), "_", " ")
	return header.MatchString(afterHeader.ReplaceAllString(plain, ""))
}

func headerKey(cell string) string { return strings.TrimSpace(fold.Full.Fold(cell)) }

func namesWords(cell string) bool   { return matches(wordsHeader, cell) }
func isTitle(cell string) bool      { return namesWords(cell) && matches(title, cell) }
func namesVaguely(cell string) bool { return matches(vagueHeader, cell) }
func namesSide(cell string) bool    { return matches(sideHeader, cell) }

// isSpacedHeader knows a line such as "word category".
func isSpacedHeader(line string) bool {
	cells := strings.Fields(line)
	return len(cells) > 1 && count(cells, namesWords) == 1 && count(cells, namesSide) == len(cells)-1
}

// headerRows is how far down a header is looked for.
const headerRows = 6

// findHeader returns the index of the header row, or -1. Titles may stand above
// it, so the last row that qualifies is the one.
func (r *reader) findHeader(rows [][]string) int {
	found, widestAbove := -1, 0
	for i := 0; i < min(len(rows)-1, headerRows); i++ {
		row, width := rows[i], count(rows[i], isFilled)
		if width > maxColumns {
			break
		}
		if slices.ContainsFunc(r.Columns, func(name string) bool { return !isColumnNumber(name) && indexOf(row, name) >= 0 }) {
			return i
		}
		words, sides := slices.ContainsFunc(row, namesWords), slices.ContainsFunc(row, namesSide)
		// The rows above a header are dropped, so they must not look like the rows below it.
		isTable := isWide(rows[i+1:])
		fits := i == 0 && (words || isTable || len(row) == 1) || width > widestAbove && isTable ||
			words && (sides || found == i-1 || max(width, widestAbove) == 1 && found < 0)
		if fits && isHeader(row, rows[i+1:]) {
			found = i
		}
		widestAbove = max(widestAbove, width)
	}
	return found
}

// isWide reports whether most of the first rows have several cells.
func isWide(rows [][]string) bool {
	top := rows[:min(len(rows), sampleSize)]
	wide := slices.DeleteFunc(slices.Clone(top), func(row []string) bool { return len(row) < 2 })
	return 2*len(wide) > len(top)
}

func isHeader(row []string, below [][]string) bool {
	// A category may be called 违禁词 too, but then other rows have such a category.
	recurs := func(at int, named func(string) bool) bool {
		return slices.ContainsFunc(below[:min(len(below), sampleSize)], func(other []string) bool {
			return named(cellAt(other, at)) && !slices.Equal(other, row) && count(other, isFilled) <= count(row, isFilled)
		})
	}
	words, sides := slices.IndexFunc(row, namesWords), 0
	if words < 0 {
		words = slices.IndexFunc(row, namesVaguely)
	}
	for at, cell := range row {
		// Text above a column of numbers is a header, whatever it says.
		headsNumbers := len(row) > 1 && len(below) > 1 && isFilled(cell) &&
			!isFigure(cell) && isFigure(cellAt(below[0], at)) && holdsFigures(below, at)
		if namesSide(cell) && !recurs(at, namesSide) || headsNumbers {
			sides++
		}
	}
	if words < 0 {
		return sides > 0 && count(row, isFilled) > 1 && !slices.ContainsFunc(row, isFigure)
	}
	return !recurs(words, namesWords) && (sides > 0 || words == slices.IndexFunc(row, isFilled))
}

func isFilled(cell string) bool { return cell != "" }

func isColumnNumber(name string) bool {
	_, err := strconv.Atoi(name)
	return err == nil
}

func indexOf(header []string, name string) int {
	return slices.IndexFunc(header, func(cell string) bool { return headerKey(cell) == headerKey(name) })
}
