package pii

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/moderatord/moderatord/internal/detect/lex"
)

var phone = &kind{
	name: "phone", label: newLabel("phone", "phone number"),
	match: []string{
		"打«13900001234»找我", "«139 0000 1234»/«139-0000-1235»", "«１３９００００１２３４»，«13900001235»", "«139\u200b00001234»",
		"2026-03-01 «13900001234» 3 次", "«+86 139 0000 1234»", "«(+86) 13900001234»", "«008613900001234»", "«86-13900001234»",
		"外卖订单：王敏，«13900001234»", "tel«13900001234»", "（«13900001234»）", "«13900001234» «13900001235»",
		"代开发票 «13900001234»", "二手交易：«139 0000 1234»", "代练升级«13900001234»", "ask for an invoice «13900001234»", "your driver («13900001234»)",
		"sms_«13900001234»", "login_code_«13900001234».txt", "«010-62345678»",
		"«(0755) 8234 5678»", "«021-62345678转802»", "«010-62345678-802»", "电话號碼：«6234 5678»",
		"«(202) 555-0143»", "«1-800-555-0143»", "«202.555.0143 ext. 12»", "«001-202-555-0143x4410»", "«202 555 0143»",
		"«+1 202 555 0143» 24 hours a day", "«+44 (0)20 7946 0958»", "«+4915123456789»", "«+33 6 12 34 56 78»", "«+65 6123 4567»",
		"«020 7946 0958»", "«07700 900123»", "«06.12.34.56.78»", "«090-1234-5678»", "«(11) 91234-5678»", "«0412 345 678»",
		`{"phoneNumber": «2025550143»}`, "reach Ana Ruiz at «2025550143»", "my number is «98765 43210»", "Tel. «030/1234567»",
		"ask any time at «202-555-0143»", "call «555-0143»", "call me on «61234567»", "«07700900123»",
		"«8 (912) 345-67-89»", "«2025550143» is my phone", "phones: «2025550143», «2025550144»",
		"«202 555 0143»\n«303 555 0144»", "Please call Ana\n«202 555 0143»",
	},
	pass: []string{
		"created=1798603200 updated=1798603200123", "订单号13900001234", "size: 13958643712", "13958643712 bytes", "15000000000",
		"/actions/runs/13900001234", "ORD-13900001234", "0.13900001234", "5+13900001234=13900001239", `{"free": 13958643712}`,
		"发票号 13900001234", "发票号码：13900001234", "交易编号13900001234", "订单 No. 13900001234", "invoice no. 13900001234", "order #13900001234",
		"订单ID：13900001234", "版本号13900001234", `{"order": "13900001234"}`, "ticket=13900001234",
		"order_13900001234", "run_13900001234", "call_2025550143", "IMG_1798603200123", "part_0912345678",
		"a13900001234f", "2026-03-01 10:22:31 +0800", "01-03-2026 10", "ISBN 0-306-40615-2", "+37.7749295", "02134-1234",
		"Nature (2019) 123-145", "call me on 2026-03-01", "the phone costs 1500000", "order 202-555-0143", "100 200 3000",
		"03 11 17 22 29 31", "the call took 2025550143 ns", "phone: none, views: 2025550143", "x = 3 +4000000000", "call 1798603200",
		"23:39:03.629511 1702", "18:03:00.634283 1702 2395", "The result is 13983112161.",
		"826 - 237 - 7722 = -7133", "3247 295 197 6120 6250 53",
		"cell phones: there are 974000 / 1000", "each cell holds 3 6 10 15 21 28 36", `"call", "value": "4294967295"`,
		"What is 13983112161 divided by 7?", "营收13983112161，同比增长", "10.1016/0005-2736(84)90094-e",
		"10.1016/j.cell.2008.10.015", "10.1002/andp.19013090306", "example.com/dp/0956620507", "example.com/2002/09/20020909/",
		"https://example.com/item/202-555-0143", "example.com/p/2/13900001234", "微信8.0.49.2600闪退",
		"512  640  1840", "api.log.2024-03-18_13:53:08 2024-03-18 00:01:43.495 25746 INFO", "15:04:05 -0700 2006",
		"0.5377 0 0.9256 0.1224 1.157",
	},
}

// isInternational reads a number that starts with its country's code.
func isInternational(c *candidate) bool {
	digits, plus := c.digits, strings.Contains(c.opening, "+")
	switch {
	case plus:
		if !c.hasDiallingPlus() {
			return false
		}
	case strings.HasPrefix(c.group(0), "00") && (c.count > 2 || strings.HasPrefix(digits, "0086")):
		digits = digits[2:]
	case strings.HasPrefix(digits, "011") && c.count > 2 && len(c.group(0)) == 3 && len(digits) > 12:
		digits = digits[3:]
	default:
		return false
	}
	code, national := splitCountry(digits)
	if code == 0 || c.startsWithDate() ||
		!plus && (c.labelledAsOther() || len(digits) < 10 || c.opening == "" && c.shape%1000 == 222 && c.count > 6) {
		return false
	}
	// An increase or a coordinate has a sign too.
	doubtful := c.count == 1 && (len(digits) < 11 || isRound(digits)) || c.isDecimal()
	if doubtful && !c.near(cuePhone) && (isRound(digits) || c.isDecimal() && len(national) < 10 || !isAssigned(code, national)) {
		return false
	}
	return c.widenToPhone()
}

