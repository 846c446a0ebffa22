package secrets

import (
	"strings"

	"github.com/moderatord/moderatord/internal/text/match"
)

const (
	keyTitle = ` ?[A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)? ?-{3,5}`
	// keyBreak is what parts two lines of a key that is quoted, escaped or pasted as one line.
	keyBreak  = `(?:[\s"'+,>#*]|\\+[nr"]?|<br ?/?>)`
	keyHeader = `(?:Proc-Type|DEK-Info|Version|Comment|Hash|Charset): [^\n\\]*`
	keyLine   = `(?:[A-Za-z0-9+/=]|\\/)`
	keyStart  = `-{3,5} ?BEGIN` + keyTitle + `(?:` + keyBreak + `+` + keyHeader + `)*` + keyBreak + `*`
	// A key that is cut short ends with its last long line and the line after.
	// Short lines go on only towards the END line, so that prose after it is let go.
	keyBody = keyLine + `{16,}(?:` + keyBreak + `+` + keyLine + `{16,})*`
	keyEnd  = `(?:\r?\n[ \t]*` + keyLine + `+)*(?:(?:` + keyBreak + `|\.{3})+` +
		keyLine + `+){0,3}(?:` + keyBreak + `|\.{3})*-{3,5} ?END` + keyTitle
	keyStub = `(?:\r?\n[ \t]*|(?:\\r)?\\n)` + keyLine + `+(?:(?m:$)|\r|["']|\.{3})`
)

var privateKeys = []rule{
	{
		name: "private key", regex: keyStart + `(?P<value>` + keyBody + `)(?:` + keyEnd + `|` + keyStub + `)?`, find: findPrivateKey,
		match: []string{
			"«{BEGIN} RSA PRIVATE KEY-----\n{64}\n{30}+/{32}\n{6}==\n-----END RSA PRIVATE KEY-----»\nThanks",
			`{"private_key": "«{BEGIN} PRIVATE KEY-----\n{64}\n{10}\n-----END PRIVATE KEY-----»\n"}`,
			"«{BEGIN} OPENSSH PRIVATE KEY-----\r\n{70}\r\n{9}»",
			"«{BEGIN} EC PRIVATE KEY-----\n{64}\n{64}»\nIs this one safe to share?",
			"«{BEGIN} PRIVATE KEY----- {64} {64} {4} -----END PRIVATE KEY-----»",
			"«{BEGIN} RSA PRIVATE KEY-----\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,{32U}\n\n{64}\n-----END RSA PRIVATE KEY-----»",
			"«{BEGIN} PGP PRIVATE KEY BLOCK-----\n\n{64}\n{8}\n={4}\n-----END PGP PRIVATE KEY BLOCK-----»",
			"\"«{BEGIN} PRIVATE KEY-----\\n\" +\n  \"{64}\\n\" +\n  \"-----END PRIVATE KEY-----»\"",
		},
		pass: []string{
			"The file starts with {BEGIN} PRIVATE KEY----- and then the key.", "{BEGIN} PUBLIC KEY-----\n{64}\n-----END PUBLIC KEY-----",
			"{BEGIN} PRIVATE KEY-----\n...\n-----END PRIVATE KEY-----",
		},
	},
	{
		name:  "PuTTY private key",
		regex: `Private-Lines: \d+\s+(?P<value>[A-Za-z0-9+/=]{16,}(?:\s+[A-Za-z0-9+/=]{16,})*(?:\s+[A-Za-z0-9+/=]+\s+Private-MAC: \w+)?)`,
		find:  func(_ string, m match.Match) (start, end int) { return m.ValueStart, m.ValueEnd },
		match: []string{"Private-Lines: 2\n«{64}\n{8}\nPrivate-MAC: {40x}»"},
	},
}

func findPrivateKey(view string, m match.Match) (start, end int) {
	if isMasked(view[m.ValueStart:m.ValueEnd]) {
		return 0, 0
	}
	return m.Start, m.Start + len(strings.TrimRight(view[m.Start:m.End], "\r\"'."))
}
