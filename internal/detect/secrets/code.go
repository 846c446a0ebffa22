package secrets

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/moderatord/moderatord/internal/detect/lex"
)

var keywordArgument = regexp.MustCompile(`^[a-z][a-z0-9_]+=[^=]`)

// isCode reports whether a value is an expression, a constant, a pattern or a variable.
func (s *scanner) isCode(f field) bool {
	value := f.value.text
	switch {
	case isScrambled(value):
		return false
	case isPattern(value), f.link > element && strings.HasPrefix(value, "--"):
		return true
	case f.name.kind == maybePassword && f.link == adjacent && keywordArgument.MatchString(value):
		return true // "pass" is a verb here
	case f.value.quoted:
		return f.link > element && isSyntax(value)
	case isExpression(value, s.at(f.value.after)) && (f.link != stated || strings.Contains(value, "(")), f.isConstant():
		return true
	case isSyntax(value) && (f.link > stated || strings.ContainsAny(value, "([{<|") && !hasLongNumber(value) || s.at(f.name.start-1) == ':'):
		return true // but right after an assignment, Blue,Sky2024 is a password
	case f.name.isChinese():
		return false
	case f.link == adjacent:
		return f.continuesCode()
	}
	return (f.link <= colon || f.operator != "") && s.isVariable(f)
}

// isScrambled reports whether much of value is random characters, whatever its symbols suggest.
func isScrambled(value string) bool {
	score := 0
	for part := range strings.FieldsFuncSeq(value, isNotAlnum) {
		if len(part) > shortestValue && countWords(part) > 2 && !strings.HasPrefix(part, "0x") && !isName(part) {
			score += randomness(part)
		}
	}
	return score >= max(4, len(value)/4)
}

// isConstant reports whether the value is a number as source code gives flags and error codes.
func (f field) isConstant() bool {
	value := f.value.text
	if base, shift, ok := strings.Cut(value, "<<"); ok {
		return len(base) == 1 && len(shift) <= 2 && digits.HasAll(base+shift)
	}
	if hex, ok := strings.CutPrefix(strings.TrimRight(value, "UL"), "0x"); ok {
		return !f.tight && len(hex) <= 16 && hashBytes.HasAll(hex)
	}
	return f.link == equals && !f.tight && len(value) == shortestValue && digits.HasAll(value) && capitals.Suffix(f.name.text, 2) == 2
}

// continuesCode reports whether what follows a name and a space is a type, an argument or the next attribute.
func (f field) continuesCode() bool {
	value := f.value.text
	if key, _, assigns := strings.Cut(value, "="); assigns && len(key) > 2 && smallLetters[key[0]] && isWordy(key) {
		return true
	}
	pointer := (value[0] == '*' || value[0] == '&') && isName(value[1:])
	return pointer || lex.HasAnyPrefix(value, "%}", "}}", "%>", "?>") ||
		(value[0] == '(' || value[0] == '[') && !strings.ContainsAny(value, "!@$%^") ||
		f.name.suffixed && strings.ContainsAny(value, ",()")
}

var (
	declarations     = lex.SetOf("var let const final val string auto local return")
	unquotedKeyBytes = lex.ClassOf("A-Za-z0-9_+/=-")
)

func hasReceiver(name string) bool { return lex.HasAnyPrefix(name, "self.", "this.", "cls.") }

// isVariable judges a bare word in an assignment. The more the line looks like
// code, the less the word has to look like a variable.
func (s *scanner) isVariable(f field) bool {
	word, next := strings.TrimRight(strings.TrimLeft(f.value.text, "&*!@$"), "!?)]}"), s.at(f.value.after)
	inList := next == ',' || next == ')' || next == ';'
	switch {
	case s.isSetting(f):
		constant := strings.Contains(word, "_") && !strings.ContainsFunc(word, isLower)
		return isName(word) && (constant || inList && next != ';' && !hasDigit(word))
	case len(f.operator) > 1 && f.operator != "?=" || hasReceiver(f.name.text) || declarations.HasFold(s.wordBefore(f.name.start)):
		// A Makefile's := and a debugger's output do show values.
		return isName(word) || !unquotedKeyBytes.HasAll(f.value.text)
	case !isName(word) || hasLongNumber(word):
		return false
	}
	// What is left may be a config file or a message, where hunter2 is a password.
	stem := strings.TrimRight(word, "0123456789")
	if number := word[len(stem):]; number != "" && strings.HasSuffix(f.value.text, "!") || len(number) > 1 && !keySizes[number] {
		return false
	}
	camel := lex.IsLower(stem[0]) && wordEnd(stem, 0) < len(stem) && (inList || randomness(word) <= 0)
	snake := strings.Contains(stem, "_") && (stem == word || stem == strings.ToLower(stem) || stem == strings.ToUpper(stem))
	if camel || snake {
		return true
	}
	if f.link == equals {
		return inList || !hasDigit(word) || genericWords.HasFold(stem)
	}
	return inList && genericWords.HasFold(stem)
}

