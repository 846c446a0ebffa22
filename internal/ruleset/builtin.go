package ruleset

import (
	"slices"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/text/yamlread"
)

// Builtin is what a rule's author knows of a builtin. Its JSON form is the
// console's catalogue.
type Builtin struct {
	Name  string           `json:"name"`
	Title decision.Wording `json:"title"`
	About decision.Wording `json:"about"`
	// Guidance tells a model how to repair a reply that the builtin rejected.
	Guidance decision.Wording `json:"-"`
	// Category is that of its findings, up to any slash. A builtin with several
	// lists them as the choices of an option "categories" instead.
	Category string `json:"-"`

	// Scope, Action and Severity are its rules' defaults.
	Scope    []decision.Stage  `json:"-"`
	Action   decision.Action   `json:"-"`
	Severity decision.Severity `json:"-"`
	Options  []Option          `json:"options"`

	FixedScope bool `json:"fixed_scope"`
	// Markup says that its hits are tool-call markup, which is cut out before
	// other rules read a reply. It takes no exceptions and no placeholder.
	Markup bool `json:"markup"`
	// NeedsPrompt says that it finds nothing without the system prompt.
	NeedsPrompt bool `json:"needs_prompt"`
	// Excuse is what the console makes an exception of, after a false hit.
	Excuse Excuse `json:"excuse"`
}

// Categories returns those of its findings, with what the console calls them.
func (b Builtin) Categories() []Choice {
	for _, option := range b.Options {
		if option.Key == "categories" {
			return option.Choices
		}
	}
	return []Choice{{Value: b.Category, Title: b.Title}}
}

// Excuse is the part of a message that an exception covers. The zero value is the hit's sentence.
type Excuse string

// The other parts.
const (
	// ExcuseValue suits a hit that is the same in any sentence, such as a hotline.
	ExcuseValue Excuse = "value"
	// ExcuseCall is all of a call's arguments, since a part would also excuse a worse call that holds it.
	ExcuseCall Excuse = "call"
)

// OptionKind says what an option's value is, and where a Rule keeps it.
type OptionKind string

// The kinds of option.
const (
	OneOf     OptionKind = "one_of"    // Settings; the first choice is the default
	SomeOf    OptionKind = "some_of"   // Settings; no value means all
	File      OptionKind = "file"      // Settings
	Threshold OptionKind = "threshold" // Threshold, under the key "threshold"
	Escalate  OptionKind = "escalate"  // Judge, under the key "escalate"
)

// Option is a key that a builtin adds to its rules.
type Option struct {
	Key     string           `json:"key"`
	Kind    OptionKind       `json:"kind"`
	Title   decision.Wording `json:"title"`
	Choices []Choice         `json:"choices"`
}

// Choice is one value of an option.
type Choice struct {
	Value string           `json:"value"`
	Title decision.Wording `json:"title"`
	// Action, if set, takes the place of the builtin's default.
	Action decision.Action `json:"-"`
}

// Setting is the value that a rule gives an option.
type Setting struct {
	Values []string
	// Content is that of a file.
	Content []byte
	// Line is 0 if the rule leaves the option out.
	Line int
}

// Has reports whether value was chosen.
func (s Setting) Has(value string) bool { return slices.Contains(s.Values, value) }

func readBuiltin(s *section, r *Rule) {
	names := make([]string, len(s.builtins))
	for i, b := range s.builtins {
		names[i] = b.Name
	}
	at := slices.Index(names, yamlread.Choice(s.Mapping, "builtin", "", names...))
	if at < 0 {
		return
	}
	r.Builtin, r.Settings = s.builtins[at], map[string]Setting{}
	r.Scope, r.Action, r.Severity = r.Builtin.Scope, r.Builtin.Action, r.Builtin.Severity
	for _, option := range r.Builtin.Options {
		switch {
		case option.Kind == Threshold:
			r.Threshold = readThreshold(s)
		case option.Kind == Escalate:
			r.Judge = readEscalation(s, r.Builtin.Name)
		case s.Node(option.Key) != nil:
			r.Settings[option.Key] = readSetting(s, option)
		}
		for _, c := range option.Choices {
			if c.Action != "" && r.Settings[option.Key].Has(c.Value) {
				r.Action = c.Action
			}
		}
	}
}

func readSetting(s *section, option Option) Setting {
	setting := Setting{Line: s.LineOf(option.Key)}
	var allowed []string
	for _, c := range option.Choices {
		allowed = append(allowed, c.Value)
	}
	switch option.Kind {
	case OneOf:
		setting.Values = []string{yamlread.Choice(s.Mapping, option.Key, allowed[0], allowed...)}
	case SomeOf:
		setting.Values = yamlread.Choices(s.Mapping, option.Key, nil, allowed...)
	case File:
		if name := s.OptionalText(option.Key); name != nil {
			setting.Content, _ = s.file(Entry{Text: *name, Line: setting.Line})
		}
	}
	return setting
}
