package guard

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/moderatord/moderatord/internal/decision"
)

// A job is the work on some of a request's strings.
type job struct {
	key     key
	targets []*string
	// message has the context for its checks.
	message decision.Message
	// decide is nil once the job has its result.
	decide func(context.Context, *job) (result, error)
	// turn or tool is set if a notice replaces all of it.
	turn *Turn
	tool *Tool
	// fresh says that no reply has followed the turn. The latest ones are owed a record each time that they come.
	fresh, latest, canBlock bool
	// splittable says that a later part of the turn may be someone else's.
	splittable bool
	result
}

// ruleKey stands for all that a result owes to the session, but for who is talking.
func (e *Exchange) ruleKey() key {
	rules := e.checks.Rules()
	trusted := slices.Contains(rules.RuleSet().TrustedUsers, e.UserID)
	return key{}.with(rules.Name(), rules.Version(), e.Caller.Name, strconv.FormatBool(trusted))
}

// plan returns the jobs in the order of the conversation.
func (e *Exchange) plan(r *Request) (jobs []*job) {
	rules := e.ruleKey()
	for _, tool := range r.Tools {
		m := e.dataMessage(decision.StageToolResult, allRules)
		m.ToolName = tool.Name
		jobs = append(jobs, &job{
			key: rules.with("tool", tool.Definition), targets: []*string{&tool.Definition}, message: m, decide: e.decideTargets, tool: tool,
		})
	}
	firstFresh, lastUser := unanswered(r.Turns)
	speaker, toolNames, position, before := rules.with(e.UserID, e.ConversationID), map[string]string{}, 0, key{}
	for i, t := range r.Turns {
		content := key{}.with(values(t.Parts)...)
		switch t.Role {
		case System:
			jobs = append(jobs, e.maskJob(rules.with(string(content[:])), t.Parts, e.applicationStage(), decision.PrivateMasks))
		case Assistant:
			jobs = append(jobs, e.maskJob(rules.with(string(content[:])), t.Parts, decision.StageOutput, decision.AllMasks))
			for _, call := range t.Calls {
				toolNames[call.ID] = call.Name
				jobs = append(jobs, e.earlierCallJob(rules, call))
			}
		default:
			j := &job{targets: t.Parts, message: e.message(decision.StageInput, ""), decide: e.decideTurn, turn: t}
			j.message.History, j.message.Images = nil, t.Images
			if !r.Kind.isBatch() {
				j.message.History, j.splittable = e.history[:position], t.Role == User
			}
			j.fresh = r.Kind.isBatch() || r.Kind == Conversation && i >= firstFresh
			j.canBlock = r.Kind.isBatch() || j.fresh && i == lastUser
			j.latest = j.canBlock || j.fresh && t.Role == ToolResult
			if t.Role == ToolResult {
				j.message.Stage, j.message.ToolName = decision.StageToolResult, cmp.Or(toolNames[t.CallID], t.ToolName)
			}
			// The turn before is part of the key, since it gives a "yes" its meaning.
			j.key = speaker.with(append([]string{string(t.Role), j.message.ToolName, string(before[:]), string(content[:])}, t.Images...)...)
			jobs = append(jobs, j)
		}
		jobs = append(jobs, e.fieldJobs(rules, t.Fields, t.Role)...)
		if t.Role != System {
			position, before = position+1, content
		}
	}
	// These come last, since they change from one request to the next, and must not shift the turns' pseudonyms.
	return append(jobs, e.fieldJobs(rules, r.Fields, User)...)
}

// unanswered returns the index of the first turn that no reply has followed, and that of the last
// user turn. An assistant's turn with nothing after it is no reply, but one for the model to continue.
func unanswered(turns []*Turn) (first, lastUser int) {
	afterReply, lastUser := 0, -1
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

// run gives each job its result. It decides only what the cache lacks, and the same thing once.
func (e *Exchange) run(ctx context.Context, jobs []*job) error {
	var missing []*job
	begun, twins := map[key]bool{}, map[key][]*job{}
	for _, j := range jobs {
		if j.decide == nil {
			continue
		}
		if known, found := e.cache.get(j.key); found && !j.latest {
			j.result, j.decide = known, nil
		} else if begun[j.key] && !j.latest {
			twins[j.key] = append(twins[j.key], j)
		} else {
			missing, begun[j.key] = append(missing, j), true
		}
	}
	err := Each(ctx, missing, func(ctx context.Context, _ int, j *job) (err error) {
		j.result, err = j.decide(ctx, j)
		if err == nil {
			e.cache.put(j.key, j.result)
		}
		return err
	})
	for _, j := range missing {
		for _, same := range append(twins[j.key], j) {
			same.result, same.decide = j.result, nil
		}
	}
	return err
}

func (j *job) apply() {
	switch {
	case j.texts == nil:
	case j.replaced && j.turn != nil:
		j.turn.Notice = j.texts[0]
	case j.replaced && j.tool != nil:
		j.tool.Dropped = true
	default:
		for i, target := range j.targets {
			*target = ""
			if i < len(j.texts) {
				*target = j.texts[i]
			}
		}
	}
}
