package pii

import (
	"regexp"
	"strings"

	"github.com/moderatord/moderatord/internal/detect/lex"
)

var securityCodeLabel = newLabel("card", "card security code")

// codeReach is how far after its card a security code may stand.
const codeReach = 160

var (
	// codeNames are a security code's own. The others also name codes of other things.
	codeNames  = lex.SetOf("cvv cvc cvn ccv")
	codeLabels = regexp.MustCompile(`(?i)(?:\bcsc|\bcid|code|back|安全码|校验码|验证码|背面|[后末](?:三|3)位)[^\d\n]{0,12}$`)
	otherCodes = regexp.MustCompile(`(?i)(?:area|country|post|postal|zip|error|status|response|branch|bank)[ _-]?code`)
	// expiry matches all that is between a card and its code in a row such as 4111…|12/29|123.
	expiry   = regexp.MustCompile(`^[^\d\n]{1,24}(?:0?[1-9]|1[0-2])[ /|,"-]{0,3}(?:20)?[2-4]\d[ \t|,;/"']{1,4}$`)
	sizeHint = regexp.MustCompile(`\([34][ -]?(?:digits?|位数?字?)\)$`)

	labelMarks = lex.ClassOf(" \t:=#\"'*`|>)-")
)

// namesSecurityCode reports whether before ends in a label such as "CVV2: ".
func namesSecurityCode(before string) bool {
	before = before[:labelEnd(before)]
	before = before[:len(before)-labelMarks.Suffix(before, 8)]
	for _, filler := range [...]string{" is", "是", "为", "码", " code", " number", "2"} {
		before = strings.TrimSuffix(before, filler)
	}
	return len(before) >= len("cvv") && codeNames.HasFold(before[len(before)-len("cvv"):]) &&
		(!lex.IsLetter(at(before, len(before)-4)) || lex.IsUpper(before[len(before)-3]) && lex.IsLower(at(before, len(before)-4)))
}

// labelEnd returns where a label ends, less a hint such as " (3 digits): ".
func labelEnd(before string) int {
	if trimmed := strings.TrimRight(before, " :*"); strings.HasSuffix(trimmed, ")") {
		from := max(0, len(trimmed)-len("(3位数字)"))
		if at := sizeHint.FindStringIndex(trimmed[from:]); at != nil {
			return from + at[0]
		}
	}
	return len(before)
}

// isSecurityCode reports whether the candidate's first group is a card's security
// code. cardEnd is where the last card ended, or 0.
func (c *candidate) isSecurityCode(cardEnd int) bool {
	g := c.groups[0]
	if size := g.end - g.start; size < 3 || size > 4 || lex.IsAlnum(at(c.text, g.end)) || joinsDigits(c.text, g.end) {
		return false
	}
	if namesSecurityCode(c.text[:g.start]) {
		return true
	}
	if cardEnd == 0 || g.start-cardEnd > codeReach || isAmount(c.text[:g.start], c.text[g.end:]) {
		return false
	}
	between := c.text[cardEnd:max(cardEnd, labelEnd(c.text[:g.start]))]
	// No number stands between a label and its code, so most of a long row need not be searched.
	from := max(0, strings.LastIndexAny(between, "0123456789")-len("后"))
	if label := codeLabels.FindStringIndex(between[from:]); label != nil {
		return !otherCodes.MatchString(between[max(0, from+label[0]-len("response ")):])
	}
	if strings.Trim(between, " \t|,;\"") != "" {
		return expiry.MatchString(between)
	}
	// In a table, the header names the code.
	return lex.ContainsAny(strings.ToLower(c.text[max(0, cardEnd-2*codeReach):cardEnd]), "cvv", "cvc")
}
