package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	moderatorv1 "github.com/moderatord/moderatord/gen/moderator/v1"
	"github.com/moderatord/moderatord/internal/async/wait"
)

const reconnectPause = time.Second

type auditTailCommand struct {
	recordFilter
	JSON bool `help:"Print JSON Lines."`
	remote
}

func (c *auditTailCommand) Run(ctx context.Context, t *terminal) error {
	follower := &tail{terminal: t, asJSON: c.JSON, printed: map[string]bool{}, request: &moderatorv1.WatchRecordsRequest{
		RuleSet: c.RuleSet, Verdict: c.verdict(), Stage: c.stage(), RuleId: c.Rule, UserId: c.User, ConversationId: c.Conversation,
		Action: c.action(), Category: c.Category, Checkpoints: true,
	}}
	for {
		err := follower.watch(ctx, c.audit)
		if errors.Is(ctx.Err(), context.Canceled) {
			return nil // An interrupt is how a tail ends.
		}
		if status.Code(err) != codes.Unavailable || follower.request.GetResumeToken() == "" {
			return c.explain(err)
		}
		follower.say("The server is gone. Waiting for it; no decision will be missed.")
		wait.For(ctx, reconnectPause)
	}
}

// tail prints records across lost connections.
type tail struct {
	*terminal
	asJSON  bool
	request *moderatorv1.WatchRecordsRequest
	// printed holds the ids since the last checkpoint, which a resumed watch sends again.
	printed map[string]bool
	state   string
}

func (t *tail) say(state string) {
	if state != t.state {
		t.state = state
		fmt.Fprintln(t.err, state)
	}
}

func (t *tail) watch(ctx context.Context, client moderatorv1.AuditServiceClient) error {
	watch, err := client.WatchRecords(ctx, t.request)
	for err == nil {
		var response *moderatorv1.WatchRecordsResponse
		response, err = watch.Recv()
		if checkpoint := response.GetCheckpoint(); checkpoint != nil {
			t.reach(checkpoint)
		} else if err == nil && !t.printed[response.GetRecord().GetId()] {
			err = t.print(response.GetRecord())
		}
	}
	return err
}

func (t *tail) reach(checkpoint *moderatorv1.Checkpoint) {
	// A resumed watch begins with the checkpoint that it was given.
	if checkpoint.GetResumeToken() != t.request.GetResumeToken() {
		t.request.ResumeToken = checkpoint.GetResumeToken()
		clear(t.printed)
	}
	if checkpoint.GetStoreUnavailable() {
		t.say("The server cannot read its store. Waiting for it; no decision will be missed.")
	} else {
		t.say("Watching for decisions. Press Ctrl-C to stop.")
	}
}

func (t *tail) print(record *moderatorv1.Record) error {
	t.printed[record.GetId()] = true
	if t.asJSON {
		return t.printJSON(record)
	}
	_, err := fmt.Fprintln(t.out, joinCells(recordRow(record), "  "))
	return err
}
