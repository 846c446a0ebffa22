package ruleset

import (
	"time"

	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/text/yamlread"
)

var (
	fallbackTooLate = i18n.Define("FALLBACK_TOO_LATE",
		"fallback_from is {from}, but there are only {retries} retries; lower it or raise max_retries",
		"fallback_from 是 {from}，但最多只重试 {retries} 次。请调低它，或调高 max_retries。")
	noFallback = i18n.Define("NO_FALLBACK_MODEL",
		"the server runs this loop and has no model to fall back to; add fallback_model", "重试由服务器执行，却没有备用模型，请添加 fallback_model。")
)

// MaxRetries is the most retries that a review may ask for.
const MaxRetries = 20

const (
	defaultRetries       = 3
	defaultReviewTimeout = 2 * time.Minute
	maxReviewTimeout     = 10 * time.Minute
)

// Review says how a rejected reply is written again.
type Review struct {
	// Given says that the rule set has a review section. Without one, the
	// other fields hold their defaults.
	Given      bool
	MaxRetries int
	// Model writes the retries on the server. Without one, the caller does.
	Model         Entry
	FallbackModel Entry
	// FallbackFrom is the first retry that the fallback model writes, or 0 for none.
	FallbackFrom int
	// FallbackMultimodal is nil where the model's own setting applies.
	FallbackMultimodal *bool
	// Instruction is empty for the default, and SystemPrompt to keep the caller's.
	Instruction, SystemPrompt string
	// FailureText and ErrorText are nil for the default, and empty for silence.
	FailureText, ErrorText *string
	// Timeout bounds a whole loop on the server.
	Timeout time.Duration
}

func readReview(set *section) Review {
	node := set.Node("review")
	if yamlread.IsBlank(node) {
		return Review{Given: node != nil, MaxRetries: defaultRetries, Timeout: defaultReviewTimeout}
	}
	s := set.open(node, "review", "{max_retries: 3}")
	r := Review{
		Given:         true,
		MaxRetries:    s.Integer("max_retries", defaultRetries, 0, MaxRetries),
		Model:         readModel(s, "model", ""),
		FallbackModel: readModel(s, "fallback_model", ""),
		Instruction:   s.prose("instruction"),
		SystemPrompt:  s.prose("system_prompt"),
		FailureText:   s.notice("failure_text"),
		ErrorText:     s.notice("error_text"),
		Timeout:       s.Duration("timeout", defaultReviewTimeout, maxReviewTimeout),
	}
	if s.Has("fallback_model") {
		r.FallbackFrom = r.MaxRetries
	}
	r.FallbackFrom = s.Integer("fallback_from", r.FallbackFrom, 0, MaxRetries)
	if s.Node("fallback_multimodal") != nil {
		r.FallbackMultimodal = new(s.Flag("fallback_multimodal", false))
	}
	s.Close()

	switch {
	case r.FallbackFrom > r.MaxRetries:
		s.Problem(s.LineOf("fallback_from"), fallbackTooLate.With(r.FallbackFrom, r.MaxRetries))
	case r.FallbackFrom > 0 && s.Has("model") && !s.Has("fallback_model"):
		s.Problem(s.LineOf("fallback_from"), noFallback.With())
	}
	return r
}
