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

	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/detect/lex"
	"github.com/moderatord/moderatord/internal/text/fold"
)

// Each kind has a reason of its own, since a finding's arguments are not translated.
var reasons = map[string]i18n.Template{
	"phone": i18n.Define("PII_PHONE", "looks like personal data ({kind})", "疑似电话号码"),
	"email": i18n.Define("PII_EMAIL", "looks like personal data ({kind})", "疑似邮箱地址"),
	"cn_id": i18n.Define("PII_CN_ID", "looks like personal data ({kind})", "疑似身份证号"),
	"card":  i18n.Define("PII_CARD", "looks like personal data ({kind})", "疑似银行卡号或安全码"),
	"ssn":   i18n.Define("PII_SSN", "looks like personal data ({kind})", "疑似美国社保号"),
	"iban":  i18n.Define("PII_IBAN", "looks like personal data ({kind})", "疑似 IBAN 账号"),
	"ip":    i18n.Define("PII_IP", "looks like personal data ({kind})", "疑似 IP 地址"),
}

// A kind is one type of personal data, under the name that rule sets give it.
type kind struct {
	name string
	// A kind has patterns, or else it is a run of digits, which numbers finds and gives the label.
	patterns detect.Streamer
	label    *detect.Label
	// In the examples that match, « and » mark each value.
	match, pass []string
}

var kinds = []*kind{phone, email, residentID, card, ssn, iban, ip}

func newLabel(name, entry string) *detect.Label {
	return &detect.Label{
		Entry: entry, Category: "pii/" + name, Reason: reasons[name].With(entry), Placeholder: "[" + strings.ToUpper(name) + "]",
	}
}

var everyKind = detectorOf(kinds)

// New returns the detector for the named kinds, or for all if there are none.
// Other names select nothing. A value has the same type whichever are asked for.
func New(types []string) detect.Streamer {
	if len(types) == 0 {
		return everyKind
	}
	return detectorOf(slices.DeleteFunc(slices.Clone(kinds), func(k *kind) bool { return !slices.Contains(types, k.name) }))
}

func detectorOf(selected []*kind) detect.Streamer {
	var all detect.All
	var wanted numbers
	for _, k := range selected {
		if k.patterns == nil {
			wanted = append(wanted, k)
		} else {
			all = append(all, k.patterns)
		}
	}
	if len(wanted) > 0 {
		all = append(all, wanted)
	}
	return detect.ByVariable{Streamer: all}
}

// prefiltered spares most texts its regexes.
type prefiltered struct {
	detect.Streamer
	couldMatch func(text string) bool
}

func newPatterns(label *detect.Label, couldMatch func(text string) bool, patterns ...detect.Pattern) prefiltered {
	for i := range patterns {
		patterns[i].Label = label
	}
	return prefiltered{detect.NewPatterns(fold.Normalized, patterns), couldMatch}
}

// Find implements detect.Detector.
func (p prefiltered) Find(s *detect.Subject) []detect.Hit {
	if !p.couldMatch(s.Text.View(fold.Normalized).Text) {
		return nil
	}
	return p.Streamer.Find(s)
}

// anyNumber reports whether test holds for the span of some number in text.
func anyNumber(text string, test func(start, end int) bool) bool {
	for start := lex.NextDigit(text, 0); start < len(text); {
		end := start + digitBytes.Prefix(text[start:])
		if test(start, end) {
			return true
		}
		start = lex.NextDigit(text, end)
	}
	return false
}

// at returns s[i], or 0 outside s.
func at(s string, i int) byte {
	if i < 0 || i >= len(s) {
		return 0
	}
	return s[i]
}

// endsInWord reports whether a value after before would be part of a longer word.
func endsInWord(before string) bool { return lex.IsAlnum(at(before, len(before)-1)) }

// decimal returns the value of a short string of digits.
func decimal(digits string) int {
	n := 0
	for _, digit := range []byte(digits) {
		n = n*10 + int(digit-'0')
	}
	return n
}
