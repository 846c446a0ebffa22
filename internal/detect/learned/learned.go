// Package learned holds the models that ship with the program.
package learned

import (
	_ "embed"
	"fmt"
	"sync"

	"github.com/moderatord/moderatord/internal/classify"
)

// Each file is made by the script of its name in the folder training.
var (
	//go:embed general.model
	general []byte
	//go:embed injection.model
	injection []byte
)

// Builtin returns all the built-in models as one, so that a text is scored once.
var Builtin = sync.OnceValue(func() *classify.Model {
	model, err := classify.Load(general, injection)
	if err != nil {
		panic(fmt.Sprintf("built-in models: %v", err))
	}
	return model
})
