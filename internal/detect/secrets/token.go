package secrets

import (
	"strings"

	"github.com/moderatord/moderatord/internal/detect/lex"
	"github.com/moderatord/moderatord/internal/text/match"
)

var (
	secretNames = strings.Fields(`secret api appkey app_key app-key access private account auth license master signing encryption
		subscription 密钥 秘钥 私钥 令牌 授权码`)
	notSecretNames = strings.Fields(`page next continuation cursor sync idempotency public publishable cache primary foreign partition
		sort site_key sitekey host_key`)
)

func findToken(view string, m match.Match) (start, end int) {
	f := readField(view, m)
	if isLocation(f.value) || f.isCode() || !f.quoted && lex.HasAnySuffix(f.link, "(", ",", ", ") ||
		strings.ContainsFunc(f.value, isBeyondToken) || strings.Contains(f.value, `\`) {
		return 0, 0
	}
	name := strings.ToLower(f.name)
	label := strings.ToLower(f.wordBefore() + f.name + f.link)
	switch {
	case strings.HasPrefix(view[m.Start:], "&sig="):
		// Azure's grants access, and is a SHA-256. Shorter ones only seal a public link.
		const sha256InBase64 = 43
		return f.spanIf(len(f.value) >= sha256InBase64 && isToken(f.value))
	case isWord(f.value) && containsAny(strings.ToLower(f.value), []string{"key", "token", "secret"}):
		return 0, 0 // a name
	case containsAny(label, notSecretNames) && !strings.Contains(label, "secret") && !strings.Contains(label, "auth"):
		return 0, 0
	case containsAny(label, secretNames):
		short := strings.ContainsAny(f.link, ":=") && isStrong(f.value) && !isPlaceholder(f.value) && !isWordy(f.value)
		return f.spanIf(short || isToken(f.value))
	case strings.Contains(name, "token") || strings.Contains(name, "credential"):
		return f.spanIf(isToken(f.value) && !strings.HasPrefix(f.value, "0x"))
	case len(f.value) < 20 || !isToken(f.value) || lex.IsLower(view[m.Start]) && endsInWord(view[:m.Start]):
		return 0, 0
	}
	// A mere "key" is as often that of a map, a cache or a file.
	hash := strings.Trim(f.value, "0123456789abcdefABCDEF-") == ""
	mixed := strings.ToLower(f.value) != f.value && !hash && !strings.ContainsAny(f.value, "/.:")
	return f.spanIf(f.isSetting() || mixed || lex.HasAnySuffix(f.lead, "my ", "My ", "我的") || name == "ak" || name == "sk")
}

// wordBefore returns the first half of a label such as "API key".
func (f field) wordBefore() string {
	lead, spaced := strings.CutSuffix(f.lead, " ")
	if !spaced || len(f.name) > len("token") {
		return ""
	}
	start := len(lead)
	for start > 0 && lex.IsAlnum(lead[start-1]) {
		start--
	}
	return lead[start:]
}

func isBeyondToken(r rune) bool { return r <= ' ' || r > '~' }
