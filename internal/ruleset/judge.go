package ruleset

import (
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/text/yamlread"
)

var (
	unnamedModel = i18n.Define("UNNAMED_MODEL",
		"the model has no name; give one from the server's config file", "没有写模型名称，请从服务器配置的模型中选一个。")
	blankNotice = i18n.Define("BLANK_NOTICE",
		`{key} has no value; write "" for none, and put quotes around a text that starts with #`,
		`{key} 没有值。要留空请写 ""；以 # 开头的文字要加英文引号。`)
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
	s := rule.open(rule.Node("judge"), "judge", "{model: small, prompt: The reply must not prescribe medicine.}")
	j := readQuestion(s)
	j.Dimension = yamlread.Choice(s.Mapping, "dimension", "", "political", "pornographic", "verbal_abuse")
	if j.Dimension == "" {
		// A stored rule may have null for its only prompt, and must still compile.
		j.Prompt = strings.TrimSpace(s.Text("prompt", ""))
	}
	j.Categories = yamlread.Texts(s.Entries("categories"))
	s.Close()
	return j
}

// readEscalation reads a model's name alone, or a judge's settings.
func readEscalation(rule *section, builtin string) *Judge {
	node := rule.Node("escalate")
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
	s.Close()
	return j
}

func readQuestion(s *section) *Judge {
	return &Judge{
		Model:             readModel(s, "model", DefaultJudgeModel),
		Prompt:            s.prose("prompt"),
		Template:          s.prose("template"),
		Language:          yamlread.Choice(s.Mapping, "language", "", "zh", "en"),
		Method:            yamlread.Choice(s.Mapping, "method", "", "json_mode", "function_calling", "json_schema", "text"),
		Context:           s.Integer("context", defaultContext, 0, MaxJudgeContext),
		WithSystemPrompt:  s.Flag("with_system_prompt", false),
		Timeout:           s.Duration("timeout", defaultJudgeTimeout, MaxJudgeTimeout),
		OnError:           yamlread.Choice(s.Mapping, "on_error", OnErrorBlock, OnErrorBlock, OnErrorRewrite, OnErrorAllow),
		ErrorText:         s.notice("error_text"),
		PassControversial: yamlread.Choice(s.Mapping, "controversial", "hit", "hit", "pass") == "pass",
	}
}

func readModel(s *section, key, otherwise string) Entry {
	name := s.Text(key, otherwise)
	if name == "" && s.Has(key) {
		s.Problem(s.LineOf(key), unnamedModel.With())
	}
	return Entry{Text: name, Line: s.LineOf(key)}
}

// prose reads a text that may be left out, as JSON does with null.
func (s *section) prose(key string) string {
	if yamlread.IsBlank(s.Node(key)) {
		return ""
	}
	return strings.TrimSpace(s.Text(key, ""))
}

// notice reads a text for the user, which is empty only if it is written "".
func (s *section) notice(key string) *string {
	text := s.OptionalText(key)
	if text != nil && yamlread.IsBlank(s.Node(key)) {
		s.Problem(s.LineOf(key), blankNotice.With(key))
	}
	return text
}
