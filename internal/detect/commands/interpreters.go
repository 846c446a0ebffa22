package commands

import "strings"

// A dialect has an interpreter's options whose value is a program, and the others that take a value.
type dialect struct{ code, valued string }

var (
	python = dialect{"-c", "-m -W -X"}
	// Node's -p takes no value, and makes a program of the first operand.
	node = dialect{"-e --eval", "-r -C --require --import --loader --input-type --env-file --conditions"}
)

var interpreters = map[string]dialect{
	"python": python, "pypy": python, "node": node, "nodejs": node, "bun": node,
	"perl": {"-e -E", "-m -M -I"}, "php": {"-r", "-c -d"},
	// Ruby's -W stands alone, or has a category after a colon, as in -W:no-deprecated.
	"ruby": {"-e", "-I -X -C -E -r -:"},
}

func (c *checker) interpreter(in invocation) string {
	known := interpreters[in.name]
	o := optionSyntax{valued: known.code + " " + known.valued, leading: true}.parse(in.args)
	lines := o.values(strings.Fields(known.code)...)
	if known == node && o.has("-p", "--print") && len(o.operands) > 0 {
		lines = append(lines, o.operands[0])
	}
	switch code := strings.Join(lines, "\n"); {
	case lines != nil:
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
