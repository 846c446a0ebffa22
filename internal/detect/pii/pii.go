// Package pii finds phone numbers, e-mail addresses, Chinese resident IDs,
// payment cards, US Social Security numbers, IBANs and IP addresses.
//
// A value counts if its shape and checksum leave little doubt, or if the words
// before it say what it is. Names, street addresses and numbers that are
// spelled out are not found.
package pii

import (
	"slices"
	"strings"
	"sync"

	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/detect/lex"
	"github.com/moderatord/moderatord/internal/text/fold"
)

var personalData = i18n.Define("PERSONAL_DATA", "looks like personal data ({kind})", "疑似个人信息")

// A kind is one type of personal data, under the name that rule sets give it.
type kind struct {
	name  string
	label *detect.Label
	// patterns is nil for the kinds that are a run of digits: see numbers.
	patterns func() []detect.Pattern
	// In the examples that match, « and » mark each value.
	match, pass []string
}

var kinds = []*kind{phone, email, residentID, card, ssn, iban, ip}

func newLabel(name, entry string) *detect.Label {
	return &detect.Label{
		Entry: entry, Category: "pii/" + name, Reason: personalData.With(entry), Placeholder: "[" + strings.ToUpper(name) + "]",
	}
}

// detectors holds one detector for each set of kinds, by bit mask.
var detectors sync.Map

// New returns the detector for the named kinds, or for all if there are none.
// Other names select nothing. A value has the same type whichever are asked for.
func New(types []string) detect.Streamer {
	selected := 0
	for i, k := range kinds {
		if len(types) == 0 || slices.Contains(types, k.name) {
			selected |= 1 << i
		}
	}
	cached, ok := detectors.Load(selected)
	if !ok {
		cached, _ = detectors.LoadOrStore(selected, build(selected))
	}
	detector, _ := cached.(detect.Streamer)
	return detector
}

func build(selected int) detect.All {
	var patterns []detect.Pattern
	var wanted numbers
	for i, k := range kinds {
		if selected&(1<<i) == 0 {
			continue
		}
		if k.patterns == nil {
			wanted = append(wanted, k)
			continue
		}
		for _, pattern := range k.patterns() {
			pattern.Label = k.label
			patterns = append(patterns, pattern)
		}
	}
	var all detect.All
	if len(patterns) > 0 {
		all = append(all, detect.NewPatterns(fold.Normalized, patterns))
	}
	if len(wanted) > 0 {
		all = append(all, wanted)
	}
	return all
}

// at returns s[i], or 0 outside s.
func at(s string, i int) byte {
	if i < 0 || i >= len(s) {
		return 0
	}
	return s[i]
}

// endsInWord reports whether a value after before would be part of a longer
// word. An escape such as \n or %20 is no word.
func endsInWord(before string) bool {
	n := len(before)
	return lex.IsAlnum(at(before, n-1)) && !lex.HasAnySuffix(before, `\n`, `\r`, `\t`, "%20", "%3D", "%2B")
}

// decimal returns the value of a short string of digits.
func decimal(digits string) int {
	n := 0
	for _, digit := range []byte(digits) {
		n = n*10 + int(digit-'0')
	}
	return n
}
