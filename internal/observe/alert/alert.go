// Package alert tells administrators of findings, and of the service's own
// trouble, through webhooks and chat bots.
//
// Raising an alert never waits for the network, and memory stays bounded
// however many are raised: what cannot be sent singly is counted in a summary.
// Alerts live in memory only. The audit log is the record.
package alert

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/ruleset"
	"github.com/moderatord/moderatord/internal/store"
)

// Notifier sends alerts to its targets, each at its own pace. It is safe for
// concurrent use.
type Notifier struct {
	outboxes []*outbox
	// drain makes the senders finish what is queued, and abort makes them stop.
	drain, abort context.CancelFunc
	sending      sync.WaitGroup
}

// New starts a notifier that names replica in each alert. It makes no call.
func New(targets []Target, replica string, logger *slog.Logger) *Notifier {
	alive, abort := context.WithCancel(context.Background())
	serving, drain := context.WithCancel(alive)
	n := &Notifier{drain: drain, abort: abort}
	for _, target := range targets {
		box := &outbox{target: target, wake: make(chan struct{}, 1)}
		s := &sender{box: box, replica: replica, log: logger.With("target", target.Name)}
		n.outboxes = append(n.outboxes, box)
		n.sending.Go(func() { s.run(alive, serving) })
	}
	return n
}

// Decision raises one alert at each target that wants one of r's findings.
// It is given the rules that decided.
func (n *Notifier) Decision(r *decision.Record, rules *ruleset.RuleSet) {
	if len(r.Findings) == 0 {
		return
	}
	for _, box := range n.outboxes {
		if f := box.target.Findings.first(r, rules); f != nil {
			box.addFinding(finding{
				Time: r.Time, DecisionID: r.ID, RuleSet: r.RuleSet, Revision: r.Revision, Stage: r.Stage, Verdict: r.Verdict,
				RuleID: f.RuleID, Category: f.Category, Severity: f.Severity, Action: f.Action, Shadow: f.Shadow,
				UserID: r.UserID, Excerpt: r.Excerpt,
			})
		}
	}
}

// Trouble raises an alert at each target that wants to hear of trouble.
func (n *Notifier) Trouble(t store.Trouble) {
	for _, box := range n.outboxes {
		if box.target.Trouble {
			box.addTrouble(trouble{Time: time.Now(), Kind: t.Kind, RuleSet: t.RuleSet, Message: t.Message, Count: 1})
		}
	}
}

// Counts is what has become of one target's alerts.
type Counts struct {
	// Sent and Failed count messages, and Summarized the alerts folded into summaries.
	Sent, Failed, Summarized uint64
	// Failing says that the latest try did not get through.
	Failing bool
}

// Counts returns the counts by target name.
func (n *Notifier) Counts() map[string]Counts {
	counts := map[string]Counts{}
	for _, box := range n.outboxes {
		box.count(func(c *Counts) { counts[box.target.Name] = *c })
	}
	return counts
}

// Close sends what is left, summaries included, for as long as ctx lasts.
func (n *Notifier) Close(ctx context.Context) {
	for _, box := range n.outboxes {
		box.flush()
	}
	n.drain()
	defer n.abort()
	defer context.AfterFunc(ctx, n.abort)()
	n.sending.Wait()
}
