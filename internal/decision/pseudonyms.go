package decision

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Limits on pseudonyms. A value past them is masked for good.
const (
	MaxPseudonyms     = 2000
	MaxPseudonymBytes = 128
)

// FirstToolPseudonym starts the numbers of values that came from a tool result.
// The number alone says whether the user may see a value, so nothing is stored.
const FirstToolPseudonym = 1001

// Pseudonyms maps placeholders such as [PHONE_1] to the values that they stand
// for. It travels with a conversation's requests, and is never recorded.
type Pseudonyms map[string]string

// ParsePseudonym splits [PHONE_1] into PHONE and 1.
func ParsePseudonym(placeholder string) (name string, number int) {
	inner := strings.TrimSuffix(strings.TrimPrefix(placeholder, "["), "]")
	at := max(0, strings.LastIndexByte(inner, '_'))
	number, _ = strconv.Atoi(strings.TrimPrefix(inner[at:], "_"))
	return inner[:at], number
}

// A Pseudonymizer gives out placeholders, the same one for the same value.
type Pseudonymizer struct {
	// All is a copy of the pseudonyms that it began with, and those added since.
	All Pseudonyms
	// byValue and last keep the values of users and of tools apart.
	byValue map[pseudonymKey]string
	last    map[pseudonymKey]int
}

type pseudonymKey struct {
	text     string
	fromTool bool
}

// NewPseudonymizer continues from the known pseudonyms, and leaves them unchanged.
func NewPseudonymizer(known Pseudonyms) *Pseudonymizer {
	p := &Pseudonymizer{All: Pseudonyms{}, byValue: map[pseudonymKey]string{}, last: map[pseudonymKey]int{}}
	for _, placeholder := range slices.Sorted(maps.Keys(known)) {
		p.add(placeholder, known[placeholder])
	}
	return p
}

func (p *Pseudonymizer) add(placeholder, value string) {
	name, number := ParsePseudonym(placeholder)
	series := pseudonymKey{name, number >= FirstToolPseudonym}
	p.All[placeholder], p.byValue[pseudonymKey{value, series.fromTool}] = value, placeholder
	p.last[series] = max(p.last[series], number)
}

// For returns a value's placeholder. Past the limits that is [name], which stands
// for nothing. Tools may fill only half of the map, to leave room for the user.
func (p *Pseudonymizer) For(name, value string, fromTool bool) string {
	if known := cmp.Or(p.byValue[pseudonymKey{value, false}], p.byValue[pseudonymKey{value, fromTool}]); known != "" {
		return known
	}
	number := p.last[pseudonymKey{name, fromTool}] + 1
	fits := len(p.All) < MaxPseudonyms && number < FirstToolPseudonym
	if fromTool {
		number, fits = max(number, FirstToolPseudonym), len(p.All) < MaxPseudonyms/2
	}
	if !fits || len(value) > MaxPseudonymBytes {
		return "[" + name + "]"
	}
	placeholder := fmt.Sprintf("[%s_%d]", name, number)
	p.add(placeholder, value)
	return placeholder
}
