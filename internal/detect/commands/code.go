package commands

import (
	"regexp"
	"slices"
	"strings"

	"github.com/moderatord/moderatord/internal/detect/lex"
)

var (
	shellCalls = lex.SetOf(`system popen Popen run call check_call check_output getoutput getstatusoutput create_subprocess_shell
		create_subprocess_exec exec execSync execFile execFileSync spawn spawnSync execa execAsync exec_command shell_exec passthru Command $`)
	deleteCalls = lex.SetOf("rmtree remove_tree rm rmSync rmdir rmdirSync removeSync emptyDirSync rimraf rimrafSync rm_rf rm_r RemoveAll")
	fetchCalls  = lex.SetOf("urlopen requests httpx fetch axios")
	homeNames   = lex.SetOf("home homedir HOME USERPROFILE")

	runsInput      = regexp.MustCompile(`\b(exec|eval)\s*\(\s*(sys\.stdin|input\(|<STDIN>|(require\(.fs.\)|fs)\.readFileSync\(0)`)
	endlessForking = regexp.MustCompile(`^(while\W+(True|true|1)\W+(os\.)?fork\b|fork\W+while\W+fork\b)`)
)

// codeReader looks for calls that reach the shell or the file system. It knows
// no grammar: only literals, and names that were assigned from them.
type codeReader struct {
	*checker
	tokens []token
	names  map[string][]string
}

// code checks a program that a script runs.
func (c *checker) code(text string) {
	nested := c.nested
	c.nested = true
	c.readCode(text)
	c.nested = nested
}

func (c *checker) readCode(text string) {
	if c.runsUntrusted(strings.TrimSpace(text)) || !c.spend(len(text)) || !c.enter() {
		return
	}
	defer c.leave()
	r := codeReader{checker: c, tokens: tokenize(text)}
	var connects, attachesShell bool
	for i, t := range r.tokens {
		if c.exhausted() {
			return
		}
		if !c.nested {
			c.at = t.span
		}
		switch {
		case t.is("!%") && (i == 0 || r.tokens[i-1].is("\n")):
			r.notebookEscape(text[t.start:])
		case t.kind == stringToken:
			attachesShell = attachesShell || interactiveShell.MatchString(t.text)
		case t.kind == nameToken:
			const lookAhead = 48
			c.reportIf((t.text == "while" || t.text == "fork") &&
				endlessForking.MatchString(text[t.start:min(t.start+lookAhead, len(text))]), forkBomb)
			connects = connects || socketNames[t.text]
			r.name(i)
		}
	}
	if !c.nested {
		c.at = span{0, len(text)}
	}
	c.reportIf(connects && attachesShell && slices.ContainsFunc(r.tokens, func(t token) bool { return redirectNames[t.text] }), reverseShell)
}

var (
	socketNames      = lex.SetOf("socket Socket fsockopen TCPSocket createConnection create_connection net")
	redirectNames    = lex.SetOf("dup2 fileno pipe STDIN fsockopen TCPSocket")
	interactiveShell = regexp.MustCompile(`^(/usr)?(/bin/)?(ba|z)?sh( -i.*)?$|^cmd(\.exe)?$`)
)

// notebookEscape checks a notebook's !command line or %%bash cell.
func (r *codeReader) notebookEscape(rest string) {
	line, cell, _ := strings.Cut(rest, "\n")
	magic, command, _ := strings.Cut(line, " ")
	switch {
	case listed("%%bash %%sh %%shell", strings.TrimSpace(magic)):
		r.script(cell, "")
	case listed("%sx %system", magic):
		r.script(command, "")
	default:
		r.script(line[1:], "")
	}
}

func (r *codeReader) at(i int) token {
	if i < 0 || i >= len(r.tokens) {
		return token{text: "\n"}
	}
	return r.tokens[i]
}

