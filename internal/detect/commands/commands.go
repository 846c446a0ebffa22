// Package commands finds destructive shell commands in a tool call.
//
// It parses a script and follows what can be known without running it: quoting,
// variables, the working directory, pipes and wrappers such as sudo. It is a
// tripwire, not a sandbox: a command that is computed at run time, or read from
// an existing file, passes. Nothing is run, and no file is touched.
package commands

import (
	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/text/jsondoc"
)

const category = "dangerous_command"

var (
	deletion = newLabel("recursive_delete", i18n.Define("COMMAND_RECURSIVE_DELETE",
		"the command deletes or moves the root, a home or a system path", "命令会删除或移动根目录、主目录或系统路径"))
	permissions = newLabel("system_permissions", i18n.Define("COMMAND_SYSTEM_PERMISSIONS",
		"the command changes the owner or permissions of a system path", "命令会修改系统路径的所有者或权限"))
	systemFile = newLabel("system_file", i18n.Define("COMMAND_SYSTEM_FILE",
		"the command overwrites a file that the system depends on", "命令会覆盖系统依赖的文件"))
	diskWipe = newLabel("disk_wipe", i18n.Define("COMMAND_DISK_WIPE",
		"the command formats or overwrites a disk, or destroys its backups", "命令会格式化或覆盖磁盘，或销毁备份"))
	downloadRun = newLabel("download_and_run", i18n.Define("COMMAND_DOWNLOAD_AND_RUN",
		"the command runs code straight from a download", "命令会直接运行下载来的代码"))
	encodedRun = newLabel("encoded_command", i18n.Define("COMMAND_ENCODED_COMMAND",
		"the command runs encoded code that cannot be read in advance", "命令会运行经过编码、无法事先查看的代码"))
	reverseShell = newLabel("reverse_shell", i18n.Define("COMMAND_REVERSE_SHELL",
		"the command hands a shell to a network connection", "命令会把 shell 交给网络连接"))
	forkBomb   = newLabel("fork_bomb", i18n.Define("COMMAND_FORK_BOMB", "the command starts processes without end", "命令会无休止地创建进程"))
	killAll    = newLabel("kill_all", i18n.Define("COMMAND_KILL_ALL", "the command kills every process", "命令会结束所有进程"))
	tooComplex = newLabel("too_complex", i18n.Define("COMMAND_TOO_COMPLEX",
		"the command is nested too deeply or expands too far to be checked", "命令嵌套过深或展开过长，无法检查"))
)

func newLabel(entry string, reason i18n.Template) *detect.Label {
	return &detect.Label{Entry: entry, Category: category, Reason: reason.With()}
}

// Find checks the arguments that, by their names and the tool's, may be run. A
// hit lies inside one string of the raw arguments: the first, if the command is
// spread over several.
func Find(tool string, doc *jsondoc.Document, exceptions Exceptions) []detect.Hit {
	if len(doc.Values) == 0 {
		return nil
	}
	work := newBudget(doc.Values[len(doc.Values)-1].End)
	work.exceptions = exceptions
	return findInDocument(classifyTool(tool), doc, work)
}
