package yamlread

import (
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v3"

	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/text/yamltext"
)

var (
	notMapping = i18n.Define("NOT_A_MAPPING",
		"{what} must be keys with values, such as {example}", "这里要写成“键: 值”的形式，例如 {example}")
	duplicateKey = i18n.Define("DUPLICATE_KEY", "key {key:.60q} appears twice; keep one", "键 {key} 出现了两次，请只保留一个。")
	unknownKey   = i18n.Define("UNKNOWN_KEY", "unknown key {key:.60q} here; {hint}", "这里没有 {key} 这个键。{hint}")
	didYouMean   = i18n.Define("DID_YOU_MEAN", "did you mean {option:q}?", "是想写 {option} 吗？")
	useOneOf     = i18n.Define("USE_ONE_OF", "use one of {options}", "可用的有：{options}")
)

// Mapping is a YAML mapping being read. Asking for a key is what makes that
// key known, so Close can report the ones that nothing asked for.
type Mapping struct {
	*Reader
	Line int
	// Keys are in the order written.
	Keys []*yaml.Node

	byKey  map[string]*yaml.Node
	known  []string
	merged []*yaml.Node
}

// Open reads node as a mapping. Anything else is a problem, and gives an empty one.
func (r *Reader) Open(node *yaml.Node, what, example string) *Mapping {
	m := &Mapping{Reader: r, Line: node.Line, byKey: map[string]*yaml.Node{}}
	node = yamltext.Resolve(node)
	if node.Kind != yaml.MappingNode {
		r.Problem(node.Line, notMapping.With(what, example))
		return m
	}
	m.add(node, false)
	return m
}

// add takes node's keys, and then those that it merges in with "<<".
func (m *Mapping) add(node *yaml.Node, merged bool) {
	if slices.Contains(m.merged, node) {
		return
	}
	m.merged = append(m.merged, node)
	var bases []*yaml.Node
	for pair := range slices.Chunk(node.Content, 2) {
		key, value := yamltext.Resolve(pair[0]), yamltext.Resolve(pair[1])
		if !m.CountValues(key.Line, 1) {
			return
		}
		switch {
		case key.Tag == "!!merge" && value.Kind == yaml.MappingNode:
			bases = append(bases, value)
		case !m.Has(key.Value):
			m.Keys, m.byKey[key.Value] = append(m.Keys, key), value
		case !merged:
			m.Problem(key.Line, duplicateKey.With(m.showKey(key.Value)))
		}
	}
	for _, base := range bases {
		m.add(base, true)
	}
}

// Close reports unknown keys.
func (m *Mapping) Close() {
	for _, key := range m.Keys {
		if !slices.Contains(m.known, key.Value) {
			m.Problem(key.Line, unknownKey.With(m.showKey(key.Value), Suggest(key.Value, m.known)))
		}
	}
}

// settingName tells a misspelt setting, which is safe to quote, from a stray credential.
var settingName = regexp.MustCompile(`^[A-Za-z_-]{1,20}$`)

func (m *Mapping) showKey(key string) string {
	if m.Secret && !settingName.MatchString(key) {
		return "…"
	}
	return key
}

// Node returns a key's value, or nil if the key is absent.
func (m *Mapping) Node(key string) *yaml.Node {
	if !slices.Contains(m.known, key) {
		m.known = append(m.known, key)
	}
	return m.byKey[key]
}

// Has reports whether a key is present, without making it known.
func (m *Mapping) Has(key string) bool { return m.byKey[key] != nil }

// LineOf returns the line of a key's value, or else the mapping's.
func (m *Mapping) LineOf(key string) int {
	if m.Has(key) {
		return m.byKey[key].Line
	}
	return m.Line
}

// Suggest names the option that typed is a typo for, or else lists them all.
func Suggest[T ~string](typed string, options []T) i18n.Text {
	const maxDistance = 2
	names, nearest, least := make([]string, len(options)), "", maxDistance+1
	for i, option := range options {
		names[i] = string(option)
		if len(typed) <= len(option)+maxDistance {
			if distance := levenshtein.ComputeDistance(strings.ToLower(typed), names[i]); distance < least {
				nearest, least = names[i], distance
			}
		}
	}
	if nearest != "" {
		return didYouMean.With(nearest)
	}
	return useOneOf.With(strings.Join(names, ", "))
}
