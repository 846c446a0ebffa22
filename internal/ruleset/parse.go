package ruleset

import (
	"go.yaml.in/yaml/v3"

	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/text/yamlread"
)

var (
	tooLarge = i18n.Define("RULE_SET_TOO_LARGE",
		"the rule set is {size} bytes and the limit is {limit}; move long lists into keywords_file", "规则集有 {size} 字节，上限是 {limit}。请把长列表改为词库文件。")
	emptyDocument = i18n.Define("RULE_SET_EMPTY", `the rule set is empty; it needs a "rules:" list`, "规则集是空的，需要一个 rules: 列表。")
	fileNotSent   = i18n.Define("FILE_NOT_SENT",
		"it is not among the rule set's files; send it under exactly this name", "规则集里没有这个文件，请通过“词库”上传。")
	noRules = i18n.Define("NO_RULES",
		`there are no rules; list them under "rules:", or write "rules: []" to check nothing`,
		"还没有规则。请列在 rules: 下面；如果不做任何检查，请写 rules: []。")
	tooManyRules = i18n.Define("TOO_MANY_RULES",
		"there are {count} rules and the limit is {limit}; one rule can list many keywords or regexes",
		"共有 {count} 条规则，上限是 {limit}。一条规则可以列出多个关键词或正则。")
	duplicateID = i18n.Define("DUPLICATE_ID",
		"the rule on line {line} has this id too; give each its own id", "第 {line} 行的规则也叫这个名字，请分别命名。")
)

type parser struct {
	reader   *yamlread.Reader
	builtins []Builtin
	stored   bool
	extends  bool
	problems Problems
	// rule is the id of the rule being read.
	rule string
	// readFile returns a file that the document names.
	readFile func(name string) ([]byte, error)
}

// A section is a mapping of the document.
type section struct {
	*yamlread.Mapping
	*parser
}

func (p *parser) open(node *yaml.Node, what, example string) *section {
	return &section{p.reader.Open(node, what, example), p}
}

// openDocument returns nil after a problem.
func (p *parser) openDocument(text string) *section {
	p.reader = &yamlread.Reader{Kind: "rule set", MaxValues: MaxTotalEntries, Report: func(line int, message i18n.Text) {
		p.problems = append(p.problems, Problem{Line: line, Rule: p.rule, Message: message})
	}}
	if err := CheckSize(text); err != nil {
		p.reader.Problem(0, i18n.Of(err))
		return nil
	}
	if root := p.reader.Document(text); root != nil {
		return p.open(root, "a rule set", `"rules:" and a list of rules`)
	}
	if p.problems == nil {
		p.reader.Problem(1, emptyDocument.With())
	}
	return nil
}

// CheckSize refuses a document that is too large to be a rule set.
func CheckSize(text string) error {
	if len(text) > MaxSourceBytes {
		return tooLarge.With(len(text), MaxSourceBytes)
	}
	return nil
}

// Parse reads a rule set. With problems it still returns what it could read,
// so that the caller can add problems of its own; that part must not be run.
func Parse(src Source, builtins []Builtin) (*RuleSet, Problems) {
	return parse(src, builtins, func(name string) ([]byte, error) {
		if data, ok := src.Files[name]; ok {
			return data, nil
		}
		return nil, fileNotSent.With()
	})
}

func parse(src Source, builtins []Builtin, readFile func(string) ([]byte, error)) (*RuleSet, Problems) {
	p := &parser{builtins: builtins, stored: src.Stored, readFile: readFile}
	s := p.openDocument(src.Text)
	if s == nil {
		return &RuleSet{}, p.problems
	}
	set := &RuleSet{
		Name:         s.Text("name", ""),
		Extends:      readExtends(s),
		Mode:         yamlread.Choice(s.Mapping, "mode", ModeEnforce, ModeEnforce, ModeShadow, ModeOff),
		Notice:       s.prose("notice"),
		TrustedUsers: s.words("trusted_users", s.Entries),
	}
	if s.Has("trusted_users") && set.TrustedUsers == nil {
		set.TrustedUsers = []string{}
	}
	p.extends = s.Has("extends")
	s.Text("description", "")
	s.Text("$schema", "")
	if err := CheckName(set.Name); set.Name != "" && err != nil {
		s.Problem(s.LineOf("name"), i18n.Of(err))
	}
	set.Rules = readRules(s)
	set.Review = readReview(s)
	set.Strikes = readStrikes(s)
	s.Close()
	return set, p.problems
}

func readRules(s *section) []Rule {
	if yamlread.IsBlank(s.Node("rules")) && !s.extends {
		s.Problem(s.LineOf("rules"), noRules.With())
	}
	items := s.Items("rules")
	if len(items) > MaxRules {
		s.Problem(s.LineOf("rules"), tooManyRules.With(len(items), MaxRules))
		return nil
	}
	rules := make([]Rule, len(items))
	lines := map[string]int{}
	for i, item := range items {
		rules[i] = s.readRule(item, i+1)
		if line, taken := lines[s.rule]; taken {
			s.Problem(item.Line, duplicateID.With(line))
		}
		lines[s.rule] = item.Line
	}
	s.rule = ""
	return rules
}

// NameOf returns the name that a document gives itself, if any.
func NameOf(src Source) string { return textOf(src, "name") }

// BaseOf returns the name of the rule set that a document extends, if any.
func BaseOf(src Source) string { return textOf(src, "extends") }

func textOf(src Source, key string) string {
	if s := new(parser).openDocument(src.Text); s != nil {
		return s.Text(key, "")
	}
	return ""
}

// FilesOf returns the names of the files that a document asks for.
func FilesOf(src Source, builtins []Builtin) (names []string) {
	_, _ = parse(src, builtins, func(name string) ([]byte, error) {
		names = append(names, name)
		return nil, nil
	})
	return names
}
