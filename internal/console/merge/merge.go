// Package merge combines two editors' changes to one rule set: by rule, by key
// and by list item. Only a value that both changed in different ways, or a rule
// that one changed and the other removed, is a conflict.
//
// Comments are kept as far as the two changed different lines. Where they
// changed the same ones, the other editor's comments stay.
package merge

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/moderatord/moderatord/internal/console/splice"
)

// wholeValues are the lists that make one choice, so that a mix of two is what nobody chose.
var wholeValues = []string{"scope", "types", "categories", "column"}

// Request holds two versions of a document, and the one that both began from.
type Request struct {
	Base   string `json:"base"`
	Yours  string `json:"yours"`
	Theirs string `json:"theirs"`
	// Inherited are the rules of the extended rule set. Two overrides of one began from it.
	Inherited []any `json:"-"`
	// KeepTheirs settles conflicts by their Key. Any other is settled as yours.
	KeepTheirs map[string]bool `json:"keep_theirs"`
}

// Result is the combined document.
type Result struct {
	Source    string     `json:"source"`
	Conflicts []Conflict `json:"conflicts"`
}

// Conflict is a value on which the editors differ. A nil one was removed.
type Conflict struct {
	Key string `json:"key"`
	// Rule is empty outside the rules. Path leads on from there, and is empty for the whole.
	Rule   string   `json:"rule"`
	Path   []string `json:"path"`
	Yours  any      `json:"yours"`
	Theirs any      `json:"theirs"`
}

type merger struct {
	Request
	conflicts []Conflict
}

// Documents merges a request's documents.
func Documents(ctx context.Context, r Request) (Result, error) {
	// A rule set that both editors created has no base.
	base, _ := splice.Read(r.Base)
	yours, err := splice.Read(r.Yours)
	if err != nil {
		return Result{}, err
	}
	theirs, err := splice.Read(r.Theirs)
	if err != nil {
		return Result{}, err
	}
	m := &merger{Request: r, conflicts: []Conflict{}}
	merged := m.value(Conflict{Path: []string{}}, base, yours, theirs)
	for _, start := range []string{mergeLines(r.Base, r.Yours, r.Theirs), r.Theirs, r.Yours} {
		if source, ok := rewrite(ctx, start, merged); ok {
			return Result{source, m.conflicts}, nil
		}
	}
	// Anchors stand in the way, or there is too much to change. One whole document must give way.
	m.conflicts = nil
	source, _ := m.settle(Conflict{Path: []string{}}, r.Yours, r.Theirs).(string)
	return Result{source, m.conflicts}, ctx.Err()
}

// value merges what stands at a place. Nil is a value that is not there.
func (m *merger) value(at Conflict, base, yours, theirs any) any {
	key := ""
	if len(at.Path) > 0 {
		key = at.Path[len(at.Path)-1]
	}
	switch {
	case same(yours, base) || same(yours, theirs):
		return theirs
	case same(theirs, base):
		return yours
	case slices.Contains(wholeValues, key):
	case key == "rules" && at.Rule == "":
		return m.rules(itemsOf(base), itemsOf(yours), itemsOf(theirs))
	case is[[]any](base) || is[[]any](yours) || is[[]any](theirs):
		return mergeItems(itemsOf(base), itemsOf(yours), itemsOf(theirs))
	case is[map[string]any](yours) && is[map[string]any](theirs):
		return m.mapping(at, fieldsOf(base), fieldsOf(yours), fieldsOf(theirs))
	}
	return m.settle(at, yours, theirs)
}

func (m *merger) settle(c Conflict, yours, theirs any) any {
	c.Key, c.Yours, c.Theirs = fmt.Sprintf("%q", append([]string{c.Rule}, c.Path...)), yours, theirs
	m.conflicts = append(m.conflicts, c)
	if m.KeepTheirs[c.Key] {
		return theirs
	}
	return yours
}

func (m *merger) mapping(at Conflict, base, yours, theirs map[string]any) map[string]any {
	merged := maps.Clone(theirs)
	maps.Copy(merged, yours)
	for _, key := range slices.Sorted(maps.Keys(merged)) {
		inner := Conflict{Rule: at.Rule, Path: append(slices.Clone(at.Path), key)}
		merged[key] = m.value(inner, base[key], yours[key], theirs[key])
		if merged[key] == nil {
			delete(merged, key)
		}
	}
	return merged
}

// mergeItems keeps what either editor added, and drops what either removed.
func mergeItems(base, yours, theirs []any) []any {
	inBase, inYours, inTheirs := setOf(base), setOf(yours), setOf(theirs)
	merged := []any{}
	for _, item := range theirs {
		if key := keyOf(item); inYours[key] || !inBase[key] {
			merged = append(merged, item)
		}
	}
	for _, item := range yours {
		if key := keyOf(item); !inTheirs[key] && !inBase[key] {
			merged = append(merged, item)
		}
	}
	return merged
}

func setOf(items []any) map[string]bool {
	set := make(map[string]bool, len(items))
	for _, item := range items {
		set[keyOf(item)] = true
	}
	return set
}

// keyOf is the same for a number and for its text, as a list of words reads them.
func keyOf(item any) string {
	if is[map[string]any](item) {
		return fmt.Sprintf("%#v", item)
	}
	return fmt.Sprint(item)
}

func same(a, b any) bool { return reflect.DeepEqual(a, b) }

func is[T any](value any) bool {
	_, ok := value.(T)
	return ok
}

func fieldsOf(value any) map[string]any {
	fields, _ := value.(map[string]any)
	return fields
}

// itemsOf takes a lone value for a list of one.
func itemsOf(value any) []any {
	if items, ok := value.([]any); ok || value == nil || value == "" {
		return items
	}
	return []any{value}
}
