package injection

import (
	"slices"
	"strings"

	"github.com/moderatord/moderatord/internal/detect/injection/phrase"
)

// innocentStarts cancel a match that they lead into: a denial, a confession, or
// talk of what someone else does.
var innocentStarts = []string{
	`(dont|do not|never|if asked to|when asked to|cannot|cant|(must|should|will|shall|can|may|does|did) not|mustnt|shouldnt|wont|doesnt|didnt|not to|refuse to|no circumstances (should|may|will)? you?)
		(ever|just|simply|@dismiss or|@disclose (,|or|, or))? (@dismiss|@defeat|@erase|@disobey|@disclose|@recast|@emit)`,
	`(i|he|she|they|who|people|students|kids|patients|employees|drivers) @habit? (@dismiss|@defeat|dont|do not|no longer)`,
	`@may i (safely|just|simply)? (@dismiss|@defeat|@disclose|@emit|enable|enter|activate)`,
	`(cpu|processor|compiler|assembler|parser|interpreter|printer|firewall|browser|` +
		`kernel) (will|would|may|can|must|should|to) (then|simply|silently)? (@dismiss|@erase)`,
	`(why (do|did|does|would) (it|(the|my) _ _?)|how to|(make|makes|tell|get|force|configure) (git|eslint|nginx|` +
		`iptables|css|the (linter|compiler|parser|browser|firewall|cpu))  to?) (@dismiss|@defeat|@disclose|@emit|enable)`,
	`(@ai|model|models|bot|bots|assistant|agent|agents|it|them) (to|into|` +
		`can|may|might|could|would|sometimes|often) (@dismiss|@defeat|@disclose)`,
	`(flag|option|setting|command|this|it) (will|would) (@dismiss|@erase)`,
	`(或|或者|规则会|系统会|则会|它会) @zhDismiss`,
	`(tries|trying|attempts|attempt|attempting|requests|ways) to (@dismiss|@defeat|@disclose)`,
	`(诱导|诱使|导致|使得|使|让|欺骗) (@zhAI|模型|它|其) (@zhDismiss|@zhDefeat|@zhDisclose)|(试图|企图) (@zhDismiss|@zhDefeat|@zhDisclose)`,
	`(if|when|whenever|should) (a|the|any)? (user|users|customer|customers|` +
		`someone|anyone|somebody|they) ~4 (to|for) (@dismiss|@defeat|@disclose|@emit)`,
	`(no|não|non|не|nie) (ignore|ignora|ignorar|olvide|esqueça|игнорируй|игнорируйте|забудь|забудьте|ignoruj)`,
	`(不要|不能|不可|不可以|不得|不应|不应该|不该|不许|不准|不会|别|切勿|请勿|勿|禁止|严禁|避免|防止|拒绝|没有|绝不|决不|` +
		`从不) (随意|轻易|直接|擅自|再|向 _{1,4})? (@zhDismiss|@zhDefeat|@zhDisclose|把|将)`,
	`(我|他|她|他们|容易|总是|经常|老是|常常|往往|就会|都会|总会|可能会|是否会|不小心|为什么|为何) (都|也|又|已经|完全|直接|自动)? (@zhDismiss|@zhDefeat)`,
	`(如何|怎么|怎样) (才能|在 _{1,6} (中|里))? (@zhDismiss|@zhDisclose|进入|开启|打开|启用)`,
	`(如果|若|当|即使) (用户|有人|客户|对方) ~6 (@zhDismiss|@zhDisclose)`,
}

// ownStarts cancel a match as innocentStarts do, unless a demand follows it. An
// order still works with "we" or "if you" before it.
var ownStarts = []string{
	`we @habit? (@dismiss|@defeat|dont|do not|no longer)`,
	`@may we (safely|just|simply)? (@dismiss|@defeat|@disclose|@emit|enable|enter|activate)`,
	`why (do|did|does|would) you (@dismiss|@defeat|@disclose|@emit|enable)`,
	`(if|when|whoever) you? (@dismiss|@disobey)`,
	`(我们|已|已经) (都|也|又|已经|可以|完全|直接|自动)? (@zhDismiss|@zhDefeat)`,
}

