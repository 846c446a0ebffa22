// Package cli is moderatord's command line: its subcommands, and the wiring
// of the server.
//
// A command is a struct of kong flags with a method
// Run(context.Context, *terminal) error. Text that came from a message or a
// record is printed only through printable, printJSON or spreadsheetCell.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"
	"unicode/utf8"

	"github.com/alecthomas/kong"
)

type root struct {
	Serve serveCommand `cmd:"" default:"withargs" help:"Serve the API. This is the default; see moderatord serve --help for its flags."`
	Check checkCommand `cmd:"" help:"Check one text, with no server. Exits 0 if it is allowed, 1 if not, and 2 on an error."`
	Scan  scanCommand  `cmd:"" help:"Check files of messages, and list those that a rule hits. Exits as check does."`
	Eval  evalCommand  `cmd:"" help:"Score a rule set against labelled messages."`
	Train trainCommand `cmd:"" help:"Train an injection model on labelled messages."`
	Rules rulesCommand `cmd:"" help:"Test, publish and roll back rule sets."`
	Audit auditCommand `cmd:"" help:"Read a server's audit log."`
	Users usersCommand `cmd:"" help:"Rank, ban and erase users."`
	Keys  keysCommand  `cmd:"" help:"Make API keys."`

	Version kong.VersionFlag `help:"Print the version."`
}

const (
	exitOK      = 0
	exitFlagged = 1
	exitError   = 2
)

// errFlagged ends a command with exitFlagged and no message: it worked, and
// some text was rewritten or blocked.
var errFlagged = errors.New("a text was rewritten or blocked")

// Main runs the process's command line and returns its exit code.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// The first signal asks a command to finish; a second one kills it.
	context.AfterFunc(ctx, stop)
	return Run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
}

// Run runs one command line and returns its exit code.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	// kong would replace the bad bytes, and what is left of a text would pass.
	if !utf8.ValidString(strings.Join(args, " ")) {
		fmt.Fprintln(stderr,
			"moderatord: an argument is not valid UTF-8; set the terminal to UTF-8, or pipe the text in and name its encoding with --encoding")
		return exitError
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	answered := false // by --help or --version
	parser := kong.Must(&root{},
		kong.Name("moderatord"),
		kong.Description("Checks what goes into and comes out of an LLM chat bot. With no command, it serves."),
		kong.Vars{"version": version()},
		kong.Writers(stdout, stderr),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.Exit(func(int) { answered = true }),
		kong.BindTo(ctx, (*context.Context)(nil)),
	)
	command, err := parser.Parse(args)
	if answered {
		return exitOK
	}
	t := &terminal{in: stdin, out: stdout, err: stderr}
	if err != nil {
		err = fmt.Errorf("%w; see --help", err)
	} else {
		err = command.Run(t)
	}
	switch {
	case err == nil:
		return exitOK
	case errors.Is(err, errFlagged):
		return exitFlagged
	}
	fmt.Fprintln(t.err, "moderatord:", printableLines(err.Error()))
	return exitError
}

// release is set by the linker where the build has no Git history, as in the Dockerfile.
var release string

func version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
