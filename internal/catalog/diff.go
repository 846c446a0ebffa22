package catalog

import (
	"crypto/sha256"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"

	"github.com/moderatord/moderatord/internal/ruleset"
	"github.com/moderatord/moderatord/internal/store"
)

// Every replica polls the heads, diffs included, so a diff stays small.
const (
	maxRuleDiffs   = 10
	maxSamples     = 3
	maxSampleBytes = 64
)

// diff says how after differs from before in meaning. Comments and layout do not count.
func diff(before, after *ruleset.RuleSet) *store.Diff {
	settings := func(set ruleset.RuleSet) string {
		set.Name, set.Mode, set.Rules = "", "", nil
		return fingerprint(set)
	}
	d := &store.Diff{SettingsChanged: settings(*before) != settings(*after)}
	if before.Mode != after.Mode {
		d.Mode = string(after.Mode)
	}
	// Rules with no id are numbered, so one that has only moved is known by its content.
	oldPrints, newPrints := ruleFingerprints(before.Rules), ruleFingerprints(after.Rules)
	removed, added := unmatched(before.Rules, oldPrints, newPrints), unmatched(after.Rules, newPrints, oldPrints)
	for _, rule := range added {
		i := slices.IndexFunc(removed, func(old ruleset.Rule) bool { return old.ID == rule.ID })
		if i < 0 {
			d.Rules = append(d.Rules, store.RuleDiff{ID: rule.ID, Kind: store.RuleAdded, Added: missing(entries(rule), nil)})
			continue
		}
		d.Rules, removed = append(d.Rules, diffRule(removed[i], rule)), slices.Delete(removed, i, i+1)
	}
	for _, rule := range removed {
		d.Rules = append(d.Rules, store.RuleDiff{ID: rule.ID, Kind: store.RuleRemoved, Removed: missing(entries(rule), nil)})
	}
	d.Reordered = len(d.Rules) == 0 && !slices.Equal(oldPrints, newPrints)
	shown := min(len(d.Rules), maxRuleDiffs)
	d.Rules, d.RulesOmitted = d.Rules[:shown], len(d.Rules)-shown
	return d
}

func diffRule(before, after ruleset.Rule) store.RuleDiff {
	settings := func(rule ruleset.Rule) string {
		rule.Keywords, rule.Patterns, rule.KnownTexts, rule.InlineTexts = nil, nil, nil, 0
		return fingerprint(rule)
	}
	was, is := entries(before), entries(after)
	return store.RuleDiff{
		ID: after.ID, Kind: store.RuleChanged, Added: missing(is, was), Removed: missing(was, is),
		SettingsChanged: settings(before) != settings(after),
	}
}

func entries(rule ruleset.Rule) []string {
	texts := slices.Clone(rule.Keywords)
	for _, entry := range slices.Concat(rule.Patterns, rule.KnownTexts) {
		texts = append(texts, entry.Text)
	}
	return texts
}

// missing counts the entries of list that other lacks.
func missing(list, other []string) (found store.EntryDiff) {
	seen := make(map[string]bool, len(other))
	for _, entry := range other {
		seen[entry] = true
	}
	for _, entry := range list {
		if seen[entry] {
			continue
		}
		seen[entry] = true
		found.Count++
		if len(found.Samples) < maxSamples && len(entry) <= maxSampleBytes {
			found.Samples = append(found.Samples, entry)
		}
	}
	return found
}

// unmatched returns the rules whose fingerprints have no counterpart among others.
func unmatched(rules []ruleset.Rule, prints, others []string) (found []ruleset.Rule) {
	left := map[string]int{}
	for _, other := range others {
		left[other]++
	}
	for i, rule := range rules {
		left[prints[i]]--
		if left[prints[i]] < 0 {
			found = append(found, rule)
		}
	}
	return found
}

func ruleFingerprints(rules []ruleset.Rule) (prints []string) {
	for _, rule := range rules {
		if rule.Unnamed {
			rule.ID = ""
		}
		prints = append(prints, fingerprint(rule))
	}
	return prints
}

// fingerprint hashes a parsed value without its line numbers and notes. It uses
// reflection so that a new setting counts with no change here.
func fingerprint(value any) string {
	hash := sha256.New()
	writeValue(hash, reflect.ValueOf(value))
	return string(hash.Sum(nil))
}

func writeValue(w io.Writer, v reflect.Value) {
	switch kind := v.Kind(); {
	case kind == reflect.Struct:
		for i := range v.NumField() {
			if name := v.Type().Field(i).Name; !strings.HasSuffix(name, "Line") && !strings.HasSuffix(name, "Notes") {
				writeValue(w, v.Field(i))
			}
		}
	case kind == reflect.Pointer || kind == reflect.Interface:
		writeValue(w, v.Elem())
	case kind == reflect.Map:
		keys := v.MapKeys()
		slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
		for _, key := range keys {
			writeValue(w, key)
			writeValue(w, v.MapIndex(key))
		}
	case kind == reflect.Slice && v.Type().Elem().Kind() != reflect.Uint8:
		for i := range v.Len() {
			writeValue(w, v.Index(i))
		}
	case kind == reflect.Slice:
		fmt.Fprintf(w, "%x", v.Bytes())
	default:
		fmt.Fprint(w, v)
	}
	fmt.Fprint(w, "\x00")
}
