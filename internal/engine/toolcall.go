package engine

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sort"
	"strings"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/mask"
	"github.com/moderatord/moderatord/internal/text/jsondoc"
	"github.com/moderatord/moderatord/internal/text/match"
)

// A callFinder returns hits with spans in the arguments' JSON.
type callFinder func(call *decision.Message, arguments *jsondoc.Document, budget *match.Budget) []detect.Hit

func (ev *evaluation) scanCall(ctx context.Context, sources []*source) error {
	arguments, err := jsondoc.Parse(ev.text)
	switch {
	case errors.Is(err, jsondoc.ErrTooDeep):
		return err
	case strings.TrimSpace(ev.text) == "": // models send this for a tool with no parameters
		arguments = &jsondoc.Document{}
	case err != nil:
		ev.unreadable("the arguments are not valid JSON")
		arguments = &jsondoc.Document{}
	case arguments.RepeatedKey != "":
		ev.unreadable("the arguments repeat a key, so the tool might not read what was checked")
	}
	ev.arguments = arguments

	for _, r := range ev.engine.rules {
		if r.findInCall != nil {
			for _, found := range r.findInCall(ev.message, arguments, ev.budget(r.acts())) {
				ev.hits = append(ev.hits, hit{found, r})
			}
		}
	}
	var whole, byValue []*source
	for _, s := range sources {
		if s.wholeCall || err != nil {
			whole = append(whole, s)
		} else {
			byValue = append(byValue, s)
		}
	}
	if len(whole) > 0 {
		for _, r := range readings(ev.text) {
			ev.scan(ctx, r, whole)
		}
	}
	for i := 0; i < len(arguments.Values) && len(byValue) > 0; i++ {
		if value := &arguments.Values[i]; value.Kind == jsondoc.String || value.Kind == jsondoc.Number {
			r := reading{value.Text, value.RawSpan}
			ev.scan(ctx, r, byValue)
			// An argument may itself be JSON, as the body of a request is.
			if strings.Contains(r.text, `\`) && json.Valid([]byte(r.text)) {
				ev.scan(ctx, r.unescaped(), byValue)
			}
		}
	}
	return nil
}

// unreadable blocks a call that some rule would have had a say on.
func (ev *evaluation) unreadable(reason string) {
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
	if ev.arguments == nil || h.End == 0 {
		return ""
	}
	if values := valuesFrom(ev.arguments, h.Start); len(values) > 0 {
		return values[0].PathWith(mask.Text)
	}
	return ""
}
