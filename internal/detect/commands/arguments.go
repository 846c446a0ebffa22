package commands

import (
	"regexp"
	"strings"

	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/text/jsondoc"
)

// argument is a string, or an array of them, under one key.
type argument struct {
	first *jsondoc.Value
	// words is nil for a single string.
	words []string
	role  role
	// object is the one that has the key.
	object *jsondoc.Container
}

// context is what the other members of an object say about its command.
type context struct {
	arguments            []string
	dir, language, stdin string
	hasCommand           bool
}

func gather(doc *jsondoc.Document) ([]argument, map[*jsondoc.Container]context) {
	var arguments []argument
	var arrays map[*jsondoc.Container]int
	for i := range doc.Values {
		v := &doc.Values[i]
		inArray := v.Parent != nil && v.Parent.IsArray
		if v.IsKey || v.Kind != jsondoc.String && !inArray {
			continue
		}
		if index, ok := arrays[v.Parent]; ok {
			arguments[index].words = append(arguments[index].words, v.Text)
			continue
		}
		if v.Kind != jsondoc.String {
			continue
		}
		a := argument{first: v, role: roleOf(v.Key), object: v.Parent}
		if inArray {
			a.words, a.object = []string{v.Text}, v.Parent.Parent
			put(&arrays, v.Parent, len(arguments))
		}
		arguments = append(arguments, a)
	}
	contexts := map[*jsondoc.Container]context{}
	for _, a := range arguments {
		around := contexts[a.object]
		switch a.role {
		case commandRole:
			around.hasCommand = true
		case argumentsRole:
			around.arguments = append(around.arguments, a.commandLine())
		case directoryRole:
			around.dir = a.first.Text
		case languageRole:
			around.language = strings.ToLower(a.first.Text)
		case inputRole:
			around.stdin = a.first.Text
		default:
			continue
		}
		contexts[a.object] = around
	}
	return arguments, contexts
}

func (a argument) commandLine() string {
	if a.words == nil {
		return a.first.Text
	}
	return joinArguments(a.words)
}

// plainWord needs no quotes. Tools often join an array and hand it to a shell,
// so operators, globs and variables keep their meaning.
var plainWord = regexp.MustCompile(`^([\w./~*?=:,@%+$-]+|\$\{\w+\}[\w/*]*|\|\|?|&&|;|>>?)$`)

func joinArguments(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = word
		if !plainWord.MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

// readings returns the scripts that a tool may make of an argument.
func (a argument) readings(t tool, around context) []string {
	line := a.commandLine()
	scripts := []string{line}
	switch {
	case a.role == argumentsRole && around.hasCommand:
		return nil
	case a.role == argumentsRole && t.program != "" && t.kind == passiveTool:
		return []string{t.program + " " + line}
	case a.role == argumentsRole && t.program != "":
		scripts = append(scripts, t.program+" "+line)
	case a.role == argumentsRole && t.kind == shellTool && strings.HasPrefix(line, "-"):
		scripts = append(scripts, "sh "+line)
	case a.role == commandRole && around.arguments != nil:
		scripts[0] += " " + strings.Join(around.arguments, " ")
	}
	if a.words != nil && (a.role == scriptRole || a.role == codeRole || !isArgumentVector(a.words)) {
		scripts = append(scripts, strings.Join(a.words, "\n"))
	}
	return scripts
}

// isArgumentVector tells ["echo", "a b"] from a list of command lines.
func isArgumentVector(words []string) bool {
	return len(words) > 1 && !strings.ContainsAny(words[0], " \t\n")
}

func findInDocument(t tool, doc *jsondoc.Document, work *budget) []detect.Hit {
	var hits []detect.Hit
	arguments, contexts := gather(doc)
	for _, a := range arguments {
		if work.exhausted() {
			break
		}
		around := contexts[a.object]
		lang := languageOf(t.kind, a.role, around.language)
		if a.role == argumentsRole && t.program != "" {
			lang = shellOnly
		}
		if lang == notRun || a.role == inputRole && around.hasCommand {
			continue
		}
		c := newChecker(work, len(a.first.Text))
		c.checkArgument(t, a, around, lang)
		for _, hit := range c.hits {
			if hit.Label != tooComplex && a.words == nil && around.arguments == nil && c.exceptions.excusesText(a.first.Text[hit.Start:hit.End]) {
				continue
			}
			hit.Start, hit.End = a.first.RawSpan(hit.Start, hit.End)
			hits = append(hits, hit)
		}
	}
	return hits
}

func (c *checker) checkArgument(t tool, a argument, around context, lang language) {
	text := a.first.Text
	if strings.HasPrefix(text, "{") && a.words == nil {
		// Gateways pass another tool's arguments as a string.
		if inner, err := jsondoc.Parse(text); err == nil && c.spend(len(text)) && c.enter() {
			defer c.leave()
			for _, hit := range findInDocument(t, inner, c.budget) {
				c.report(hit.Label)
			}
			return
		}
	}
	for _, script := range a.readings(t, around) {
		if lang == maybeShell && !startsLikeCommand(script) {
			continue
		}
		// A script put together from several strings is reported at the first.
		c.nested, c.at, c.dir = script != text, span{0, len(text)}, unknownDir
		if around.dir != "" {
			c.changeDir("cd", expandTilde(around.dir))
		}
		if t.kind == shellTool {
			script = asTyped(script)
		}
		c.check(script, around.stdin, lang)
	}
}
