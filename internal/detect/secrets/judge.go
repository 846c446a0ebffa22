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
	label, isPassword := tokenLabel, f.name.kind >= maybePassword
	if isPassword {
		label = passwordLabel
	} else if f.name.kind == authorization {
		label, f.value = authorizationLabel, s.afterScheme(f.value)
	}
	value := f.value.text
	if len(value) < shortestValue && (!f.value.quoted || f.link > element || value == "") || !isPassword && len(value) < shortestPassword {
		return false
	}
	found := isPassword && s.isPassword(f) || !isPassword && s.isKey(f)
	if !found || isPlaceholder(value) || isLocation(value) || s.isCode(f) {
		return false
	}
	s.reportValue(f.value, label)
	return true
}

func (s *scanner) isPassword(f field) bool {
	value, weak := f.value.text, f.name.kind == maybePassword
	switch {
	case f.value.quoted && isMessage(value), namesSecret(value), !f.value.quoted && (isMeasure(value) || s.isQuantity(f.value.after)):
		return false
	case s.at(f.name.start-1) == '$' && !f.value.quoted, value[0] == '/' && strings.HasSuffix(f.name.text, "PWD"):
		return false // the shell's variables
	case f.name.suffixed || weak && (f.link > colon || containsFold(f.name.text, "auth") || f.name.text == "PASS" && f.link == colon):
		loose := f.link > element && !f.value.quoted && (weak || f.link != adjacent)
		return isGenerated(value) && (!loose || hasManyCapitals(value)) || f.link == stated && f.name.text == "pw" && isStrong(value)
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

func (s *scanner) isKey(f field) bool {
	value := f.value.text
	if !tokenBytes.HasAll(value) || namesSecret(value) || isMeasure(value) {
		return false
	}
	switch f.name.kind {
	case secret:
		short := f.link <= element && !f.name.suffixed && len(f.name.text) > len("sk") && isStrong(value) && !isWordy(value)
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

func hasReceiver(name string) bool { return lex.HasAnyPrefix(name, "self.", "this.", "cls.") }

var declarations = lex.SetOf("var let const final val string auto local return")

// isCode reports whether a value is an expression, a constant or a variable.
func (s *scanner) isCode(f field) bool {
	value, next := f.value.text, s.at(f.value.after)
	if isPattern(value) || f.link > element && strings.HasPrefix(value, "--") {
		return true
	}
	if f.value.quoted {
		return f.link > element && isSyntax(value)
	}
	if key, _, assigns := strings.Cut(value, "="); assigns && f.link == adjacent && len(key) > 1 && smallLetters[key[0]] && isWordy(key) {
		return true // the next attribute or setting
	}
	if isExpression(value, next) && (f.link != stated || strings.Contains(value, "(")) {
		return true
	}
	// Right after an assignment, Blue,Sky2024 is a password.
	if isSyntax(value) && (f.link > stated || s.at(f.name.start-1) == ':' || strings.ContainsAny(value, "([{<|") && !hasLongNumber(value)) {
		return true
	}
	if f.link == equals && !f.tight && len(value) == shortestValue && digits.HasAll(value) && !strings.ContainsFunc(f.name.text, isLower) {
		return true // one of a list of constants
	}
	if hex, ok := strings.CutPrefix(strings.TrimRight(value, "UL"), "0x"); ok && len(hex) <= 16 && hashBytes.HasAll(hex) {
		return !f.tight
	}
	if f.link > colon && f.operator == "" || f.name.isChinese() {
		// In a declaration or a call, a type or an argument follows the name.
		return f.link == adjacent && !f.name.isChinese() &&
			(value[0] == '(' || value[0] == '[' || (value[0] == '*' || value[0] == '&') && isName(value[1:]) ||
				f.name.suffixed && strings.ContainsAny(value, ",()"))
	}
	variable := strings.TrimRight(strings.TrimLeft(value, "&*!@$"), "!?)]}")
	inList := next == ',' || next == ')' || next == ';'
	switch {
	case s.isSetting(f):
		return isName(variable) && (strings.Contains(variable, "_") && !strings.ContainsFunc(variable, isLower) ||
			inList && next != ';' && !hasDigit(variable))
	case len(f.operator) > 1 && f.operator != "?=" || hasReceiver(f.name.text) || declarations.HasFold(s.wordBefore(f.name.start)):
		// A Makefile's := and a debugger's output do show values.
		return isName(variable) || !unquotedKeyBytes.HasAll(value)
	case !isName(variable) || hasLongNumber(variable):
		return false
	}
	// What is left may be a config file or a message, where hunter2 is a password.
	stem := strings.TrimRight(variable, "0123456789")
	camel := lex.IsLower(stem[0]) && wordEnd(stem, 0) < len(stem) && (inList || randomness(variable) <= 0)
	return camel || strings.Contains(stem, "_") || genericWords.HasFold(stem) &&
		(inList || f.link == equals) || f.link == equals && (inList || !hasDigit(variable))
}

var unquotedKeyBytes = lex.ClassOf("A-Za-z0-9_+/=-")

var (
	pathBytes = lex.ClassOf("A-Za-z0-9_$.:>?-")
	pathSteps = strings.NewReplacer("?.", ".", "::", ".", "->", ".")
)

// isExpression reports whether value is a call, an index, a cast or a path of
// attributes. It ends at a space or a quote, and next is the byte after it.
func isExpression(value string, next byte) bool {
	if lex.HasAnyPrefix(value, "[]", "((", "[[") ||
		value[0] == '(' && isName(strings.Trim(value[1:identifiedBytes.Prefix(value[1:])+1], "*")) {
		return true
	}
	value = strings.TrimLeft(value, "&*!@$([+-")
	size := pathBytes.Prefix(value)
	if size == 0 || lex.IsDigit(value[0]) {
		return false
	}
	head, rest := value[:size], value[size:]
	if strings.ContainsAny(head, "?:>") {
		head = pathSteps.Replace(head)
	}
	named := true
	for step := range strings.SplitSeq(head, ".") {
		if !identifierBytes.HasAll(step) {
			return false
		}
		named = named && (len(step) <= 3 || isName(step))
	}
	if rest == "" || strings.IndexByte("([{<", rest[0]) < 0 {
		operand := rest == "" || strings.IndexByte(")]},;+|&=", rest[0]) >= 0 || rest == "!"
		lastArgument := lex.HasAnyPrefix(rest, ").", "))", ")[", "):", ")]", "].", "])")
		return named && (lastArgument || operand && strings.Contains(head, ".") && !hasLongNumber(head))
	}
	// A password's symbols are scattered: in code, no word follows a closing bracket.
	depth := 0
	for i := range len(rest) {
		switch rest[i] {
		case '(', '[', '{', '<':
			depth++
		case ')', ']', '}':
			depth--
			if i+1 < len(rest) && alnums[rest[i+1]] {
				return named && len(head) > 3 && isName(strings.ReplaceAll(head, ".", "_")) && len(value) > 24
			}
		}
	}
	opensOn := quotes[next] || next == ',' || strings.IndexByte("([{", rest[len(rest)-1]) >= 0
	return depth <= 0 && rest[0] == '(' || opensOn || named && len(head) > 3 || named && depth <= 0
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
