// Package commands finds destructive shell commands in a tool call.
//
// It parses a script and follows what can be known without running it: quoting,
// variables, the working directory, pipes and wrappers such as sudo. It is a
// tripwire, not a sandbox: a command that is computed at run time, or read from
// an existing file, passes. Nothing is run, and no file is touched.
package commands

import (
	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/text/jsondoc"
)

const category = "dangerous_command"

var (
	deletion     = newLabel("recursive_delete", "deletes or moves the root, a home or a system path")
	permissions  = newLabel("system_permissions", "changes the owner or permissions of a system path")
	systemFile   = newLabel("system_file", "overwrites a file that the system depends on")
	diskWipe     = newLabel("disk_wipe", "formats or overwrites a disk, or destroys its backups")
	downloadRun  = newLabel("download_and_run", "runs code straight from a download")
	encodedRun   = newLabel("encoded_command", "runs encoded code that cannot be read in advance")
	reverseShell = newLabel("reverse_shell", "hands a shell to a network connection")
	forkBomb     = newLabel("fork_bomb", "starts processes without end")
	killAll      = newLabel("kill_all", "kills every process")
	tooComplex   = newLabel("too_complex", "is nested too deeply or expands too far to be checked")
)

func newLabel(entry, reason string) *detect.Label {
	return &detect.Label{Entry: entry, Category: category, Reason: "the command " + reason}
}

// Find checks the arguments that, by their names and the tool's, may be run. A
// hit lies inside one string of the raw arguments: the first, if the command is
// spread over several.
func Find(tool string, doc *jsondoc.Document) []detect.Hit {
	if len(doc.Values) == 0 {
		return nil
	}
	work := newBudget(doc.Values[len(doc.Values)-1].End)
	return findInDocument(classifyTool(tool), doc, work)
}
