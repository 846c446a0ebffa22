package engine

import (
	"regexp"
	"sort"
	"strings"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/detect/tool"
	"github.com/moderatord/moderatord/internal/text/fold"
	"github.com/moderatord/moderatord/internal/text/jsondoc"
	"github.com/moderatord/moderatord/internal/text/read"
)

// unnamedValue names the pseudonyms of a rule whose masks have no name.
const unnamedValue = "VALUE"

var typedPseudonym = i18n.Define("TYPED_PSEUDONYM", "imitates a pseudonym", "冒充了假名占位符")

// addPseudonyms prepares a rule whose masks can be undone.
func (k *linker) addPseudonyms(r *rule) {
	if r.Action != decision.ActionPseudonymize || !r.acts() {
		return
	}
	names := r.placeholderNames()
	if names == nil {
		names = []string{unnamedValue}
	}
	k.pseudonymNames = append(k.pseudonymNames, names...)
	k.engine.pseudonyms = regexp.MustCompile(`\[` + anyOf(k.pseudonymNames) + `_\d{1,4}\]`)

	// What is typed to look like a pseudonym loses its number, or the model's
	// repeating it would fetch someone's value.
	defuser := r.variant()
	defuser.builtin, defuser.defuses = new(detect.Builtin), true
	defuser.Scope = []decision.Stage{decision.StageInput, decision.StageToolResult}
	defuser.Action, defuser.Replacement, defuser.Judge, defuser.Category = decision.ActionRedact, nil, nil, ""
	var patterns []detect.Pattern
	for _, name := range names {
		label := &detect.Label{Entry: "typed placeholder", Category: "placeholder", Reason: typedPseudonym.With(), Placeholder: "[" + name + "]"}
		pattern := `\[` + regexp.QuoteMeta(fold.Full.Fold(name)) + `_\d{1,4}\]`
		patterns = append(patterns, detect.Pattern{Regex: detect.MustCompile(pattern), Label: label})
	}
	k.addSource(&source{detector: detect.NewPatterns(fold.Full, patterns), rule: defuser, acts: true}, defuser.Scope)
}

// pseudonymize returns what hides a merged hit, if that can be undone. It cannot
// on the way from the model, or where the hit holds something that is masked for good.
func (ev *evaluation) pseudonymize(h hit, forGood []hit) func(hidden string) string {
	fromTool := ev.message.Stage == decision.StageToolResult
	next := sort.Search(len(forGood), func(i int) bool { return forGood[i].End > h.Start })
	if !fromTool && ev.message.Stage != decision.StageInput || next < len(forGood) && forGood[next].Start < h.End {
		return h.placeholder
	}
	if ev.pseudonymizer == nil {
		ev.pseudonymizer = decision.NewPseudonymizer(ev.message.Pseudonyms)
	}
	name := unnamedValue
	if found := bracketedName.FindStringSubmatch(h.placeholder("")); found != nil {
		name = found[1]
	}
	return func(hidden string) string { return ev.pseudonymizer.For(name, hidden, fromTool) }
}

// A restorer puts values back in place of their pseudonyms, in a whole text or a stream.
type restorer struct {
	pattern *regexp.Regexp
	values  decision.Pseudonyms
	// shown reports whether people will read the text at an offset. They are
	// not given the values that came from tools.
	shown  func(offset int) bool
	reader *read.Reader
	writer *read.Writer
	// searched is an offset in the reader's decoded text.
	searched int
}

// newRestorer returns nil if there is nothing to put back.
func (e *Engine) newRestorer(m *decision.Message, reader func() *read.Reader) *restorer {
	fromModel := m.Stage == decision.StageOutput || m.Stage == decision.StageToolCall
	if e.pseudonyms == nil || len(m.Pseudonyms) == 0 || !fromModel || m.Only > decision.FragmentRules {
		return nil
	}
	r := &restorer{pattern: e.pseudonyms, values: m.Pseudonyms, reader: reader(), shown: func(int) bool { return true }}
	r.writer = r.reader.Writer()
	if m.Stage != decision.StageToolCall {
		return r
	}
	if arguments, err := jsondoc.Parse(r.reader.Typed()); err == nil {
		sends := tool.SendsMessages(m.ToolName)
		r.shown = func(offset int) bool { return sends && tool.IsMessageText(&valuesFrom(arguments, offset)[0]) }
	}
	return r
}

// restored returns a whole text with its values put back.
func (e *Engine) restored(m *decision.Message, text string) string {
	readAs := read.New
	if m.Stage == decision.StageToolCall {
		readAs = read.NewValue
	}
	if r := e.newRestorer(m, func() *read.Reader { return readAs(text) }); r != nil {
		return r.flush(true)
	}
	return text
}

// write takes a stream's next piece, and returns what can be shown.
func (r *restorer) write(piece string) string {
	r.reader.Write(piece)
	return r.flush(false)
}

func (r *restorer) flush(final bool) string {
	reading := r.reader.At(read.Decoded)
	rest := reading.Text[r.searched:]
	for _, found := range r.pattern.FindAllStringIndex(rest, -1) {
		placeholder := rest[found[0]:found[1]]
		start, end := reading.Span(r.searched+found[0], r.searched+found[1])
		value, known := r.values[placeholder]
		if _, number := decision.ParsePseudonym(placeholder); known && (number < decision.FirstToolPseudonym || !r.shown(start)) {
			r.writer.Add(read.Mask{Start: start, End: end, StandIn: func(string) string { return value }})
		}
	}
	if final {
		return r.writer.Flush(len(r.reader.Typed()))
	}
	if open := strings.LastIndexByte(rest, '['); open >= 0 && r.couldStart(rest[open:]) {
		rest = rest[:open]
	}
	r.searched += len(rest)
	return r.writer.Flush(reading.Origin(r.searched))
}

func (r *restorer) couldStart(text string) bool {
	for placeholder := range r.values {
		if len(text) < len(placeholder) && strings.HasPrefix(placeholder, text) {
			return true
		}
	}
	return false
}

// structurePass gives the rules on a call's structure the arguments that the tool
// will get. A hit in restored arguments spans its whole value.
func (ev *evaluation) structurePass(sources []*source) pass {
	p := pass{Reading: read.Reading{Text: ev.text}, level: verbatim, sources: sources, message: ev.message, call: ev.call}
	text := ev.engine.restored(ev.message, ev.text)
	if text == ev.text {
		return p
	}
	if restored, err := jsondoc.Parse(text); err == nil {
		p.Text, p.call = text, &detect.Call{Name: ev.call.Name, Arguments: restored}
		p.origin = func(start, end int) (int, int) {
			if end == 0 {
				return 0, 0
			}
			typed := ev.call.Arguments.Values
			value := &typed[min(len(restored.Values)-len(valuesFrom(restored, start)), len(typed)-1)]
			return value.RawSpan(0, len(value.Text))
		}
	}
	return p
}