// hasDiallingPlus reports whether the candidate's plus is no part of a sum.
func (c *candidate) hasDiallingPlus() bool {
	before := c.before()
	last := at(before, len(before)-1)
	return c.near(cuePhone) || c.opening != "+ " && !lex.IsAlnum(last) && last != ')' && at(c.after(), 0) != '='
}

// isNational reads the formats that need no label.
func isNational(c *candidate) bool {
	if len(c.digits) < 10 || len(c.digits) > 13 {
		return false
	}
	if isChineseMobile(c) {
		return (!c.labelledAsOther() || endsInTopic(c.before())) && !c.startsWithDate() && c.widenToPhone()
	}
	return (isNorthAmerican(c) || hasTrunkPrefix(c) || hasAreaInBrackets(c)) && (!c.isTableCells(true) || c.near(cuePhone)) &&
		!c.labelledAsOther() && !c.startsWithDate() && c.widenToPhone()
}

func isChineseMobile(c *candidate) bool {
	digits := c.digits
	if len(digits) == 13 {
		digits = strings.TrimPrefix(digits, "86")
	}
	if len(digits) != 11 || digits[0] != '1' || digits[1] < '3' || !c.joinedBy(" -.)") {
		return false
	}
	if c.shape != 0 {
		usual := slices.Contains([]int{344, 2344, 38, 74}, c.shape) && (!c.inRowOfNumbers() || c.near(cuePhone))
		return (usual || c.wholeRun() && slices.Contains([]int{335, 443, 434, 353}, c.shape)) && !c.isDecimal()
	}
	if c.count > 1 && c.group(0) != "86" || c.isDecimal() {
		return false
	}
	// Eleven bare digits may as well be a size or a key in a path.
	before := c.before()
	last := at(before, len(before)-1)
	machineMade := last == '/' && lex.IsLetter(at(before, len(before)-2)) || lex.HasAnySuffix(before, `":`, `": `) ||
		strings.Contains(c.opening, "+") || lex.HasAnySuffix(before, " = ", " * ", "#### ") || strings.HasPrefix(c.after(), " + ") ||
		lex.IsDigit(at(before, len(before)-2)) && (last == '*' || last == '=')
	return !machineMade && !strings.HasSuffix(digits, "0000000") || c.near(cuePhone) || strings.HasPrefix(digits, "13800000")
}

func isNorthAmerican(c *candidate) bool {
	if c.shape != 334 && (c.shape != 1334 || c.digits[0] != '1') {
		return false
	}
	if gap := c.gap(c.count - 2); gap == "-" || gap == "." || c.gap(c.count - 3)[0] == ')' {
		return c.joinedBy(" -.()/")
	}
	digits := c.digits[len(c.digits)-10:]
	return c.gap(c.count-2) == " " && c.joinedBy(" -") && c.wholeRun() &&
		digits[0] >= '2' && digits[3] >= '2' && !strings.HasSuffix(digits, "000")
}

// hasTrunkPrefix reads the numbers that start with 0, as in China and
// most of Europe and Asia.
func hasTrunkPrefix(c *candidate) bool {
	if c.digits[0] != '0' || c.digits[1] == '0' || len(c.digits) > 12 || c.isDecimal() {
		return false
	}
	// In a link's path, this is a date or a catalogue number.
	if path := c.wordBefore(); strings.HasSuffix(path, "/") && strings.ContainsFunc(path, unicode.IsLetter) && !c.near(cuePhone) {
		return false
	}
	if c.count == 1 {
		// A mobile in Britain or Taiwan.
		return c.wholeRun() && (len(c.digits) == 11 && c.digits[1] == '7' || len(c.digits) == 10 && c.digits[1] == '9')
	}
	first, last := len(c.group(0)), len(c.group(c.count-1))
	// Dots between some groups only are decimal points.
	if strings.Contains(c.text[c.start:c.end], ".") && !c.joinedBy(".") {
		return false
	}
	if first < 2 || first > 5 || last < 2 || c.shape == 444 && c.opening != "(" && !c.near(cuePhone) {
		return false
	}
	if last >= 7 {
		return c.count == 2
	}
	// Short groups could be cut from any row of figures.
	return (c.wholeRun() || !c.joinedBy(" ")) && (c.count < 5 || c.shape == 22222)
}

