package merge

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/moderatord/moderatord/internal/console/splice"
)

// maxRewrittenBytes bounds the work, since each edit reads the whole document twice.
const maxRewrittenBytes = 256 << 20

// mergeLines gives their text with those of your changed lines that they left alone.
// It carries comments and layout over. Its values may be wrong, and rewrite mends them.
func mergeLines(base, yours, theirs string) string {
	base, yours, theirs = wholeLines(base), wholeLines(yours), wholeLines(theirs)
	others := udiff.Lines(base, theirs)
	edits := slices.Clone(others)
	for _, own := range udiff.Lines(base, yours) {
		next, _ := slices.BinarySearchFunc(others, own.Start+1, func(e udiff.Edit, end int) int { return e.End - end })
		if (next == len(others) || others[next].Start >= own.End) && (next == 0 || others[next-1] != own) {
			edits = append(edits, own)
		}
	}
	if merged, err := udiff.Apply(base, edits); err == nil {
		return merged
	}
	return theirs
}

func wholeLines(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}

// rewrite edits a text until it reads as wanted, and reports whether it could.
func rewrite(ctx context.Context, text string, wanted any) (string, bool) {
	present, err := splice.Read(text)
	if err != nil {
		return "", false
	}
	changes := editsBetween(nil, present, wanted)
	if len(changes)*len(text) > maxRewrittenBytes {
		return "", false
	}
	for _, edit := range changes {
		text, err = splice.Apply(text, edit)
		if err != nil || ctx.Err() != nil {
			return "", false
		}
	}
	return text, true
}

func editsBetween(path []any, from, to any) (edits []splice.Edit) {
	inner := func(step any) []any { return append(slices.Clone(path), step) }
	switch {
	case same(from, to):
	case to == nil:
		edits = append(edits, splice.Edit{Op: splice.Remove, Path: path})
	case is[map[string]any](from) && is[map[string]any](to):
		keys := maps.Clone(fieldsOf(from))
		maps.Copy(keys, fieldsOf(to))
		for _, key := range slices.Sorted(maps.Keys(keys)) {
			edits = append(edits, editsBetween(inner(key), fieldsOf(from)[key], fieldsOf(to)[key])...)
		}
	case is[[]any](from) && is[[]any](to) && slices.ContainsFunc(slices.Concat(itemsOf(from), itemsOf(to)), is[map[string]any]):
		places := align(itemsOf(from), itemsOf(to))
		for i, item := range itemsOf(to) {
			if at := places[i]; at >= 0 {
				edits = append(edits, editsBetween(inner(float64(at)), itemsOf(from)[at], item)...)
			} else {
				edits = append(edits, splice.Edit{Op: splice.Append, Path: path, Value: item})
			}
		}
		for at := range slices.Backward(itemsOf(from)) {
			if !slices.Contains(places, at) {
				edits = append(edits, splice.Edit{Op: splice.Remove, Path: inner(float64(at))})
			}
		}
	default:
		edits = append(edits, splice.Edit{Op: splice.Set, Path: path, Value: to})
	}
	return edits
}
