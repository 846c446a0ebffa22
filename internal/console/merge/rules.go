package merge

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// rules keeps the other editor's order, and puts your new rules last.
func (m *merger) rules(base, yours, theirs []any) []any {
	yoursAt, theirsAt := align(base, yours), align(base, theirs)
	var added []any
	for i, rule := range yours {
		if yoursAt[i] < 0 {
			added = append(added, rule)
		}
	}
	merged := []any{}
	for i, rule := range theirs {
		id, at := idOf(rule), theirsAt[i]
		if at >= 0 {
			rule = m.rule(at, base[at], itemAt(yours, slices.Index(yoursAt, at)), rule)
		} else if twin := slices.IndexFunc(added, func(own any) bool { return m.areOne(own, rule) }); twin >= 0 {
			rule = m.rule(i, m.inherited(id), added[twin], rule)
			added = slices.Delete(added, twin, twin+1)
		}
		merged = append(merged, rule)
	}
	for i, at := range yoursAt {
		if at >= 0 && !slices.Contains(theirsAt, at) {
			merged = append(merged, m.rule(at, base[at], yours[i], nil))
		}
	}
	for _, rule := range added {
		merged = append(merged, withFreeID(rule, merged, slices.Concat(merged, added, m.Inherited)))
	}
	return slices.DeleteFunc(merged, func(rule any) bool { return rule == nil })
}

func (m *merger) rule(index int, base, yours, theirs any) any {
	at := Conflict{Rule: cmp.Or(idOf(yours), idOf(theirs), fmt.Sprint("rule-", index+1)), Path: []string{}}
	// Switching a rule off would silently undo the other's change to it.
	if !same(yours, base) && !same(theirs, base) && isOff(yours) != isOff(theirs) {
		return m.settle(at, yours, theirs)
	}
	return m.value(at, base, yours, theirs)
}

// areOne reports whether two new rules are versions of one. Two editors who each
// add a rule through a form are given the same id for different rules.
func (m *merger) areOne(a, b any) bool {
	id := idOf(a)
	return same(a, b) || id != "" && id == idOf(b) && (m.inherited(id) != nil || fieldsOf(a)["builtin"] == id)
}

func (m *merger) inherited(id string) any {
	return itemAt(m.Inherited, slices.IndexFunc(m.Inherited, hasID(id)))
}

// withFreeID renames a rule whose id is among the earlier rules'.
func withFreeID(rule any, earlier, all []any) any {
	id := idOf(rule)
	if !slices.ContainsFunc(earlier, hasID(id)) {
		return rule
	}
	n := 2
	for slices.ContainsFunc(all, hasID(fmt.Sprint(id, "-", n))) {
		n++
	}
	renamed := maps.Clone(fieldsOf(rule))
	renamed["id"] = fmt.Sprint(id, "-", n)
	return renamed
}

// align returns, for each later rule, the place of its earlier version, or -1.
func align(earlier, later []any) []int {
	places, taken := slices.Repeat([]int{-1}, len(later)), make([]bool, len(earlier))
	before, after := printsOf(earlier), printsOf(later)
	for _, related := range []func(a, b rulePrint) bool{
		func(a, b rulePrint) bool { return a.whole == b.whole },
		func(a, b rulePrint) bool { return a.id != "" && a.id == b.id },
		func(a, b rulePrint) bool { return a.body == b.body },
		func(a, b rulePrint) bool { return a.id+b.id == "" && a.sharesEntry(b) },
		func(a, b rulePrint) bool { return a.id+b.id == "" && a.place == b.place && len(earlier) == len(later) },
	} {
		for i := range later {
			for j := 0; places[i] < 0 && j < len(earlier); j++ {
				if !taken[j] && related(before[j], after[i]) {
					places[i], taken[j] = j, true
				}
			}
		}
	}
	return places
}

// A rulePrint is what a rule is recognised by after a change.
type rulePrint struct {
	place int
	// body is the rule without its id.
	id, whole, body string
	// entries are the first of what it looks for.
	entries []string
}

const entriesCompared = 8

func (p rulePrint) sharesEntry(other rulePrint) bool {
	return slices.ContainsFunc(p.entries, func(entry string) bool { return slices.Contains(other.entries, entry) })
}

func printsOf(rules []any) []rulePrint {
	prints := make([]rulePrint, len(rules))
	for i, rule := range rules {
		prints[i] = rulePrint{place: i, id: idOf(rule), whole: keyOf(rule), body: keyOf(rule)}
		// Of a rule that is only switched off, nothing is left to tell it by.
		if body := maps.Clone(fieldsOf(rule)); !isOff(rule) {
			delete(body, "id")
			prints[i].body = keyOf(body)
		}
		for _, key := range []string{"keywords", "keywords_file", "regex", "require", "similar", "judge", "tool"} {
			items := itemsOf(fieldsOf(rule)[key])
			for _, item := range items[:min(len(items), entriesCompared)] {
				prints[i].entries = append(prints[i].entries, keyOf(item))
			}
		}
	}
	return prints
}

// idOf is empty for a rule that is known only by its place.
func idOf(rule any) string {
	for _, key := range []string{"id", "builtin"} {
		if value, ok := fieldsOf(rule)[key]; ok {
			return fmt.Sprint(value)
		}
	}
	return ""
}

func hasID(id string) func(rule any) bool {
	return func(rule any) bool { return id != "" && idOf(rule) == id }
}

func isOff(rule any) bool { return fieldsOf(rule)["enabled"] == false }

func itemAt(items []any, index int) any {
	if index < 0 {
		return nil
	}
	return items[index]
}
