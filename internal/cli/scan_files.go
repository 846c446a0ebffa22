package cli

import (
	"context"
	"fmt"
	"io"
	"iter"
	"os"
	"sync/atomic"
	"time"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/engine"
	"github.com/moderatord/moderatord/internal/offline/corpus"
	"github.com/moderatord/moderatord/internal/offline/evaluate"
	"github.com/moderatord/moderatord/internal/server"
)

// corpusFlags say how to read files of messages.
type corpusFlags struct {
	Format     corpus.Format  `enum:",lines,jsonl,csv" default:"" placeholder:"NAME" help:"lines, jsonl or csv (default: by the file's name, then by its first line)."`
	Encoding   string         `placeholder:"NAME" help:"The messages' encoding, such as gbk, if it is not Unicode."`
	TextColumn string         `placeholder:"NAME" help:"The column or key of the message (default: text, message, content or prompt)."`
	Stage      decision.Stage `enum:"input,output,tool_call,tool_result" default:"input" help:"For messages that name no stage: input, output, tool_call or tool_result."`
}

func (f corpusFlags) corpusOptions() corpus.Options {
	return corpus.Options{Format: f.Format, Encoding: f.Encoding, TextColumn: f.TextColumn, Stage: f.Stage}
}

// A batch is one run of a rule set over files of messages.
type batch struct {
	terminal *terminal
	paths    []string
	options  corpus.Options

	// size is the bytes of all files, or 0 if one is a pipe.
	size int64
	read atomic.Int64
	// showing says that a line of progress is on the screen.
	showing bool
}

const progressInterval = 250 * time.Millisecond

func (b *batch) run(ctx context.Context, rules *engine.Engine, visit func(*evaluate.Result) error) error {
	if err := b.measure(); err != nil {
		return err
	}
	check := func(ctx context.Context, m decision.Message) (decision.Decision, error) {
		if len(m.Text) > server.DefaultMaxTextBytes {
			return decision.Decision{}, fmt.Errorf("the text is %d bytes, the limit is %d; split it", len(m.Text), server.DefaultMaxTextBytes)
		}
		return rules.Check(ctx, m)
	}
	defer b.clearProgress()
	watched, shown, messages := isTerminal(b.terminal.err), time.Now(), 0
	return evaluate.Run(ctx, b.rows, check, func(r *evaluate.Result) error {
		messages++
		if watched && time.Since(shown) > progressInterval {
			shown = time.Now()
			b.showProgress(messages)
		}
		return visit(r)
	})
}

// measure also finds a misspelt name before any work is done.
func (b *batch) measure() error {
	piped := false
	for _, path := range b.paths {
		if path == "-" {
			piped = true
			continue
		}
		info, err := os.Stat(path)
		if err != nil {
			return err
		}
		if info.IsDir() {
			return fmt.Errorf("%s is a folder; name the files in it", path)
		}
		b.size, piped = b.size+info.Size(), piped || !info.Mode().IsRegular()
	}
	if piped {
		b.size = 0
	}
	return nil
}

func (b *batch) rows(yield func(corpus.Row, error) bool) {
	for _, path := range b.paths {
		for row, err := range b.rowsOf(path) {
			if !yield(row, err) {
				return
			}
		}
	}
}

func (b *batch) rowsOf(path string) iter.Seq2[corpus.Row, error] {
	if path == "-" {
		return corpus.Read(b.terminal.in, "stdin", b.options)
	}
	return func(yield func(corpus.Row, error) bool) {
		file, err := os.Open(path)
		if err != nil {
			yield(corpus.Row{}, err)
			return
		}
		defer file.Close()
		corpus.Read(countingReader{file, &b.read}, path, b.options)(yield)
	}
}

type countingReader struct {
	io.Reader
	count *atomic.Int64
}

func (c countingReader) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.count.Add(int64(n))
	return n, err
}

func (b *batch) showProgress(messages int) {
	b.showing = true
	fmt.Fprintf(b.terminal.err, "\r%d messages", messages)
	if b.size > 0 {
		fmt.Fprintf(b.terminal.err, ", %d%%", min(100, 100*b.read.Load()/b.size))
	}
}

func (b *batch) clearProgress() {
	if b.showing {
		b.showing = false
		fmt.Fprint(b.terminal.err, "\r\x1b[K")
	}
}
