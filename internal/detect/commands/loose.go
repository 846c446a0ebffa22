package commands

import (
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/moderatord/moderatord/internal/detect/lex"
)

// looseCommand is a command found without a grammar.
type looseCommand struct {
	words []string
	// joined says that a pipe or a bracket ties it to the command before.
	joined bool
}

// splitLoosely splits a line at the operators that all shells share. A
// backslash is a plain character, as on Windows.
func splitLoosely(line string) []looseCommand {
	commands := []looseCommand{{}}
	var e expansion
	inVariable := false
	endCommand := func(joined bool) {
		commands[len(commands)-1].words = e.finish()
		commands, e = append(commands, looseCommand{joined: joined}), expansion{}
	}
	for i := 0; i < len(line); i++ {
		switch b := line[i]; b {
		case '"', '\'':
			if quoted, _, closed := strings.Cut(line[i+1:], line[i:i+1]); closed {
				e.add(quoted)
				i += len(quoted) + 1
			}
		case ' ', '\t', '\r', ',':
			e.finish()
		case '>':
			e.finish()
			e.add(">")
			e.finish()
		case '\n':
			// A line that ends with a pipe goes on in the next.
			if !strings.HasSuffix(strings.TrimRight(line[:i], " \t\r"), "|") {
				endCommand(false)
			}
		case ';', '&':
			endCommand(false)
		case '|', '(', ')', '`':
			endCommand(true)
		case '{', '}':
			if inVariable || b == '{' && i > 0 && line[i-1] == '$' {
				inVariable = b == '{'
				e.add(line[i : i+1])
			} else {
				endCommand(false)
			}
		case '^': // The escape character of cmd.
		case '#':
			if !e.started {
				comment, _, _ := strings.Cut(line[i:], "\n")
				i += len(comment) - 1
				continue
			}
			fallthrough
		default:
			e.add(line[i : i+1])
		}
	}
	endCommand(false)
	return commands
}

var (
	keywords         = lex.SetOf("if then elif else while until do ! time call start")
	powerShellSource = regexp.MustCompile(`(?i)^(iwr|irm|curl|wget|invoke-webrequest|invoke-restmethod)$|\.download(string|data)$`)
)

// looseCommands checks a line that is not for the shell parser.
func (c *checker) looseCommands(line, stdin string) (output string) {
	if !c.spend(len(line)) || c.exceptions.excusesText(strings.TrimSpace(line)) {
		return unknown
	}
	var evaluates, downloads, evaluatesAnywhere, connects bool
	output = stdin
	powerShell := powerShellPipe.MatchString(line)
	for i, command := range splitLoosely(asCmdlets(line)) {
		if !command.joined && i > 0 {
			evaluates, downloads, stdin = false, false, ""
		}
		if words := command.words; len(words) >= 2 && strings.HasPrefix(words[0], "$") && strings.EqualFold(words[1], "in") {
			// PowerShell's foreach ($file in Get-ChildItem)
			c.setItem(words[0][1:], c.run(c.looseArguments(words[2:]), ""))
			continue
		}
		argv := c.looseArguments(command.words)
		if len(argv) == 0 {
			continue
		}
		if powerShell && !slices.ContainsFunc(argv, func(word string) bool { return !windowsDrive.MatchString(word) }) {
			stdin = strings.Join(argv, "\n") // paths by themselves are what a pipeline starts with
			continue
		}
		name := programName(argv[0])
		evaluates = evaluates || name == "iex" || name == "invoke-expression"
		downloads = downloads || powerShellSource.MatchString(argv[0])
		c.reportIf(evaluates && downloads, downloadRun)
		evaluatesAnywhere = evaluatesAnywhere || evaluates
		connects = connects || strings.HasSuffix(strings.ToLower(last(argv)), "sockets.tcpclient")
		c.reportIf(connects && evaluatesAnywhere, reverseShell)
		if name == "rm" {
			c.run(append([]string{"remove-item"}, argv[1:]...), stdin)
		}
		if name == "ls" && powerShell {
			argv[0] = "get-childitem"
		}
		output = c.run(argv, stdin)
		stdin = output
	}
	return output
}

// looseArguments expands variables, and takes out keywords, assignments and
// redirections.
func (c *checker) looseArguments(words []string) []string {
	var argv []string
	for i, word := range words {
		word = os.Expand(expandWindowsPath(expandTilde(word)), func(name string) string { return strings.Join(c.lookUp(name), " ") })
		name, value, assigns := strings.Cut(word, "=")
		switch {
		case i > 0 && words[i-1] == ">":
			c.overwrite(word)
		case word == ">" || len(argv) == 0 && keywords[word]:
		case len(argv) == 0 && assigns:
			c.set(name, value)
		default:
			argv = append(argv, word)
		}
	}
	return argv
}
