package commands

import (
	"encoding/base64"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"github.com/moderatord/moderatord/internal/detect/lex"
)

var windowsPrograms = lex.SetOf(`remove-item ri del erase rd rmdir format format-volume clear-disk remove-partition vssadmin wbadmin
	wmic reg takeown icacls iwr irm invoke-webrequest invoke-restmethod get-childitem gci set-location`)

// isWindowsCommand reports whether a command must be read again with its
// backslashes kept.
func isWindowsCommand(name, source string) bool {
	if windowsPrograms[name] || listed("cmd powershell pwsh", name) {
		return true
	}
	return (name == "rm" || name == "cd") && windowsPath.MatchString(source)
}

var (
	windowsPath     = regexp.MustCompile(`(?i)\s["']?([a-z]:\\|\$\{?env:)`)
	windowsVariable = regexp.MustCompile(`(?i)^(?:%(\w+)%|\$\{?env:(\w+)\}?|(?:\$home|/home/user)(\\))`)
	windowsFolders  = map[string]string{
		"userprofile": `C:\Users\user`, "homepath": `C:\Users\user`, "systemroot": `C:\Windows`, "windir": `C:\Windows`,
		"systemdrive": "C:", "homedrive": "C:", "programfiles": `C:\Program Files`, "programdata": `C:\ProgramData`,
	}
)

func expandWindowsPath(word string) string {
	if word == `\` || word == `\*` {
		return "C:" + word
	}
	if strings.HasPrefix(word, `~\`) {
		return windowsFolders["userprofile"] + word[1:]
	}
	found := windowsVariable.FindStringSubmatch(word)
	if found == nil {
		return word
	}
	folder, ok := windowsFolders[strings.ToLower(found[1]+found[2])]
	if found[3] != "" {
		folder = windowsFolders["userprofile"] + `\`
	} else if !ok {
		folder = unknown
	}
	return folder + word[len(found[0]):]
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
	cmdSwitches  = regexp.MustCompile(`^(/[a-z](:\S*)?)+$`)
	registryHive = regexp.MustCompile(`^(hklm|hkey_local_machine|hkcr|hkey_classes_root):?(\\?(software|system|sam))?\\?$`)
)

func (c *checker) windowsProgram(in invocation) string {
	var args, paths []string
	recursive := hasParameter(in.args, "-recurse")
	for _, arg := range in.args {
		arg = strings.ToLower(arg)
		args = append(args, arg)
		if cmdSwitches.MatchString(arg) {
			recursive = recursive || strings.Contains(arg, "/s") || arg == "/r" || arg == "/t"
		} else if !strings.HasPrefix(arg, "-") {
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
	case "get-childitem", "gci":
		if len(paths) == 1 && !narrowed {
			return paths[0] + "/*"
		}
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
			paths = []string{in.stdin}
		}
		for _, target := range paths {
			if !narrowed {
				c.delete(target, recursive)
			}
		}
	}
	return unknown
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
