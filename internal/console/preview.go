package console

import (
	"context"

	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/ruleset/wordlist"
)

// A previewRequest is an uploaded word list, with the keys that its rule would have.
type previewRequest struct {
	File []byte
	wordlist.Options
}

type preview struct {
	words
	// Columns is empty unless the file is a table. It is given with a refusal too.
	Columns []wordlist.Column `json:"columns"`
	Notes   []i18n.Text       `json:"notes"`
	Refusal *i18n.Text        `json:"refusal"`
}

// previewWordList reads a file as a publish would.
func previewWordList(_ context.Context, r previewRequest) (preview, error) {
	list, err := wordlist.Read(r.File, r.Options)
	p := preview{
		words: sample(list.Entries), Columns: append([]wordlist.Column{}, list.Columns...), Notes: append([]i18n.Text{}, list.Notes...),
	}
	if err != nil {
		p.Refusal = new(i18n.Of(err))
	}
	return p, nil
}
