package gateway

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/gateway/guard"
	"github.com/moderatord/moderatord/internal/llm"
)

// longestCall frees the place of a caller who would wait for ever.
const longestCall = 30 * time.Minute

var errTooSlow = newFailure(http.StatusGatewayTimeout, "model_timeout", "", "the model did not finish in %v", longestCall)

// A protocol is the adapter for one wire format.
type protocol struct {
	api llm.API
	// path is under the model's url.
	path string
	kind guard.Kind
	// textType is the type of a request's part that holds text.
	textType string
	// read shows the guard a request.
	read func(*request)
	// retry edits a copy of a request's body, for a review.
	retry func(body *node, retry guard.Retry)
	// mend, if set, edits a body that the provider refused because of an earlier block, and reports whether it did.
	mend func(body *node, refusal string) bool
	// newReply is nil where the model writes no text.
	newReply func(*exchange) reply
	// lastEvents are the types of those that end a stream. It is nil where events have no types.
	lastEvents []string
	errorBody  func(*failure) *node
	// errorEvent, if set, takes the place of errorBody in a stream that has begun.
	errorEvent func(f *failure, sequenceNumber int) *node
}

// A reply gathers what the model writes, and writes the caller's answer from what the guard lets through.
type reply interface {
	// add takes in the whole reply, or an event of its stream.
	add(data *node, whole bool) error
	// ended is called after the last event, and reports whether the reply is whole. saidSo is set if that event marks an end.
	ended(saidSo bool) bool
	// release sends what is safe so far. It reports whether the rest will be replaced, and so need not be read.
	release(context.Context) (halted bool, err error)
	// drafts returns the answers in it, of which Chat Completions can have several.
	drafts() []*guard.Reply
	// adopt puts a retry's first draft in place of one.
	adopt(i int, retry reply)
	// finish sends the rest, given each draft's outcome.
	finish(context.Context, []guard.Outcome) error
	// standIn fills the reply with empty drafts, for a request that the model never saw.
	standIn(decisionID string)
	usage() *node
	// size is the number of bytes that it has kept.
	size() int
}

// An exchange is the work on one request.
type exchange struct {
	*guard.Exchange
	gateway  *Gateway
	protocol *protocol
	body     *node
	model    string
	client   *llm.Client
	stream   bool
	// blockReason is the caller's choice of how a blocked answer ends: content_filter, stop or none.
	blockReason string
	// header has those of the caller's that the model gets.
	header http.Header
	out    *events
	// rest has the model's events after those that were read.
	rest *upstream

	retrying sync.Mutex
	// retried has the usage of each retry.
	retried []*node
}

func (g *Gateway) serve(p *protocol, w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeoutCause(r.Context(), longestCall, errTooSlow)
	defer cancel()
	x := &exchange{gateway: g, protocol: p, out: &events{w: w, named: p.lastEvents != nil}}
	blocked, err := x.admit(ctx, r)
	switch {
	case err != nil:
	case p.newReply == nil:
		err = x.forward(ctx, blocked)
	case blocked != nil:
		err = x.refuse(ctx, blocked.Decision)
	default:
		err = x.answer(ctx)
	}
	if err == nil {
		return
	}
	f := g.explain(ctx, err)
	// A provider's error can quote what the model wrote, as Groq's failed_generation does.
	if f.passed != nil {
		quoted := newRelay(x)
		quoted.checkFields(ctx, f.passed)
		if quoted.failed != nil {
			f.passed = nil
		}
	}
	switch {
	case !x.out.opened:
		writeJSON(w, f.status, p.errorBody(f))
	case p.errorEvent != nil:
		x.out.send(p.errorEvent(f, x.out.count))
	default:
		x.out.send(p.errorBody(f))
	}
}

// admit leaves the body as the model may see it, or returns the turn that blocks it.
func (x *exchange) admit(ctx context.Context, from *http.Request) (blocked *guard.Turn, err error) {
	x.body, err = readBody(from)
	if err != nil {
		return nil, err
	}
	r := readRequest(x.body, x.protocol)
	x.model, x.stream = r.text(x.body, "model"), r.flag(x.body, "stream") && x.protocol.newReply != nil
	if err := cmp.Or(r.invalid(), x.readHeaders(from.Header), x.findModel()); err != nil {
		return nil, err
	}
	x.Exchange, err = x.gateway.begin(from, r.user)
	if err != nil {
		return nil, err
	}
	blocked, err = x.Admit(ctx, &r.Request)
	r.applyEdits()
	return blocked, err
}