func hasAreaInBrackets(c *candidate) bool {
	if c.shape == 13322 {
		return c.gap(1)[0] == ')' // as in Russia
	}
	return c.opening == "(" && c.count >= 2 && c.count <= 3 && c.gap(0)[0] == ')' && len(c.group(0)) >= 2 && len(c.group(0)) <= 3 &&
		len(c.group(c.count-1)) >= 4 && !strings.Contains(c.gap(c.count-2), ".")
}

// isLikelyPhone reads the numbers that only a plus or the words around them
// show to be phones.
func isLikelyPhone(c *candidate) bool {
	n := len(c.digits)
	if n > 15 || c.startsWithDate() || c.isDottedQuad() || c.isVersion() {
		return false
	}
	if strings.Contains(c.opening, "+") && c.count >= 3 && n >= 10 && !isRound(c.digits) && c.hasDiallingPlus() {
		return c.widenToPhone()
	}
	if isRound(c.digits) && c.digits[0] != '0' || c.isDecimal() && c.digits[0] != '0' ||
		c.count == 2 && isYear(c.group(0)) && isYear(c.group(1)) {
		return false
	}
	if c.labelled(cuePhone) || (c.count == 1 || c.wholeRun()) && c.labelledAfter() {
		return c.widenToPhone()
	}
	if !c.near(cuePhone) || c.isDecimal() || c.isFieldValue() && c.count == 1 {
		return false
	}
	if c.count == 1 {
		// Ten digits that start with 1 are a Unix time.
		return n >= 10 && n <= 12 && (c.digits[0] != '1' || n == 11) && c.widenToPhone()
	}
	local := c.shape == 34 && c.gap(0) == "-" && !strings.HasSuffix(c.digits, "00")
	return (local || n >= 8 && c.groupedAsPhone()) && c.widenToPhone()
}

// groupedAsPhone rules out sums, thousands and rows of small figures.
func (c *candidate) groupedAsPhone() bool {
	for i := range c.count - 1 {
		if c.gap(i) == " / " || c.gap(i) == " - " && c.digits[0] != '0' || len(c.group(i+1)) < 2 && i > 0 {
			return false
		}
	}
	return c.count <= 6 && (c.wholeRun() || !c.joinedBy(" ")) && (!strings.HasSuffix(c.digits, "000") || c.digits[0] == '0' || c.shape%10 > 3)
}

// labelledAfter reports whether the words after the candidate call it a phone,
// or it continues a list of phones.
func (c *candidate) labelledAfter() bool {
	if lex.HasAnyPrefix(strings.TrimLeft(c.after(), " ,"), "is my phone", "is my number", "is my cell", "is my mobile",
		"(mobile)", "(cell)", "(phone)", "是我的电话", "是我的手机", "是我电话", "是我手机") {
		return true
	}
	before := c.before()
	before = before[max(0, len(before)-contextBytes):]
	list := strings.TrimRight(before, "0123456789-,、/ ")
	return len(before)-len(list) > len(c.digits) && len(c.digits) >= 8 &&
		lex.HasAnySuffix(before, ",", ", ", "、", "/") && contextOf(list) == context{cuePhone, true}
}

// isFieldValue reports whether the candidate has a label of its own.
func (c *candidate) isFieldValue() bool {
	before := c.before()
	before = strings.TrimRight(before[max(0, len(before)-contextBytes):], ` "'`)
	if !lex.HasAnySuffix(before, ":", "=") {
		return false
	}
	name := strings.TrimRight(before, `:= "'`)
	if !lex.IsLetter(at(name, len(name)-1)) {
		return false
	}
	word, kind := lastWord(name)
	return kind != cueCall && word != "number" && !lex.IsUpper(word[0]) || word == "text"
}

func isRound(digits string) bool { return strings.HasSuffix(digits, "00000") }

func (c *candidate) isDecimal() bool { return c.count == 2 && c.gap(0) == "." }

// isVersion reports whether dots join the groups, with a lone digit after the first.
func (c *candidate) isVersion() bool {
	return c.count >= 3 && c.opening == "" && c.joinedBy(".") && (len(c.group(1)) == 1 || len(c.group(2)) == 1)
}

func (c *candidate) isDottedQuad() bool {
	for i := range c.count {
		if len(c.group(i)) > 3 || decimal(c.group(i)) > 255 {
			return false
		}
	}
	return c.count == 4 && c.joinedBy(".")
}

var extension = regexp.MustCompile(`^(?:-\d{1,4}\b|,? ?(?i:x|ext\.?|extension|转|分机号?) ?\d{1,6}\b)`)

// widenToPhone adds the signs before the number and the extension after it.
func (c *candidate) widenToPhone() bool {
	closed := strings.Contains(c.text[c.groups[0].start:c.end], ")")
	c.start = c.groups[0].start - len(c.opening)
	if at(c.opening, 0) == '(' && !closed {
		c.start++
	}
	c.end += len(extension.FindString(c.after()))
	return true
}
