package client

import (
	"context"
	"errors"
	"io"
	"iter"
	"strings"
	"time"

	"google.golang.org/grpc"

	pb "github.com/moderatord/moderatord/gen/moderator/v1"
)

// ErrUnfinished is the result of a stream whose text was not read to its end.
var ErrUnfinished = errors.New("moderatord: the stream was not read to its end, so nothing was decided")

// A model that is stuck writing white space must still meet the server's limit.
const mostBlanks = 1024

// Stream is a reply that is checked while the model writes it. Range over Text,
// then call Result. It is for one goroutine.
type Stream struct {
	client *Client
	ctx    context.Context
	chunks iter.Seq2[string, error]
	chat   Chat
	deltas deltas

	call   grpc.BidiStreamingClient[pb.CheckOutputStreamRequest, pb.CheckOutputStreamResponse]
	cancel context.CancelCauseFunc // set once Text has begun
	reply  Reply
	err    error
}

// Stream checks the text that chunks yields. A chunk may end inside a character.
// When a rule halts the reply, the loop over chunks is left at once: close the
// model's response in a defer there, and the model stops.
func (c *Client) Stream(ctx context.Context, chunks iter.Seq2[string, error], chat Chat) *Stream {
	return &Stream{client: c, ctx: ctx, chunks: chunks, chat: chat, err: ErrUnfinished}
}

// Text yields the pieces that are safe to show, once. It ends early on an error
// or a halt, and Result says which.
func (s *Stream) Text() iter.Seq[string] {
	return func(yield func(string) bool) {
		if s.cancel != nil {
			return
		}
		s.ctx, s.cancel = context.WithCancelCause(s.ctx)
		defer s.cancel(nil)
		s.reply, s.err = s.run(func(text string) bool { return text == "" || yield(text) })
	}
}

// Result returns the whole reply once Text has ended. If it is Replaced, its Text
// takes the place of everything shown. An error is the model's or the server's.
func (s *Stream) Result() (Reply, error) { return s.reply, s.err }

// run waits for each piece's answer before it reads the next, so a halt wastes
// no tokens and neither side can stall on flow control.
func (s *Stream) run(show func(string) bool) (Reply, error) {
	relay := func(text string) (halted bool, _ error) {
		response, err := s.send(text)
		if err == nil && !show(response.GetText()) {
			err = ErrUnfinished
		}
		return response.GetHalted(), err
	}
	var held string
	for chunk, err := range s.chunks {
		if err != nil {
			return Reply{}, err
		}
		// White space before native calls is not a reply.
		held += chunk
		if s.call == nil && len(held) <= mostBlanks && strings.TrimSpace(chunk) == "" {
			continue
		}
		chunk, held = cutUnfinished(held)
		if chunk == "" {
			continue
		}
		halted, err := relay(chunk)
		if err != nil {
			return Reply{}, err
		}
		if halted {
			held = ""
			break
		}
	}
	draft := s.deltas.message()
	draft.Text = held
	if s.call == nil && draft.onlyCalls() {
		return unspoken(draft), nil
	}
	if s.call == nil || held != "" {
		if _, err := relay(held); err != nil {
			return Reply{}, err
		}
	}
	last, err := s.exchange(s.call.CloseSend)
	if err != nil {
		return Reply{}, err
	}
	reply, err := replyOf(draft, last)
	if err == nil {
		show(last.GetText())
	}
	return reply, err
}

func (s *Stream) send(text string) (response *pb.CheckOutputStreamResponse, err error) {
	if s.call != nil {
		return s.exchange(func() error { return s.call.Send(&pb.CheckOutputStreamRequest{Text: repair(text)}) })
	}
	r := s.client.request(text, s.chat)
	err = s.client.retry(s.ctx, func(option grpc.CallOption) (err error) {
		response, err = s.exchange(func() (err error) {
			s.call, err = s.client.api.CheckOutputStream(s.ctx, option)
			if err != nil {
				return err
			}
			return s.call.Send(&pb.CheckOutputStreamRequest{
				Text: r.Text, RuleSet: r.RuleSet, UserId: r.UserId, ConversationId: r.ConversationId,
				SystemPrompt: r.SystemPrompt, History: r.History, Images: r.Images, Pseudonyms: r.Pseudonyms,
			})
		})
		return err
	})
	return response, err
}

// exchange times the server alone. The model may take as long as it needs.
func (s *Stream) exchange(send func() error) (response *pb.CheckOutputStreamResponse, err error) {
	timer := time.AfterFunc(s.client.opts.Timeout, func() { s.cancel(context.DeadlineExceeded) })
	defer timer.Stop()
	// A send on a stream that has ended gives io.EOF, and Recv has the cause.
	err = send()
	if err == nil || errors.Is(err, io.EOF) {
		response, err = s.call.Recv()
	}
	if err == nil {
		return response, nil
	}
	if errors.Is(context.Cause(s.ctx), context.DeadlineExceeded) {
		err = context.DeadlineExceeded
	}
	return nil, toError(err)
}