func (x *exchange) readHeaders(from http.Header) error {
	x.header, x.blockReason = http.Header{}, from.Get("X-Block-Finish-Reason")
	for _, name := range []string{"Anthropic-Version", "Anthropic-Beta"} {
		if x.protocol.api == llm.Anthropic && from[name] != nil {
			x.header[name] = from[name]
		}
	}
	// AstrBot takes content_filter for an error, and asks again.
	if strings.HasPrefix(strings.ToLower(from.Get("User-Agent")), "astrbot/") {
		x.blockReason = cmp.Or(x.blockReason, "stop")
	}
	if !slices.Contains([]string{"", "content_filter", "stop"}, x.blockReason) {
		return invalid("", "X-Block-Finish-Reason must be content_filter or stop")
	}
	return nil
}

func (x *exchange) findModel() error {
	x.client = x.gateway.models[x.model]
	switch {
	case x.client == nil:
		return errNoSuchModel
	case x.client.Endpoint().API == x.protocol.api:
		return nil
	case x.protocol.api == llm.Anthropic:
		return invalid("model", "this model speaks OpenAI's API, and the gateway does not translate; set api: anthropic if it speaks Messages")
	}
	return invalid("model", "this model has api: anthropic, and the gateway does not translate; call POST /v1/messages")
}

// forward passes on a reply that has no text of the model's, and so no place for a notice.
func (x *exchange) forward(ctx context.Context, blocked *guard.Turn) error {
	if blocked != nil {
		return newFailure(http.StatusBadRequest, "content_filter", blocked.Name, "%s was blocked: %s", blocked.Name, blocked.Decision.Text)
	}
	response, err := x.post(ctx, x.body, x.out.w.Header())
	if err != nil {
		return err
	}
	defer response.body.Close()
	data, err := response.whole(ctx, maxVectorBytes)
	if err != nil {
		return err
	}
	r := newRelay(x)
	r.checkFields(ctx, data)
	r.respond(data)
	return r.failed
}

// refuse answers with the notice, in the form of an ordinary reply.
func (x *exchange) refuse(ctx context.Context, d *decision.Decision) error {
	answer := x.protocol.newReply(x)
	answer.standIn(d.ID)
	var outcomes []guard.Outcome
	for range answer.drafts() {
		outcomes = append(outcomes, guard.Outcome{Replaced: true, Blocked: true, Notice: d.Text})
	}
	return answer.finish(ctx, outcomes)
}

func (x *exchange) answer(ctx context.Context) (err error) {
	const mostMends = 16
	for range mostMends {
		x.rest, err = x.post(ctx, x.body, x.out.w.Header())
		refusal, _ := errors.AsType[*failure](err)
		if refusal == nil || x.protocol.mend == nil || !x.protocol.mend(x.body, refusal.passed.Get("error", "message").Str()) {
			break
		}
	}
	if err != nil {
		return err
	}
	defer x.rest.body.Close()
	if x.stream {
		defer x.out.keepAlive()()
	}
	defer func() { _ = x.Close(ctx) }() // the error that ended the stream is the one to report
	answer := x.protocol.newReply(x)
	// A reply that may be written again cannot be shown.
	if err := x.rest.readInto(ctx, answer, x.stream && !x.Reviews()); err != nil {
		return err
	}
	outcomes := make([]guard.Outcome, len(answer.drafts()))
	err = guard.Each(ctx, answer.drafts(), func(ctx context.Context, i int, draft *guard.Reply) (err error) {
		outcomes[i], err = x.Finish(ctx, draft, x.writer(answer, i))
		return err
	})
	// Every decision must be on record before the stream ends.
	if err := cmp.Or(err, x.Close(ctx)); err != nil {
		return err
	}
	return answer.finish(ctx, outcomes)
}

// writer asks the model again for one draft.
func (x *exchange) writer(answer reply, i int) guard.Writer {
	return guard.Writer{Model: x.model, Retry: func(ctx context.Context, retry guard.Retry) (*guard.Reply, llm.Usage, error) {
		body, again := x.body.Copy(), x.protocol.newReply(x)
		x.protocol.retry(body, retry)
		response, err := x.post(ctx, body, http.Header{})
		if err != nil {
			return nil, llm.Usage{}, err
		}
		defer response.body.Close()
		if err := response.readInto(ctx, again, false); err != nil {
			return nil, llm.Usage{}, err
		}
		x.retrying.Lock()
		defer x.retrying.Unlock()
		answer.adopt(i, again)
		x.retried = append(x.retried, again.usage())
		return again.drafts()[0], tokensOf(again.usage()), nil
	}}
}