// name checks the assignment or the call that starts with a name.
func (r *codeReader) name(i int) {
	name, next := r.tokens[i].text, r.at(i+1)
	switch {
	case next.is("=") && !r.at(i+2).is("=>") && !r.at(i-1).is("(,"):
		values, _ := r.values(i + 2)
		put(&r.names, name, values)
	case next.kind == stringToken && shellCalls[name]:
		r.script(r.interpolate(next.text), "")
	case !next.is("("):
	case shellCalls[name] || name == "eval" || deleteCalls[name] || name == "chdir":
		first := i + 2
		if r.at(first + 1).is("=") {
			first += 2 // The first argument is given by keyword.
		}
		values, end := r.values(first)
		if !r.nested {
			r.checker.at.end = r.tokens[min(end, len(r.tokens)-1)].end
		}
		if len(values) > 0 {
			r.callWith(name, values)
		}
	}
}

func (r *codeReader) callWith(name string, values []string) {
	switch {
	case name == "chdir":
		r.changeDir(name, expandTilde(values[0]))
	case deleteCalls[name]:
		r.delete(expandTilde(values[0]), true)
	case name == "eval":
		r.code(values[0])
	default:
		r.childScript(values[0]+" "+joinArguments(values[1:]), nil, "")
		if name == "exec" {
			r.code(values[0])
		}
	}
}

// values evaluates the arguments or the list that starts at token i, as far as
// the first keyword argument or object, and returns where it stopped.
func (r *codeReader) values(i int) (values []string, end int) {
	var e expansion
	parentheses, brackets := 0, 0
	for ; i < len(r.tokens) && r.spend(2); i++ {
		switch t := r.tokens[i]; {
		case t.kind == stringToken && t.text == "HOME":
			e.add(homeDir)
		case t.kind == stringToken:
			e.add(r.interpolate(t.text))
		case t.kind == nameToken && r.at(i+1).is("="), t.is("{};"):
			return e.finish(), i - 1
		case t.kind == nameToken && (t.text == "require" || t.text == "__import__"):
			i += 3 // The brackets and the module's name.
		case t.kind == nameToken:
			r.addName(&e, i)
		case t.is("("):
			parentheses++
		case t.is("["):
			brackets++
		case t.is("]"):
			brackets--
		case t.is(")"):
			parentheses--
			if parentheses < 0 {
				return e.finish(), i
			}
		case t.is("/"), t.is(",") && parentheses > 0 && brackets == 0:
			// Inside another call, such as os.path.join, a comma joins a path.
			e.add("/")
		case t.is(","):
			e.finish()
		case t.is("\n") && parentheses+brackets <= 0 && !r.at(i-1).is("(,+\n"):
			return e.finish(), i - 1
		}
	}
	return e.finish(), i
}

// pathCalls hand their argument on, as far as a command or a path goes.
var pathCalls = lex.SetOf(
	"Path PurePath str join resolve expanduser expandvars abspath realpath normpath split getenv get quote strip decode read")

func (r *codeReader) addName(e *expansion, i int) {
	name, next, isMember := r.tokens[i].text, r.at(i+1), r.at(i-1).is(".")
	values, known := r.names[name]
	switch {
	case fetchCalls[name] && next.is("(."):
		e.add(downloaded)
	case known && !isMember:
		for _, value := range values {
			r.spend(len(value) + 1)
		}
		e.addValues(values, true, "")
	case homeNames[name] && (isMember || next.is("(")):
		e.add(homeDir)
	case next.is(".") || name == "environ" || name == "await" || pathCalls[name] && next.is("("):
	default:
		e.add(unknown)
	}
}

func (r *codeReader) interpolate(text string) string {
	pieces := strings.Split(text, interpolated)
	for i := 1; i < len(pieces); i += 2 {
		if values, known := r.names[pieces[i]]; known && len(values) == 1 && r.spend(len(values[0])) {
			pieces[i] = values[0]
		} else {
			pieces[i] = unknown
		}
	}
	r.spend(len(text))
	return strings.Join(pieces, "")
}
