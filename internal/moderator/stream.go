package moderator

import (
	"context"
	"strings"
	"time"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/engine"
)

// Stream checks a reply while it is written. It is for one goroutine, which
// must close it once, however the reply ends.
type Stream struct {
	exchange Exchange
	message  decision.Message
	reply    *engine.Stream
	// working leaves out the time spent waiting for the model.
	working time.Duration
	// partialID names the record of what the stream has done so far, and acted and halted say what that was.
	partialID     string
	acted, halted bool
	// unrecorded says that the partial record failed. held is the text kept back since.
	unrecorded bool
	held       strings.Builder
}

// Stream starts the check of a reply. The message's text is ignored.
func (e Exchange) Stream(message decision.Message) *Stream {
	message.Stage, message.Text = decision.StageOutput, ""
	return &Stream{exchange: e, message: message, reply: e.rules.Stream(message)}
}

// Write adds a piece, and returns the text that is now safe to show. The first
// mask and a halt wait for a partial record, in case the process dies before Close.
func (s *Stream) Write(piece string) (release string, halted bool) {
	start := time.Now()
	release, halted = s.reply.Write(piece)
	s.working += time.Since(start)
	if s.reply.HasActed() && !s.exchange.trial && (!s.acted || halted != s.halted) {
		record := s.exchange.newRecord(s.message, s.reply.Acted(), s.working)
		record.Partial = true
		err := s.exchange.moderator.Audit.Replace(context.Background(), s.partialID, record)
		s.partialID, s.unrecorded = record.ID, err != nil
		s.acted, s.halted = true, halted
	}
	if s.unrecorded {
		s.held.WriteString(release)
		return "", halted
	}
	return release, halted
}

// Close decides and records the whole reply, and returns the rest of the text
// to show. It records even if ctx has ended, since text may have been shown.
func (s *Stream) Close(ctx context.Context) (rest string, d decision.Decision, err error) {
	s.message.Text = s.reply.Text()
	ctx, endSearch, err := decision.BeginSearch(ctx, len(s.message.Text))
	if err != nil {
		ctx, endSearch, _ = decision.BeginSearch(context.WithoutCancel(ctx), len(s.message.Text)) // only a context's end makes it fail
	}
	defer endSearch()
	start := time.Now()
	rest, d, err = s.reply.Close(ctx)
	if err != nil && ctx.Err() != nil {
		ctx = context.WithoutCancel(ctx)
		d, err = s.exchange.rules.Check(ctx, s.message)
	}
	if err == nil {
		whole := Pending{Decision: d, Message: s.message, latency: s.working + time.Since(start), partialID: s.partialID}
		d, err = s.exchange.Record(ctx, whole)
	}
	if err != nil {
		return "", decision.Decision{}, err
	}
	if d.Replaced {
		return "", d, nil
	}
	return s.held.String() + rest, d, nil
}
