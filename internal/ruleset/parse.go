package ruleset

import (
	"errors"
	"fmt"
)

type parser struct {
	builtins []Builtin
	problems Problems
	// rule is the id of the rule being read.
	rule string
	// spent counts the values read, which YAML aliases can multiply.
	spent int
	// readFile returns a file that the document names.
	readFile func(name string) ([]byte, error)
}

func (p *parser) problem(line int, format string, args ...any) {
	p.problems = append(p.problems, Problem{Line: line, Rule: p.rule, Message: fmt.Sprintf(format, args...)})
}

// spend reports whether there is room for one more value.
func (p *parser) spend(line int) bool {
	p.spent++
	if p.spent == MaxTotalEntries+1 {
		p.problem(line, "the rule set has more than %d entries in all; split it", MaxTotalEntries)
	}
	return p.spent <= MaxTotalEntries
}

// Parse reads a rule set. With problems it still returns what it could read,
// so that the caller can add problems of its own; that part must not be run.
func Parse(src Source, builtins []Builtin) (*RuleSet, Problems) {
	return parse(src.Text, builtins, func(name string) ([]byte, error) {
		if data, ok := src.Files[name]; ok {
			return data, nil
		}
		return nil, errors.New("it is not among the rule set's files; send it under exactly this name")
	})
}

func parse(text string, builtins []Builtin, readFile func(string) ([]byte, error)) (*RuleSet, Problems) {
	root, problem := readDocument(text)
	if problem != nil {
		return &RuleSet{}, Problems{*problem}
	}
	p := &parser{builtins: builtins, readFile: readFile}
	s := p.open(root, "a rule set", `"rules:" and a list of rules`)
	set := &RuleSet{
		Name:         s.text("name", ""),
		Mode:         choice(s, "mode", ModeEnforce, ModeEnforce, ModeShadow, ModeOff),
		TrustedUsers: s.words("trusted_users", s.entries),
	}
	s.text("description", "")
	s.text("$schema", "")
	if err := CheckName(set.Name); set.Name != "" && err != nil {
		p.problem(s.lineOf("name"), "%v", err)
	}
	set.Rules = readRules(s)
	set.Review = readReview(s)
	s.close()
	return set, p.problems
}

func readRules(s *section) []Rule {
	if list := s.node("rules"); list == nil || isBlank(list) {
		s.problem(s.lineOf("rules"), `there are no rules; list them under "rules:", or write "rules: []" to check nothing`)
	}
	items := s.items("rules")
	if len(items) > MaxRules {
		s.problem(s.lineOf("rules"), "there are %d rules and the limit is %d; one rule can list many keywords or regexes", len(items), MaxRules)
		return nil
	}
	rules := make([]Rule, len(items))
	lines := map[string]int{}
	for i, item := range items {
		rules[i] = s.readRule(item, i+1)
		if line, taken := lines[s.rule]; taken {
			s.problem(item.Line, "the rule on line %d has this id too; give each its own id", line)
		}
		lines[s.rule] = item.Line
	}
	s.rule = ""
	return rules
}

// NameOf returns the name that a document gives itself, if any.
func NameOf(src Source) string {
	root, problem := readDocument(src.Text)
	if problem != nil {
		return ""
	}
	return new(parser).open(root, "", "").text("name", "")
}

// FilesOf returns the names of the files that a document asks for.
func FilesOf(src Source, builtins []Builtin) (names []string) {
	_, _ = parse(src.Text, builtins, func(name string) ([]byte, error) {
		names = append(names, name)
		return nil, nil
	})
	return names
}
