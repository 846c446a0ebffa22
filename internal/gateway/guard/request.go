package guard

import (
	"context"
	"slices"
	"strings"

	"github.com/moderatord/moderatord/internal/decision"
)

// Request is what a model is about to read.
type Request struct {
	Kind  Kind
	Turns []*Turn
	Tools []*Tool
	// Fields are the strings that belong to no turn.
	Fields []Field
	// Partial says that the provider has earlier turns, which the request lacks.
	Partial bool
}

// Kind says which of a request's turns are new.
type Kind int

// The kinds.
const (
	// In a Conversation, the turns after the last reply are new.
	Conversation Kind = iota
	// A Batch has new turns that each stand alone.
	Batch
	// A Form is a Batch whose turns fill one prompt, and so share their pseudonyms.
	Form
	// A Preview is not answered, so none of it is new, and nothing blocks it.
	Preview
)

func (k Kind) isBatch() bool { return k == Batch || k == Form }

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
	Calls  []*Call
	// Fields are its other strings.
	Fields []Field
	// CallID names the call that a result answers. ToolName serves if no turn has that call.
	CallID, ToolName string

	// Notice is set by Admit if it must stand in for all of the turn's content, images included.
	Notice string
	// Decision is set by Admit for a turn that it recorded.
	Decision *decision.Decision
}

// Tool is one that the request offers.
type Tool struct {
	Name string
	// Definition is JSON. Admit masks it in place.
	Definition string
	// Callable is false if the request's choice of tool rules it out.
	Callable bool
	// Dropped is set by Admit for a tool that the model must not be told of.
	Dropped bool
}

// Admit checks a request, and changes it to what the model may see. It returns the
// turn that blocks the request, if there is one, and then changes nothing.
//
// Of a conversation only the last user turn can block. Anything else that is blocked
// gives way to its notice, so that an agent can recover and the next turn gets through.
func (e *Exchange) Admit(ctx context.Context, r *Request) (blocked *Turn, err error) {
	if r.Partial && e.Pseudonymizes() {
		return nil, ErrHistoryNeeded
	}
	e.remember(r)
	if limit := max(e.maxTextBytes, decision.SystemPromptBytes); len(e.systemPrompt) > limit {
		return nil, &TooLargeError{"the system prompt", len(e.systemPrompt), limit}
	}
	if err := decision.ReservePrompt(ctx, e.systemPrompt); err != nil {
		return nil, err
	}
	if blocked, err := e.refuseBanned(ctx, r); blocked != nil || err != nil {
		return blocked, err
	}
	jobs := e.plan(r)
	deciding := slices.DeleteFunc(slices.Clone(jobs), func(j *job) bool { return !j.canBlock })
	for _, j := range deciding {
		if size := len(strings.Join(values(j.targets), "\n")); size > e.maxTextBytes {
			return nil, &TooLargeError{j.turn.Name, size, e.maxTextBytes}
		}
	}
	if r.Kind != Batch && e.Pseudonymizes() {
		err = e.runInOrder(ctx, jobs)
	} else {
		err = e.run(ctx, deciding)
	}
	if err != nil {
		return nil, err
	}
	for _, j := range deciding {
		if j.replaced && (r.Kind.isBatch() || blocks(*j.turn.Decision)) {
			return j.turn, nil
		}
	}
	if err := e.run(ctx, jobs); err != nil {
		return nil, err
	}
	for _, j := range jobs {
		j.apply()
	}
	e.remember(r)
	return nil, ctx.Err()
}

// refuseBanned blocks any request of a banned user, even one that only brings a tool's result.
func (e *Exchange) refuseBanned(ctx context.Context, r *Request) (*Turn, error) {
	if r.Kind == Preview {
		return nil, nil
	}
	last := &Turn{Name: "the request"}
	if _, at := unanswered(r.Turns); at >= 0 {
		last = r.Turns[at]
	}
	d, err := e.checks.Banned(ctx, e.message(decision.StageInput, strings.Join(values(last.Parts), "\n")))
	if d == nil || err != nil {
		return nil, err
	}
	for _, t := range r.Turns {
		t.Decision = d
	}
	last.Decision = d
	return last, nil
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
		} else if len(turn.Text) > e.maxTextBytes && (t.Role == User || t.Role == ToolResult) {
			turn.Text = withheld // it is about to be replaced, and as context it would make a judge fail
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
		e.callable[tool.Name] = tool.Callable && !tool.Dropped
	}
}

// Sent returns the texts that the model was given, which its provider could quote in an error.
func (e *Exchange) Sent() []string { return append(decision.TextsOf(e.history...), e.systemPrompt) }

func values(pointers []*string) []string {
	texts := make([]string, len(pointers))
	for i, text := range pointers {
		texts[i] = *text
	}
	return texts
}
