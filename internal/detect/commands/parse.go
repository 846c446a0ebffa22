package commands

import (
	"errors"
	"runtime"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"github.com/moderatord/moderatord/internal/detect/lex"
)

// maxFrames is far more than the parser needs for maxDepth levels.
const maxFrames = 4000

var errTooDeep = errors.New("the script is nested too deeply")

// shallowReader stops a parser that recurses too far. The parser has no limit
// of its own, but asks for more input every kilobyte, from wherever it stands.
type shallowReader struct{ *strings.Reader }

func (r shallowReader) Read(p []byte) (int, error) {
	var frame [1]uintptr
	if r.Len() > 0 && int64(r.Len()) < r.Size() && runtime.Callers(maxFrames, frame[:]) > 0 {
		return 0, errTooDeep
	}
	return r.Reader.Read(p)
}

var parsers = sync.Pool{New: func() any { return syntax.NewParser() }}

// parse returns the statements that come before the first error.
func (c *checker) parse(script string) (statements []*syntax.Stmt, whole bool) {
	if !c.spend(len(script) + stepWork) {
		return nil, true
	}
	parser := parsers.Get().(*syntax.Parser)
	defer parsers.Put(parser)
	whole = true
	for statement, err := range parser.StmtsSeq(shallowReader{strings.NewReader(script)}) {
		if errors.Is(err, errTooDeep) {
			c.giveUp()
		}
		whole = whole && err == nil
		if whole {
			statements = append(statements, statement)
		}
	}
	return statements, whole
}

// script checks an inner script, and returns what it prints.
func (c *checker) script(text, stdin string) string {
	if !c.enter() {
		return unknown
	}
	defer c.leave()
	source, nested := c.source, c.nested
	c.nested = true
	output, _ := c.read(text, stdin)
	c.source, c.nested = source, nested
	return output
}

// logicalLine returns the first line, and those that PowerShell joins to it after a backtick or a pipe.
func logicalLine(text string) string {
	end := 0
	for line := range strings.Lines(text) {
		end += len(line)
		if !lex.HasAnySuffix(strings.TrimRight(line, " \r\n"), " `", "|") {
			break
		}
	}
	return text[:end]
}

// read checks a script. What does not parse may still run, in part or in
// another shell, so it is read line by line and failing that word by word.
func (c *checker) read(text, stdin string) (output string, whole bool) {
	c.source = text
	statements, whole := c.parse(text)
	output = c.statements(statements, stdin)
	if whole {
		return output, true
	}
	from := 0
	if len(statements) > 0 {
		from = min(int(statements[len(statements)-1].End().Offset()), len(text))
	}
	nested := c.nested
	c.nested = true
	for from < len(text) {
		line := logicalLine(text[from:])
		if !nested {
			c.at = span{from, from + len(strings.TrimRight(line, "\n"))}
		}
		from += len(line)
		c.source = line
		if statements, ok := c.parse(line); ok {
			c.statements(statements, stdin)
		} else {
			c.looseCommands(line, "")
		}
	}
	c.nested = nested
	return unknown, false
}
