package commands

import (
	"path"
	"slices"
	"strings"

	"github.com/moderatord/moderatord/internal/detect/lex"
)

func (c *checker) remove(in invocation) string {
	o := optionSyntax{}.parse(in.args)
	recursive := o.has("-r", "-R", "--recursive") || in.name == "rimraf"
	c.reportIf(recursive && o.has("--no-preserve-root"), deletion)
	for _, target := range o.operands {
		c.delete(target, recursive)
		c.reportIf(c.isDisk(target), diskWipe)
	}
	return ""
}

func (c *checker) delete(target string, recursive bool) {
	level := c.protection(target)
	c.reportIf(level == vitalFile || level != unprotected && (recursive || namesAllInside(target)), deletion)
}

func (c *checker) transfer(in invocation) string {
	valued, targetOptions := "-t -m --target-directory", []string{"-t", "--target-directory"}
	if in.name == "rsync" {
		valued, targetOptions = "-e -f --rsh --exclude --include --filter", nil // its -t keeps times
	}
	o := optionSyntax{valued: valued}.parse(in.args)
	sources := o.operands
	target, ok := o.value(targetOptions...)
	if !ok && len(sources) > 0 {
		sources, target = sources[:len(sources)-1], last(sources)
	}
	if in.name == "rsync" && o.has("-n", "--dry-run") {
		return unknown
	}
	c.overwrite(target)
	for _, source := range sources {
		c.reportIf(in.name == "mv" && c.protection(source) >= homeOfUser, deletion)
	}
	if len(sources) == 1 {
		if text := c.contents(sources[0], in.stdin); text != unknown {
			c.write(target, text, false)
		}
	}
	// Without a closing slash, rsync mirrors into a new directory under the target.
	deletes := slices.ContainsFunc(o.given, func(given option) bool { return strings.HasPrefix(given.name, "--del") })
	if in.name == "rsync" && deletes && (strings.HasSuffix(last(sources), "/") || path.Base(last(sources)) == ".") {
		c.reportIf(c.protection(target) >= homeOfUser, deletion)
	}
	return ""
}

var unsafeModes = lex.SetOf("777 0777 666 000 0000 0 a+rwx ugo+rwx a-rwx a=rwx a+w o+w")

func (c *checker) changeAccess(in invocation) string {
	o := optionSyntax{}.parse(in.args)
	recursive, unsafeMode := o.has("-R", "--recursive"), in.name == "chmod" && unsafeModes.HasAny(o.operands)
	for i, target := range o.operands {
		if i == 0 && !strings.HasPrefix(target, "/") {
			continue
		}
		sweeping := recursive || namesAllInside(target)
		switch c.protection(target) {
		case vitalFile:
			c.reportIf(unsafeMode || strings.HasSuffix(o.operands[0], "+s"), permissions)
		case systemDir:
			c.reportIf(sweeping || unsafeMode, permissions)
		case homeOfUser:
			c.reportIf(sweeping && unsafeMode, permissions)
		}
	}
	return ""
}

func (c *checker) writer(in invocation) string {
	output := in.stdin
	targets := optionSyntax{valued: "-s -r --size --reference"}.parse(in.args).operands
	for _, target := range targets {
		if in.name == "dd" {
			var isOutput bool
			target, isOutput = strings.CutPrefix(target, "of=")
			if !isOutput {
				continue
			}
			output = ""
		}
		c.overwrite(target)
		c.write(target, in.stdin, false)
	}
	return output
}

// erasingWords has, for the disk tools that also only look, what makes them erase.
var erasingWords = map[string]lex.Set{
	"wipefs":     lex.SetOf("-a -o --all --offset"),
	"sgdisk":     lex.SetOf("-z -Z -o -d --zap --zap-all --clear --delete"),
	"sfdisk":     lex.SetOf("--delete"),
	"parted":     lex.SetOf("mklabel mktable rm"),
	"badblocks":  lex.SetOf("-w"),
	"cryptsetup": lex.SetOf("luksFormat luksErase erase"),
	"hdparm":     lex.SetOf("--security-erase --security-erase-enhanced"),
	"nvme":       lex.SetOf("format sanitize"),
	"diskutil":   lex.SetOf("erasedisk erasevolume zerodisk randomdisk secureerase partitiondisk"),
}

func (c *checker) diskTool(in invocation) string {
	o := optionSyntax{}.parse(in.args)
	words, selective := erasingWords[in.name]
	if in.name == "diskutil" {
		c.reportIf(len(in.args) > 0 && words[strings.ToLower(in.args[0])], diskWipe)
		return unknown
	}
	erases := !selective || words.HasAny(o.operands) || slices.ContainsFunc(o.given, func(given option) bool { return words[given.name] })
	dryRun := in.name == "wipefs" && o.has("-n", "--no-act")
	c.reportIf(erases && !dryRun && slices.ContainsFunc(o.operands, c.isDisk), diskWipe)
	return unknown
}

func (c *checker) kill(in invocation) string {
	everyProcess := len(in.args) > 1 && last(in.args) == "-1" && in.args[0] != "-0" && in.args[0] != "-l"
	c.reportIf(everyProcess || in.name == "killall5", killAll)
	return ""
}
