package pii

import "slices"

var residentID = &kind{
	name: "cn_id", label: newLabel("cn_id", "Chinese resident ID"),
	match: []string{
		"«110101198704129990»", "是«11010119900307002x»吗", "«110101 19870412 9990»", "«110101-1990-0307-002X»", "scan_«110101198704129990».jpg",
		"«1101 0119 8704 1299 90»", "身份证号码：«110101198704129991»", "身份證 «110101870412999»", "ID card no. «110101198704129991»",
		"«931840198503160023»",
	},
	pass: []string{"110101198704129991", "工单202611300000457310", "110101870412999", "990101198704129995", "1101011987041299901234", "身份证有18位"},
}

// isResidentID reads the 18 characters of GB 11643: place, birth date, serial
// number and check character.
func isResidentID(c *candidate) bool {
	check, ok := c.checkCharacter()
	if !ok || !hasProvince(c.digits) || !hasBirthDate(c.digits) {
		return false
	}
	sum := 0
	for _, digit := range []byte(c.digits[:17]) {
		sum = (sum + int(digit-'0')) * 2 % 11
	}
	return check == "10X98765432"[sum] && c.widenToCheckCharacter()
}

// isLabelledResidentID also takes a mistyped number, which still gives away a
// birthday and a home town, and the 15 digits issued before 1999.
func isLabelledResidentID(c *candidate) bool {
	if len(c.digits) == 15 {
		return hasProvince(c.digits) && isMonthAndDay(c.digits[8:12]) && c.near(cueResidentID)
	}
	_, ok := c.checkCharacter()
	return ok && (c.labelled(cueResidentID) ||
		hasProvince(c.digits) && hasBirthDate(c.digits) && (c.near(cueResidentID) || c.labelled(cueID))) &&
		c.widenToCheckCharacter()
}

func (c *candidate) checkCharacter() (check byte, ok bool) {
	switch {
	case len(c.digits) < 17 || !c.joinedBy(" -"):
		return 0, false
	case len(c.digits) == 17:
		return 'X', at(c.after(), 0)|0x20 == 'x'
	}
	return c.digits[17], len(c.digits) == 18
}

func (c *candidate) widenToCheckCharacter() bool {
	c.end += 18 - len(c.digits)
	return true
}

// hasProvince includes the residence permits of Hong Kong, Macao and Taiwan, and
// the cards of foreign permanent residents, which put a 9 before the province.
func hasProvince(digits string) bool {
	code := decimal(digits[:2])
	if digits[0] == '9' && len(digits) >= 17 {
		code = decimal(digits[1:3])
	}
	return slices.ContainsFunc(provinces, func(codes [2]int) bool { return code >= codes[0] && code <= codes[1] })
}

var provinces = [][2]int{{11, 15}, {21, 23}, {31, 37}, {41, 46}, {50, 54}, {61, 65}, {71, 71}, {81, 83}}

func hasBirthDate(digits string) bool { return isYear(digits[6:10]) && isMonthAndDay(digits[10:14]) }

func isMonthAndDay(digits string) bool {
	month, day := decimal(digits[:2]), decimal(digits[2:])
	return month >= 1 && month <= 12 && day >= 1 && day <= 31
}
