package ruleset

// Catalogue is set by the external tests, which may import the builtins.
var Catalogue []Builtin

func parseWithBuiltins(src Source) (*RuleSet, Problems) { return Parse(src, Catalogue) }
