package guard

import (
	"context"
	"errors"
	"maps"
	"strings"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/moderator"
	"github.com/moderatord/moderatord/internal/text/jsondoc"
)

// Field is a string that is not a turn's text. The guard masks it in place, or puts a notice there.
type Field struct {
	Source Source
	// Label is the field's name, which may be all that marks its text as a password.
	Label string
	Text  *string
}

// Source says who wrote a field, and so which rules it gets.
type Source string

// The sources.
const (
	// The Application's text loses only secrets and personal data.
	Application Source = "application"
	// The Model's earlier text is masked as its replies are.
	Model Source = "model"
	// Data is anyone's. It is checked as a tool's result and, outside one, as input too. No judge reads it.
	Data Source = "data"
	// A Document is Data that is a whole text, and so goes to judges.
	Document Source = "document"
)

const allRules decision.Subset = 0

// dataMessage has none of the conversation, so that its result serves every conversation.
func (e *Exchange) dataMessage(stage decision.Stage, only decision.Subset) decision.Message {
	return decision.Message{Stage: stage, Only: only, UserID: e.UserID, ConversationID: e.ConversationID}
}

// applicationStage has the values in the application's text numbered as a tool's are, so that no user is shown them.
func (e *Exchange) applicationStage() decision.Stage {
	if e.Pseudonymizes() {
		return decision.StageToolResult
	}
	return decision.StageInput
}

func (e *Exchange) fieldJobs(rules key, fields []Field, role Role) (jobs []*job) {
	for _, f := range fields {
		j := &job{key: rules.with(string(f.Source), string(role), f.Label, *f.Text), targets: []*string{f.Text}}
		switch f.Source {
		case Application:
			j.message = e.dataMessage(e.applicationStage(), decision.PrivateMasks)
		case Model:
			j.message = e.dataMessage(decision.StageOutput, decision.AllMasks)
		case Data:
			j.message = e.dataMessage(decision.StageToolResult, decision.FragmentRules)
		default:
			j.message = e.dataMessage(decision.StageToolResult, allRules)
		}
		j.decide = func(ctx context.Context, j *job) (result, error) {
			p, r, err := e.decideField(ctx, j.message, f)
			if err == nil && !r.replaced && (f.Source == Data || f.Source == Document) && role != ToolResult {
				p, r, err = e.alsoAsInput(ctx, p, r, *f.Text)
			}
			return r, e.recordFindings(ctx, p, err)
		}
		jobs = append(jobs, j)
	}
	return jobs
}

// decideField reads a short text again after its label, if nothing is found without.
func (e *Exchange) decideField(ctx context.Context, m decision.Message, f Field) (moderator.Pending, result, error) {
	const longestLabelled = 256
	p, r, err := e.decideText(ctx, m, *f.Text)
	if err != nil || r.texts != nil || f.Label == "" || len(*f.Text) > longestLabelled {
		return p, r, err
	}
	m.Only = max(m.Only, decision.PrivateMasks)
	labelled, masked, err := e.decideText(ctx, m, f.Label+": "+*f.Text)
	if text, intact := strings.CutPrefix(labelled.Text, f.Label+": "); masked.texts != nil && intact {
		masked.texts[0] = text
		return labelled, masked, err
	}
	return p, r, err
}

// alsoAsInput adds the rules for input to those for a tool's result, so that an attachment is no way round them.
func (e *Exchange) alsoAsInput(ctx context.Context, first moderator.Pending, r result, text string) (moderator.Pending, result, error) {
	m := first.Message
	m.Stage, m.Only = decision.StageInput, min(m.Only, decision.FragmentRules)
	p, asInput, err := e.decideText(ctx, m, text)
	r.incomplete = r.incomplete || asInput.incomplete
	asInput.incomplete = r.incomplete
	switch {
	case err != nil || asInput.replaced || r.texts == nil && len(p.Findings) > 0:
		return p, asInput, err
	case asInput.texts != nil:
		m.Only = decision.AllMasks
		_, both, err := e.decideText(ctx, m, r.texts[0])
		if both.texts != nil && !both.replaced {
			maps.Copy(both.pseudonyms, r.pseudonyms)
			r.texts, r.pseudonyms = both.texts, both.pseudonyms
		}
		return first, r, err
	}
	return first, r, nil
}

// recordFindings passes an error on, or else records a decision that has something to say.
// The model's own text had its record when it was written.
func (e *Exchange) recordFindings(ctx context.Context, p moderator.Pending, err error) error {
	if err == nil && p.Message.Only != decision.AllMasks && len(p.Findings)+len(p.Errors) > 0 {
		_, err = e.checks.Record(ctx, p)
	}
	return err
}

// decideTargets decides a job's strings as one text, by the rules that its message names.
func (e *Exchange) decideTargets(ctx context.Context, j *job) (result, error) {
	p, r, err := e.decideParts(ctx, j.message, values(j.targets))
	if j.message.Stage == decision.StageToolCall && (p.Replaced || errors.Is(err, jsondoc.ErrTooDeep)) {
		return result{texts: []string{"{}"}}, nil
	}
	return r, e.recordFindings(ctx, p, err)
}

// maskJob blocks nothing. It is for system prompts, and for the model's turns, which may date from before a rule did.
func (e *Exchange) maskJob(k key, targets []*string, stage decision.Stage, only decision.Subset) *job {
	return &job{key: k.with(string(stage)), targets: targets, message: e.dataMessage(stage, only), decide: e.decideTargets}
}

func (e *Exchange) earlierCallJob(rules key, call *Call) *job {
	if call.FreeText {
		m := e.dataMessage(decision.StageToolResult, decision.FragmentRules)
		return &job{key: rules.with("free text", call.Arguments), targets: []*string{&call.Arguments}, message: m, decide: e.decideFreeText}
	}
	return e.maskJob(rules.with(call.Arguments), []*string{&call.Arguments}, decision.StageToolCall, decision.AllMasks)
}

// decideFreeText masks the input of an earlier call, and also checks it as data: it is prose, which a caller can forge.
func (e *Exchange) decideFreeText(ctx context.Context, j *job) (result, error) {
	m := j.message
	p, r, err := e.decideText(ctx, m, *j.targets[0])
	if err != nil || r.replaced {
		return r, e.recordFindings(ctx, p, err)
	}
	m.Stage, m.Only = decision.StageOutput, decision.AllMasks
	_, r, err = e.decideText(ctx, m, *j.targets[0])
	return r, err
}

// CheckFields checks the strings of a reply that are neither its texts nor its calls' arguments, as output.
func (e *Exchange) CheckFields(ctx context.Context, fields []Field) error {
	if len(fields) == 0 {
		return nil
	}
	rules, jobs := e.ruleKey().with(e.systemPrompt), make([]*job, len(fields))
	for i, f := range fields {
		jobs[i] = &job{key: rules.with(f.Label, *f.Text), targets: []*string{f.Text}, message: e.message(decision.StageOutput, "")}
		jobs[i].message.Only = decision.FragmentRules
		jobs[i].decide = func(ctx context.Context, j *job) (result, error) {
			p, r, err := e.decideField(ctx, j.message, f)
			r.incomplete = r.incomplete || len(p.Findings) > 0 // each reply that has a finding is owed its record
			return r, e.recordFindings(ctx, p, err)
		}
	}
	err := e.run(ctx, jobs)
	for _, j := range jobs {
		j.apply()
	}
	return err
}
