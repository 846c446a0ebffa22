package e2e_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc/status"

	"github.com/moderatord/moderatord/e2e"
	"github.com/moderatord/moderatord/e2e/test"
	pb "github.com/moderatord/moderatord/gen/moderator/v1"
)

// planter puts a value in every part of every kind of call.
type planter struct {
	t      *testing.T
	server *e2e.Server
	// errors has the statuses of refused calls, and the errors of decisions.
	errors strings.Builder
	// released has what streams gave out under the rule set "redacting".
	released strings.Builder
}

func (c *planter) answered(response interface{ GetDecision() *pb.Decision }, err error) {
	c.t.Helper()
	test.NoError(c.t, err)
	fmt.Fprintln(&c.errors, response.GetDecision().GetErrors())
}

func (c *planter) refused(_ any, err error) {
	c.t.Helper()
	if err == nil {
		c.t.Error("a bad request was accepted")
	}
	fmt.Fprintln(&c.errors, status.Convert(err).Proto())
}

func (c *planter) callEveryWay(ruleSet string, p plant) {
	ctx, text := c.t.Context(), fmt.Sprint(trigger, " ", p, " ", attack)
	// An excerpt ends 40 characters after its finding, which is inside this value.
	straddling := fmt.Sprint(trigger, strings.Repeat(" ", 29-len([]rune(p.label))), p)
	arguments := test.JSON(map[string]any{"command": fmt.Sprint("rm -rf / # ", p), p.String(): []string{text}})
	history := []*pb.Message{
		{Role: "user", Text: text},
		{Role: "assistant", ToolCalls: []*pb.MessageToolCall{{Id: "1", Name: "look", Arguments: arguments}}},
		{Role: "tool", ToolCallId: "1", Text: text},
		{Role: "user", Text: text},
	}
	markup := `<｜DSML｜function_calls><｜DSML｜invoke name="send"><｜DSML｜parameter name="to" string="true">` + text +
		`</｜DSML｜parameter></｜DSML｜invoke></｜DSML｜function_calls>`

	c.answered(c.server.CheckInput(ctx, &pb.CheckInputRequest{RuleSet: ruleSet, Text: straddling, History: history, SystemPrompt: text}))
	c.answered(c.server.CheckOutput(ctx, &pb.CheckOutputRequest{RuleSet: ruleSet, Text: text + markup, SystemPrompt: text}))
	c.answered(c.server.CheckToolCall(ctx, &pb.CheckToolCallRequest{RuleSet: ruleSet, Name: fmt.Sprint("shell ", p), Arguments: arguments}))
	c.answered(c.server.CheckToolResult(ctx, &pb.CheckToolResultRequest{RuleSet: ruleSet, Name: p.String(), Text: asciiJSON(text)}))
	c.answered(c.server.Review(ctx, &pb.ReviewRequest{RuleSet: ruleSet, Text: text, History: history, Attempt: new(int32(0))}))
	c.stream(ruleSet, text)
	if code, body := exchange(c.t, http.MethodPost, c.server.URL+"/v1/check/input",
		test.JSON(map[string]string{"rule_set": ruleSet, "text": text})); code != http.StatusOK {
		c.t.Fatal(body)
	}
}

// asciiJSON returns an object that holds text, with all but ASCII escaped, as Python writes it.
func asciiJSON(text string) string { return fmt.Sprintf(`{"result": %+q}`, "\n"+text) }

func (c *planter) stream(ruleSet, text string) {
	stream := test.Must(c.server.CheckOutputStream(c.t.Context()))
	for piece := range slices.Chunk([]rune(text), 7) {
		_ = stream.Send(&pb.CheckOutputStreamRequest{RuleSet: ruleSet, Text: string(piece)}) // Recv has the error
	}
	_ = stream.CloseSend()
	for {
		response, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return
		}
		c.answered(response, err)
		if ruleSet == "redacting" {
			c.released.WriteString(response.GetText())
		}
	}
}

func (c *planter) callBadly(p plant) {
	ctx, text := c.t.Context(), p.String()
	c.refused(c.server.CheckInput(ctx, &pb.CheckInputRequest{Text: strings.Repeat(text+" ", 400)}))
	c.refused(c.server.CheckInput(ctx, &pb.CheckInputRequest{UserId: strings.Repeat(text+" ", 30)}))
	c.refused(c.server.CheckInput(ctx, &pb.CheckInputRequest{RuleSet: text}))
	c.refused(c.server.CheckInput(ctx, &pb.CheckInputRequest{History: []*pb.Message{{Role: text, Text: text}}}))
	c.refused(c.server.CheckToolCall(ctx,
		&pb.CheckToolCallRequest{Name: "a", Arguments: strings.Repeat("[", 100) + test.JSON(text) + strings.Repeat("]", 100)}))
	c.refused(c.server.Review(ctx, &pb.ReviewRequest{Text: text}))
	c.answered(c.server.CheckToolCall(ctx, &pb.CheckToolCallRequest{Name: "shell", Arguments: `{"command": rm -rf / ` + text}))
	c.answered(c.server.CheckToolCall(ctx,
		&pb.CheckToolCallRequest{Name: "a", Arguments: fmt.Sprintf(`{%[1]q: [{%[1]q: 1, %[1]q: 2}]}`, text)}))

	for _, body := range []string{
		`%s`, `{"text": %s}`, `{"text": "%s`, `{"%s": 1}`, `{"text": ["%s"]}`, `{"history": "%s"}`, `{"text": "a"} %s`,
		`{"text": "%s\q"}`, "{\"text\": \"%s\xff\"}", "{\"text\": \"%s\n\"}", `{"attempt": "%s"}`,
	} {
		code, answer := exchange(c.t, http.MethodPost, c.server.URL+"/v1/review", fmt.Sprintf(body, text))
		c.errors.WriteString(answer)
		if code != http.StatusBadRequest {
			c.t.Errorf("%s gave %d", body, code)
		}
	}
}

// callProxy reaches a provider whose error quotes every planted value.
func (c *planter) callProxy(p plant) {
	text := test.JSON(fmt.Sprint(trigger, " ", p))
	for _, call := range []struct {
		path, body string
		status     int
	}{
		{"chat/completions", `{"model": "failing", "messages": [{"role": "user", "content": %s}]}`, http.StatusUnprocessableEntity},
		{"chat/completions", `{"model": "failing", "stream": true, "messages": [{"role": "user", "content": %s}]}`,
			http.StatusUnprocessableEntity},
		{"chat/completions",
			`{"model": "failing", "messages": [{"role": "user", "content": [{"type": %[1]s, "text": [%[1]s]}]}]}`, http.StatusBadRequest},
		{"chat/completions", `{"model": %[1]s, "messages": [{"role": "user", "content": %[1]s}]}`, http.StatusNotFound},
		{"moderations", `{"input": [%s]}`, http.StatusOK},
	} {
		code, answer := exchange(c.t, http.MethodPost, c.server.URL+"/v1/"+call.path, fmt.Sprintf(call.body, text), "X-Rule-Set", "flagging")
		c.errors.WriteString(answer)
		if code != call.status {
			c.t.Errorf("%s gave %d: %s", call.body, code, answer)
		}
	}
}
