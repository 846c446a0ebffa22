package commands

import "strings"

// interpreters has each one's options whose value is a program, and the others that take a value.
var interpreters = map[string]struct{ code, valued string }{
	"python": {"-c", "-m -W -X"}, "pypy": {"-c", "-m -W -X"},
	"node": {"-e -p --eval --print", "-r"}, "nodejs": {"-e -p --eval --print", "-r"}, "bun": {"-e --eval", "-r"},
	"perl": {"-e -E", "-m -M -I"}, "ruby": {"-e", "-I -W -X -r"}, "php": {"-r", "-c -d"},
}

func (c *checker) interpreter(in invocation) string {
	known := interpreters[in.name]
	o := optionSyntax{valued: known.code + " " + known.valued, leading: true}.parse(in.args)
	code, inline := o.value(strings.Fields(known.code)...)
	switch {
	case inline:
		c.code(code)
		c.reportIf(filtered(in.stdin) == downloaded && runsInput.MatchString(code), downloadRun)
	case o.has("-m", "--version"):
	case len(o.operands) > 0:
		c.code(c.contents(o.operands[0], in.stdin))
	default:
		c.code(in.stdin)
	}
	return filtered(in.stdin)
}

func (c *checker) awk(in invocation) string {
	if given := (optionSyntax{valued: "-F -v -f"}).parse(in.args).operands; len(given) > 0 {
		c.code(given[0])
	}
	return filtered(in.stdin)
}
