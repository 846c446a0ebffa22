package commands

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

var environment = map[string]string{
	"HOME": homeDir, "USER": userName, "LOGNAME": userName, "IFS": " ", "SHELL": "/bin/sh", "BASH": "/bin/bash",
}

// lookUp returns a variable's value, or an array's values.
func (c *checker) lookUp(name string) []string {
	values := c.variables[name]
	position, err := strconv.ParseUint(name[:min(len(name), 4)], 10, 16)
	switch {
	case values != nil:
	case (name == "@" || name == "*") && c.parameters != nil:
		values = c.parameters
	case err == nil && position >= 1 && int(position) <= len(c.parameters):
		values = c.parameters[position-1 : position]
	case name == "PWD":
		values = []string{c.dir}
	case environment[name] != "":
		values = []string{environment[name]}
	case windowsFolders[strings.ToLower(name)] != "":
		values = []string{windowsFolders[strings.ToLower(name)]}
	default:
		return []string{unknown}
	}
	for _, value := range values {
		if !c.spend(len(value) + 1) {
			return []string{unknown}
		}
	}
	return slices.Clip(values)
}

// parameter expands $name and the ${...} forms that commonly shape a path.
func (c *checker) parameter(p *syntax.ParamExp) []string {
	if p.Param == nil {
		return []string{unknown}
	}
	values := c.lookUp(p.Param.Value)
	value := strings.Join(values, " ")
	if p.Index != nil {
		c.inside(p.Index, "")
		if index, ok := number(p.Index); ok && index < len(values) {
			values, value = values[index:index+1], values[index]
		}
	}
	switch {
	case p.Exp != nil:
		return []string{operate(p.Exp.Op, value, c.text(p.Exp.Word))}
	case p.Repl != nil:
		return []string{c.replace(value, c.text(p.Repl.Orig), c.text(p.Repl.With), p.Repl.All)}
	case p.Slice != nil:
		return []string{c.slice(value, p.Slice)}
	case p.Length:
		return []string{unknown}
	case p.Excl:
		return c.lookUp(value)
	}
	return values
}

func operate(op syntax.ParExpOperator, value, operand string) string {
	switch op {
	case syntax.DefaultUnset, syntax.DefaultUnsetOrNull, syntax.AssignUnset, syntax.AssignUnsetOrNull:
		if operand != "" && (value == unknown || value == "") {
			return operand
		}
		return value
	case syntax.AlternateUnset, syntax.AlternateUnsetOrNull:
		return operand
	case syntax.RemSmallSuffix, syntax.RemLargeSuffix:
		if last := strings.LastIndexByte(value, '/'); operand == "/*" && last >= 0 {
			return value[:last]
		}
		if !hasGlob(operand) {
			return strings.TrimSuffix(value, operand)
		}
	case syntax.RemSmallPrefix, syntax.RemLargePrefix:
		if !hasGlob(operand) {
			return strings.TrimPrefix(value, operand)
		}
	case syntax.ErrorUnset, syntax.ErrorUnsetOrNull, syntax.LowerAll, syntax.LowerFirst, syntax.UpperAll, syntax.UpperFirst:
		return value
	}
	return filtered(value)
}

func (c *checker) replace(value, old, with string, all bool) string {
	count := 1
	if all {
		count = strings.Count(value, old)
	}
	if old == "" || hasGlob(old) || !c.spend(count*len(with)) {
		return filtered(value)
	}
	return strings.Replace(value, old, with, count)
}

func (c *checker) slice(value string, s *syntax.Slice) string {
	bounds := [2]int{0, len(value)}
	known := filtered(value) == unknown && !strings.Contains(value, unknown)
	for i, bound := range []syntax.ArithmExpr{s.Offset, s.Length} {
		if bound != nil {
			c.inside(bound, "")
			n, ok := number(bound)
			bounds[i], known = min(n, len(value)), known && ok
		}
	}
	if !known {
		return filtered(value)
	}
	return value[bounds[0]:min(bounds[0]+bounds[1], len(value))]
}

func number(expression syntax.ArithmExpr) (int, bool) {
	word, ok := expression.(*syntax.Word)
	if !ok {
		return 0, false
	}
	n, err := strconv.Atoi(word.Lit())
	return n, err == nil && n >= 0
}
