package gateway

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/gateway/guard"
)

// maxBlocks bounds the checks that one reply can cause.
const maxBlocks = 10_000

// A block is one unit of a reply in Messages or Responses.
type block struct {
	node *node
	// item is the message that holds it, in Responses.
	item *node
	// complete says that the model has finished it.
	complete bool

	// isText is set for a part of the answer, which runs from start to end of the reply's text.
	isText     bool
	start, end int
	// sideTexts are the strings of its reasoning or refusal. If they are signed, they pass whole or not at all.
	sideTexts []sideText
	signed    bool
	call      *guard.Call
	// run is shared by neighbours that the provider takes back only together.
	run *signedRun
}

type signedRun struct {
	undecided []*guard.Text
	withheld  bool
}

type sideText struct {
	node *node
	text *guard.Text
}

// A blockWriter writes blocks in one protocol. It is given only what has been checked, in order.
type blockWriter interface {
	// newText and newCall make the blocks that the gateway adds.
	newText() *block
	newCall(*guard.Call) *block
	openText(context.Context, *block)
	writeText(piece string)
	closeText(*block)
	// writeBlock sends any other block. Its side texts are withheld if they were signed and did not pass.
	writeBlock(ctx context.Context, b *block, withheld bool)
	// end closes the reply, once usage is the sum with that of any retries.
	end(context.Context, guard.Outcome)
}

// A sequence is a reply that is a list of blocks. Its text blocks are checked as one text, since clients join
// them, and are sent as they become safe. Any other block is sent whole, and calls wait for the end.
type sequence struct {
	relay
	guard.Reply
	writer   blockWriter
	blocks   []*block
	lastText *block
	// next is the first block that has not been sent whole.
	next int
	// open is the text block that the caller is getting, and shown its text so far.
	open  *block
	shown strings.Builder
	// safe has passed the guard, and has not been sent. Unless a mask has diverged it, it follows offset in the text.
	safe     string
	offset   int
	diverged bool
	// successor is the retry that takes this reply's place.
	successor *sequence
}

func (s *sequence) drafts() []*guard.Reply { return []*guard.Reply{&s.Reply} }
func (s *sequence) base() *sequence        { return s }

func (s *sequence) adopt(_ int, retry reply) {
	s.successor = retry.(interface{ base() *sequence }).base()
}

func (s *sequence) addBlock(b *block) *block {
	if len(s.blocks) >= maxBlocks || len(s.Calls) > decision.MaxToolCalls {
		s.complain("it", "has more than the limit of %d blocks or %d calls", maxBlocks, decision.MaxToolCalls)
	}
	if b.isText {
		b.start, b.end, s.lastText = len(s.Text.String()), len(s.Text.String()), b
	}
	s.blocks, s.kept = append(s.blocks, b), s.kept+b.node.Size()
	return b
}

// addText adds a piece to the last text block.
func (s *sequence) addText(piece string) {
	s.write(&s.Text, piece)
	s.lastText.end += len(piece)
}

func (s *sequence) addSideText(b *block, value *node) {
	if value.Empty() {
		return
	}
	text := &guard.Text{Signed: b.signed, Side: true}
	text.Add(value.Text)
	b.sideTexts, s.SideTexts = append(b.sideTexts, sideText{value, text}), append(s.SideTexts, text)
	if b.signed && b.run != nil {
		b.run.undecided = append(b.run.undecided, text)
	}
	s.claim(value)
}

func (s *sequence) addCall(b *block, call *guard.Call, arguments *node) {
	b.call, s.Calls = call, append(s.Calls, call)
	s.claim(arguments)
}

func (s *sequence) release(ctx context.Context) (halted bool, err error) {
	if err := s.Advance(&s.Text); err != nil || s.Text.Halted() {
		return s.Text.Halted(), err
	}
	s.safe += s.Text.Take()
	for ; s.next < len(s.blocks); s.next++ {
		b := s.blocks[s.next]
		if b.run != nil && b.run == s.blocks[len(s.blocks)-1].run {
			break // the run may go on
		}
		if b.isText {
			s.releaseText(ctx, b)
		} else if b.complete && b.call == nil {
			s.sendBlock(ctx, b)
		}
		if !b.complete || b.call != nil || b.isText && (s.diverged || s.offset < b.end) {
			break
		}
	}
	return false, s.failed
}

