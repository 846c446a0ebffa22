package engine

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/text/jsondoc"
)

// merge joins overlapping hits. The longest names the placeholder.
func merge(hits []hit) []hit {
	slices.SortFunc(hits, inTextOrder)
	return detect.Merge(hits, func(h *hit) *detect.Hit { return &h.Hit })
}

// placeholder returns what stands in for the hidden text.
func (h hit) placeholder(hidden string) string {
	if h.rule.Replacement != nil {
		return *h.rule.Replacement
	}
	return h.StandIn(hidden)
}

// redact returns text[from:to] with the hits, which lie within it, replaced.
func redact(text string, from, to int, hits []hit) string {
	if len(hits) == 0 {
		return text[from:to]
	}
	var out strings.Builder
	out.Grow(to - from)
	for _, r := range merge(hits) {
		out.WriteString(text[from:r.Start])
		out.WriteString(r.placeholder(text[r.Start:r.End]))
		from = r.End
	}
	out.WriteString(text[from:to])
	return out.String()
}

func (ev *evaluation) redactions() []hit {
	var hits []hit
	for _, h := range ev.hits {
		if h.redacts() && !h.rule.builtin.Markup {
			hits = append(hits, h)
		}
	}
	return hits
}

// redacted returns the message without its markup and after every redaction,
// whether or not another rule blocks it.
func (ev *evaluation) redacted() string {
	hits := ev.redactions()
	if stage := ev.message.Stage; len(hits) > 0 && (stage == decision.StageToolCall || stage == decision.StageToolResult) {
		if document, err := jsondoc.Parse(ev.text); err == nil && strings.ContainsAny(ev.text, `{["`) {
			return redactJSON(ev.text, document, hits)
		}
	}
	return redact(ev.text, 0, len(ev.text), hits)
}

// redactJSON changes only the insides of strings, and turns any other value
// that is hit into a string, so that the text stays JSON of the same shape.
func redactJSON(text string, document *jsondoc.Document, hits []hit) string {
	var out strings.Builder
	copied, pending, keys := 0, merge(hits), keyNames{document: document}
	for _, value := range document.Values {
		start, end, quote := value.Start, value.End, `"`
		if value.Kind == jsondoc.String {
			start, end, quote = start+1, end-1, ""
		}
		for len(pending) > 0 && pending[0].End <= start {
			pending = pending[1:]
		}
		if len(pending) == 0 || pending[0].Start >= end || start == end {
			continue
		}
		out.WriteString(text[copied:start] + quote)
		copied = start
		written := out.Len()
		for i := 0; i < len(pending) && pending[i].Start < end; i++ {
			from, to := max(pending[i].Start, start), min(pending[i].End, end)
			hidden, _ := jsondoc.Unescape(text[from:to])
			escaped, _ := json.Marshal(pending[i].placeholder(hidden)) // a string always encodes
			out.WriteString(text[copied:from])
			out.Write(escaped[1 : len(escaped)-1])
			copied = to
		}
		out.WriteString(text[copied:end] + quote)
		copied = end
		if value.IsKey {
			name, _ := jsondoc.Unescape(out.String()[written:])
			out.WriteString(keys.suffix(member{value.Parent, name}))
		}
	}
	return out.String() + text[copied:]
}

// keyNames keeps redacted keys apart, since a parser would drop all but one of
// the values that share a key.
type keyNames struct {
	document *jsondoc.Document
	// uses holds, for each key that is taken, the last number tried after it.
	uses map[member]int
}

type member struct {
	object *jsondoc.Container
	key    string
}

// suffix returns what must follow a key for it to be new in its object.
func (k *keyNames) suffix(m member) (suffix string) {
	if k.uses == nil {
		k.uses = map[member]int{}
		for _, value := range k.document.Values {
			if value.IsKey {
				k.uses[member{value.Parent, value.Text}] = 1
			}
		}
	}
	for k.uses[member{m.object, m.key + suffix}] > 0 {
		k.uses[m]++
		suffix = "_" + strconv.Itoa(k.uses[m])
	}
	k.uses[member{m.object, m.key + suffix}] = 1
	return suffix
}
