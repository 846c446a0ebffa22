package commands

import (
	"slices"
	"strings"
)

type option struct{ name, value string }

// options are a command's arguments, read in the manner of getopt_long.
type options struct {
	given    []option
	operands []string
}

// optionSyntax says which options take a value.
type optionSyntax struct {
	// valued lists them, as in "-u --user".
	valued string
	// valuedUnless lists the others in its place, where they are fewer.
	valuedUnless string
	// leading says that the first operand ends the options.
	leading bool
}

func listed(list, name string) bool {
	for entry := range strings.FieldsSeq(list) {
		if entry == name {
			return true
		}
	}
	return false
}

func (s optionSyntax) takesValue(name string) bool {
	return listed(s.valued, name) || s.valuedUnless != "" && !listed(s.valuedUnless, name)
}

func (s optionSyntax) parse(args []string) options {
	var o options
	for i := 0; i < len(args); i++ {
		arg := args[i]
		switch {
		case arg == "--":
			o.operands = append(o.operands, args[i+1:]...)
			return o
		case len(arg) < 2 || arg[0] != '-':
			if s.leading {
				o.operands = args[i:]
				return o
			}
			o.operands = append(o.operands, arg)
		case s.add(&o, arg) && i+1 < len(args):
			i++
			o.given[len(o.given)-1].value = args[i]
		}
	}
	return o
}

// add reads one argument's options, and reports whether a value must follow.
func (s optionSyntax) add(o *options, arg string) bool {
	if strings.HasPrefix(arg, "--") {
		name, value, attached := strings.Cut(arg, "=")
		o.given = append(o.given, option{name, value})
		return !attached && s.takesValue(name)
	}
	for i := 1; i < len(arg); i++ {
		name := "-" + arg[i:i+1]
		if s.takesValue(name) {
			o.given = append(o.given, option{name, arg[i+1:]})
			return i+1 == len(arg)
		}
		if strings.IndexByte(arg, arg[i]) == i {
			o.given = append(o.given, option{name: name})
		}
	}
	return false
}

// values returns those of the named options, in order. A long one may be abbreviated.
func (o options) values(names ...string) (all []string) {
	for _, given := range o.given {
		if slices.ContainsFunc(names, func(name string) bool {
			return name == given.name || len(given.name) > len("--") && strings.HasPrefix(name, given.name)
		}) {
			all = append(all, given.value)
		}
	}
	return all
}

// value returns the first of them.
func (o options) value(names ...string) (string, bool) {
	if all := o.values(names...); all != nil {
		return all[0], true
	}
	return "", false
}

func (o options) has(names ...string) bool { return o.values(names...) != nil }

func operands(args []string) []string { return optionSyntax{}.parse(args).operands }

func last(words []string) string {
	if len(words) == 0 {
		return ""
	}
	return words[len(words)-1]
}

// after returns the words that follow the first n.
func after(words []string, n int) []string { return words[min(n, len(words)):] }
