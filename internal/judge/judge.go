// Package judge asks a model whether a text breaks rules in plain language.
//
// A rule passes only on a clear answer: anything else is an error for that
// rule. The package neither redacts what it is given nor masks what the model
// says; its caller does both.
package judge

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/llm"
)

// ProviderRefused is the reason of a hit by the provider's own moderation.
var ProviderRefused = i18n.Define("PROVIDER_REFUSED", "the model's provider refused the text", "模型服务商拒绝处理这段文字").With()

// Pool keeps a judge for each model, with its cached answers, from one rule set
// to the next. The zero value is ready, and safe for concurrent use.
type Pool struct{ judges sync.Map }

// For returns the judge that asks a model. name is the model's in the config file.
func (p *Pool) For(name string, model *llm.Client) *Judge {
	j, _ := p.judges.LoadOrStore(model, &Judge{name: name, client: model, answers: newAnswerCache()})
	return j.(*Judge)
}

// Judge asks one model. It is safe for concurrent use.
type Judge struct {
	name    string
	client  *llm.Client
	answers *answerCache
	// unsupported has a bit for each of methods that the server has turned down.
	unsupported atomic.Uint32
}

// Question is one text and the rules to judge it by.
type Question struct {
	Settings
	// Revision keeps the verdicts of different rule sets apart.
	Revision string
	// Rules has at least one.
	Rules []Rule
	// Message is shown whole, apart from its user and conversation ids.
	Message decision.Message
	// Optional says that no outcome depends on the answer.
	Optional bool
	// Spent is how much of the timeout earlier questions of the same check took.
	Spent time.Duration `json:"-"`
}

// Settings say how to ask. Only Timeout must be set.
type Settings struct {
	// Method is the kind of structured output to try first.
	Method Method
	// Template replaces the opening instruction, and may place {rules}.
	Template string
	// Language is "zh" or "en". By default it follows the rules' own prompts,
	// or else the text.
	Language string
	Timeout  time.Duration
}

// Rule is one thing to judge.
type Rule struct {
	// ID is the rule's key in the model's answer.
	ID string
	// Prompt says what the rule forbids. If empty, Dimension's own is used.
	Prompt    string
	Dimension Dimension
	// Suspected has the categories that a builtin is unsure of. They choose what General asks.
	Suspected []string
	// Rewrite asks for a safe version of a text that breaks the rule.
	Rewrite bool
	// Categories are those of a guard model that count. Empty means all.
	Categories []string
	// PassControversial lets through what Qwen3Guard calls controversial.
	PassControversial bool
}

// Verdict is the answer for one rule.
type Verdict struct {
	// Err says that there is no verdict.
	Err    error
	Hit    bool
	Reason string
	// Rewrite is the model's safe version, if it was asked for one and gave it.
	Rewrite string
	// Categories are what a guard model found, in the names that findings use.
	Categories []string
	// Matches are where a classifier found its hit, in order.
	Matches []Match
}

// Answer has a verdict for each of a question's rules, in order. It is shared
// between callers, who must not change it.
type Answer struct {
	Verdicts []Verdict
	Call     decision.JudgeCall
}

// Ask judges all of q's rules in one call, within q's timeout and a little
// before ctx's deadline, so that its caller still has time to reply.
func (j *Judge) Ask(ctx context.Context, q Question) Answer {
	if j.client.Endpoint().Guard == llm.Classifier {
		// It reads no context, so a text's answer serves every conversation.
		q.Message = decision.Message{Text: q.Message.Text}
	}
	ctx, cancel := Within(ctx, q.Timeout-q.Spent)
	defer cancel()
	started := time.Now()
	answer, err := j.answers.get(ctx, q, j.ask)
	if errors.Is(err, context.DeadlineExceeded) {
		err = &llm.Error{
			Kind: llm.Unavailable, Message: fmt.Sprintf("timed out after %v", (q.Spent + time.Since(started)).Round(time.Millisecond)),
		}
	}
	if err != nil {
		return Answer{Verdicts: failed(q, err), Call: decision.JudgeCall{Model: j.name}}
	}
	return answer
}

// Within returns a context that ends after timeout, or early enough before
// ctx's deadline to record a decision and reply.
func Within(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	const longestReserve = 300 * time.Millisecond
	if deadline, ok := ctx.Deadline(); ok {
		left := time.Until(deadline)
		timeout = min(timeout, left-min(left/5, longestReserve))
	}
	return context.WithTimeout(ctx, timeout)
}

func (j *Judge) ask(ctx context.Context, q Question) Answer {
	answer := Answer{Call: decision.JudgeCall{Model: j.name}}
	ask := j.askGuard
	switch j.client.Endpoint().Guard {
	case "":
		ask = j.askChatModel
	case llm.Classifier:
		ask = j.askClassifier
	}
	var err error
	answer.Verdicts, err = ask(ctx, q, &answer.Call)
	if err != nil {
		answer.Verdicts = failed(q, err)
	}
	return answer
}

// complete makes one call and adds its cost to call.
func (j *Judge) complete(ctx context.Context, q Question, request llm.Request, call *decision.JudgeCall) (llm.Reply, error) {
	request.Optional, request.Timeout = q.Optional, q.Timeout
	reply, err := j.client.Complete(ctx, request)
	call.PromptTokens += reply.Usage.PromptTokens
	call.CompletionTokens += reply.Usage.CompletionTokens
	if err == nil {
		err = checkNotTruncated(request, reply.Usage)
	}
	return reply, err
}

// failed gives every rule the outcome of a call that brought no verdicts.
func failed(q Question, err error) []Verdict {
	verdict := Verdict{Err: err}
	if llm.Is(err, llm.Refused) {
		verdict = Verdict{Hit: true, Reason: ProviderRefused.English}
	}
	return slices.Repeat([]Verdict{verdict}, len(q.Rules))
}
