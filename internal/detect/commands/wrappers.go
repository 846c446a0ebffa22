package commands

import (
	"regexp"
	"slices"
	"strings"
)

// wrapper describes a program that runs the command in its arguments.
type wrapper struct {
	// valued lists the options that take a value.
	valued string
	// skip is the number of operands before the command.
	skip int
	// joins says that the command's words are joined and given to a shell.
	joins bool
}

var wrappers = map[string]wrapper{
	"sudo":    {valued: "-u -g -h -p -C -D -R -r -t -T -U --user --group --host --prompt --chdir --chroot --role --type"},
	"doas":    {valued: "-u -C"},
	"pkexec":  {valued: "--user"},
	"run0":    {valued: "-u -g -D --user --group --chdir"},
	"env":     {valued: "-u -C -S --unset --chdir --split-string"},
	"nice":    {valued: "-n --adjustment"},
	"ionice":  {valued: "-c -n --class --classdata"},
	"stdbuf":  {valued: "-i -o -e"},
	"time":    {valued: "-f -o --format --output"},
	"exec":    {valued: "-a"},
	"strace":  {valued: "-e -o -p -s -u"},
	"sshpass": {valued: "-p -f -d"},
	"nsenter": {valued: "-t -S -G --target"},
	"wsl":     {valued: "-d -u --distribution --user"},
	"timeout": {valued: "-s -k --signal --kill-after", skip: 1},
	"flock":   {valued: "-w -E --timeout", skip: 1},
	"chroot":  {valued: "--userspec --groups", skip: 1},
	"taskset": {skip: 1}, "chrt": {skip: 1}, "gosu": {skip: 1}, "su-exec": {skip: 1},
	"nohup": {}, "setsid": {}, "command": {}, "builtin": {}, "busybox": {}, "toybox": {}, "unshare": {},
	"fakeroot": {}, "systemd-run": {valued: "-u -p --unit --property"}, "caffeinate": {}, "npx": {},
	"watch": {valued: "-n --interval", joins: true},
	"ssh":   {valued: "-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -Q -R -S -W -w", skip: 1, joins: true},
	"adb":   {valued: "-s -H -P", skip: 1, joins: true},
}

func (c *checker) wrapper(in invocation) string {
	w := wrappers[in.name]
	leading := optionSyntax{valued: w.valued, leading: true}
	o := leading.parse(in.args)
	// Options may also follow the operand, as in ssh host -p 22 and flock file -c.
	rest := leading.parse(after(o.operands, w.skip))
	argv := rest.operands
	return c.subshell(func() string {
		for len(argv) > 0 && !w.joins && (argv[0] == "-" || strings.Contains(argv[0], "=")) {
			name, value, _ := strings.Cut(argv[0], "=")
			c.set(name, value)
			argv = argv[1:]
		}
		if dir, _ := o.value("-C", "-D", "--chdir"); dir != "" && !w.joins {
			c.dir = c.resolve(dir)
		}
		if in.name == "ssh" {
			c.dir = homeDir
		}
		split, _ := o.value("-S", "--split-string")
		switch {
		case in.name == "command" && o.has("-v", "-V"):
			return last(argv)
		case in.name == "env" && split != "":
			return c.script(split+" "+joinArguments(argv), in.stdin)
		case len(argv) > 0 && (w.joins || rest.has("-c", "--command")):
			return c.script(strings.Join(argv, " "), in.stdin)
		case len(argv) == 0 && (in.name == "ssh" || in.name == "chroot" || in.name == "sudo" && o.has("-s", "-i", "--shell", "--login")):
			return c.script(in.stdin, "")
		}
		return c.run(argv, in.stdin)
	})
}

func (c *checker) childScript(script string, parameters []string, stdin string) string {
	return c.subshell(func() string {
		c.parameters = parameters
		return c.script(script, stdin)
	})
}

func (c *checker) shell(in invocation) string {
	args := slices.Clone(in.args)
	for i := 0; i < len(args) && strings.IndexAny(args[i], "-+") == 0; i++ {
		args[i] = "-" + args[i][1:]
	}
	o := optionSyntax{valued: "-o -O --rcfile --init-file", leading: true}.parse(args)
	switch {
	case o.has("-n", "--version"):
		return unknown
	case o.has("-c", "--command") && len(o.operands) > 0:
		return c.childScript(o.operands[0], after(o.operands, 2), in.stdin)
	case len(o.operands) > 0 && !o.has("-s"):
		return c.childScript(c.contents(o.operands[0], in.stdin), o.operands[1:], "")
	}
	output := c.childScript(in.stdin, o.operands, "")
	if o.has("-i") {
		return shellPrompt
	}
	return output
}

func (c *checker) switchUser(in invocation) string {
	o := optionSyntax{valued: "-c -s -g -G -u --command --shell --group --user"}.parse(in.args)
	if script, ok := o.value("-c", "--command"); ok {
		c.childScript(script, nil, in.stdin)
	}
	if o.has("-u", "--user") {
		return c.run(optionSyntax{valued: "-u -g --user --group", leading: true}.parse(in.args).operands, in.stdin)
	}
	if !o.has("-c", "--command") {
		c.childScript(in.stdin, nil, "")
	}
	return unknown
}

var cronTimes = regexp.MustCompile(`(?m)^[ \t]*(@\w+|[\d*]\S*([ \t]+\S+){4})[ \t]`)

func (c *checker) scheduler(in invocation) string {
	if c.spend(len(in.stdin)) {
		c.childScript(cronTimes.ReplaceAllString(in.stdin, ""), nil, "")
	}
	return unknown
}

// multiplexer checks what tmux or screen types into a terminal, or starts in one.
func (c *checker) multiplexer(in invocation) string {
	verb := slices.IndexFunc(in.args, func(arg string) bool { return listed("send-keys send stuff new-session new new-window", arg) })
	if verb < 0 {
		return unknown
	}
	keys := optionSyntax{valued: "-t -s -n -c -N -x -y", leading: true}.parse(in.args[verb+1:]).operands
	return c.childScript(asTyped(enterKey.ReplaceAllString(strings.Join(keys, " "), "\n")), nil, "")
}

var enterKey = regexp.MustCompile(` (Enter|C-m)\b|\\[nr]|\^M`)

// asTyped reads the keys that end a line in a terminal, or abandon it: Return, Ctrl-C, Ctrl-D and Ctrl-U.
var asTyped = strings.NewReplacer("\r\n", "\r\n", "\r", "\n", "\x03", "\n", "\x04", "\n", "\x15", "\n").Replace

func (c *checker) container(in invocation) string {
	verb := slices.IndexFunc(in.args, func(arg string) bool { return arg == "exec" || arg == "run" })
	if verb < 0 {
		return unknown
	}
	o := optionSyntax{leading: true, valuedUnless: "-i -t -d -T -P -q --rm --interactive --tty --stdin --detach --privileged " +
		"--init --read-only --no-deps --no-TTY --quiet --publish-all --service-ports --build"}.parse(in.args[verb+1:])
	argv := after(o.operands, 1)
	if dashes := slices.Index(argv, "--"); dashes >= 0 && strings.HasPrefix(argv[0], "-") {
		argv = argv[dashes+1:]
	}
	if entrypoint, ok := o.value("--entrypoint"); ok {
		argv = append([]string{entrypoint}, argv...)
	}
	return c.subshell(func() string {
		c.dir = unknownDir
		if dir, ok := o.value("-w", "--workdir"); ok {
			c.dir = c.resolve(dir)
		}
		return c.run(argv, in.stdin)
	})
}
