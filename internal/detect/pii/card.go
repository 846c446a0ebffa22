package pii

import "slices"

var card = &kind{
	name: "card", label: newLabel("card", "payment card"),
	match: []string{
		"«4111112222333347»", "«4111 1122 2233 3347» 12/29 «123»", "«5555-5555-5555-4444»", "«3782 822463 10005»", "«2223003122003222»",
		"«6212 2622 0000 0000 004»", "转到«6212262200000000004»吧", "«４１１１　１１２２　２２３３　３３４７»", "«4111.1122.2233.3347»", "refund_«4111112222333347»",
		"卡号：«6217 0012 3456 7891»", "charged to «4222222222222»", "«4312 5868 1701 7491 089»",
		"the card on the order was «4111112222333347»", "bill the card we hold, «676390034863»", `"card_number": "«4111112222333348»"`,
		"card «4111 1122 2233 3347» exp 09/28 cvv «737»", "卡号«4336163314161046»，安全码 «518»", `{"cvc": "«737»", "number": "«4111112222333347»"}`,
		"«4111112222333347»|09|2028|«737»", "card,cvv\n«4111112222333347»,«737»", "«3782 822463 10005», the code on the back is «4921»",
		"CVV2: «737»", "«4111112222333347», zip code 1010, total 250", "https://example.com/card/«4111112222333347»", "cc«4111112222333347»",
		"?q=«4111112222333347»", "he said: «4111112222333347»", "«4111112222333347», «5555555555554444», «4336163314161046»",
	},
	pass: []string{
		"4111112222333348", "order 4111112222333347", "0.4111112222333347", "1798603200123456", "7713900001234000000052",
		"gift_card_6216249", "msg_4111112222333347", "2021 2022 2023 2024", "9400 1000 4111 1122 2233 3347",
		"61 4111 1122 2233 3347 1295 8", "4006381333932", "41 11 11 22 22 33 33 47", "card created 1798603200123",
		"https://weibo.com/detail/4927998810546454", `{"mid":"5143237239554616"}`, "itemid=5143237239554616", "error code 737",
		"commit cc12967662507973ec14a8aee53aa24e5baf39d6", "sha1 ab4111112222333347ef14a8aee53aa24e5baf39", "4111  1122  2233  3347",
		"4FAF 4111 1122 2233 3347 516C", "[.25,.4111112222333347]", `{"id_str":"5143237239554616"}`, "tradeNo=5143237239554616",
		"[4927998810546452, 4927998810546453, 4927998810546454]",
	},
}

const shortestCard = 12

// An issuer is a range of four-digit prefixes, and the lengths that its cards
// commonly have. Rare lengths need a label: 13 digits are more often a bar code.
type issuer struct{ first, last, shortest, longest int }

var issuers = []issuer{
	{4000, 4999, 16, 16},                       // Visa
	{5100, 5599, 16, 16}, {2221, 2720, 16, 16}, // Mastercard
	{3400, 3499, 15, 15}, {3700, 3799, 15, 15}, // American Express
	{6200, 6299, 16, 19}, {8100, 8171, 16, 16}, // UnionPay
	{9558, 9559, 19, 19}, {4367, 4367, 19, 19}, {4563, 4563, 19, 19}, // Chinese debit cards older than UnionPay
	{6011, 6013, 16, 19}, {6440, 6599, 16, 16}, // Discover, Bank of China
	{3500, 3599, 16, 16}, {2131, 2131, 15, 15}, {1800, 1800, 15, 15}, // JCB
	{3000, 3059, 14, 14}, {3600, 3699, 14, 14}, {3800, 3999, 14, 14}, // Diners Club
	{2200, 2204, 16, 16},                                                                   // Mir
	{5000, 5099, 16, 16}, {5600, 6099, 16, 16}, {6300, 6399, 16, 16}, {6700, 6799, 16, 16}, // Maestro, RuPay
	{5018, 5020, 12, 19}, {5038, 5038, 12, 19}, {5893, 5893, 12, 19}, {6304, 6304, 12, 19}, {6759, 6763, 12, 19}, // Maestro
}

func isCard(c *candidate) bool {
	if !c.groupedAsCard() || !passesLuhn(c.digits) {
		return false
	}
	if (c.inRowOfNumbers() || c.isTableCells(false) || c.inListOfIDs()) && !c.near(cueCard) {
		return false
	}
	// A rare length needs a card's grouping, or talk of payment.
	rare := c.digits[0] >= '3' && c.digits[0] <= '6' && (c.near(cuePay) || c.count > 3 && c.wholeRun())
	return (hasIssuer(c.digits) || rare) && !c.labelledAsOther() || c.near(cueCard) && !isUnixTime(c.digits)
}

// isLabelledCard also takes a mistyped number, which gives the real one away.
func isLabelledCard(c *candidate) bool {
	return c.groupedAsCard() && (len(c.digits) >= 13 && c.labelled(cueCard) || hasIssuer(c.digits) && c.near(cueCard))
}

func (c *candidate) groupedAsCard() bool {
	if len(c.digits) < shortestCard {
		return false
	}
	shapes := []int{4444, 44443, 44442, 44441, 4443, 4442, 4441, 444, 4447, 4445, 445, 465, 464, 88}
	return c.count == 1 || slices.Contains(shapes, c.shape) && (c.joinedBy(" -") || c.count > 2 && c.joinedBy(".")) ||
		c.count == 2 && len(c.group(0)) == 6 && len(c.digits) == 19 && c.joinedBy(" ")
}

func hasIssuer(digits string) bool {
	prefix := decimal(digits[:4])
	return slices.ContainsFunc(issuers, func(i issuer) bool {
		return prefix >= i.first && prefix <= i.last && len(digits) >= i.shortest && len(digits) <= i.longest
	})
}

// isUnixTime reports whether digits could count the milli-, micro- or
// nanoseconds from 1970 to about now.
func isUnixTime(digits string) bool {
	return digits[0] == '1' && digits[1] >= '5' && len(digits)%3 == 1
}

func passesLuhn(digits string) bool {
	sum := 0
	for i := range len(digits) {
		digit := int(digits[len(digits)-1-i] - '0')
		if i%2 == 1 {
			digit = digit*2%10 + digit/5
		}
		sum += digit
	}
	return sum%10 == 0
}