var (
	pathBytes = lex.ClassOf("A-Za-z0-9_$.:>?-")
	pathSteps = strings.NewReplacer("?.", ".", "::", ".", "->", ".")
)

// isExpression reports whether value is a call, an index, a cast, a comment or a
// path of attributes. It ends at a space or a quote, and next is the byte after it.
func isExpression(value string, next byte) bool {
	if lex.HasAnyPrefix(value, "[]", "((", "[[") || strings.HasPrefix(value, "/*") && strings.Contains(value, "*/") ||
		value[0] == '(' && isName(value[1:1+identifierBytes.Prefix(value[1:])]) {
		return true
	}
	value = strings.TrimLeft(value, "&*!@$([+-")
	size := pathBytes.Prefix(value)
	if size == 0 {
		return false
	}
	head, rest := value[:size], value[size:]
	if strings.ContainsAny(head, "?:>") {
		head = pathSteps.Replace(head)
	}
	named := true
	for step := range strings.SplitSeq(head, ".") {
		if !identifierBytes.HasAll(step) || step != "" && digits[step[0]] {
			return false
		}
		named = named && (len(step) <= 3 || isName(step))
	}
	if rest == "" || strings.IndexByte("([{<", rest[0]) < 0 {
		operand := rest == "" || strings.IndexByte(")]},;+|&=", rest[0]) >= 0 || rest == "!"
		lastArgument := len(rest) > 1 && strings.IndexByte(")]}", rest[0]) >= 0 && strings.IndexByte(".[)]}:,;", rest[1]) >= 0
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

var syntaxBytes = lex.ClassOf("A-Za-z0-9_()[]{}<>|,.:;*&$/=+-")

// isSyntax reports whether value is names or numbers between the punctuation of
// code, as in a|b|c, (*fn)(void and 1<<8.
func isSyntax(value string) bool {
	if !strings.ContainsAny(value, "()[]{}<>|,:") || !syntaxBytes.HasAll(value) {
		return false
	}
	long := !strings.ContainsFunc(value, unicode.IsLetter) && strings.ContainsAny(value, "<>|") ||
		strings.Contains(value, "_") || strings.Count(value, "|") > 2
	for part := range strings.FieldsFuncSeq(value, isNotAlnum) {
		if !isName(part) && countWords(part) > 2 {
			return false
		}
		long = long || len(part) >= 4 && letters.HasAll(part)
	}
	return long
}

var version = regexp.MustCompile(`^[\^~>=v ]{0,3}\d{1,3}\.\d{1,3}\.[\dx]{1,3}(?:-[a-z]+[.\d]*)?$`)

// isPattern reports whether value is a version, a regex, or a string with a variable in it.
func isPattern(value string) bool {
	if !strings.ContainsAny(value, ".[({\\") {
		return false
	}
	if lex.ContainsAny(value, "[^", "(.*", "(.+", "(?:", "[a-z", "[A-Z", "[0-9", `\w+`, `\S+`, `\s*`, "{{ ") {
		return true
	}
	if open := strings.IndexByte(value, '{'); open >= 0 {
		name, _, closed := strings.Cut(value[open+1:], "}")
		if closed && name != "" && (name == "0" || isWordy(name) && (len(name) > 3 || open > 0 && value[open-1] == '$')) {
			return true
		}
	}
	return len(value) <= 24 && version.MatchString(value)
}
