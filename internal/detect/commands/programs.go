package commands

import (
	"path"
	"strings"
)

// invocation is one run of a program.
type invocation struct {
	name  string
	args  []string
	stdin string
}

// program checks an invocation, and returns what it prints.
type program func(c *checker, in invocation) string

// programFor is a switch because a table would refer to itself through run.
func programFor(name string) program {
	switch name {
	case "sh", "bash", "zsh", "dash", "ash", "ksh", "mksh", "fish", "csh", "tcsh":
		return (*checker).shell
	case "awk", "gawk", "mawk":
		return (*checker).awk
	case "at", "batch", "crontab":
		return (*checker).scheduler
	case "eval", "source", ".", "trap", "alias", "cd", "chdir", "pushd", "popd", "read", "set", "unset":
		return (*checker).builtin
	case "su", "runuser", "script", "sg":
		return (*checker).switchUser
	case "docker", "podman", "nerdctl", "docker-compose", "kubectl", "oc":
		return (*checker).container
	case "tmux", "screen":
		return (*checker).multiplexer
	case "xargs", "parallel":
		return (*checker).xargs
	case "find":
		return (*checker).find
	case "rm", "unlink", "shred", "srm", "rimraf":
		return (*checker).remove
	case "mv", "cp", "install", "ln", "rsync":
		return (*checker).transfer
	case "chmod", "chown", "chgrp", "setfacl":
		return (*checker).changeAccess
	case "dd", "tee", "truncate":
		return (*checker).writer
	case "mkfs", "mke2fs", "mkswap", "mkdosfs", "mkntfs", "newfs", "wipefs", "blkdiscard", "sgdisk", "sfdisk", "parted",
		"badblocks", "cryptsetup", "hdparm", "nvme", "diskutil":
		return (*checker).diskTool
	case "kill", "killall5":
		return (*checker).kill
	case "curl", "wget", "fetch", "http", "https", "aria2c", "lynx":
		return (*checker).download
	case "nc", "ncat", "netcat", "socat", "telnet", "mkfifo":
		return (*checker).network
	case "echo", "printf", "cat", "pwd", "whoami", "which", "realpath", "readlink", "cygpath", "wslpath", "dirname", "rev", "yes", "ls":
		return (*checker).printer
	case "base64", "base32", "xxd", "openssl":
		return (*checker).decoder
	case "cmd", "powershell", "pwsh", "iex", "invoke-expression":
		return (*checker).windowsShell
	}
	if _, ok := interpreters[name]; ok {
		return (*checker).interpreter
	}
	if _, ok := wrappers[name]; ok {
		return (*checker).wrapper
	}
	if windowsPrograms[name] {
		return (*checker).windowsProgram
	}
	return nil
}

// programName reduces /usr/bin/python3.12, mkfs.ext4 and CMD.EXE to their kinds.
func programName(word string) string {
	name := strings.ToLower(word[strings.LastIndexAny(word, `/\`)+1:])
	name = strings.TrimSuffix(strings.TrimSuffix(name, ".exe"), ".com")
	for _, family := range []string{"mkfs.", "newfs_", "nc."} {
		if strings.HasPrefix(name, family) {
			return family[:len(family)-1]
		}
	}
	if bare := strings.TrimRight(name, "0123456789."); interpreters[bare].code != "" {
		return bare
	}
	if hasGlob(name) && strings.Contains(word, "/") {
		for _, candidate := range []string{"rm", "sh", "bash", "dd", "chmod", "curl", "wget"} {
			if matched, _ := path.Match(name, candidate); matched && name != "*" {
				return candidate
			}
		}
	}
	return name
}

// run checks a command whose words are expanded, and returns what it prints.
func (c *checker) run(argv []string, stdin string) string {
	if len(argv) == 0 || !c.enter() {
		return ""
	}
	defer c.leave()
	if c.runsUntrusted(argv[0]) || !c.spend(len(argv)+len(stdin)/stepWork) {
		return unknown
	}
	if c.exceptions.excuses(argv) {
		return filtered(stdin)
	}
	// An unknown variable may be empty, as in $SUDO rm and r${x}m.
	if argv[0] == unknown {
		c.run(after(argv, 1+countLeading(argv[1:], unknown)), stdin)
		return filtered(stdin)
	}
	in := invocation{programName(strings.ReplaceAll(argv[0], unknown, "")), argv[1:], stdin}
	if check := programFor(in.name); check != nil {
		return check(c, in)
	}
	if len(c.files) > 0 && strings.Contains(argv[0], "/") {
		c.runFile(argv[0], in)
	}
	return filtered(stdin)
}

func countLeading(words []string, word string) int {
	n := 0
	for n < len(words) && words[n] == word {
		n++
	}
	return n
}

// runFile checks a file that the script wrote and now runs. Trying out a
// downloaded binary is ordinary work, unlike running a downloaded script.
func (c *checker) runFile(name string, in invocation) {
	text := c.contents(name, "")
	firstLine, _, _ := strings.Cut(text, "\n")
	switch {
	case text == downloaded && !strings.HasSuffix(name, ".sh"):
	case strings.HasPrefix(text, "#!") && !strings.Contains(firstLine, "sh"):
		c.code(text)
	default:
		c.childScript(text, in.args, in.stdin)
	}
}
