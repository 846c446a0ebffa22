package ruleset_test

import (
	"github.com/moderatord/moderatord/internal/detect/builtins"
	"github.com/moderatord/moderatord/internal/ruleset"
)

func init() { ruleset.Catalogue = builtins.Catalogue() }
