package commands

import (
	"slices"
	"strings"
)

func (c *checker) builtin(in invocation) string {
	names := operands(in.args)
	switch in.name {
	case "eval":
		return c.script(strings.Join(in.args, " "), in.stdin)
	case "source", ".":
		if len(in.args) > 0 {
			return c.script(c.contents(in.args[0], in.stdin), "")
		}
	case "trap", "alias":
		for _, script := range names {
			if in.name == "alias" {
				_, script, _ = strings.Cut(script, "=")
			}
			c.childScript(script, nil, "")
		}
	case "read":
		line, _, _ := strings.Cut(in.stdin, "\n")
		if line == "" || len(names) > 1 {
			line = filtered(line)
		}
		for _, name := range names {
			c.set(name, line)
		}
	case "set":
		if slices.Contains(in.args, "--") {
			c.parameters = names
		}
	case "unset":
		for _, name := range names {
			c.set(name, "")
		}
	default:
		c.changeDir(in.name, last(names))
	}
	return ""
}

func (c *checker) changeDir(command, dir string) {
	const longestPath = 4096
	switch {
	case dir == "" && command == "cd":
		c.dir = homeDir
	case dir == "" || dir == "-":
		c.dir = unknownDir
	default:
		c.dir = c.resolve(dir)
		if len(c.dir) > longestPath {
			c.dir = unknownDir
		}
	}
}
