package commands

import (
	"strings"

	"github.com/moderatord/moderatord/internal/text/fold"
)

// Exceptions are whole commands that may run. One with further or other
// arguments is not excused. The zero value excuses nothing.
type Exceptions struct {
	mode     fold.Mode
	commands map[string]bool
	longest  int
}

// NewExceptions compares commands in the given mode, and ignores the width of their spaces.
func NewExceptions(commands []string, mode fold.Mode) Exceptions {
	e := Exceptions{mode: mode}
	for _, command := range commands {
		put(&e.commands, e.key(strings.Fields(command)), true)
		e.longest = max(e.longest, len(command))
	}
	return e
}

func (e Exceptions) key(words []string) string { return e.mode.Fold(strings.Join(words, "\x00")) }

// excuses reports whether a command's words are an exception's.
func (e Exceptions) excuses(words []string) bool {
	size := 0
	for _, word := range words {
		size += len(word)
	}
	return size > 0 && size <= 2*e.longest && e.commands[e.key(words)]
}

// excusesText is excuses for a command as it is written.
func (e Exceptions) excusesText(text string) bool {
	return len(text) <= 2*e.longest && e.excuses(strings.Fields(strings.TrimSuffix(text, ";")))
}
