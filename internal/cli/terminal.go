package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"
	"unicode/utf16"

	"golang.org/x/term"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/moderatord/moderatord/internal/server"
)

// terminal is a command's standard streams, whether or not a person is at them.
type terminal struct {
	in       io.Reader
	out, err io.Writer
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func (t *terminal) colored() bool {
	return isTerminal(t.out) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}

// table aligns tab-separated cells when it is flushed.
func (t *terminal) table() *tabwriter.Writer {
	return tabwriter.NewWriter(t.out, 0, 0, 2, ' ', 0)
}

// printJSON prints a message of the API, or any other value, on one line.
func (t *terminal) printJSON(value any) error {
	if message, ok := value.(proto.Message); ok {
		encoded, err := server.JSON.Marshal(message)
		if err != nil {
			return err
		}
		value = json.RawMessage(encoded)
	}
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	// JSON leaves C1 controls and direction overrides as they are.
	_, err := io.WriteString(t.out, printableLines(line.String()))
	return err
}

// report prints a command's result as JSON, or else a line about it and any notes.
func (t *terminal) report(asJSON bool, result any, line string, notes ...string) error {
	if asJSON {
		return t.printJSON(result)
	}
	_, err := fmt.Fprintln(t.out, printable(line))
	for _, note := range notes {
		if note != "" {
			fmt.Fprintln(t.out, "note:", printable(note))
		}
	}
	return err
}

// printable keeps text on one line and from driving a terminal: it spells out
// control and invisible characters as JSON would.
func printable(text string) string { return escapeExcept(text, "") }

// printableLines is printable for text whose line breaks and tabs are wanted.
func printableLines(text string) string { return escapeExcept(text, "\n\t") }

func escapeExcept(text, kept string) string {
	var escaped strings.Builder
	for _, r := range text {
		switch {
		case unicode.IsGraphic(r) || strings.ContainsRune(kept, r):
			escaped.WriteRune(r)
		case r == '\n':
			escaped.WriteString(`\n`)
		default:
			for _, unit := range utf16.AppendRune(nil, r) {
				fmt.Fprintf(&escaped, `\u%04x`, unit)
			}
		}
	}
	return escaped.String()
}

// formulaStart also looks after semicolons, where some locales split a row.
var formulaStart = regexp.MustCompile(`(^|;)([\pZ"]*[-=+@－＝＋＠])`)

// spreadsheetCell is printable for a CSV cell, which must not run as a formula.
func spreadsheetCell(text string) string {
	return formulaStart.ReplaceAllString(printable(text), "$1'$2")
}

func localTime(t *timestamppb.Timestamp) string {
	if t == nil {
		return ""
	}
	return t.AsTime().Local().Format(time.DateTime)
}

// enumWord turns VERDICT_BLOCK into block.
func enumWord(value fmt.Stringer) string {
	_, word, _ := strings.Cut(value.String(), "_")
	return strings.ToLower(word)
}
