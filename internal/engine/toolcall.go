package engine

import (
	"context"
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

func (ev *evaluation) readCall() error {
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
	ev.call, ev.malformed = &detect.Call{Name: ev.message.ToolName, Arguments: arguments}, err != nil
	ev.reader = read.NewValue(ev.text)
	return nil
}

// scanCall gives each detector what it reads of a tool call.
func (ev *evaluation) scanCall(ctx context.Context) {
	m, asReply := ev.message, ev.replyPass()
	var sources [detect.Structure + 1][]*source
	for _, s := range ev.sources(m) {
		reads := s.reads
		if reads == detect.EachValue && ev.malformed {
			reads = detect.WholeText
		}
		sources[reads] = append(sources[reads], s)
	}
	ev.scanPass(ctx, ev.structurePass(sources[detect.Structure]))
	ev.scanLevels(ctx, pass{sources: sources[detect.WholeText], message: m}, ev.reader)
	if ev.malformed && asReply.sources != nil {
		ev.scanLevels(ctx, asReply, ev.reader)
	}
	for i := 0; i < len(ev.call.Arguments.Values) && ctx.Err() == nil; i++ {
		value := &ev.call.Arguments.Values[i]
		ev.scanValue(ctx, pass{sources: sources[detect.EachValue], message: m}, value)
		if asReply.sources != nil && tool.IsMessageText(value) {
			ev.scanValue(ctx, asReply, value)
		}
	}
}

func (ev *evaluation) scanValue(ctx context.Context, p pass, value *jsondoc.Value) {
	if len(p.sources) > 0 && (value.Kind == jsondoc.String || value.Kind == jsondoc.Number) {
		p.origin = value.RawSpan
		ev.scanLevels(ctx, p, read.New(value.Text))
	}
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
	return pass{sources: withoutRequire(ev.sources(&reply)), message: &reply}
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
