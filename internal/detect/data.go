package detect

import (
	"bytes"
	"fmt"
	"io/fs"

	"go.yaml.in/yaml/v3"
)

// MustRead decodes each of the YAML files that ship with a builtin, in order of their names.
func MustRead[T any](files fs.FS, glob string) []T {
	names, _ := fs.Glob(files, glob)
	all := make([]T, len(names))
	for i, name := range names {
		source, _ := fs.ReadFile(files, name)
		decoder := yaml.NewDecoder(bytes.NewReader(source))
		decoder.KnownFields(true)
		if err := decoder.Decode(&all[i]); err != nil {
			panic(fmt.Sprintf("built-in %s: %v", name, err))
		}
	}
	return all
}
