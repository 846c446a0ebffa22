package commands

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// flow says how the current statement is reached from its function's start.
type flow struct{ forked, conditional bool }

type function struct {
	body    *syntax.Stmt
	source  string
	running bool
}

// statements checks a list, and returns what it prints.
func (c *checker) statements(list []*syntax.Stmt, stdin string) string {
	var output strings.Builder
	for _, s := range list {
		output.WriteString(c.statement(s, stdin))
	}
	return output.String()
}

func (c *checker) statement(s *syntax.Stmt, stdin string) string {
	if s == nil || !c.enter() {
		return ""
	}
	defer c.leave()
	if c.exceptions.excusesText(c.sourceOf(s)) {
		return unknown
	}
	at, nested, outerFlow := c.at, c.nested, c.flow
	defer func() { c.at, c.nested, c.flow = at, nested, outerFlow }()
	if !c.nested {
		c.at = c.spanOf(s)
	}
	c.flow.forked = c.flow.forked || s.Background
	stdin, file := c.redirect(s.Redirs, stdin)
	output := c.command(s.Cmd, stdin)
	if file.name != "" {
		c.write(file.name, output, file.appends)
		return ""
	}
	if !c.spend(len(output)) {
		return ""
	}
	return output
}

func (c *checker) spanOf(node syntax.Node) span {
	end := min(int(node.End().Offset()), len(c.source))
	return span{min(int(node.Pos().Offset()), end), end}
}

func (c *checker) sourceOf(node syntax.Node) string {
	place := c.spanOf(node)
	return c.source[place.start:place.end]
}

func (c *checker) command(command syntax.Command, stdin string) string {
	switch node := command.(type) {
	case nil:
		return stdin
	case *syntax.CallExpr:
		return c.call(node, stdin)
	case *syntax.BinaryCmd:
		return c.chain(node, stdin)
	case *syntax.Block:
		return c.statements(node.Stmts, stdin)
	case *syntax.Subshell:
		return c.subshell(func() string { return c.statements(node.Stmts, stdin) })
	case *syntax.TimeClause:
		return c.statement(node.Stmt, stdin)
	case *syntax.DeclClause:
		c.assign(node.Args)
	case *syntax.FuncDecl:
		c.declare(node)
	case *syntax.ForClause:
		c.loop(node, stdin)
	case *syntax.IfClause:
		c.flow.conditional = true
		for ; node != nil; node = node.Else {
			c.statements(node.Cond, stdin)
			c.statements(node.Then, stdin)
		}
	default:
		c.flow.conditional = true
		c.inside(node, stdin)
	}
	return ""
}

// inside checks the statements and words within a node that needs no more care.
func (c *checker) inside(root syntax.Node, stdin string) {
	syntax.Walk(root, func(node syntax.Node) bool {
		switch node := node.(type) {
		case nil:
			c.leave()
		case *syntax.Stmt:
			c.statement(node, stdin)
		case *syntax.Word:
			c.text(node)
		default:
			return c.enter()
		}
		return false
	})
}

func isPipe(node *syntax.BinaryCmd) bool { return node.Op == syntax.Pipe || node.Op == syntax.PipeAll }

// chain checks a pipeline or a list joined by && and ||. The parser nests them
// to the left, so a loop unrolls them: a long chain is not a deep one.
func (c *checker) chain(node *syntax.BinaryCmd, stdin string) string {
	links, source := []*syntax.Stmt{node.Y}, c.sourceOf(node)
	for {
		left, ok := node.X.Cmd.(*syntax.BinaryCmd)
		if !ok || isPipe(left) != isPipe(node) || len(node.X.Redirs) > 0 {
			break
		}
		node, links = left, append(links, left.Y)
	}
	links = append(links, node.X)
	slices.Reverse(links)
	if !isPipe(node) {
		c.flow.conditional = true
		return c.statements(links, stdin)
	}
	// A hit spans the whole pipeline.
	c.nested, c.flow.forked = true, true
	if c.spend(len(source)) && powerShellPipe.MatchString(source) {
		c.subshell(func() string { return c.looseCommands(source, stdin) })
	}
	for _, link := range links {
		stdin = c.subshell(func() string { return c.statement(link, stdin) })
	}
	return stdin
}

// loop goes round for the first few items, and for any that names something vital.
func (c *checker) loop(node *syntax.ForClause, stdin string) {
	const alwaysTried = 3
	c.flow.conditional = true
	over, ok := node.Loop.(*syntax.WordIter)
	if !ok {
		c.inside(node, stdin)
		return
	}
	items := c.fields(over.Items)
	if len(items) == 0 {
		items = []string{unknown}
	}
	for i, item := range items {
		if i < alwaysTried || c.protection(item) != unprotected || c.isDisk(item) {
			c.set(over.Name.Value, item)
			c.statements(node.Do, stdin)
		}
	}
}

func (c *checker) declare(node *syntax.FuncDecl) {
	f := &function{body: node.Body, source: c.source}
	if node.Name != nil {
		put(&c.functions, node.Name.Value, f)
	}
	// The shell may outlive this script, and a later one may make the call.
	c.subshell(func() string { return c.callFunction(f, nil, "") })
}

func (c *checker) callFunction(f *function, args []string, stdin string) string {
	source, nested, parameters, outerFlow := c.source, c.nested, c.parameters, c.flow
	c.source, c.nested, c.parameters, c.flow, f.running = f.source, true, args, flow{}, true
	output := c.statement(f.body, stdin)
	c.source, c.nested, c.parameters, c.flow, f.running = source, nested, parameters, outerFlow, false
	return output
}

func (c *checker) call(node *syntax.CallExpr, stdin string) string {
	argv := c.fields(node.Args)
	c.assign(node.Assigns)
	if len(argv) == 0 {
		return ""
	}
	if f := c.functions[argv[0]]; f != nil && f.running {
		c.reportIf(c.flow.forked && (!c.flow.conditional || len(argv) == 1), forkBomb)
	} else if f != nil {
		// The definition may lie in a branch not taken, so the program counts too.
		return c.callFunction(f, argv[1:], stdin) + strings.Trim(c.run(argv, stdin), unknown)
	}
	if isWindowsCommand(programName(argv[0]), c.sourceOf(node)) {
		return c.looseCommands(c.sourceOf(node), stdin) + c.run(argv, stdin)
	}
	return c.run(argv, stdin)
}

func (c *checker) assign(assignments []*syntax.Assign) {
	for _, a := range assignments {
		value := c.text(a.Value)
		switch {
		case a.Name == nil || a.Naked:
		case a.Array != nil:
			var values []string
			for _, element := range a.Array.Elems {
				if element.Value != nil {
					values = append(values, c.fields([]*syntax.Word{element.Value})...)
				}
			}
			if a.Append {
				values = append(c.lookUp(a.Name.Value), values...)
			}
			c.set(a.Name.Value, slices.Clip(values)...)
		case a.Append:
			c.set(a.Name.Value, strings.Join(c.lookUp(a.Name.Value), " ")+value)
		default:
			c.set(a.Name.Value, value)
		}
	}
}
