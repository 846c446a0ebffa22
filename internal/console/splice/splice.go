// Package splice changes values in a rule set's YAML or JSON, and leaves every
// other byte, comments and layout included, as it was.
//
// It reads each result back, and refuses one that differs from what was asked
// for. It does not change what anchors, aliases and merge keys share.
package splice

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"go.yaml.in/yaml/v3"
)

// ErrNeedsYAML refuses invalid YAML, a part that anchors share, and a layout that cannot be kept.
var ErrNeedsYAML = errors.New("a form cannot change this part without changing more; edit it in the YAML")

// keyOrder is that of the manual's examples. The keys of a new mapping follow it.
var keyOrder = []string{
	"id", "enabled", "builtin", "types", "profile", "categories", "keywords", "keywords_file", "encoding", "separator", "column",
	"regex", "judge", "model", "prompt",
	"except", "except_regex", "scope", "action", "severity", "shadow", "replacement", "examples", "match", "pass",
	"name", "arguments", "text", "system_prompt", "limit", "within", "ban",
}

// maxDepth keeps the indentation that an edit writes in proportion to the edit.
const maxDepth = 16

// Op is a kind of edit.
type Op string

// The kinds of edit. A lone value counts as a list of one.
const (
	// Set gives a key a value. Of a list, it keeps the items that stay in their
	// places, keeps those that are not texts, and adds the new ones at the end.
	Set Op = "set"
	// Append adds an item to a list, unless it is a text that is there already.
	Append Op = "append"
	// Remove takes out a key or an item, if it is there.
	Remove Op = "remove"
)

// Edit is one change, as encoding/json decodes it. Missing keys are created.
type Edit struct {
	Op Op `json:"op"`
	// Path holds keys and, for items, numbers from 0.
	Path  []any `json:"path"`
	Value any   `json:"value"`
}

// Apply returns the text after the edit.
func Apply(text string, edit Edit) (string, error) {
	d, err := parse(text)
	if err != nil {
		return "", err
	}
	if len(edit.Path) == 0 || !slices.Contains([]Op{Set, Append, Remove}, edit.Op) {
		return "", errors.New("an edit needs a path, and an op of set, append or remove")
	}
	if depth := len(edit.Path) + depthOf(edit.Value); depth > maxDepth {
		return "", fmt.Errorf("the edit is nested %d deep and the limit is %d", depth, maxDepth)
	}
	if err := d.edit(place{value: d.root}, edit); err != nil {
		return "", err
	}
	result := d.result()
	if again, err := parse(result); err != nil || !reflect.DeepEqual(plain(again.root), plain(d.root)) {
		return "", ErrNeedsYAML
	}
	return result, nil
}

func depthOf(value any) (depth int) {
	inner, _ := value.([]any)
	if mapping, ok := value.(map[string]any); ok {
		inner = slices.Collect(maps.Values(mapping))
	}
	for _, item := range inner {
		depth = max(depth, 1+depthOf(item))
	}
	return depth
}

// A place is a value with its key, which an item and the root lack.
type place struct {
	key, value *yaml.Node
	inFlow     bool
}

