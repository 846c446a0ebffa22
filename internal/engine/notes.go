package engine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/detect/builtins"
	"github.com/moderatord/moderatord/internal/ruleset"
	"github.com/moderatord/moderatord/internal/ruleset/lint"
)

// Notes returns what an author should know about a rule set that is valid.
func (e *Engine) Notes() []string {
	var notes []string
	for _, r := range e.rules {
		for _, note := range []string{everydayNote(r), e.streamNote(r), e.judgeNote(r)} {
			if note != "" {
				notes = append(notes, r.problem(r.Line, "%s", note).Error())
			}
		}
	}
	var missing []string
	for _, b := range builtins.All {
		if !slices.ContainsFunc(e.rules, func(r *rule) bool { return r.builtin == b }) {
			missing = append(missing, b.Name)
		}
	}
	if len(missing) > 0 {
		notes = append(notes,
			fmt.Sprintf(`this rule set does not run these builtins: %s; add one with "- builtin: %s"`, strings.Join(missing, ", "), missing[0]))
	}
	return notes
}

func everydayNote(r *rule) string {
	const mostShown = 10
	var shown []string
	count := 0
	for _, keyword := range r.Keywords {
		if reason, fires := lint.Fires(keyword); fires {
			count++
			if count <= mostShown {
				shown = append(shown, fmt.Sprintf("%q is %s", keyword, reason))
			}
		}
	}
	if count == 0 {
		return ""
	}
	if count > mostShown {
		shown = append(shown, fmt.Sprintf("and %d more", count-mostShown))
	}
	return "some entries will fire on ordinary talk: " + strings.Join(shown, "; ") + "; remove them, or add exceptions"
}

func (e *Engine) streamNote(r *rule) string {
	switch {
	case e.set.Mode == ruleset.ModeOff || !r.Covers(decision.StageOutput):
		return ""
	case r.holdsWholeReply():
		return "it needs the whole reply, so it delays a stream until its end"
	case r.acts() && r.longMatch != "":
		return fmt.Sprintf("`%.80s` can match text of any length, "+
			"so it delays a stream from where a match could start until that is decided; bound it, as in .{0,20}", r.longMatch)
	}
	return ""
}
