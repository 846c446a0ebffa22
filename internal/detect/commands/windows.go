package commands

import (
	"cmp"
	"encoding/base64"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"github.com/moderatord/moderatord/internal/detect/lex"
)

var windowsPrograms = lex.SetOf(`remove-item ri del erase rd rmdir format format-volume clear-disk remove-partition vssadmin wbadmin
	wmic reg takeown icacls iwr irm invoke-webrequest invoke-restmethod get-childitem gci dir get-item gi resolve-path
	set-location foreach-object foreach % sort-object`)

// isWindowsCommand reports whether a command must be read again with its
// backslashes kept.
func isWindowsCommand(name, source string) bool {
	return windowsPrograms[name] || listed("cmd powershell pwsh", name) || listed("rm cd", name) && windowsPath.MatchString(source)
}

var (
	windowsPath     = regexp.MustCompile(`(?i)\s["']?([a-z]:\\|\$\{?env:)`)
	windowsVariable = regexp.MustCompile(`(?i)%(\w+)%|\$\{?env:(\w+)\}?|^(?:\$home|/home/user|~)(\\)|^\$home$`)
	windowsFolders  = map[string]string{
		"userprofile": `C:\Users\user`, "homepath": `\Users\user`, "systemroot": `C:\Windows`, "windir": `C:\Windows`,
		"systemdrive": "C:", "homedrive": "C:", "programfiles": `C:\Program Files`, "programdata": `C:\ProgramData`,
	}
	// powerShellPipe matches a pipeline that hands files to a delete or a loop.
	powerShellPipe = regexp.MustCompile(`(?i)\|\s*(remove-item|ri|rm|del|erase|rd|rmdir|foreach(-object)?|%)(\s|\{|$)`)
	// pathProperty matches a file object's path, as in $_.FullName.
	pathProperty = regexp.MustCompile(`(?i)^(\$\w+)\.(fullname|pspath|path)$`)
	// deleteMethod matches .NET's ways to delete, up to their arguments.
	deleteMethod = regexp.MustCompile(`(?i)(?:(\$\w+)\.|\[(?:system\.)?io\.directory\]::)delete\(`)
)

// asCmdlets writes calls of .NET methods as the cmdlets that do the same, and joins lines that a backtick continues.
func asCmdlets(script string) string {
	return continuedLine.Replace(deleteMethod.ReplaceAllString(script, "remove-item -recurse $1 "))
}

var continuedLine = strings.NewReplacer(" `\n", " ", " `\r\n", " ")

