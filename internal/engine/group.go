package engine

import (
	"slices"
	"sort"
	"sync/atomic"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/detect/regex"
	"github.com/moderatord/moderatord/internal/ruleset"
	"github.com/moderatord/moderatord/internal/text/fold"
	"github.com/moderatord/moderatord/internal/text/match"
)

var listedKeyword = i18n.Define("LISTED_KEYWORD", "holds a listed keyword", "含有列出的关键词")

// A group is the keyword rules, or the regex rules, that one pass can serve.
type group struct {
	groupKey
	rules    []*rule
	patterns []detect.Pattern
	detector detect.Streamer
}

type groupKey struct {
	matcher ruleset.Matcher
	mode    fold.Mode
	// Rules that cannot change a reply are kept apart, so they never delay a stream.
	acts, actsOnOutput bool
}

// join makes r a member of the group that suits it.
func (c *compiler) join(r *rule, mode fold.Mode) {
	key := groupKey{r.Matcher, mode, r.acts(), r.acts() && r.Covers(decision.StageOutput)}
	at := slices.IndexFunc(c.groups, func(g *group) bool { return g.groupKey == key })
	if at < 0 {
		at, c.groups = len(c.groups), append(c.groups, &group{groupKey: key})
	}
	g := c.groups[at]
	r.group, r.member, g.rules = g, len(g.rules), append(g.rules, r)
}

func (g *group) build() {
	exceptions := map[int]detect.Streamer{}
	for _, r := range g.rules {
		if r.exceptions != nil {
			exceptions[r.member] = r.exceptions
		}
	}
	g.detector = detect.ExceptByOwner(g.search(), exceptions)
}

func (g *group) search() detect.Streamer {
	if g.matcher == ruleset.MatcherRegex {
		return regex.New(g.patterns, g.mode == fold.Normalized)
	}
	rules, firsts, total := g.rules, make([]int, len(g.rules)), 0
	for i, r := range rules {
		firsts[i], total = total, total+len(r.Keywords)
	}
	keywords := make([]match.Keyword, 0, total)
	for _, r := range rules {
		for _, text := range r.Keywords {
			keywords = append(keywords, match.Keyword{Text: text, WholeWord: r.WholeWord, Homophones: r.Homophones})
		}
	}
	// Most entries of a long list never hit, so labels are made on demand.
	labels := make([]atomic.Pointer[detect.Label], total)
	return detect.NewKeywords(g.mode, keywords, func(index int) *detect.Label {
		if labels[index].Load() == nil {
			i := sort.SearchInts(firsts, index+1) - 1
			labels[index].CompareAndSwap(nil, &detect.Label{
				Entry: shorten(rules[i].Keywords[index-firsts[i]]), Category: "keyword", Reason: listedKeyword.With(), Owner: i,
			})
		}
		return labels[index].Load()
	})
}
