package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/moderatord/moderatord/internal/offline/importer"
)

type rulesImportCommand struct {
	Format    string   `arg:"" enum:"xpert,astrbot,amrita,words" help:"xpert (its JSON config), astrbot (the reviewer's saved config), amrita (its .env) or words (a list)."`
	File      string   `arg:"" help:"The file, or - for standard input."`
	Name      string   `help:"The rule set's name (default: the format)."`
	Encoding  string   `placeholder:"NAME" help:"The encoding of a file that is not Unicode, such as gbk or big5."`
	Separator string   `help:"What parts the entries of a word list, where that is unclear: line, comma, bar, semicolon, tab, space, or the characters themselves."`
	Column    []string `sep:"none" placeholder:"HEADER" help:"The column of a table that holds the words: its header, or a number from 1. May be repeated."`
}

func (c *rulesImportCommand) Run(t *terminal) error {
	options := importer.Options{Name: c.Name, Encoding: c.Encoding, Separator: c.Separator, Columns: c.Column}
	in := t.in
	if c.File != "-" {
		file, err := os.Open(c.File)
		if err != nil {
			return err
		}
		defer file.Close()
		// The rule set may be saved in any folder.
		options.Path, err = filepath.Abs(c.File)
		if err != nil {
			return err
		}
		in = file
	}
	data, err := io.ReadAll(io.LimitReader(in, importer.MaxFileBytes+1))
	if err != nil {
		return err
	}
	result, err := importer.Import(c.Format, data, options)
	if err != nil {
		return fmt.Errorf("%s: %w", c.File, err)
	}
	for _, note := range result.Notes {
		fmt.Fprintln(t.err, "note:", printableLines(note))
	}
	_, err = io.WriteString(t.out, result.Source.Text)
	return err
}
