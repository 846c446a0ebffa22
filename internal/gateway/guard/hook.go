package guard

import (
	"context"
	"strings"
	"unicode/utf8"

	"github.com/moderatord/moderatord/internal/decision"
)

// These checks serve the hooks of other gateways, which call the model themselves. A hook is
// shown a reply without its request, so nothing can be reviewed, and no pseudonym put back.

// BlockedError ends a hook's check. It is the notice.
type BlockedError string

func (e BlockedError) Error() string { return string(e) }

// CheckInputs decides and records a Batch or a Form of texts, and changes them to what the model may see.
func (e *Exchange) CheckInputs(ctx context.Context, kind Kind, turns []*Turn) error {
	refused, err := e.Admit(ctx, &Request{Kind: kind, Turns: turns})
	if refused == nil || err != nil {
		return err
	}
	// Admit also stops at a text that is replaced without being blocked.
	for _, t := range append(turns, refused) {
		if blocks(*t.Decision) {
			return BlockedError(t.Decision.Text)
		} else if t.Decision.Verdict == decision.VerdictRewrite {
			*t.Parts[0] = t.Decision.Text
		}
	}
	return nil
}

// CheckOutput decides and records a model's text.
func (e *Exchange) CheckOutput(ctx context.Context, text string) (decision.Decision, error) {
	if err := e.checkSize(text); err != nil {
		return decision.Decision{}, err
	}
	return e.checks.Check(ctx, e.message(decision.StageOutput, text))
}

// Unsettled counts the characters at the end of a text's checked form that could change if the text goes on.
func (e *Exchange) Unsettled(ctx context.Context, text, checked string) (int, error) {
	_, endSearch, err := decision.BeginSearch(ctx, len(text))
	if err != nil {
		return 0, err
	}
	defer endSearch()
	settled, _ := e.checks.Rules().Stream(e.message(decision.StageOutput, "")).Write(text)
	return utf8.RuneCountInString(strings.TrimPrefix(checked, settled)), nil
}
