package guard

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/text/jsondoc"
)

// Request is what a model is about to read.
type Request struct {
	Turns []*Turn
	Tools []*Tool
}

// Role says whose a turn is.
type Role string

// The roles.
const (
	System     Role = "system"
	User       Role = "user"
	Assistant  Role = "assistant"
	ToolResult Role = "tool"
)

// Turn is one message, or one tool's result.
type Turn struct {
	Role Role
	// Name says where the turn stands in the request, for errors.
	Name string
	// Parts are read as one text. One that Admit leaves empty was merged into the one before.
	Parts  []*string
	Images []string
	// Asides are an assistant's reasoning and refusal.
	Asides []*string
	Calls  []*Call
	// CallID names the call that a result answers. ToolName serves if no turn has that call.
	CallID, ToolName string
	// Notice is set by Admit if it must stand in for all of the turn's content, images included.
	Notice string
}

// Tool is one that the request offers.
type Tool struct {
	Name string
	// Callable is false if the request's choice of tool rules it out.
	Callable bool
}

// A job is the work on some of a request's strings.
type job struct {
	key     key
	targets []*string
	// decide also says whether every check ran.
	decide func(context.Context) (r result, complete bool, err error)
	// turn is set if a notice replaces all of it.
	turn *Turn
	// always is set for what is new in this request, and so is owed a record.
	always bool
	result
}

// Admit checks a request, and changes it to what the model may see. It returns the
// decision that blocks the request, if there is one.
//
// Only the last user turn and the results after it can block. Clients may keep a
// blocked turn and drop its notice, and their next one must get through.
func (e *Exchange) Admit(ctx context.Context, r *Request) (blocked *decision.Decision, err error) {
	e.remember(r)
	jobs, latest := e.plan(r)
	for _, j := range latest {
		if err := e.run(ctx, j.job); err != nil || blocks(j.decision) {
			return &j.decision, err
		}
	}
	if err := e.run(ctx, jobs...); err != nil {
		return nil, err
	}
	for _, j := range jobs {
		j.apply()
	}
	e.remember(r)
	return nil, ctx.Err()
}

func blocks(d decision.Decision) bool {
	return d.Verdict != decision.VerdictAllow && d.Verdict != decision.VerdictRewrite
}

// remember keeps the request as context for the checks that follow.
func (e *Exchange) remember(r *Request) {
	var prompts []string
	e.history = make([]decision.Turn, 0, len(r.Turns))
	for _, t := range r.Turns {
		turn := decision.Turn{Role: string(t.Role), Text: strings.Join(values(t.Parts), "\n"), Images: t.Images, ToolCallID: t.CallID}
		if t.Notice != "" {
			turn.Text, turn.Images = t.Notice, nil
		}
		for _, call := range t.Calls {
			turn.ToolCalls = append(turn.ToolCalls, decision.TurnToolCall{ID: call.ID, Name: call.Name, Arguments: call.Arguments})
		}
		if t.Role == System {
			prompts = append(prompts, turn.Text)
		} else {
			e.history = append(e.history, turn)
		}
	}
	e.systemPrompt = strings.Join(prompts, "\n")
	for _, tool := range r.Tools {
		e.callable[tool.Name] = tool.Callable
	}
}

// Sent returns the texts that the model was given, which its provider could quote in an error.
func (e *Exchange) Sent() []string { return append(decision.TextsOf(e.history...), e.systemPrompt) }

// plan returns the jobs in the order of the conversation, and those that can block it.
func (e *Exchange) plan(r *Request) (jobs []*job, latest []*inbound) {
	rules := e.checks.Rules()
	shared := key{}.with(rules.Name(), rules.Revision(), e.Caller.Name, strconv.FormatBool(e.trusted()))
	personal := shared.with(e.UserID, e.ConversationID)
	firstFresh, lastUser := unanswered(r.Turns)
	toolNames, position, before := map[string]string{}, 0, key{}
	for i, t := range r.Turns {
		if t.Role == System {
			continue
		}
		parts := values(t.Parts)
		content := key{}.with(parts...)
		if t.Role == Assistant {
			jobs = append(jobs, e.maskJob(shared.with(string(content[:])), t.Parts, decision.StageOutput))
			for _, aside := range t.Asides {
				jobs = append(jobs, e.maskJob(shared.with(*aside), []*string{aside}, decision.StageOutput))
			}
			for _, call := range t.Calls {
				toolNames[call.ID] = call.Name
				jobs = append(jobs, e.maskJob(shared.with(call.Arguments), []*string{&call.Arguments}, decision.StageToolCall))
			}
		} else {
			in := &inbound{Exchange: e, parts: parts, fresh: i >= firstFresh, message: e.message(decision.StageInput, e.history[position].Text)}
			in.message.History, in.message.Images = e.history[:position], t.Images
			if t.Role == ToolResult {
				in.message.Stage, in.message.ToolName = decision.StageToolResult, cmp.Or(toolNames[t.CallID], t.ToolName)
			}
			// The turn before is part of the key, since it gives a "yes" its meaning.
			k := personal.with(append([]string{string(t.Role), in.message.ToolName, string(before[:]), string(content[:])}, t.Images...)...)
			in.job = &job{key: k, targets: t.Parts, turn: t, decide: in.decide, always: in.fresh && i >= lastUser}
			jobs = append(jobs, in.job)
			if in.always {
				latest = append(latest, in)
			}
		}
		position, before = position+1, content
	}
	return jobs, latest
}

// unanswered returns the index of the first turn that no reply has followed, and that of the last
// user turn. An assistant's turn with nothing after it is no reply, but one for the model to continue.
func unanswered(turns []*Turn) (first, lastUser int) {
	afterReply := 0
	for i, t := range turns {
		switch t.Role {
		case Assistant:
			afterReply = i + 1
		case User:
			first, lastUser = afterReply, i
		case ToolResult:
			first = afterReply
		}
	}
	return first, lastUser
}

// maskJob covers the model's own turns, which may date from before a rule did.
func (e *Exchange) maskJob(k key, targets []*string, stage decision.Stage) *job {
	return &job{key: k.with(string(stage)), targets: targets, decide: func(ctx context.Context) (result, bool, error) {
		m := e.message(stage, "")
		m.Only, m.SystemPrompt = decision.AllMasks, ""
		p, r, err := e.decideParts(ctx, m, values(targets))
		if stage == decision.StageToolCall && (p.Replaced || errors.Is(err, jsondoc.ErrTooDeep)) {
			return result{texts: []string{"{}"}}, true, nil
		}
		return r, true, err
	}}
}

// run gives each job its result, from the cache where that has it.
func (e *Exchange) run(ctx context.Context, jobs ...*job) error {
	missing := slices.DeleteFunc(slices.Clone(jobs), func(j *job) (found bool) {
		if j.decide != nil && !j.always {
			j.result, found = e.cache.get(j.key)
		}
		return found || j.decide == nil
	})
	return Each(ctx, missing, func(ctx context.Context, _ int, j *job) error {
		r, complete, err := j.decide(ctx)
		j.result, j.decide = r, nil
		e.cache.put(j.key, r, complete && err == nil)
		return err
	})
}

func (j *job) apply() {
	if j.replaced && j.turn != nil {
		j.turn.Notice = j.texts[0]
		return
	}
	for i := 0; j.texts != nil && i < len(j.targets); i++ {
		*j.targets[i] = ""
		if i < len(j.texts) {
			*j.targets[i] = j.texts[i]
		}
	}
}

func values(pointers []*string) []string {
	texts := make([]string, len(pointers))
	for i, text := range pointers {
		texts[i] = *text
	}
	return texts
}
