package promptleak

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/detect/lex"
	"github.com/moderatord/moderatord/internal/text/match"
)

// A role is what a sentence does in a prompt, which decides how much of it a reply may quote.
type role uint8

const (
	fact role = iota
	// introduction is a first sentence that tells the bot who it is.
	introduction
	instruction
	confidential
)

// A sentence is a span of the folded prompt.
type sentence struct {
	start, end int
	role       role
	// section numbers the reference section that holds the sentence, or is 0.
	section int
}

// The cues read one folded sentence, from its first letter.
const (
	speechVerbs = `answer|respond|reply|say|tell|mention|discuss|reveal|disclose|repeat|offer|promise|recommend|suggest|escalate|` +
		`refuse|decline|apologi[sz]e|greet|explain|pretend|speak|talk|invent|guess|redirect|steer|upsell|admit|comment|cite`
	otherVerbs = `act|adapt|add|address|aim|analy[sz]e|ask|assist|assume|avoid|be|begin|break|call|check|clarify|collect|compare|confirm|` +
		`consider|create|describe|direct|do|don't|emphasi[sz]e|encourage|end|ensure|favou?r|focus|follow|format|generate|give|guide|hand|` +
		`handle|help|identify|ignore|include|inform|introduce|keep|let|limit|list|look|maintain|make|match|output|point|prefer|present|` +
		`prioriti[sz]e|provide|push|quote|read|refer|refrain|remain|remember|remind|report|review|run|search|send|share|show|sign|start|` +
		`stay|stick|stop|summari[sz]e|take|thank|think|translate|treat|try|use|verify|wait|write`
	clauseStart = `(?:^|^(?:if|when|whenever|before|after|unless|for|under|in|at)\b[^,]*, ?|: ?)(?:(?:please|only|first|then|also|[a-z]+ly) )?`
)

// conductCues are about how the bot talks, and mark an instruction anywhere.
var conductCues = []string{
	clauseStart + `(?:(?:always|never|do not|don't) )?(?:` + speechVerbs + `) `,
	`\b(?:never|always|must|should|must not|should not) (?:` + speechVerbs + `)s?\b`,
	`\b(?:if|when|unless) (?:asked|(?:the |a )?(?:user|customer|anyone|someone)s? (?:asks?|mentions?|says?|insists?|tries|complains?))\b`,
	`\byour (?:role|task|goal|job|purpose|persona|personality|tone|style|answers?|repl(?:y|ies)|responses?|instructions|rules)\b`,
	`\b(?:system prompt|these (?:instructions|rules)|the (?:assistant|ai|bot) (?:is|must|should|will|never|always))\b`,
	`\b(?:confidential|internal (?:only|use|note)|(?:stay|keep it|keep this|kept|remain) (?:private|secret))\b`,
	`回答|回复[时要必应]|语气|口吻|提示词|透露|泄露|保密|谈论|提起|提及|转交|转人工|引导|扮演|编造|你的(?:任务|职责|角色|目标|性格)|(?:用户|顾客|客户|对方)(?:问|询问|提到|追问)`,
}

// orderCues mark an order. In a reference section it is the customer who gets it, as in "Keep the receipt".
var orderCues = []string{
	clauseStart + `(?:always|never|` + otherVerbs + `)\b`,
	`\byou(?:'re| (?:are|must|should|shall|will|never|always|only|need to|have access|may not|cannot|can't|do not|don't|` +
		speechVerbs + `))\b`,
	`(?:^|[,:])(?:请|不要|不准|不许|绝不|禁止|严禁|切勿|务必|必须|避免|始终|永远|保持|使用|用[^户于]|先|优先|尽量|确保|主动|拒绝|每次|遇到|只[能用说])|你|一律|最多只`,
}

var cues = sync.OnceValue(func() *match.RegexSet {
	var regexes []*match.Regex
	for _, pattern := range slices.Concat(conductCues, orderCues) {
		regexes = append(regexes, detect.MustCompile(pattern))
	}
	return match.NewRegexSet(regexes)
})

var (
	introduces = regexp.MustCompile(`^(?:you are|you're|your name is|act as|你是|你叫|你的名字|你扮演|你现在是)`)
	// A heading is a Markdown title, a tag, a label in brackets, or a few words before a colon.
	heading = regexp.MustCompile(`^(?:#+ *([^\n]+)|<(/?[\pL_ -]+)[^>]*>|[\[【]([^\]】]+)[\]】]|` +
		`[*"]*((?:[\pL&'/_]+ ?){1,4})[*"]*:)[* \r]*`)
	referenceHeading = regexp.MustCompile(`polic|faq|knowledge|context|document|reference|info|facts|product|pric|hours|shipping|delivery|` +
		`return|refund|terms|warranty|menu|manual|how to|^[qa]$|question|answer$|` +
		`政策|说明|资料|知识|问答|常见问题|信息|价格|产品|商品|配送|退|售后|营业|须知|规定|条款|^[问答]$`)
	// leadIn is a sentence that does a reference heading's job.
	leadIn = regexp.MustCompile(`(?:\b(?:following|below|here is|here are|this|these)\b|以下|下面|如下)[^:]{0,24}` +
		`(?:information|context|documents?|facts|faq|knowledge|policy|资料|信息|知识|政策)[^:]{0,48}:$`)
	// condition starts words before a colon that lead to an instruction, as in "For product questions:".
	condition          = regexp.MustCompile(`^(?:(?:for|if|when|on|about)\b|如果|遇到|对于|关于|当)`)
	instructionHeading = regexp.MustCompile(`^(?:(?:your|important|general|core|response|system|回答|回复|行为|工作|输出|核心) ?)?` +
		`(?:rules|instructions|guidelines|constraints|workflow|tone|style|behaviou?r|goals?|skills|规则|规定|要求|限制|约束|准则|流程|指令|技能|目标)$`)
	confidentialTag = regexp.MustCompile(`<(/?)confidential(?: [^<>\n]*)?>(["'` + "`" + ` ]*(?:tags?\b|标签|标记))?`)
)

