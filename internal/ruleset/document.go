package ruleset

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

	"github.com/moderatord/moderatord/internal/text/yamltext"
)

var yamlError = regexp.MustCompile(`(?s)^yaml: (?:line (\d+): )?(.*)`)

// slips explain a syntax error better than the parser does.
var slips = []struct {
	pattern *regexp.Regexp
	message string
}{
	{regexp.MustCompile("\\A\\s*```"), "the rule set is inside a Markdown code fence; remove the ``` lines"},
	{regexp.MustCompile(`(?m)^[ -]*\w+：`), `a key ends in a full-width "："; type ":" and a space`},
	{regexp.MustCompile(`(?m)^[ -]*\w+:[\x{3000}\x{A0}]`), "a special space follows the key; type a plain one"},
	{regexp.MustCompile(`(?m)^[ \t]*//`), `a comment starts with "#", not "//"`},
	{regexp.MustCompile(`(?m)^ *[\t\x{3000}\x{A0}]\s*[^\s#]`), "the line is indented with a tab or a special space; use plain spaces"},
}

// readDocument returns the root of the one YAML or JSON document in text.
func readDocument(text string) (*yaml.Node, *Problem) {
	if len(text) > MaxSourceBytes {
		return nil, &Problem{
			Message: fmt.Sprintf("the rule set is %d bytes and the limit is %d; move long lists into keywords_file", len(text), MaxSourceBytes),
		}
	}
	text = strings.TrimPrefix(text, "\uFEFF")
	if json.Valid([]byte(text)) {
		text = yamltext.RespellJSON(strings.ReplaceAll(text, "\t", " "), func(r rune) string { return fmt.Sprintf(`\U%08X`, r) })
	}
	decoder := yaml.NewDecoder(strings.NewReader(text))
	var root *yaml.Node
	for {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF) && root == nil:
			return nil, &Problem{Line: 1, Message: `the rule set is empty; it needs a "rules:" list`}
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, syntaxProblem(text, err)
		case isBlank(document.Content[0]):
		case document.Content[0].Kind == yaml.ScalarNode && findSlip(text) != nil:
			return nil, findSlip(text)
		case root != nil:
			return nil, &Problem{Line: document.Line, Message: `a second document starts here; remove the "---", or give each rule set its own file`}
		default:
			root = document.Content[0]
		}
	}
}

func findSlip(text string) *Problem {
	for _, slip := range slips {
		if at := slip.pattern.FindStringIndex(text); at != nil {
			return &Problem{Line: 1 + strings.Count(text[:at[0]], "\n"), Message: slip.message}
		}
	}
	return nil
}

func syntaxProblem(text string, err error) *Problem {
	if slip := findSlip(text); slip != nil {
		return slip
	}
	problem := &Problem{Line: 1, Message: err.Error()}
	if parts := yamlError.FindStringSubmatch(err.Error()); parts != nil {
		if line, err := strconv.Atoi(parts[1]); err == nil {
			problem.Line = line
		}
		problem.Message = parts[2]
	}
	problem.Line = max(problem.Line, lineThatFails(text, err))
	problem.Message = "not valid YAML: " + problem.Message +
		`; check the indentation, and put 'single quotes' around a value with \ [ { * # or ": " in it`
	return problem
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

func isBlank(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.Tag == "!!null" }
