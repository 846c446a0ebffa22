package ruleset

import (
	"strings"
	"testing"
	"time"
)

func TestStrikes(t *testing.T) {
	for section, want := range map[string]Strikes{
		"":                                     {},
		"{limit: 3}":                           {true, 3, time.Hour, 24 * time.Hour},
		"{limit: 0}":                           {true, 0, time.Hour, 24 * time.Hour},
		"{limit: 5, within: 90 s, ban: 7d}":    {true, 5, 90 * time.Second, 7 * 24 * time.Hour},
		"{limit: 1, within: 1d, ban: forever}": {true, 1, 24 * time.Hour, 0},
	} {
		if set, problems := parseWithBuiltins(Source{Text: "rules: []\nstrikes: " + section}); problems != nil || set.Strikes != want {
			t.Errorf("%s: got %+v, %v, want %+v", section, set.Strikes, problems, want)
		}
	}
	for section, want := range map[string]string{
		"{within: 1h}": "no limit", "{limit: -1}": "limit", "{limit: 3, ban: 24}": `ban is "24"`, "{limit: 3, within: 0s}": "within is",
		"{limit: 3, within: forever}": "within is", "{limit: 3, bans: 1h}": "bans", "3": "limit: 3",
	} {
		if _, problems := parseWithBuiltins(Source{Text: "rules: []\nstrikes: " + section}); problems == nil ||
			!strings.Contains(problems.Error(), want) {
			t.Errorf("%s: got %v, want %q", section, problems, want)
		}
	}
}
