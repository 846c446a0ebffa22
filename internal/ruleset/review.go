package ruleset

import (
	"strings"
	"time"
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
	node := set.node("review")
	if node == nil || isBlank(node) {
		return Review{Given: node != nil, MaxRetries: defaultRetries, Timeout: defaultReviewTimeout}
	}
	s := set.open(node, "review", "{max_retries: 3}")
	r := Review{
		Given:         true,
		MaxRetries:    s.count("max_retries", defaultRetries, MaxRetries),
		Model:         readModel(s, "model", ""),
		FallbackModel: readModel(s, "fallback_model", ""),
		Instruction:   strings.TrimSpace(s.text("instruction", "")),
		SystemPrompt:  strings.TrimSpace(s.text("system_prompt", "")),
		FailureText:   s.notice("failure_text"),
		ErrorText:     s.notice("error_text"),
		Timeout:       s.duration("timeout", defaultReviewTimeout, maxReviewTimeout),
	}
	if s.has("fallback_model") {
		r.FallbackFrom = r.MaxRetries
	}
	r.FallbackFrom = s.count("fallback_from", r.FallbackFrom, MaxRetries)
	if s.node("fallback_multimodal") != nil {
		r.FallbackMultimodal = new(s.flag("fallback_multimodal", false))
	}
	s.close()

	switch {
	case r.FallbackFrom > r.MaxRetries:
		s.problem(s.lineOf("fallback_from"), "fallback_from is %d, but there are only %d retries; lower it or raise max_retries",
			r.FallbackFrom, r.MaxRetries)
	case r.FallbackFrom > 0 && s.has("model") && !s.has("fallback_model"):
		s.problem(s.lineOf("fallback_from"), "the server runs this loop and has no model to fall back to; add fallback_model")
	}
	return r
}