// edit notes the cuts in the text, and makes the tree what they should give.
func (d *document) edit(at place, edit Edit) error {
	node := at.value
	if node.Kind == yaml.AliasNode || node.Anchor != "" {
		return ErrNeedsYAML
	}
	if len(edit.Path) == 0 {
		d.change(at, edit)
		return nil
	}
	step := edit.Path[0]
	rest := Edit{edit.Op, edit.Path[1:], edit.Value}
	removing := edit.Op == Remove && len(rest.Path) == 0
	key, isKey := step.(string)
	number, isItem := step.(float64)
	switch index := int(number); {
	case isKey && node.Kind == yaml.MappingNode:
		found := keyIndex(node, key)
		_, isList := edit.Value.([]any)
		overrides := edit.Op == Set && !isList && len(rest.Path) == 0
		switch {
		case keyIndex(node, "<<") >= 0 && (found < 0 && !overrides || removing):
			return ErrNeedsYAML
		case found < 0 && edit.Op != Remove:
			d.rearrange(at, func(int) bool { return false }, []*yaml.Node{nodeOf(key), nodeOf(created(rest))})
		case found >= 0 && removing:
			d.rearrange(at, func(i int) bool { return i == found/2 }, nil)
		case found >= 0:
			return d.edit(place{node.Content[found], node.Content[found+1], isFlow(node)}, rest)
		}
	case isItem && node.Kind == yaml.SequenceNode && index >= 0 && index < len(node.Content):
		if !removing {
			return d.edit(place{nil, node.Content[index], isFlow(node)}, rest)
		}
		d.rearrange(at, func(i int) bool { return i == index }, nil)
	case isKey && isNull(node):
		if edit.Op != Remove {
			d.replace(at, nodeOf(created(edit)))
		}
	default:
		return ErrNeedsYAML
	}
	return nil
}

// created returns the value that an edit makes where there was none.
func created(edit Edit) any {
	value := edit.Value
	if edit.Op == Append {
		value = []any{value}
	}
	for _, key := range slices.Backward(edit.Path) {
		value = map[string]any{fmt.Sprint(key): value}
	}
	return value
}

// change carries out a Set or an Append at the end of its path.
func (d *document) change(at place, edit Edit) {
	old, wanted := at.value, nodeOf(created(edit))
	switch {
	case wanted.Kind != yaml.SequenceNode || isNull(old):
		d.replace(at, wanted)
	case old.Kind == yaml.SequenceNode:
		stays, had := textsOf(wanted.Content), textsOf(old.Content)
		d.rearrange(at,
			func(i int) bool { return edit.Op == Set && isText(old.Content[i]) && !stays[plain(old.Content[i])] },
			slices.DeleteFunc(wanted.Content, func(item *yaml.Node) bool { return isText(item) && had[plain(item)] }))
	case edit.Op == Set && isText(old) && len(wanted.Content) == 1:
		d.replace(at, wanted.Content[0])
	case edit.Op == Set && isText(old):
		d.replace(at, wanted)
	case !reflect.DeepEqual([]any{plain(old)}, plain(wanted)):
		wanted.Content = slices.Insert(wanted.Content, 0, new(*old))
		d.replace(at, wanted)
	}
}

func textsOf(items []*yaml.Node) map[any]bool {
	texts := map[any]bool{}
	for _, item := range items {
		if isText(item) {
			texts[plain(item)] = true
		}
	}
	return texts
}

func nodeOf(value any) *yaml.Node {
	switch value := value.(type) {
	case string:
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: value}
	case []any:
		list := &yaml.Node{Kind: yaml.SequenceNode}
		for _, item := range value {
			list.Content = append(list.Content, nodeOf(item))
		}
		return list
	case map[string]any:
		rank := func(key string) uint { return uint(slices.Index(keyOrder, key)) } // unlisted keys go last
		mapping := &yaml.Node{Kind: yaml.MappingNode}
		for _, key := range slices.SortedFunc(maps.Keys(value), func(a, b string) int {
			return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a, b))
		}) {
			mapping.Content = append(mapping.Content, nodeOf(key), nodeOf(value[key]))
		}
		return mapping
	case Alias:
		return &yaml.Node{Kind: yaml.AliasNode, Value: string(value)}
	case nil:
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null", Value: "null"}
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Value: fmt.Sprint(value)}
}

func keyIndex(mapping *yaml.Node, key string) int {
	for i := 0; i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return i
		}
	}
	return -1
}

func isText(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode }
func isNull(node *yaml.Node) bool { return isText(node) && node.Tag == "!!null" }
func isFlow(node *yaml.Node) bool { return node.Style&yaml.FlowStyle != 0 }
