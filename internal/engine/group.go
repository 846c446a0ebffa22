package engine

import (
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
	rules      []*rule
	patterns   []detect.Pattern
	exceptions map[int]detect.Streamer
}

type groupKey struct {
	matcher ruleset.Matcher
	mode    fold.Mode
	// Rules that cannot change a reply are kept apart, so they never delay a stream.
	acts, actsOnOutput bool
}

func (c *compiler) groupFor(r *rule, mode fold.Mode) *group {
	key := groupKey{r.Matcher, mode, r.acts(), r.acts() && r.Covers(decision.StageOutput)}
	for _, g := range c.groups {
		if g.groupKey == key {
			return g
		}
	}
	g := &group{groupKey: key, exceptions: map[int]detect.Streamer{}}
	c.groups = append(c.groups, g)
	return g
}

func (g *group) add(r *rule, patterns []detect.Pattern, exceptions detect.Streamer) {
	g.rules, g.patterns = append(g.rules, r), append(g.patterns, patterns...)
	if exceptions != nil {
		g.exceptions[r.index] = exceptions
	}
}

func (c *compiler) buildGroups() {
	for _, g := range c.groups {
		s := &source{detector: detect.ExceptByOwner(g.detector(), g.exceptions), acts: g.acts, isRegex: g.matcher == ruleset.MatcherRegex}
		for _, r := range g.rules {
			c.addSource(s, r.Scope)
		}
	}
}

func (g *group) detector() detect.Streamer {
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
				Entry: shorten(rules[i].Keywords[index-firsts[i]]), Category: "keyword", Reason: listedKeyword.With(), Owner: rules[i].index,
			})
		}
		return labels[index].Load()
	})
}
