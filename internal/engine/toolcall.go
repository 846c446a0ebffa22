package engine

import (
	"errors"
	"slices"
	"sort"
	"strings"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/detect/tool"
	"github.com/moderatord/moderatord/internal/mask"
	"github.com/moderatord/moderatord/internal/text/jsondoc"
	"github.com/moderatord/moderatord/internal/text/read"
)

var (
	invalidArguments = i18n.Define("ARGUMENTS_NOT_JSON",
		"the arguments are not valid JSON", `参数不是有效的 JSON，正确的写法如 {"command": "ls"}。`)
	repeatedKey = i18n.Define("ARGUMENTS_REPEAT_KEY",
		"the arguments repeat a key, so the tool might not read what was checked", "参数里有重复的键，工具读到的可能不是检查过的内容。")
)

// readCall parses a tool call, and makes a reading for each kind of detector.
func (ev *evaluation) readCall(all []*source) error {
	arguments, err := jsondoc.Parse(ev.text)
	switch {
	case errors.Is(err, jsondoc.ErrTooDeep):
		return refusal{err}
	case strings.TrimSpace(ev.text) == "": // models send this for a tool with no parameters
		arguments = &jsondoc.Document{}
	case err != nil:
		ev.unreadable(invalidArguments.With())
		arguments = &jsondoc.Document{}
	case arguments.RepeatedKey != "":
		ev.unreadable(repeatedKey.With())
	}
	ev.call = &detect.Call{Name: ev.message.ToolName, Arguments: arguments}

	ev.reader = read.NewValue(ev.text)

	sources := map[detect.Input][]*source{}
	for _, s := range all {
		reads := s.reads
		if reads == detect.EachValue && err != nil {
			reads = detect.WholeText
		}
		sources[reads] = append(sources[reads], s)
	}
	ev.callSources = &callSources{byInput: sources, asReply: ev.replyPass(), malformed: err != nil}
	return nil
}

// callSources are the detectors for a tool call.
type callSources struct {
	byInput   map[detect.Input][]*source
	asReply   pass
	malformed bool
}

func (ev *evaluation) callPasses(yield func(pass) bool) {
	m, sources, asReply := ev.message, ev.callSources.byInput, ev.callSources.asReply
	more := yield(ev.structurePass(sources[detect.Structure])) &&
		pass{sources: sources[detect.WholeText], message: m}.over(ev.reader, yield)
	if more && ev.callSources.malformed && asReply.sources != nil {
		asReply.over(ev.reader, yield)
	}
	for i := 0; more && i < len(ev.call.Arguments.Values); i++ {
		value := &ev.call.Arguments.Values[i]
		more = pass{sources: sources[detect.EachValue], message: m}.overValue(value, yield)
		if more && asReply.sources != nil && tool.IsMessageText(value) {
			more = asReply.overValue(value, yield)
		}
	}
}

func (p pass) overValue(value *jsondoc.Value, yield func(pass) bool) bool {
	if len(p.sources) == 0 || value.Kind != jsondoc.String && value.Kind != jsondoc.Number {
		return true
	}
	p.origin = value.RawSpan
	return p.over(read.New(value.Text), yield)
}

// replyPass has the output rules if the tool sends messages. It leaves out
// require, which is about the form of a whole reply.
func (ev *evaluation) replyPass() pass {
	reply := *ev.message
	reply.Stage = decision.StageOutput
	if reply.Only != 0 || ev.engine.skips(&reply) || !tool.SendsMessages(reply.ToolName) {
		return pass{}
	}
	ev.asReply = &reply
	return pass{sources: slices.DeleteFunc(slices.Clone(ev.sources(&reply)), (*source).isRequire), message: &reply}
}

// unreadable blocks a call that some rule would have had a say on.
func (ev *evaluation) unreadable(reason i18n.Text) {
	if slices.ContainsFunc(ev.engine.rules, func(r *rule) bool { return r.acts() && r.Covers(decision.StageToolCall) }) {
		ev.fail(reason)
	} else {
		ev.errors = append(ev.errors, reason)
	}
}

// valuesFrom returns the values that end after an offset.
func valuesFrom(document *jsondoc.Document, offset int) []jsondoc.Value {
	values := document.Values
	return values[sort.Search(len(values), func(i int) bool { return values[i].End > offset }):]
}

// path names the argument that a hit starts in. Keys are the sender's text.
func (ev *evaluation) path(h hit) string {
	if ev.call == nil || h.End == 0 {
		return ""
	}
	if values := valuesFrom(ev.call.Arguments, h.Start); len(values) > 0 {
		return values[0].PathWith(mask.Text)
	}
	return ""
}
