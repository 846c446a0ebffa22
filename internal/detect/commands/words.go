package commands

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// pipeToScript starts the name of a >(...) file, and is followed by its script.
const pipeToScript = "\uE005"

// maxBraces bounds the braces in one word, which take quadratic time to split.
const maxBraces = 64

// expansion builds the fields of a word. The expand package would do this, but
// cannot be charged for its work, and has no value that is unknown.
type expansion struct {
	fields  []string
	current strings.Builder
	started bool
	split   bool
}

func (e *expansion) add(text string) {
	e.current.WriteString(text)
	e.started = true
}

func (e *expansion) finish() []string {
	if e.started {
		e.fields = append(e.fields, e.current.String())
	}
	e.current.Reset()
	e.started = false
	return e.fields
}

// addValues adds the result of a substitution, which is split unless quoted.
func (e *expansion) addValues(values []string, quoted bool, separators string) {
	for i, value := range values {
		if i > 0 {
			e.finish()
		}
		if quoted || !e.split {
			e.add(value)
			continue
		}
		for _, r := range value {
			if strings.ContainsRune(separators, r) {
				e.finish()
			} else {
				e.add(string(r))
			}
		}
	}
}

// fields expands the words of a command.
func (c *checker) fields(words []*syntax.Word) []string {
	e := expansion{split: true, fields: make([]string, 0, len(words))}
	for _, word := range words {
		for _, alternative := range c.braces(word) {
			c.expandParts(&e, alternative.Parts, false)
			e.finish()
		}
	}
	return e.fields
}

// text expands a word that is not split, such as the value of an assignment.
func (c *checker) text(word *syntax.Word) string {
	if word == nil {
		return ""
	}
	var e expansion
	c.expandParts(&e, word.Parts, false)
	return strings.Join(e.finish(), " ")
}

func (c *checker) braces(word *syntax.Word) []*syntax.Word {
	count := 0
	for _, part := range word.Parts {
		if literal, ok := part.(*syntax.Lit); ok {
			count += strings.Count(literal.Value, "{")
		}
	}
	if count == 0 {
		return []*syntax.Word{word}
	}
	if count > maxBraces {
		c.giveUp()
	}
	if !c.spend(count * int(word.End().Offset()-word.Pos().Offset())) {
		return nil
	}
	split := &syntax.Word{Parts: word.Parts}
	syntax.SplitBraces(split)
	shortenSequences(split)
	var words []*syntax.Word
	for alternative, err := range expand.BracesSeq(nil, split) {
		if err != nil {
			c.giveUp()
		}
		if err != nil || !c.spend(stepWork+count*len(alternative.Parts)) {
			return nil
		}
		words = append(words, alternative)
	}
	return words
}

// shortenSequences lets the first of {1..99999} stand for all.
func shortenSequences(word *syntax.Word) {
	for _, part := range word.Parts {
		if braces, ok := part.(*syntax.BraceExp); ok {
			if braces.Sequence {
				braces.Sequence, braces.Elems = false, braces.Elems[:1]
			}
			for _, element := range braces.Elems {
				shortenSequences(element)
			}
		}
	}
}

func (c *checker) expandParts(e *expansion, parts []syntax.WordPart, quoted bool) {
	if !c.enter() {
		return
	}
	defer c.leave()
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			if text := part.Value; text != "" && c.spend(len(text)) {
				if !quoted && !e.started {
					text = expandTilde(text)
				}
				e.add(unquote(text, quoted))
			}
		case *syntax.SglQuoted:
			if !c.spend(len(part.Value) + 1) {
				return
			}
			if part.Dollar {
				e.add(decodeEscapes(part.Value))
			} else {
				e.add(part.Value)
			}
		case *syntax.DblQuoted:
			e.add("")
			c.expandParts(e, part.Parts, true)
		case *syntax.ParamExp:
			e.addValues(c.parameter(part), quoted, c.separators())
		case *syntax.CmdSubst:
			e.addValues([]string{strings.TrimRight(c.capture(part.Stmts), "\n")}, quoted, c.separators())
		case *syntax.ProcSubst:
			e.add(c.processFile(part))
		case *syntax.ExtGlob:
			if part.Op == syntax.GlobExcept {
				e.add("*")
			} else {
				e.add(unknown)
			}
		default:
			c.inside(part, "")
			e.add(unknown)
		}
	}
}

func (c *checker) separators() string {
	const longest = 16
	if set := c.variables["IFS"]; len(set) == 1 && len(set[0]) <= longest {
		return set[0] + " \t\n"
	}
	return " \t\n"
}

func (c *checker) capture(statements []*syntax.Stmt) string {
	nested := c.nested
	c.nested = true
	output := c.subshell(func() string { return c.statements(statements, "") })
	c.nested = nested
	return output
}

// processFile returns the name of the file that stands for <(...) or >(...).
func (c *checker) processFile(part *syntax.ProcSubst) string {
	output := c.capture(part.Stmts)
	if source := c.sourceOf(part); part.Op == syntax.CmdOut && c.spend(len(source)) {
		return pipeToScript + strings.TrimSuffix(strings.TrimPrefix(source, ">("), ")")
	}
	name := "/dev/fd/6" + strconv.Itoa(len(c.files))
	put(&c.files, name, output)
	return name
}

func expandTilde(word string) string {
	if !strings.HasPrefix(word, "~") {
		return word
	}
	user, _, _ := strings.Cut(word[1:], "/")
	if first := []rune(user + "a")[0]; !unicode.IsLetter(first) {
		return word
	}
	return homeDir + word[1+len(user):]
}

// unquote drops the backslashes that the shell would.
func unquote(text string, inQuotes bool) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	plain := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (!inQuotes || slices.Contains([]byte("$`\"\\"), text[i+1])) {
			i++
		}
		plain = append(plain, text[i])
	}
	return string(plain)
}

// decodeEscapes reads the escapes of $'...' and echo -e.
func decodeEscapes(text string) string {
	decoded, _, err := expand.Format(&expand.Config{}, text, nil)
	if err != nil {
		return text
	}
	return decoded
}
