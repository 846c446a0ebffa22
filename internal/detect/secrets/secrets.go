// Package secrets finds API keys, tokens, private keys and passwords.
//
// A secret is known by its vendor's format or by the label before it, and a hit
// spans only the value. A random string with neither is not found: it looks
// just like a hash.
package secrets

import (
	"slices"
	"sync"

	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/text/fold"
	"github.com/moderatord/moderatord/internal/text/match"
)

var credentialFound = i18n.Define("CREDENTIAL", "looks like a credential ({kind})", "疑似密钥或密码")

// A rule finds one kind of secret.
type rule struct {
	name, regex string
	// find returns the secret's span in a match, or an empty one.
	find      func(view string, m match.Match) (start, end int)
	lookahead int
	// In the examples that match, « and » mark each secret. {20} stands for that
	// many random letters and digits, {20x} for hex, and {20U} for upper case.
	match, pass []string
}

// New returns the detector, which is built once and shared.
func New() detect.Streamer { return detector() }

var detector = sync.OnceValue(func() detect.Streamer {
	known := compile(formats)
	inContext := compile(slices.Concat(labelled, embedded))
	knownOnly := detect.NewPatterns(fold.Raw, known)
	for i := range inContext {
		inContext[i].Refine = unlessFoundBy(knownOnly, inContext[i].Refine)
	}
	return clauses{detect.NewPatterns(fold.Normalized, slices.Concat(known, compile(privateKeys), inContext))}
})

type refiner = func(view string, m match.Match, yield func(start, end int))

func compile(rules []rule) []detect.Pattern {
	patterns := make([]detect.Pattern, len(rules))
	for i, r := range rules {
		patterns[i] = detect.Pattern{
			Regex:     detect.MustCompile(r.regex),
			Label:     &detect.Label{Entry: r.name, Category: "secret", Reason: credentialFound.With(r.name), Placeholder: "[SECRET]"},
			Lookahead: r.lookahead,
			Refine: func(view string, m match.Match, yield func(start, end int)) {
				if start, end := r.find(view, m); start < end {
					yield(start, end)
				}
			},
		}
	}
	return patterns
}

// unlessFoundBy keeps a labelled key of a known format from being reported twice.
func unlessFoundBy(known detect.Detector, refine refiner) refiner {
	return func(view string, m match.Match, yield func(start, end int)) {
		refine(view, m, func(start, end int) {
			// The bytes before the value decide whether a key may start there.
			from := max(0, start-len("%20"))
			hits := known.Find(detect.NewSubject(view[from:end], ""))
			if !slices.ContainsFunc(hits, func(h detect.Hit) bool { return from+h.Start == start && from+h.End == end }) {
				yield(start, end)
			}
		})
	}
}