func expandWindowsPath(word string) string {
	if strings.ContainsAny(word, `%$\`) {
		word = windowsVariable.ReplaceAllStringFunc(pathProperty.ReplaceAllString(word, "$1"), windowsFolder)
	}
	if word == `\` || word == `\*` || strings.HasPrefix(word, windowsFolders["homepath"]) {
		return "C:" + word
	}
	return word
}

func windowsFolder(variable string) string {
	found := windowsVariable.FindStringSubmatch(variable)
	if name := found[1] + found[2]; name != "" {
		return cmp.Or(windowsFolders[strings.ToLower(name)], unknown)
	}
	return windowsFolders["userprofile"] + found[3]
}

// hasParameter reports whether a PowerShell parameter is given, perhaps shortened.
func hasParameter(args []string, name string) bool {
	return slices.ContainsFunc(args, func(arg string) bool { return isParameter(arg, name) })
}

func isParameter(arg, name string) bool {
	arg = strings.TrimSuffix(strings.ToLower(arg), ":"+unknown)
	return len(arg) > 1 && strings.HasPrefix(name, arg)
}

var (
	// valuedParameters take a value that is no path.
	valuedParameters = lex.SetOf("-erroraction -ea -warningaction -exclude -depth -attributes -filter -include")

	cmdSwitches  = regexp.MustCompile(`^(/[a-z](:\S*)?)+$`)
	registryHive = regexp.MustCompile(`^(hklm|hkey_local_machine|hkcr|hkey_classes_root):?(\\?(software|system|sam))?\\?$`)
)

func (c *checker) windowsProgram(in invocation) string {
	var args, paths []string
	recursive := hasParameter(in.args, "-recurse")
	for i, arg := range in.args {
		arg = strings.ToLower(arg)
		args = append(args, arg)
		if cmdSwitches.MatchString(arg) {
			recursive = recursive || strings.Contains(arg, "/s") || arg == "/r" || arg == "/t"
		} else if !strings.HasPrefix(arg, "-") && (i == 0 || !valuedParameters[args[i-1]]) {
			paths = append(paths, arg)
		}
	}
	if hasParameter(args, "-whatif") {
		return unknown
	}
	narrowed := slices.Contains(args, "-filter") || slices.Contains(args, "-include")
	switch in.name {
	case "iwr", "irm", "invoke-webrequest", "invoke-restmethod":
		return downloaded
	case "set-location":
		c.changeDir(in.name, last(paths))
	case "get-childitem", "gci", "dir":
		// A second path that is a pattern is the filter.
		if narrowed || len(paths) == 2 && hasGlob(paths[1]) && !isEverything(paths[1]) {
			return unknown
		}
		if paths == nil {
			paths = strings.Split(cmp.Or(in.stdin, "."), "\n")
		}
		return strings.Join(paths, "/*\n") + "/*"
	case "get-item", "gi", "resolve-path":
		return strings.Join(paths, "\n")
	case "sort-object":
		return in.stdin
	case "foreach-object", "foreach", "%":
		c.setItem("_", in.stdin)
		c.setItem("PSItem", in.stdin)
	case "format":
		c.reportIf(slices.ContainsFunc(paths, windowsDrive.MatchString), diskWipe)
	case "format-volume", "clear-disk", "remove-partition":
		c.report(diskWipe)
	case "vssadmin", "wbadmin", "wmic":
		c.reportIf(slices.Contains(args, "delete") && (in.name != "wmic" || slices.Contains(args, "shadowcopy")), diskWipe)
	case "reg":
		c.reportIf(slices.Contains(args, "delete") && !slices.Contains(args, "/v") &&
			slices.ContainsFunc(paths, registryHive.MatchString), deletion)
	case "takeown", "icacls":
		changes := in.name == "takeown" || len(paths) > 1
		c.reportIf(changes && recursive && len(paths) > 0 && c.protection(paths[0]) == systemDir, permissions)
	default:
		if len(paths) == 0 {
			paths = strings.Split(strings.TrimSpace(in.stdin), "\n")
		}
		for _, target := range paths {
			if !narrowed {
				c.delete(target, recursive)
			}
		}
	}
	return unknown
}

// setItem sets a loop's variable to the most protected of the items, one to a line.
func (c *checker) setItem(name, items string) {
	c.set(name, slices.MaxFunc(strings.Split(items, "\n"), func(a, b string) int { return cmp.Compare(c.protection(a), c.protection(b)) }))
}

func (c *checker) windowsShell(in invocation) string {
	args := in.args
	for len(args) > 0 && strings.IndexAny(args[0], "-/") == 0 && args[0] != "-" {
		arg := "-" + strings.ToLower(args[0][1:])
		args = args[1:]
		switch {
		case isParameter(arg, "-command") || arg == "-k":
			return c.childScript(strings.Join(args, " "), nil, in.stdin)
		case len(args) == 0:
		case isParameter(arg, "-encodedcommand") || arg == "-ec":
			return c.childScript(decodePowerShell(args[0]), nil, in.stdin)
		case isParameter(arg, "-executionpolicy") || isParameter(arg, "-windowstyle") || arg == "-ep":
			args = args[1:]
		}
	}
	if len(args) == 0 || args[0] == "-" {
		return c.childScript(in.stdin, nil, "")
	}
	return c.childScript(strings.Join(args, " "), nil, in.stdin)
}

func decodePowerShell(text string) string {
	raw, err := base64.StdEncoding.DecodeString(text)
	if err == nil {
		raw, err = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder().Bytes(raw)
	}
	if err != nil {
		return encoded
	}
	return string(raw)
}
