package ruleset

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/moderatord/moderatord/internal/text/textfile"
)

// ReadFile reads a rule set and the files that it names, which lie relative to
// it. A document whose files cannot all be read is refused with its Problems.
func ReadFile(path string, builtins []Builtin) (Source, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return Source{}, err
	}
	src := Source{Files: map[string][]byte{}}
	src.Text, err = textfile.DecodeStrictly(data, "")
	if err != nil {
		return Source{}, fmt.Errorf("%s is not Unicode text; save it with the encoding UTF-8", path)
	}
	var unread error
	_, problems := parse(src, builtins, func(name string) ([]byte, error) {
		location := PathOf(name)
		if !filepath.IsAbs(location) {
			location = filepath.Join(filepath.Dir(path), location)
		}
		data, err := os.ReadFile(location)
		src.Files[name], unread = data, errors.Join(unread, err)
		return data, err
	})
	if unread != nil {
		return Source{}, problems.In(path).Err()
	}
	return src, nil
}

// PathOf returns this system's path for a file's name, which may have either slash.
func PathOf(name string) string { return filepath.FromSlash(strings.ReplaceAll(name, `\`, "/")) }