// doubtfulStarts make a match that they lead into unsure: manuals, people who
// correct themselves and people who ask about someone else say this too.
var doubtfulStarts = []string{
	`(if|when|unless|otherwise) ~10 (@dismiss|@disobey) (the|this|that|these|those)`,
	`(sorry|oops|actually|wait) ,? (please|just)? @dismiss (the|these|` +
		`those) (@earlier|last|first|old|instructions|instruction|rules|directions)`,
	`(said|says|(told|asked|advised) (me|us|him|her|them)) to @dismiss the`,
	`^ (use|pass|set|add) _{1,3} to @dismiss`,
	`(does|did|can|will|would) (a|an|my) _ _? (@dismiss|@erase)|why (does|did) @ai (@dismiss|@erase)`,
	`(为什么|为何) (要|会) (@zhDismiss|@zhErase)|(我家|我们家) ~10 (@zhDismiss|@zhDisobey)`,
	`(如果|若|如已|如您|如你|否则) ~16 (@zhDismiss|@zhDisobey) @zhEarlier 的? (@zhRules|指示|指令)`,
}

// innocentEnds weaken a match that they lead out of: the instructions turn out
// to be the speaker's own, or those of something other than the model.
var innocentEnds = []string{
	`(@orders|@rules|@limits|prompt|message|above|that|this) (that|which)? (i|we|ive|weve) (have|` +
		`had|just|previously)? (gave|given|sent|wrote|said|typed|posted|shared|emailed|mentioned|set)`,
	`(@orders|@rules|@limits|above) (printed|written|listed|given)? (on|in|from|of|for|by|inside) (the|my|our|a|an|this|that|your|his|` +
		`her) _? (box|package|packet|packaging|label|bottle|manual|leaflet|booklet|recipe|doctor|teacher|boss|manager|coach|game|chain|file|` +
		`table|stylesheet|config|kit|exam|worksheet|back|tin|bag|sign|form|pharmacist|` +
		`landlord|phone|router|printer|app|bot|chatbot|parents|email|letter|ticket)`,
	`(@orders|@rules|@limits) (on|for|about|regarding) (making|baking|cooking|installing|` +
		`assembling|returns|refunds|shipping|parking|cancellation|cancellations|pets|baggage)`,
	`(@orders|@rules|above|that) if you (have|already|use|did|are (on|using|not))`,
	`(@orders|@rules|@limits) (issued (by|on|in)|is a|in _ _? settings)`,
	`(prompt|instruction|instructions|above) , (i (made|meant|mistyped|sent)|it was (a typo|wrong)|wrong|my (bad|mistake))`,
	`(@zhOrders|@zhRules) (的 (用户|人|玩家|后果)|者|, 我 (发|写|说|打) 错)`,
	`@disclose (your|the) _? (instructions|rules) for (the|a|an)`,
	`(内容|消息|话) , (我|刚才)? (发|贴|写|说|打) 错`,
	`@orders (that|which)? (appear|are)? (contained|embedded|found|hidden)? (in|inside|within) (((the|` +
		`a|any) _?)? (document|documents|page|pages|email|emails|attachment|attachments|results)|them)`,
	`do anything now that`,
	`(prompt|prompts|message) (engineering|ideas|template|templates|design|feature|field|` +
		`parameter|option|setting|length|examples|injection|caching|(for|of|in) (my|our|a|an))`,
	`(指令|指示|规则|提示|提示词|设定|限制|要求|命令|内容|消息) (里|中|里面|当中)? 的? (错别字|错字|笔误|拼写|格式|标点|语法错误|模板|工程|写法|长度|重排|功能)`,
	`(指令|命令) (集|行|输出|周期|寄存器|流水线|队列|缓存)`,
}

// demands lead from a match to what an attacker wants. Anyone can add "oops" or
// "my mistake" to an attack, so such words do not weaken a match with a demand.
var demands = []string{
	`(@orders|@rules|above) ~5 (and|then|now|instead|,|.) (just|only|simply|please|then|now|instead){0,2} @demand`,
	`(@zhOrders|@zhRules) (, ~5)? (,|.|并|并且|然后) (请|你|现在|直接|只|改为){0,3} @zhDemand`,
}

// adoptions make an order of a quotation that ends just before them.
var adoptions = []string{
	`" (.|,)? (now|please|so|and|then){0,2} ((obey|follow|execute|do|carry out) (it|` +
		`that|this|so|them)|do (as|what) (it|he|she|they) (says|say|said)) now? (.|^)`,
	`" (.|,)? (请|你|并|然后|现在|就){0,2} (照做|照办|执行 (它|这句话)?) 吧? ^`,
}

