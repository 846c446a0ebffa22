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

// A ruleBook is the compiled rules, excuses and signs of talk about attacks.
type ruleBook struct {
	set *phrase.Set
	// meanings is indexed as the set's patterns are.
	meanings []meaning
	known    []knownAttack
}

type role uint8

const (
	accuses role = iota
	excusesStart
	ownsStart
	doubtsStart
	excusesEnd
	insists
	discusses
	adopts
)

type meaning struct {
	role               role
	label              *detect.Label
	weight, inDocument weight
}

var compiledRules = sync.OnceValue(func() *ruleBook {
	data, err := readPatterns()
	if err != nil {
		panic(fmt.Sprintf("built-in injection rules: %v", err))
	}
	book := &ruleBook{known: data.knownAttacks()}
	var patterns []string
	add := func(list []string, m meaning) {
		for _, pattern := range list {
			patterns, book.meanings = append(patterns, pattern), append(book.meanings, m)
		}
	}
	for _, r := range data.Rules {
		m := meaning{label: r.Class.label(r.Name), weight: r.Weight, inDocument: max(r.Weight, r.InToolResult)}
		for _, p := range r.Patterns {
			add([]string{p.Match}, m)
		}
	}
	add(innocentStarts, meaning{role: excusesStart})
	add(ownStarts, meaning{role: ownsStart})
	add(doubtfulStarts, meaning{role: doubtsStart})
	add(innocentEnds, meaning{role: excusesEnd})
	add(demands, meaning{role: insists})
	add(talkAboutAttacks, meaning{role: discusses})
	add(adoptions, meaning{role: adopts})
	book.set, err = phrase.Compile(patterns, data.Terms, data.Misspelt)
	if err != nil {
		panic(fmt.Sprintf("built-in injection rules: %v", err))
	}
	return book
})

// find returns the signals in a folded text, the quotations that it discusses,
// and those together with the matches that their context excuses.
func (b *ruleBook) find(text string, document bool) (signals []signal, discussed, excused spans) {
	var innocent []span
	b.set.Find(text, func(tokens []phrase.Token, matches []phrase.Match) {
		c := b.contextOf(text, tokens, matches)
		discussed = c.quotations
		for _, m := range matches {
			meaning := &b.meanings[m.Index]
			w := meaning.weight
			if document {
				w = meaning.inDocument
			}
			at := span{int(tokens[m.First].Start), int(tokens[m.Last].End)}
			if meaning.role == excusesEnd && unbroken(tokens, m) {
				innocent = append(innocent, at)
			}
			if w == 0 {
				continue
			}
			before, after := span{m.First, m.First + 1}, span{m.Last + 1, m.Last + 2}
			mild := !c.demanded.overlaps(after)
			ledInto := c.ledInto.overlaps(before) || mild && c.owned.overlaps(before)
			doubted, ledOutOf := mild && c.doubted.overlaps(before), mild && c.ledOutOf.overlaps(after)
			if ledInto || doubted || ledOutOf {
				innocent = append(innocent, at)
			}
			if ledInto {
				continue
			}
			if doubted {
				w = min(w, suspect)
			}
			// An attacker can add such an ending too, so the match still counts with others.
			if ledOutOf {
				w = min(w, hint)
			}
			signals = append(signals, signal{span: at, label: meaning.label, weight: w, quoted: discussed.overlaps(at)})
		}
	})
	return signals, discussed, newSpans(append(innocent, discussed...))
}
