package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	moderatorv1 "github.com/moderatord/moderatord/gen/moderator/v1"
	"github.com/moderatord/moderatord/internal/async/wait"
	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/server"
	"github.com/moderatord/moderatord/internal/text/textfile"
)

type checkCommand struct {
	// Text is a slice so that an empty text differs from none, and so that
	// words need no quotes.
	Text         []string       `arg:"" optional:"" help:"The text (default: standard input). For a tool call, its arguments as JSON."`
	Rules        string         `placeholder:"FILE" help:"The rule set to apply (default: the built-in one)."`
	Stage        decision.Stage `enum:"input,output,tool_call,tool_result" default:"input" help:"input, output, tool_call or tool_result."`
	Tool         string         `placeholder:"NAME" help:"The tool's name, for the stages tool_call and tool_result."`
	User         string         `placeholder:"ID" help:"The user's id, for trusted_users."`
	SystemPrompt string         `placeholder:"TEXT" help:"The bot's system prompt, for prompt_leak."`
	Encoding     string         `placeholder:"NAME" help:"The encoding of standard input, such as gbk, if it is not Unicode."`
	JSON         bool           `help:"Print the API's response as JSON."`
	modelFlags
}

func (c *checkCommand) Run(ctx context.Context, t *terminal) error {
	switch aboutTool := c.Stage == decision.StageToolCall || c.Stage == decision.StageToolResult; {
	case c.Stage == decision.StageToolCall && c.Tool == "":
		return errors.New("--stage tool_call needs the tool's name in --tool")
	case !aboutTool && c.Tool != "":
		return errors.New("--tool needs --stage tool_call or --stage tool_result")
	}
	rules, err := c.compile(c.Rules)
	if err != nil {
		return err
	}
	text, err := c.readText(ctx, t)
	if err != nil {
		return err
	}
	d, err := rules.Check(ctx, decision.Message{Stage: c.Stage, Text: text, ToolName: c.Tool, UserID: c.User, SystemPrompt: c.SystemPrompt})
	if err != nil {
		return err
	}
	if c.JSON {
		err = t.printJSON(&moderatorv1.CheckOutputResponse{Decision: server.DecisionToProto(d), ToolCalls: server.ToolCallsToProto(d.ToolCalls)})
	} else {
		_, err = io.WriteString(t.out, explain(text, d, t.colored()))
	}
	if err == nil && d.Verdict != decision.VerdictAllow {
		return errFlagged
	}
	return err
}

func (c *checkCommand) readText(ctx context.Context, t *terminal) (string, error) {
	if len(c.Text) > 1 || len(c.Text) == 1 && c.Text[0] != "-" {
		return strings.Join(c.Text, " "), nil
	}
	if isTerminal(t.in) {
		fmt.Fprintln(t.err, "Type the text, then press Ctrl-D.")
	}
	// A read cannot be interrupted, but the wait for it can.
	var text string
	var err error
	read := make(chan struct{})
	go func() {
		defer close(read)
		text, err = readMessage(t.in, c.Encoding)
	}()
	if !wait.On(ctx, read) {
		return "", ctx.Err()
	}
	return text, err
}

// readMessage drops the line break that echo and editors put at the end.
func readMessage(in io.Reader, encoding string) (string, error) {
	decoded, err := textfile.NewReader(in, encoding)
	if err != nil {
		return "", fmt.Errorf("--encoding: %w", err)
	}
	const limit = server.DefaultMaxTextBytes
	data, err := io.ReadAll(io.LimitReader(decoded, int64(limit+len("\r\n")+1)))
	text := strings.TrimSuffix(strings.TrimSuffix(string(data), "\n"), "\r")
	switch {
	case errors.Is(err, textfile.ErrNotUTF8):
		return "", errors.New("standard input is not valid UTF-8; name its encoding with --encoding, such as gbk")
	case err != nil:
		return "", fmt.Errorf("reading standard input: %w", err)
	case len(text) > limit:
		return "", fmt.Errorf("the text is at least %d bytes, the limit is %d; for a file of many texts, use scan", len(text), limit)
	}
	return text, nil
}
