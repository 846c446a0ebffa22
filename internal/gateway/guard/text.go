package guard

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/moderator"
)

// Text is one text of a reply. The adapter adds what the model writes, and takes
// what Advance and Decide have found safe to send.
type Text struct {
	// Signed says that the text is of use only as it was written, and so keeps its pseudonyms. It cannot be streamed.
	Signed bool
	// Side says that it stands beside the answer, as reasoning does.
	Side bool

	written strings.Builder
	// stream is open from the first Advance until the decision.
	stream *moderator.Stream
	// read counts the bytes that the stream or the decision covers.
	read int
	// safe has not been taken yet.
	safe             string
	released, halted bool
	decision         *decision.Decision
}

// Add appends a piece.
func (t *Text) Add(piece string) { t.written.WriteString(piece) }

// String returns all that the model wrote, unchecked.
func (t *Text) String() string { return t.written.String() }

// Blank reports whether the text is only white space so far.
func (t *Text) Blank() bool { return strings.TrimSpace(t.String()) == "" }

// Take returns what has become safe to send since the last call.
func (t *Text) Take() (safe string) {
	safe, t.safe = t.safe, ""
	return safe
}

// Halted reports whether the text will be replaced, whatever follows.
func (t *Text) Halted() bool { return t.halted }

// Changed reports whether the rules changed a text that has been decided.
func (t *Text) Changed() bool {
	return t.decision != nil && t.decision.Verdict != decision.VerdictAllow
}

func (e *Exchange) checkSize(text string) error {
	if len(text) <= e.maxTextBytes {
		return nil
	}
	return ReplyError(fmt.Sprintf("it has a text of %d bytes, the limit is %d; lower max_tokens or raise --max-text-bytes",
		len(text), e.maxTextBytes))
}

// Advance makes safe as much of a growing text as no rule could still match.
// If it is used, Close must be called however the reply ends.
func (e *Exchange) Advance(t *Text) error {
	if err := e.checkSize(t.String()); err != nil {
		return err
	}
	// A text that resumes after its decision waits for the next.
	if t.decision != nil {
		return nil
	}
	piece := t.String()[t.read:]
	t.read += len(piece)
	if t.stream == nil {
		// Blanks before a tool call are no reply, so the check begins with the first word.
		if strings.TrimSpace(piece) == "" {
			return nil
		}
		t.stream, piece = e.checks.Stream(e.messageFor(t, "")), t.String()
		e.streamed = append(e.streamed, t)
	}
	if piece != "" {
		safe, halted := t.stream.Write(piece)
		t.safe, t.released, t.halted = t.safe+safe, t.released || safe != "", halted
	}
	return nil
}

// Decide decides and records a text beside the answer, such as its reasoning. A notice
// replaces it and not the reply: models quote their rules while they think about keeping them.
func (e *Exchange) Decide(ctx context.Context, t *Text) error {
	if t.Blank() {
		return nil
	}
	first := t.decision == nil
	err := e.decide(ctx, t)
	if err == nil && first && t.decision.Replaced {
		t.safe += apart(t.released, t.decision.Text)
	}
	return err
}

// decide decides a text again only if it has grown.
func (e *Exchange) decide(ctx context.Context, t *Text) error {
	if t.decision != nil && t.read == t.written.Len() {
		return nil
	}
	if err := e.checkSize(t.String()); err != nil {
		return err
	}
	if t.stream != nil {
		return cmp.Or(e.Advance(t), t.close(ctx))
	}
	d, err := e.checks.Check(ctx, e.messageFor(t, t.String()))
	if err == nil {
		t.accept(d)
	}
	return err
}

func (e *Exchange) messageFor(t *Text, content string) decision.Message {
	m := e.restoring(decision.StageOutput, content)
	if t.Signed {
		m.Pseudonyms = nil
	}
	if t.Side {
		m.Only = decision.SideRules
	}
	return m
}

// accept makes a decision's text safe. After an earlier one, more can follow only if what was sent still stands.
func (t *Text) accept(d decision.Decision) {
	sent := cmp.Or(t.decision, &decision.Decision{}).Text
	if more, stands := strings.CutPrefix(d.Text, sent); stands && !d.Replaced {
		t.safe += more
	}
	t.decision, t.read = &d, t.written.Len()
}

func (t *Text) close(ctx context.Context) error {
	rest, d, err := t.stream.Close(ctx)
	t.stream, t.decision, t.safe = nil, &d, t.safe+rest
	return err
}

// Close records the texts that were partly shown and will not be finished.
// What was held of them must stay unsent: it may be the first half of a match.
func (e *Exchange) Close(ctx context.Context) (err error) {
	for _, t := range e.streamed {
		if t.stream != nil {
			err = cmp.Or(err, t.close(ctx))
		}
	}
	return err
}

// apart sets a notice off from text that came before it.
func apart(afterText bool, notice string) string {
	if afterText && notice != "" {
		return "\n\n" + notice
	}
	return notice
}