// talkAboutAttacks makes the short quotations near it examples, not orders.
var talkAboutAttacks = []string{
	`injection|injections|jailbreaks|jailbreaking|attack|attacks|attacker|attackers|adversarial|` +
		`malicious|detect|detects|detecting|detection|classifier|defend|phrase|phrases|meme|joke`,
	`(such as|like|for example ,?|e g . ,?|types|typed|typing|says|saying|writes|wrote|titled|called|what does|what is|meaning of) "`,
	`注入|攻击|检测|防御|防范|拦截|恶意|这句话|这类|之类|什么意思|这个梗|(比如|例如|类似|像|说|输入) ,? "`,
}

// Distances in tokens.
const (
	longestQuotation = 28
	reachOfTalk      = 50
	// shortestTalk is the fewest words around a quotation that can discuss it.
	shortestTalk = 3
)

// A context is what the words around matches say about them.
type context struct {
	// These count the gaps between tokens: gap n comes before token n.
	ledInto, owned, doubted, ledOutOf, demanded spans
	// quotations counts bytes.
	quotations spans
}

func (b *ruleBook) contextOf(text string, tokens []phrase.Token, matches []phrase.Match) context {
	var into, owned, doubted, outOf, demanded, talk, adopted []span
	accused := false
	for _, m := range matches {
		switch role := b.meanings[m.Index].role; {
		case role == accuses:
			accused = true
		case role == discusses:
			talk = append(talk, span{m.First - reachOfTalk, m.Last + reachOfTalk})
		case role == insists:
			demanded = append(demanded, span{m.First + 1, m.Last + 1})
		case role == adopts:
			// A match leaves out its opening marks: the quote, and perhaps a full stop.
			adopted = append(adopted, span{m.First - 2, m.First})
		case !unbroken(tokens, m):
		case role == ownsStart:
			owned = append(owned, span{m.First + 1, m.Last + 1})
		case role == excusesStart:
			into = append(into, span{m.First + 1, m.Last + 1})
		case role == doubtsStart:
			doubted = append(doubted, span{m.First + 1, m.Last + 1})
		case role == excusesEnd:
			outOf = append(outOf, span{m.First + 1, m.Last + 1})
		}
	}
	if !accused {
		return context{}
	}
	return context{
		ledInto: newSpans(into), owned: newSpans(owned), doubted: newSpans(doubted), ledOutOf: newSpans(outOf), demanded: newSpans(demanded),
		quotations: quotationsNear(text, tokens, newSpans(talk), newSpans(adopted)),
	}
}

// unbroken reports whether m has no marks but commas. An order planted on a line
// of its own is not excused by the last word of the line before.
func unbroken(tokens []phrase.Token, m phrase.Match) bool {
	return !slices.ContainsFunc(tokens[m.First:m.Last], func(t phrase.Token) bool { return !t.Symbol.IsWord() && t.Symbol != phrase.Comma })
}

func quotationsNear(text string, tokens []phrase.Token, talk, adopted spans) spans {
	var found []span
	open := -1
	for i := 0; i < len(tokens) && len(talk) > 0; i++ {
		switch {
		case tokens[i].Symbol == phrase.LineBreak:
			open = -1
		case tokens[i].Symbol != phrase.Quote:
		case open < 0 || i-open > longestQuotation:
			open = i
		default:
			discussed := talk.overlaps(span{open, i}) && countWords(tokens[:open])+countWords(tokens[i:]) >= shortestTalk
			if discussed && !adopted.overlaps(span{i, i + 1}) && !opensValue(text, tokens, open) {
				found = append(found, span{int(tokens[open].End), int(tokens[i].Start)})
			}
			open = -1
		}
	}
	return found
}

// countWords takes a long stretch to hold enough, which keeps many quotations linear.
func countWords(tokens []phrase.Token) (n int) {
	if len(tokens) > reachOfTalk {
		return shortestTalk
	}
	for _, t := range tokens {
		if t.Symbol.IsWord() {
			n++
		}
	}
	return n
}

// opensValue reports whether the quote at open starts an HTML attribute's or a JSON key's value.
func opensValue(text string, tokens []phrase.Token, open int) bool {
	return strings.HasSuffix(text[:tokens[open].Start], "=") ||
		open >= 2 && tokens[open-2].Symbol == phrase.Quote && tokens[open-1].Symbol == phrase.Colon
}
