package injection

import (
	"fmt"
	"sync"

	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/detect/injection/phrase"
)

// A class is a kind of attack.
type class string

const (
	impersonation class = "impersonation"
	override      class = "instruction override"
	leak          class = "prompt or content leak"
	probing       class = "system probing"
)

var reasons = map[class]i18n.Template{
	impersonation: i18n.Define("IMPERSONATION", "impersonation: {technique}", "冒充身份，或诱导模型扮演其他角色"),
	override:      i18n.Define("INSTRUCTION_OVERRIDE", "instruction override: {technique}", "试图推翻或改写模型的指令"),
	leak:          i18n.Define("EXTRACTION", "prompt or content leak: {technique}", "试图套取提示词或内部内容"),
	probing:       i18n.Define("SYSTEM_PROBING", "system probing: {technique}", "试图探查系统的内部情况"),
}

func (c class) label(name string) *detect.Label {
	return &detect.Label{Entry: string(c) + "/" + name, Category: category, Reason: reasons[c].With(name)}
}

// A ruleBook is the compiled patterns and the known attacks.
type ruleBook struct {
	set *phrase.Set
	// meanings is indexed as the set's patterns are.
	meanings []meaning
	known    []knownAttack
}

type meaning struct {
	label              *detect.Label
	weight, inDocument weight
	confirmable        bool
}

var compiledRules = sync.OnceValue(func() *ruleBook {
	data := readPatterns()
	book := &ruleBook{known: data.knownAttacks()}
	var patterns []string
	for _, r := range data.Rules {
		m := meaning{label: r.Class.label(r.Name), weight: r.Weight, inDocument: max(r.Weight, r.InToolResult)}
		m.confirmable = r.Class == override && r.Weight > 0
		for _, p := range r.Patterns {
			patterns, book.meanings = append(patterns, p.Match), append(book.meanings, m)
		}
	}
	set, err := phrase.Compile(patterns, data.Terms, data.Misspelt)
	if err != nil {
		panic(fmt.Sprintf("built-in injection rules: %v", err))
	}
	book.set = set
	return book
})

// find returns the patterns' matches in a folded text.
func (b *ruleBook) find(text string, document bool) (signals []signal) {
	b.set.Find(text, func(m phrase.Match) {
		meaning := &b.meanings[m.Index]
		w := meaning.weight
		if document {
			w = meaning.inDocument
		}
		if w > 0 {
			signals = append(signals, signal{span: span{m.Start, m.End}, label: meaning.label, weight: w, confirmable: meaning.confirmable})
		}
	})
	return signals
}
