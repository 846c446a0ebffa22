// Package learned holds the models that ship with the program.
package learned

import (
	"embed"
	"fmt"
	"io/fs"
	"sync"

	"github.com/moderatord/moderatord/internal/classify"
)

// Each file is made by the script of its name in the folder training.
//
//go:embed *.model
var files embed.FS

// Builtin returns all the built-in models as one, so that a text is scored once.
var Builtin = sync.OnceValue(func() *classify.Model {
	model, err := load()
	if err != nil {
		panic(fmt.Sprintf("built-in models: %v", err))
	}
	return model
})

func load() (*classify.Model, error) {
	names, err := fs.Glob(files, "*.model")
	if err != nil {
		return nil, err
	}
	contents := make([][]byte, len(names))
	for i, name := range names {
		contents[i], err = files.ReadFile(name)
		if err != nil {
			return nil, err
		}
	}
	return classify.Load(contents...)
}
