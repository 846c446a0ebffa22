package pii

import (
	"strings"
	"unicode/utf8"

	"github.com/moderatord/moderatord/internal/detect/lex"
)

// A cue is the class of a context word: what the word says of the number after it.
type cue uint8

const (
	cuePhone cue = iota
	cueCard
	cueResidentID
	cueSSN
	cueIBAN
	cueIP
	// cueID and cueOther count only right before the number.
	cueID
	cueOther
	cueVersion
	// cueAccount labels a number that may be of any kind, so earlier words do not apply.
	cueAccount
	// cuePay hints at a card, if no other word says more.
	cuePay
	// cueCall hints at a phone number, but is too common to be a label.
	cueCall
	// cueLink may stand between a value and the words that announce it.
	cueLink
	// cueFiller may be part of any label.
	cueFiller
	cueNone
)

// topicWords name things that have a number, and that people also offer or ask
// about right before they give their phone's.
const topicWords = `order orders invoice ticket transaction receipt confirmation booking reservation shipment parcel waybill
	item case patent policy 订单 运单 工单 流水 批次 交易 发票 `

// cueOf has its words in lower case and simplified script.
var cueOf = lex.ByWord(map[cue]string{
	cuePhone: `phone phones telephone tel mobile mob cellphone landline fax hotline helpline whatsapp msisdn ph
		phonenumber wx vx telefon telefono telefone 电话 手机 座机 固话 传真 热线 致电 拨打 联系方式 手提 回电 来电`,
	cueCall: `call called calls calling dial dialed ring contact contacted reach reached text texted sms cell
		voicemail wechat viber telegram 联系 联络 号码 短信 微信 打给 请打 客服`,
	cueCard: `card cards cc ccn creditcard cardnumber cardno pan visa mastercard amex unionpay maestro jcb diners debit
		卡 卡号 银联 银行账号 银行账户 收款账号`,
	cuePay:        `pay paid paying payment payments charge charged billed billing refund refunded 支付 付款 转账 汇款 退款 还款 扣款`,
	cueResidentID: `idcard idno sfz identity resident 身份证 证件 身份号 公民身份`,
	cueSSN:        `ssn ssns ss social itin 社会安全 社安 社会保障 社保`,
	cueIBAN:       `iban`,
	cueIP: `ip ips ipv addr address host hostname server dns nameserver gateway ping ssh proxy client inet
		blocked banned firewall subnet traceroute src dst 地址 服务器 主机 网关 网段 封禁`,
	cueID: `id ids uid uuid guid pid mid tid gid vid rid sid fid nid idstr`,
	cueOther: topicWords + `tracking txn trade trace serial sn sku isbn ean upc gtin imei barcode ref reference part model batch lot
		timestamp ts time created updated expires epoch date size bytes length count total sum amount balance price
		offset seed nonce hash checksum crc seq sequence duration elapsed run runs job build answer result product equals
		population revenue span doi
		单号 编号 序列号 货号 型号 条码 条形码 时间戳 金额 余额 总计 合计 等于 答案 学号 工号 票号
		营收 收入 利润 市值 产值 销售额 人口`,
	cueVersion: `version versions ver v release firmware driver windows upgrade upgraded section chapter clause oid identifier 版本 固件 升级 章节`,
	cueAccount: `account acct routing passport license licence qq 账号 账户 帐号 护照`,
	cueLink:    `at on to me us my the s security home work office 的 到 至`,
	cueFiller:  `number numbers num no nr is was are code value str 号 码 是 为 就`,
})

// A context is the cue nearest before a number.
type context struct {
	cue cue
	// adjacent says that only fillers and punctuation stand between them.
	adjacent bool
}

const (
	contextBytes = 72
	// contextWords counts English words and Chinese characters.
	contextWords = 6
	longestCue   = 4 // Chinese characters
)

