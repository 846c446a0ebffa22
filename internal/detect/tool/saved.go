package tool

import (
	"regexp"
	"strings"
	"sync"

	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/detect"
)

var savesPlaceholder = i18n.Define("SAVES_PLACEHOLDER", "the call would save a placeholder into a file", "这个调用会把占位符写进文件")

const quoted = `(?:'[^']*'|"(?:[^"\\]|\\.)*")`

var (
	// writes is how scripts put their own text into a file.
	writes = regexp.MustCompile(`(?:\b(?:echo|printf|cat|sed|awk|[jy]q|python3?|node|(?i:write-output))\b|^` + quoted + `)` +
		`(?:[^\n;&'">]|` + quoted + `)*>>?\s*[^&\s>]|(?:[;\n] *\}|\n['"]@) *>>?\s*[^&\s>]|` +
		`\b(?:tee|sponge)\b|\bdd\b.* of=|\bpatch +[-<]|\bopen\(.*, *(?:mode=)?['"][wax][bt+]*['"]|` +
		`\b(?:sed|perl|yq)\b.* -(?:\w*i|-in-place)|(?i:(?:set|add)-content|out-file)|\.write(?:_text|lines)?\(|` +
		`(?i:write|append)(?:File|AllText)|apply_patch|git apply|^\*\*\* Begin Patch`)
	// unsaved matches output that is discarded or only shown, and what a search looks for.
	unsaved = regexp.MustCompile(`\d?>+\s*/dev/\w+|std(?:out|err)\.write|\b(?:grep|rg)(?: +-\S+)* +` + quoted)
	isPatch = regexp.MustCompile(`(?m)^(?:@@(?: |$)|\*\*\* Begin Patch)`)
)

// SavedPlaceholders returns a detector of calls that would write one of the
// placeholders into a file. An agent that read the file saw only the placeholder,
// and would destroy the value behind it. It reads a call's structure.
func SavedPlaceholders(placeholders *regexp.Regexp) detect.Detector {
	label := &detect.Label{Entry: "saved placeholder", Category: "placeholder", Reason: savesPlaceholder.With()}
	return detect.Func(func(s *detect.Subject) (hits []detect.Hit) {
		edits := sync.OnceValue(func() bool { return editsFiles(s.Call) })
		for i := range s.Call.Arguments.Values {
			value := &s.Call.Arguments.Values[i]
			if value.IsKey || !placeholders.MatchString(value.Text) {
				continue
			}
			saved := edits() && isSaved(value)
			if !saved && scriptKeys.HasAny(words(value.Key)) {
				script := unsaved.ReplaceAllString(value.Text, "")
				saved = placeholders.MatchString(script) && writes.MatchString(script)
			}
			if start, end := firstAdded(value.Text, placeholders); saved && start < end {
				start, end = value.RawSpan(start, end)
				hits = append(hits, detect.Hit{Start: start, End: end, Label: label, Score: 1})
			}
		}
		return hits
	})
}

// firstAdded finds a match, but not among a patch's context or the lines that it removes.
func firstAdded(text string, pattern *regexp.Regexp) (start, end int) {
	patch, at := isPatch.MatchString(text), 0
	for line := range strings.Lines(text) {
		if found := pattern.FindStringIndex(line); found != nil && (!patch || !strings.Contains(" -@", line[:1])) {
			return at + found[0], at + found[1]
		}
		at += len(line)
	}
	return 0, 0
}