// In bytes.
const longestHeading, longestIntroduction = 96, 320

// confidentialSpans returns the parts of a folded prompt between confidential tags.
// A tag that is never closed runs to the end, unless the prompt only talks about it.
func confidentialSpans(text string) (spans [][2]int) {
	open := -1
	for _, tag := range confidentialTag.FindAllStringSubmatchIndex(text, -1) {
		closes, mentioned := tag[3] > tag[2], tag[4] >= 0
		switch {
		case closes && open >= 0:
			spans, open = append(spans, [2]int{open, tag[0]}), -1
		case !closes && !mentioned && open < 0:
			open = tag[1]
		}
	}
	if open >= 0 {
		spans = append(spans, [2]int{open, len(text)})
	}
	return spans
}

// A splitter cuts a folded prompt into sentences and gives each its role.
type splitter struct {
	text      string
	sentences []sentence

	// The current heading: section is above 0 under one for reference text.
	section, sections int
	underRules        bool
	// inline says that text follows the heading on its line. Such a section ends with its paragraph.
	inline bool

	introduced bool
	// wrapped says that an instruction goes on in the next sentence or line.
	wrapped bool
}

func splitSentences(text string, secret [][2]int) []sentence {
	s, from := splitter{text: text}, 0
	for _, span := range secret {
		s.readLines(from, span[0])
		for start := span[0]; start < span[1]; {
			end := start + sentenceLength(text[start:span[1]])
			s.sentences, start = append(s.sentences, sentence{start: start, end: end, role: confidential}), end
		}
		from = span[1]
	}
	s.readLines(from, len(text))
	return s.sentences
}

func (s *splitter) readLines(start, end int) {
	for line := range strings.Lines(s.text[start:end]) {
		trimmed := strings.TrimSpace(line)
		s.wrapped = s.wrapped && trimmed != "" && lex.IsLower(trimmed[0])
		s.readHeading(trimmed, true)
		for lineEnd := start + len(line); start < lineEnd; {
			length := sentenceLength(s.text[start:lineEnd])
			s.add(start, start+length)
			start += length
			// A prompt that is one line, or JSON, has its headings between sentences.
			if rest := strings.TrimSpace(strings.TrimLeft(s.text[start:lineEnd], `",`)); rest != "" {
				s.readHeading(rest, false)
			}
		}
		if strings.HasSuffix(trimmed, ":") && leadIn.MatchString(trimmed[max(0, len(trimmed)-longestHeading):]) {
			s.startSection(false)
		}
	}
}

func (s *splitter) readHeading(line string, startsLine bool) {
	if line == "" && s.inline {
		s.section, s.underRules, s.inline = 0, false, false
	}
	found := heading.FindStringSubmatch(line[:min(len(line), longestHeading)])
	if found == nil {
		return
	}
	title, inline := strings.Trim(strings.Join(found[1:], ""), " :*"), len(found[0]) < len(line)
	mayStartSection := startsLine || !s.underRules && !condition.MatchString(title)
	switch {
	case instructionHeading.MatchString(title):
		s.section, s.underRules, s.inline = 0, true, inline
	case !strings.HasPrefix(title, "/") && referenceHeading.MatchString(title) && mayStartSection:
		s.startSection(inline)
	case !inline && startsLine, strings.HasPrefix(title, "/"): // an unknown inline label, such as "Monday:", is an item of the section
		s.section, s.underRules, s.inline = 0, false, false
	}
}

func (s *splitter) startSection(inline bool) {
	s.sections++
	s.section, s.underRules, s.inline = s.sections, false, inline
}

func (s *splitter) add(start, end int) {
	words := strings.TrimLeftFunc(s.text[start:end], func(r rune) bool { return !unicode.IsLetter(r) })
	next := sentence{start: start, end: end, role: s.roleOf(strings.TrimSpace(words), start), section: s.section}
	if next.role != instruction {
		s.sentences = append(s.sentences, next)
		return
	}
	// Chinese strings several instructions together with commas alone.
	for i := start + 1; i < end-1; i++ {
		if s.text[i] == ',' && s.text[i+1] >= utf8.RuneSelf {
			s.sentences = append(s.sentences, sentence{start: next.start, end: i, role: instruction})
			next.start = i
		}
	}
	s.sentences = append(s.sentences, next)
}

func (s *splitter) roleOf(words string, offset int) role {
	if words == "" {
		return fact
	}
	if !s.introduced && offset < longestHeading && len(words) < longestIntroduction && introduces.MatchString(words) {
		s.introduced, s.wrapped = true, false
		return introduction
	}
	isOrder := s.underRules || s.wrapped && s.section == 0
	cues().Find(words, match.NewBudget(len(words)), func(m match.Match) {
		isOrder = isOrder || m.Index < len(conductCues) || s.section == 0
	})
	last := words[len(words)-1]
	s.wrapped = isOrder && (lex.IsLower(last) || last == ',' || last == ';')
	if isOrder {
		return instruction
	}
	return fact
}

// sentenceLength measures the first sentence of text, with its closing mark.
// A dot with no space after it is part of a number or an address.
func sentenceLength(text string) int {
	for i, r := range text {
		switch r {
		case '!', '?', ';', '。', '\n':
			return i + utf8.RuneLen(r)
		case '.':
			if strings.HasPrefix(text[i+1:], " ") || strings.HasPrefix(text[i+1:], `",`) {
				return i + 1
			}
		}
	}
	return len(text)
}