// releaseText sends a text block its share of what is safe. Once a mask has changed
// the block, its end can no longer be told, so the blocks after it wait for the decision.
func (s *sequence) releaseText(ctx context.Context, b *block) {
	unsent, piece := s.Text.String()[s.offset:b.end], s.safe
	if b != s.lastText {
		piece = piece[:min(len(piece), len(unsent))]
	}
	if !s.diverged && strings.HasPrefix(unsent, piece) {
		s.offset += len(piece)
	} else if b == s.lastText {
		s.diverged = true
	} else {
		return
	}
	s.safe = s.safe[len(piece):]
	s.sendText(ctx, b, piece)
}

// sendText opens a block with its first text, since a provider refuses an empty one when it comes back.
func (s *sequence) sendText(ctx context.Context, b *block, piece string) {
	if piece == "" {
		return
	}
	if s.open != b {
		s.closeOpenText(ctx)
		s.writer.openText(ctx, b)
		s.open = b
	}
	s.shown.WriteString(piece)
	s.writer.writeText(piece)
}

func (s *sequence) closeOpenText(ctx context.Context) {
	b, text := s.open, s.shown.String()
	if b == nil {
		return
	}
	s.open = nil
	s.shown.Reset()
	if text != s.Text.String()[b.start:b.end] {
		b.node.Delete(tokenMembers...)
	}
	b.node.Delete("text")
	s.checkTokens(ctx, b.node)
	s.checkFields(ctx, b.node)
	b.node.Set("text", text)
	s.claim(b.node)
	s.writer.closeText(b)
}

func (s *sequence) sendBlock(ctx context.Context, b *block) {
	run := cmp.Or(b.run, &signedRun{})
	for _, text := range run.undecided {
		s.checkSideText(ctx, text)
		run.withheld = run.withheld || text.Changed()
	}
	run.undecided = nil
	for _, side := range b.sideTexts {
		s.checkSideText(ctx, side.text)
		run.withheld = run.withheld || b.signed && side.text.Changed()
		if !side.text.Blank() {
			side.node.Text = side.text.Take()
		}
	}
	if b.call != nil && s.Offers(b.call.Name) {
		s.claim(b.node.Get("name"))
	}
	s.closeOpenText(ctx)
	s.checkFields(ctx, b.node)
	s.claim(b.node)
	s.writer.writeBlock(ctx, b, run.withheld)
}

func (s *sequence) finish(ctx context.Context, outcomes []guard.Outcome) error {
	s.addRetries(s.usage())
	if s.successor != nil {
		s.successor.envelope.Set("usage", s.usage())
		s = s.successor
	}
	o, rest := outcomes[0], slices.Clone(s.blocks[s.next:])
	if o.Replaced {
		rest = nil
		if s.open != nil {
			s.open.node = s.writer.newText().node
		}
	}
	for _, call := range o.Recovered {
		rest = append(rest, s.writer.newCall(call))
	}
	// The notice goes before the calls, since their results must follow them at once.
	firstCall := slices.IndexFunc(rest, func(b *block) bool { return b.call != nil })
	if firstCall < 0 {
		firstCall = len(rest)
	}
	texts := s.divideText(rest)
	for i, b := range slices.Insert(rest, firstCall, nil) {
		switch {
		case i == firstCall:
			s.sendText(ctx, cmp.Or(s.open, s.writer.newText()), o.Notice)
		case b.isText:
			s.sendText(ctx, b, texts[b])
		case b.call == nil || !b.call.Dropped:
			s.sendBlock(ctx, b)
		}
	}
	s.closeOpenText(ctx)
	s.writer.end(ctx, o)
	return s.failed
}

// divideText shares the rest of the checked text among the text blocks that have not been sent whole.
func (s *sequence) divideText(rest []*block) map[*block]string {
	blocks, texts := slices.DeleteFunc(slices.Clone(rest), func(b *block) bool { return !b.isText }), map[*block]string{}
	if len(blocks) == 0 {
		return texts
	}
	parts := make([]string, len(blocks))
	for i, b := range blocks {
		parts[i] = s.Text.String()[max(b.start, s.offset):b.end]
	}
	if s.diverged {
		parts[0] = "\xff" // which no text begins with
	}
	for i, text := range guard.Split(s.safe+s.Text.Take(), parts, "") {
		texts[blocks[i]] = text
	}
	return texts
}
