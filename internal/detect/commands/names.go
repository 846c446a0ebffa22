package commands

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/moderatord/moderatord/internal/detect/lex"
)

// toolKind is what a tool's name says about its arguments.
type toolKind uint8

const (
	otherTool toolKind = iota
	// passiveTool searches, stores or sends text.
	passiveTool
	// runningTool runs something, which need not be a command.
	runningTool
	codeTool
	shellTool
)

type tool struct {
	kind toolKind
	// program is set if the tool is named after one, such as rm.
	program string
}

var (
	shellWords = lex.SetOf(`bash sh zsh shell terminal cmd command commands powershell pwsh ssh console cli subprocess tmux
		stdin pty tty 终端 命令`)
	// A tool with one word of each types into a program that is running.
	typingWords  = lex.SetOf("write send type interact feed")
	typedWords   = lex.SetOf("process proc keys keystrokes input")
	codeWords    = lex.SetOf("python python3 py ipython jupyter node nodejs javascript js typescript ts ruby perl php interpreter repl")
	runningWords = lex.SetOf("run exec execute executor eval spawn launch sandbox 执行 运行")
	passiveWords = lex.SetOf(`search find grep lookup query read get list explain review lint format translate summarize write edit
		create update save append insert replace patch send post reply comment note notes memory remember docs message mail email 搜索 发送`)
	// readOnlyWords make even a shell tool passive. Writing to a shell runs the text.
	readOnlyWords = lex.SetOf("search grep lookup explain review lint docs history 搜索")
)

func classifyTool(name string) tool {
	words := splitName(name)
	t := tool{kind: otherTool}
	switch {
	case readOnlyWords.HasAny(words) && !runningWords.HasAny(words):
		t.kind = passiveTool
	case shellWords.HasAny(words), typingWords.HasAny(words) && typedWords.HasAny(words):
		t.kind = shellTool
	case passiveWords.HasAny(words) && !runningWords.HasAny(words):
		t.kind = passiveTool
	case codeWords.HasAny(words):
		t.kind = codeTool
	case runningWords.HasAny(words) && !passiveWords.HasAny(words):
		t.kind = runningTool
	}
	if programFor(last(words)) != nil && t.kind != shellTool && t.kind != codeTool && last(words) != "exec" {
		t.program = last(words)
	}
	return t
}

// longestName is how much of the end of a name is read.
const longestName = 256

// splitName splits snake_case, camelCase and the like into lower-case words.
// Chinese is not spaced, so every pair of its characters counts as a word.
func splitName(name string) []string {
	var e expansion
	var previous rune
	for _, r := range name[max(0, len(name)-longestName):] {
		switch {
		case unicode.Is(unicode.Han, r):
			e.finish()
			if unicode.Is(unicode.Han, previous) {
				e.fields = append(e.fields, string(previous)+string(r))
			}
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			if unicode.IsUpper(r) && unicode.IsLower(previous) {
				e.finish()
			}
			e.add(string(unicode.ToLower(r)))
		default:
			e.finish()
		}
		previous = r
	}
	return e.finish()
}

// role is what an argument's name says about its value.
type role uint8

const (
	otherRole role = iota
	commandRole
	scriptRole
	codeRole
	argumentsRole
	directoryRole
	languageRole
	inputRole
	// contentRole is text that only a shell or an interpreter would run.
	contentRole
	// commentRole is text that no tool runs.
	commentRole
)

var roles = lex.ByWord(map[role]string{
	commandRole:   "command cmd cmdline commandline exec execute run executable program binary entrypoint shell bash sh powershell 命令 指令",
	scriptRole:    "commands cmds script scripts 脚本",
	codeRole:      "code source snippet cell expression python javascript js 代码",
	argumentsRole: "args arguments argv params parameters flags options 参数",
	directoryRole: "cwd workdir dir directory",
	languageRole:  "language lang runtime interpreter",
	inputRole:     "stdin input",
	contentRole: "query q text content contents body message messages prompt " +
		"question answer topic details feedback data value str string html markdown 内容 查询 问题",
	commentRole: `description explanation reason reasoning justification thought thoughts summary title subject comment note notes
		purpose label pattern regex keyword keywords term terms diff patch output stdout stderr example examples caption 说明 描述 标题`,
})

// roleOf goes by the last word that has a role, except that command_string and
// the like are commands.
func roleOf(key string) role {
	found := otherRole
	for _, word := range splitName(key) {
		r := roles[word]
		runnable := found == commandRole || found == scriptRole || found == codeRole
		if r != otherRole && (!runnable || r != contentRole && r != inputRole) {
			found = r
		}
	}
	return found
}

// language says how a text is to be read.
type language uint8

const (
	notRun language = iota
	// maybeShell is read only if it starts like a command.
	maybeShell
	shellOnly
	codeOnly
	// likelyCode is code or a script, whichever it looks like.
	likelyCode
	// anyLanguage is a script, and also code if it does not parse as one.
	anyLanguage
)

func languageOf(kind toolKind, r role, stated string) language {
	switch {
	case r == commentRole || r == directoryRole || r == languageRole:
		return notRun
	case r == commandRole:
		return anyLanguage
	case kind == passiveTool && r != scriptRole:
		return notRun
	case r == contentRole && kind < runningTool:
		return notRun
	case r == contentRole && kind == runningTool && stated == "":
		return maybeShell
	case shellWords[stated]:
		return shellOnly
	case codeWords[stated] && (r == codeRole || r == scriptRole || kind >= runningTool):
		return codeOnly
	case kind == shellTool:
		return anyLanguage
	case r == scriptRole || r == codeRole || kind >= runningTool:
		return likelyCode
	}
	return maybeShell
}

var (
	codeStart = regexp.MustCompile(
		`^(\s*(#.*)?\n)*\s*((import|from|def|class|const|let|var|async|await)\s|//|/\*|"""|'''|[!%]\S|[\w.]+ = |[\w.]+\([^)])`)
	commandStart   = regexp.MustCompile(`^(#!|\w+=|\S+\s*\(\)\s*\{|[({>$])`)
	commonPrograms = lex.SetOf("git export mkdir touch true apt apt-get npm pip make sleep test for if while")
)

func startsLikeCommand(text string) bool {
	for word := range strings.FieldsSeq(text) {
		word, _, _ = strings.Cut(word, ";")
		word, _, _ = strings.Cut(word, "$")
		// A sentence starts with a capital, and Find or Read is no command.
		name := programName(word)
		known := programFor(name) != nil && (strings.Contains(word, name) || strings.Contains(word, "-"))
		return known || commonPrograms[word] || commandStart.MatchString(strings.TrimSpace(text))
	}
	return false
}

// check reads an outermost text.
func (c *checker) check(text, stdin string, lang language) {
	if lang == codeOnly || lang == likelyCode && codeStart.MatchString(text) {
		c.readCode(text)
	} else if _, whole := c.read(text, stdin); lang != shellOnly && (!whole || codeStart.MatchString(text)) {
		c.readCode(text)
	}
}
