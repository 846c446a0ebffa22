package secrets

import (
	"strings"
	"unicode/utf8"

	"github.com/moderatord/moderatord/internal/detect/lex"
)

// A field is a name with a value that may be its secret.
type field struct {
	name  name
	value literal
	link  link
	// operator is set for an assignment, and tight for an = with no spaces.
	operator string
	tight    bool
}

// judge reports the field's value if it is a secret.
func (s *scanner) judge(f field) bool {
	label, isSecret := tokenLabel, s.isKey
	if f.name.kind >= maybePassword {
		label, isSecret = passwordLabel, s.isPassword
	} else if f.name.kind == authorization {
		label, f.value = authorizationLabel, s.afterScheme(f.value)
	}
	value := f.value.text
	tooShort := len(value) < shortestValue && (!f.value.quoted || f.link > element || value == "")
	if tooShort || !isSecret(f) || isPlaceholder(value) || isLocation(value) || s.isCode(f) {
		return false
	}
	s.reportValue(f.value, label)
	return true
}

// isPassword asks more of a value the weaker its name and its link are.
func (s *scanner) isPassword(f field) bool {
	value, weak := f.value.text, f.name.kind == maybePassword
	switch {
	case f.value.quoted && isMessage(value), namesSecret(value), !f.value.quoted && (isMeasure(value) || s.isQuantity(f.value.after)):
		return false
	case s.at(f.name.start-1) == '$' && !f.value.quoted, value[0] == '/' && strings.HasSuffix(f.name.text, "PWD"):
		return false // the shell's variables
	case weak && f.link == stated && f.name.text == "pw":
		return isStrong(value)
	case f.name.suffixed || weak && (f.link > colon || containsFold(f.name.text, "auth") || f.name.text == "PASS" && f.link == colon):
		// The name leaves doubt, so the value must not. In prose, a commit's hash must not count either.
		inProse := f.link > element && !f.value.quoted && (weak || f.link != adjacent)
		return isGenerated(value) && (!inProse || hasManyCapitals(value))
	case weak:
		return isStrong(value) && tokenBytes.HasAll(value) || s.isSetting(f) && len(value) >= shortestPassword && digits.HasAll(value)
	case f.link == nearby:
		return isStrong(value) && !strings.Contains(value, " ") || f.operator == "" && len(value) >= shortestPassword && digits.HasAll(value)
	case f.link >= stated && digits.HasAll(value):
		return f.link == stated || len(value) >= shortestPassword
	case f.link == stated && (f.value.quoted || f.name.isChinese()):
		return isStrong(value) || !describes(value)
	case f.link >= stated:
		return isStrong(value) && value[0] != '-'
	case f.value.quoted || s.isSetting(f) || hasDigit(value) || isStrong(value):
		return true
	case f.link == element:
		return !describes(value)
	}
	// Mere words are a password only if nothing else is said on the line.
	alone := s.atLineEnd(f.value.after) || s.at(f.value.after) >= utf8.RuneSelf
	return !describes(value) && (f.name.isChinese() || alone && len(value) > shortestValue)
}

// isQuantity reports whether the Chinese at i makes the value before it a count
// or a way to store passwords.
func (s *scanner) isQuantity(i int) bool {
	return s.hasAny(i, "位", "个", "次", "天", "年", "种", "加密", "哈希", "编码", "格式", "类型", "字段", "算法")
}

var tokenBytes, hashBytes = lex.ClassOf("!-[]-~"), lex.ClassOf("0-9a-fA-F-")

// isKey asks for a random value, unless the name leaves no doubt.
func (s *scanner) isKey(f field) bool {
	value := f.value.text
	if !tokenBytes.HasAll(value) || namesSecret(value) || isMeasure(value) {
		return false
	}
	switch f.name.kind {
	case secret:
		short := f.link <= element && !f.name.suffixed && len(f.name.text) > len("sk") &&
			isStrong(value) && (!isWordy(value) || isScrambled(value))
		phrase := len(value) >= shortestToken && smallLetters.HasAll(value) && strings.HasSuffix(f.name.text, "SECRET") && f.tight
		return short || phrase || looksLikeToken(value) && (len(f.name.text) > len("sk") || f.link <= colon)
	case token, authorization:
		return looksLikeToken(value) && !strings.HasPrefix(value, "0x")
	case session:
		// Rails names its cookies _app_session.
		return (f.link == element || f.tight && f.name.text[0] == '_' && !f.name.suffixed) && looksLikeToken(value)
	case signature:
		// Azure's grants access, and is a SHA-256. Shorter ones only seal a public link.
		const sha256InBase64 = 43
		return s.at(f.name.start-1) == '&' && len(value) >= sha256InBase64 && looksRandom(value)
	}
	if f.name.suffixed || f.link == nearby || len(value) < 20 || !looksRandom(value) {
		return false
	}
	mixed := strings.ToLower(value) != value && !hashBytes.HasAll(value) && !strings.ContainsAny(value, "/.:")
	return mixed || s.isSetting(f) || lex.HasAnySuffix(s.text[:f.name.start], "my ", "My ", "我的")
}

// isSetting reports whether the field is written as in a URL, a connection
// string, a flag or the environment, where a bare word is text and no variable.
func (s *scanner) isSetting(f field) bool {
	text := f.name.text
	return f.tight && (strings.IndexByte("?&;", s.at(f.name.start-1)) >= 0 || !strings.ContainsFunc(text, isLower) ||
		strings.ContainsAny(text, ".-") && !hasReceiver(text))
}

// afterScheme returns the credential in a value such as "Bot x".
func (s *scanner) afterScheme(value literal) literal {
	if end := s.skip(value.start, letters, len("negotiate")); end > value.start && s.at(end) == ' ' {
		if lex.HasAnyPrefix(strings.ToLower(value.text), "bearer", "basic") {
			return literal{} // these have anchors of their own
		}
		return s.bareAt(end+1, maxJudged)
	}
	return value
}