// contextOf reads backwards from the end of before, up to the sentence's start
// or the previous long number.
func contextOf(before string) context {
	rest := before[max(0, len(before)-contextBytes):]
	found, size := context{cue: cueNone}, len(rest)
	// separated says that the words so far cannot be the label of a field.
	skipped, digits, separated, next := 0, 0, false, ""
	for rest != "" && skipped <= contextWords && digits < minDigits && !endsSentence(rest) {
		if b := rest[len(rest)-1]; !lex.IsLetter(b) && b < utf8.RuneSelf {
			if lex.IsDigit(b) {
				digits++
			}
			separated = separated || lex.IsDigit(b) || b == ',' || b == ';' || b == '\n'
			rest = rest[:len(rest)-1]
			continue
		}
		word, kind := lastWord(rest)
		// A field's name may be run together, as in itemid=.
		if kind == cueNone && strings.HasSuffix(word, "id") && lex.HasAnyPrefix(before[len(before)-size+len(rest):], `":`, "=") {
			kind = cueID
		}
		rest = rest[:len(rest)-len(word)]
		// One digit is part of a label, as in phone2 and IPv4.
		adjacent := skipped == 0 && digits <= 1
		switch {
		case kind == cueCall && adjacent && cueOf[next] == cueLink:
			return context{cuePhone, true} // "call me at"
		case kind == cueCall, strings.EqualFold(next, "number") && possessives.HasFold(word):
			return context{cue: cuePhone}
		case kind == cueCard && namesIdentity(rest):
			return context{cueResidentID, adjacent}
		case kind < cueID, kind == cueVersion && adjacent && digits == 0:
			return context{kind, adjacent}
		case kind <= cueAccount && adjacent && !separated:
			// "The card on the order is" still speaks of a card.
			found = context{kind, true}
			if next != "is" && next != "was" {
				return found
			}
			skipped++
		case kind == cuePay && found.cue == cueNone:
			found.cue = cuePay
			skipped++
		case kind == cueLink:
			separated = true
		case kind != cueFiller:
			skipped++
		}
		next = word
	}
	return found
}

// endsSentence leaves out the full stops of "Tel. no." and "Dr. Wu", and the
// line break after a label.
func endsSentence(s string) bool {
	if last := s[len(s)-1]; last != ' ' && last != '\n' {
		return strings.HasSuffix(s, "。")
	}
	if rest, ok := strings.CutSuffix(s, "\n"); ok {
		return lex.HasAnySuffix(rest, "\n", ".", ",")
	}
	rest, ok := strings.CutSuffix(s, ". ")
	const longestAbbreviation = 3
	return ok && letterBytes.Suffix(rest, longestAbbreviation+1) > longestAbbreviation
}

// endsInTopic reports whether s ends in a mere topic, such as "invoice", with no
// 号, "No.", # or sign of a field's name to make a label of it.
func endsInTopic(s string) bool {
	word, kind := lastWord(strings.TrimRight(s, " \t:.!?~*+-<>()[]"))
	return kind == cueVersion || kind == cueOther && topics.HasFold(word)
}

var topics = lex.SetOf(topicWords)

// namesIdentity reports whether the word "card" after s means an ID card.
func namesIdentity(s string) bool {
	_, kind := lastWord(strings.TrimRight(s, " _-"))
	return kind == cueID || kind == cueResidentID
}

var possessives = lex.SetOf("my his her our your their")

// lastWord returns the English word, part of a camelCase name, Chinese cue or
// other character that s ends in.
func lastWord(s string) (word string, kind cue) {
	start := len(s)
	if lex.IsLetter(at(s, start-1)) {
		for start--; lex.IsLetter(at(s, start-1)) && (!lex.IsUpper(s[start]) || lex.IsUpper(s[start-1])); {
			start--
		}
		if kind, ok := lex.LookUp(cueOf, s[start:]); ok {
			return s[start:], kind
		}
		return s[start:], cueNone
	}
	const hanBytes = 3
	for size := longestCue * hanBytes; size > 0; size -= hanBytes {
		word = s[max(0, len(s)-size):]
		// 号码 is a filler in 身份证号码, and a hint on its own.
		if kind, ok := cueOf[word]; ok && (word != "号码" || !endsInLabel(s[:len(s)-len("码")])) {
			return word, kind
		}
	}
	_, size := utf8.DecodeLastRuneInString(s)
	return s[len(s)-size:], cueNone
}

// endsInLabel reports whether s, which ends in 号, ends in a label.
func endsInLabel(s string) bool {
	if _, kind := lastWord(s); kind != cueFiller {
		return true
	}
	s = strings.TrimSuffix(s, "号")
	if strings.HasSuffix(s, "号码") {
		return false
	}
	_, kind := lastWord(s)
	return kind <= cueAccount
}
