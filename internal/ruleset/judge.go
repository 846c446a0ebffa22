package ruleset

import (
	"math"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

// The limits of a judge's settings.
const (
	MaxJudgeTimeout = 120 * time.Second
	MaxJudgeContext = 100
)

// DefaultJudgeModel is the name that --judge-url and --judge-model give.
const DefaultJudgeModel = "judge"

const (
	defaultJudgeTimeout = 15 * time.Second
	defaultContext      = 2
)

// OnError says what follows when a judge gives no verdict.
type OnError string

// The responses to a judge's error.
const (
	OnErrorBlock   OnError = "block"
	OnErrorRewrite OnError = "rewrite"
	OnErrorAllow   OnError = "allow"
)

// Judge is a question for a model: a judge rule's matcher, or the second
// opinion that a builtin escalates to.
type Judge struct {
	Model Entry
	// Prompt stands in for Dimension's ready-made one. An escalation's dimension
	// is its builtin's name.
	Prompt, Dimension string
	// Template, Language and Method are empty where the judge's defaults apply.
	Template, Language, Method string
	// Context is the number of earlier exchanges that the model sees.
	Context          int
	WithSystemPrompt bool
	Timeout          time.Duration
	OnError          OnError
	// ErrorText is nil where the rule's replacement applies.
	ErrorText *string

	// Categories and PassControversial are for guard models.
	Categories        []string
	PassControversial bool
}

func readJudge(rule *section) *Judge {
	s := rule.open(rule.node("judge"), "judge", "{model: small, prompt: The reply must not prescribe medicine.}")
	j := readQuestion(s)
	j.Dimension = choice(s, "dimension", "", "political", "pornographic", "verbal_abuse")
	j.Categories = texts(s.entries("categories"))
	s.close()
	return j
}

// readEscalation reads a model's name alone, or a judge's settings.
func readEscalation(rule *section, builtin string) *Judge {
	node := rule.node("escalate")
	if node == nil {
		return nil
	}
	if node.Kind == yaml.ScalarNode {
		key := &yaml.Node{Kind: yaml.ScalarNode, Value: "model", Line: node.Line}
		node = &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{key, node}, Line: node.Line}
	}
	s := rule.open(node, "escalate", "{model: small, on_error: allow}")
	j := readQuestion(s)
	j.Dimension = builtin
	s.close()
	return j
}

func readQuestion(s *section) *Judge {
	return &Judge{
		Model:             readModel(s, "model", DefaultJudgeModel),
		Prompt:            strings.TrimSpace(s.text("prompt", "")),
		Template:          strings.TrimSpace(s.text("template", "")),
		Language:          choice(s, "language", "", "zh", "en"),
		Method:            choice(s, "method", "", "json_mode", "function_calling", "json_schema", "text"),
		Context:           s.count("context", defaultContext, MaxJudgeContext),
		WithSystemPrompt:  s.flag("with_system_prompt", false),
		Timeout:           s.duration("timeout", defaultJudgeTimeout, MaxJudgeTimeout),
		OnError:           choice(s, "on_error", OnErrorBlock, OnErrorBlock, OnErrorRewrite, OnErrorAllow),
		ErrorText:         s.notice("error_text"),
		PassControversial: choice(s, "controversial", "hit", "hit", "pass") == "pass",
	}
}

func readModel(s *section, key, otherwise string) Entry {
	name := s.text(key, otherwise)
	if name == "" && s.has(key) {
		s.problem(s.lineOf(key), "the model has no name; give one from the server's config file")
	}
	return Entry{name, s.lineOf(key)}
}

// notice reads a text for the user, which is empty only if it is written "".
func (s *section) notice(key string) *string {
	text := s.optionalText(key)
	if text != nil && isBlank(s.node(key)) {
		s.problem(s.lineOf(key), `%s has no value; write "" to stay silent, and put quotes around a text that starts with #`, key)
	}
	return text
}

func (s *section) count(key string, otherwise, most int) int {
	n := s.number(key, float64(otherwise))
	if n < 0 || n > float64(most) || n != math.Trunc(n) {
		s.problem(s.lineOf(key), "%s is %v; use a whole number from 0 to %d", key, n, most)
		return otherwise
	}
	return int(n)
}

func (s *section) duration(key string, otherwise, most time.Duration) time.Duration {
	text := s.optionalText(key)
	if text == nil {
		return otherwise
	}
	d, err := time.ParseDuration(strings.ReplaceAll(*text, " ", ""))
	if err != nil || d <= 0 || d > most {
		s.problem(s.lineOf(key), "%s is %.60q; write a time with its unit, such as 3s or 500ms, up to %.0fs", key, *text, most.Seconds())
		return otherwise
	}
	return d
}
