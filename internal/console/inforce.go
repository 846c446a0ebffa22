package console

import (
	"context"
	"maps"
	"net/http"
	"slices"

	"github.com/moderatord/moderatord/internal/catalog"
	"github.com/moderatord/moderatord/internal/moderator/access"
	"github.com/moderatord/moderatord/internal/ruleset"
)

// names lists the caller's rule sets from memory, so that Try works while the store is down.
func (e editor) names(ctx context.Context, _ struct{}) ([]string, error) {
	names := slices.Sorted(maps.Keys(e.rules.Revisions()))
	return append([]string{}, slices.DeleteFunc(names, func(name string) bool { return !access.From(ctx).Sees(name) })...), nil
}

// NewModeReader serves ModePattern, for any key that may check with the rule set.
func NewModeReader(rules *catalog.Catalog) http.Handler {
	return call(func(ctx context.Context, request struct{ Name string }) (ruleset.Mode, error) {
		if err := access.From(ctx).MayUse(request.Name); err != nil {
			return "", err
		}
		compiled, err := rules.Engine(request.Name)
		if err != nil {
			return "", err
		}
		return compiled.RuleSet().Mode, nil
	})
}
