// Package yamlread reads the YAML documents that people write by hand: rule
// sets and the config file. It reports every mistake with its line and remedy,
// and keeps values as they were typed, so that 007 and no stay text.
package yamlread

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"sort"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/text/yamltext"
)

var (
	invalidYAML = i18n.Define("INVALID_YAML",
		`not valid YAML: {detail}; check the indentation, and put 'single quotes' around a value with \ [ { * # or ": " in it`,
		`YAML 格式有误（{detail}）。请检查缩进；含有 \ [ { * # 或“: ”的值要加英文单引号。`)
	secondDocument = i18n.Define("SECOND_DOCUMENT",
		`a second document starts here; remove the "---", or give each {kind} its own file`, "这里开始了第二份文档，请删除 ---。")
	tooManyValues = i18n.Define("TOO_MANY_VALUES",
		"the {kind} has more than {limit} entries in all; split it", "条目总数超过了 {limit}，请拆分。")
)

// typos explain a syntax error better than the parser does.
var typos = []struct {
	pattern *regexp.Regexp
	message i18n.Template
}{
	{regexp.MustCompile("\\A\\s*```"), i18n.Define("CODE_FENCE",
		"the {kind} is inside a Markdown code fence; remove the ``` lines", "内容被包在 Markdown 代码块里，请删除 ``` 所在的行。")},
	{regexp.MustCompile(`(?m)^[ -]*\w+：`), i18n.Define("FULL_WIDTH_COLON",
		`a key ends in a full-width "："; type ":" and a space`, "键的后面是中文冒号“：”，请改为英文冒号加一个空格。")},
	{regexp.MustCompile(`(?m)^[ -]*\w+:[\x{3000}\x{A0}]`), i18n.Define("SPECIAL_SPACE",
		"a special space follows the key; type a plain one", "键的后面是全角或特殊空格，请改为普通空格。")},
	{regexp.MustCompile(`(?m)^[ \t]*//`), i18n.Define("SLASH_COMMENT",
		`a comment starts with "#", not "//"`, "注释要以 # 开头，不能用 //。")},
	{regexp.MustCompile(`(?m)^ *[\t\x{3000}\x{A0}]\s*[^\s#]`), i18n.Define("BAD_INDENTATION",
		"the line is indented with a tab or a special space; use plain spaces", "这一行用制表符或全角空格缩进，请改为普通空格。")},
}

// Reader reads one document.
type Reader struct {
	// Kind is what messages call the document, such as "rule set".
	Kind string
	// Report receives each problem.
	Report func(line int, message i18n.Text)
	// MaxValues bounds the values read, which aliases can multiply.
	MaxValues int
	// Secret keeps values out of messages, for a file in which any could be a credential.
	Secret bool

	problems, values int
}

// Problem reports a mistake.
func (r *Reader) Problem(line int, message i18n.Text) {
	r.problems++
	r.Report(line, message)
}

// ProblemCount lets a caller tell whether reading some part reported a problem.
func (r *Reader) ProblemCount() int { return r.problems }

// CountValues counts n more values, and reports whether they are within MaxValues.
func (r *Reader) CountValues(line, n int) bool {
	if r.values <= r.MaxValues && r.values+n > r.MaxValues {
		r.Problem(line, tooManyValues.With(r.Kind, r.MaxValues))
	}
	r.values += n
	return !r.OverLimit()
}

// OverLimit reports whether MaxValues has been passed.
func (r *Reader) OverLimit() bool { return r.values > r.MaxValues }

// AsYAML respells what JSON allows and the YAML parser does not. YAML stays as it is.
func AsYAML(text string) string {
	text = strings.TrimPrefix(text, "\uFEFF")
	if !json.Valid([]byte(text)) {
		return text
	}
	return yamltext.RespellJSON(strings.ReplaceAll(text, "\t", " "), func(r rune) string { return fmt.Sprintf(`\U%08X`, r) })
}

// Document returns the root of the one YAML or JSON document in text. It is nil
// if there is none, or after a problem.
func (r *Reader) Document(text string) (root *yaml.Node) {
	text = AsYAML(text)
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		switch {
		case errors.Is(err, io.EOF):
			return root
		case err != nil:
			r.Problem(r.explainSyntax(text, err))
			return nil
		case IsBlank(document.Content[0]):
			continue
		}
		// With a typo for its only colon, a document is valid YAML: one long text.
		if document.Content[0].Kind == yaml.ScalarNode {
			if line, message := r.findTypo(text); line > 0 {
				r.Problem(line, message)
				return nil
			}
		}
		if root != nil {
			r.Problem(document.Line, secondDocument.With(r.Kind))
			return nil
		}
		root = document.Content[0]
	}
}

// findTypo returns line 0 if there is none.
func (r *Reader) findTypo(text string) (line int, message i18n.Text) {
	for _, typo := range typos {
		if at := typo.pattern.FindStringIndex(text); at != nil {
			return 1 + strings.Count(text[:at[0]], "\n"), typo.message.With(r.Kind)
		}
	}
	return 0, message
}

var yamlError = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)

func (r *Reader) explainSyntax(text string, err error) (line int, message i18n.Text) {
	if line, message := r.findTypo(text); line > 0 {
		return line, message
	}
	parts := yamlError.FindStringSubmatch(err.Error())
	line, _ = strconv.Atoi(parts[1]) // 0 if the error names none
	return max(1, line, lineThatFails(text, err)), invalidYAML.With(parts[2])
}

// lineThatFails returns the line at which text begins to give err. The parser
// itself names the line before the enclosing block, however long that block is.
func lineThatFails(text string, err error) int {
	const longestSearched = 512 << 10 // each try parses the text again
	if len(text) > longestSearched {
		return 0
	}
	lines := strings.SplitAfter(text, "\n")
	count := sort.Search(len(lines), func(n int) bool {
		failure := yaml.Unmarshal([]byte(strings.Join(lines[:n+1], "")), new(yaml.Node))
		return failure != nil && failure.Error() == err.Error()
	})
	if count == len(lines) {
		return 0
	}
	return count + 1
}

// IsBlank reports whether a value is absent or null.
func IsBlank(node *yaml.Node) bool {
	return node == nil || node.Kind == yaml.ScalarNode && node.Tag == "!!null"
}
