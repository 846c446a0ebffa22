package general

import (
	"embed"
	"regexp"
	"slices"
	"sync"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/text/fold"
	"github.com/moderatord/moderatord/internal/text/match"
)

//go:embed lexicon/*.yaml
var lexiconFiles embed.FS

// A language is one file of the lexicon. Its patterns read the folded view:
// lower case, simplified script, and ASCII for full-width punctuation.
type language struct {
	// Terms are parts of patterns, which name them as <term>.
	Terms  map[string]string
	Groups []group
	// Except and ExceptPatterns are everyday phrases. They drop the hits that they overlap.
	Except         []string
	ExceptPatterns []string `yaml:"except_patterns"`
	// Pass holds messages that neither profile may touch, and Prose replies that balanced may not.
	Pass, Prose []string
}

// A group is words and patterns that mean one thing.
type group struct {
	// Name is a hit's reason, and the entry of a pattern's hit.
	Name     string
	Category string
	Scope    scope
	// Strict keeps the group out of the balanced profile.
	Strict   bool
	Keywords []string
	Patterns []string
	// Match holds examples, with «» around what is to be masked.
	Match []string
}

// scope says where a group applies. A hit replaces a whole reply, so replies
// get the benefit of the doubt.
type scope string

const (
	everywhere scope = "everywhere"
	// unquoted lets a balanced reply quote the words, as fiction and news do.
	unquoted scope = "unquoted"
	// inputOnly is for words that are rude to a bot but ordinary in prose.
	inputOnly scope = "input"
)

var languages = sync.OnceValue(func() []language { return detect.MustRead[language](lexiconFiles, "lexicon/*.yaml") })

var termName = regexp.MustCompile(`(\?P)?<[a-z_]+>`)

func (l *language) expand(pattern string) string {
	return termName.ReplaceAllStringFunc(pattern, func(name string) string {
		if name[0] == '?' {
			return name
		}
		term, ok := l.Terms[name[1:len(name)-1]]
		if !ok {
			panic("built-in pattern names the unknown term " + name)
		}
		return "(?:" + l.expand(term) + ")"
	})
}

// entries are compiled keywords and patterns, on their way to a detector.
type entries struct {
	keywords []match.Keyword
	labels   []*detect.Label
	patterns []detect.Pattern
}

func (l *language) compile(g group) entries {
	var e entries
	reason := g.reason()
	for _, keyword := range g.Keywords {
		e.keywords = append(e.keywords, match.Keyword{Text: keyword, WholeWord: true})
		e.labels = append(e.labels, &detect.Label{Entry: keyword, Category: g.Category, Reason: reason})
	}
	label := &detect.Label{Entry: g.Name, Category: g.Category, Reason: reason}
	for _, pattern := range g.Patterns {
		e.patterns = append(e.patterns, detect.Pattern{Regex: detect.MustCompile(l.expand(pattern)), Label: label})
	}
	return e
}

func (e entries) and(more entries) entries {
	return entries{slices.Concat(e.keywords, more.keywords), slices.Concat(e.labels, more.labels), slices.Concat(e.patterns, more.patterns)}
}

func (e entries) detector() detect.Streamer {
	return detect.All{
		detect.NewKeywords(fold.Full, e.keywords, func(i int) *detect.Label { return e.labels[i] }),
		detect.NewPatterns(fold.Full, e.patterns),
	}
}

// byStage reads what a user typed with one detector, and all else with another.
type byStage struct{ input, prose detect.Streamer }

func (b byStage) choose(s *detect.Subject) detect.Streamer {
	if s.Stage == decision.StageInput {
		return b.input
	}
	return b.prose
}

func (b byStage) Find(s *detect.Subject) []detect.Hit    { return b.choose(s).Find(s) }
func (b byStage) Watch(s *detect.Subject) detect.Watcher { return b.choose(s).Watch(s) }

func newLexicon(strict bool) detect.Streamer {
	var input, prose, exceptions entries
	quotable := map[string]bool{}
	for _, l := range languages() {
		exceptions = exceptions.and(l.compile(group{Keywords: l.Except, Patterns: l.ExceptPatterns}))
		for _, g := range l.Groups {
			if g.Strict && !strict {
				continue
			}
			compiled := l.compile(g)
			input = input.and(compiled)
			if g.Scope != inputOnly {
				prose = prose.and(compiled)
			}
			quotable[g.Name] = g.Scope == unquoted && !strict
		}
	}
	return detect.Except(byStage{input.detector(), outsideQuotes{prose.detector(), quotable}}, exceptions.detector())
}
