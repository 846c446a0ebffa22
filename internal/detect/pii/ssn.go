package pii

var ssn = &kind{
	name: "ssn", label: newLabel("ssn", "US Social Security number"),
	match: []string{
		"«536-90-4399»", "tax id «536-90-4399».", "my social is «536 90 4399»",
		"SSN: «536904399»", "the Social Security number of Ana is «536904399»",
		"ssn «536.90.4399»", "ITIN «912-70-4399»", "w2_«536-90-4399».pdf",
	},
	pass: []string{
		"536904399", "000-90-4399", "666-90-4399", "912-70-4399", "536-00-4399", "part 536-90-4399", "1-536-90-4399", "7 536 90 4399 12",
		"scores were 310 45 2210", "尺寸 600 18 2440", "https://example.com/parts/a/536-90-4399",
	},
}

// isSSN leaves out the numbers that are never issued. With spaces, three such
// numbers are more often sizes or scores, so they need a label.
func isSSN(c *candidate) bool {
	if c.shape != 324 || c.labelled(cueOther) || c.labelled(cuePhone) {
		return false
	}
	area := c.group(0)
	issued := area != "000" && area != "666" && area[0] != '9' && c.group(1) != "00" && c.group(2) != "0000"
	return issued && c.joinedBy("-")
}

func isLabelledSSN(c *candidate) bool {
	return len(c.digits) == 9 && (c.labelled(cueSSN) || (c.shape == 324 || c.count == 1 && !isRound(c.digits)) && c.near(cueSSN))
}
