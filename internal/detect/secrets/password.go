package secrets

import (
	"strings"
	"unicode/utf8"

	"github.com/moderatord/moderatord/internal/detect/lex"
	"github.com/moderatord/moderatord/internal/text/match"
)

var tickets = lex.SetOf("boarding season day bus rail ski parking gate")

// mayBePassword rules out placeholders, and the other meanings of short labels:
// "pass" as a verb, a ticket or a test's result, and the shell's PWD.
func (f field) mayBePassword() bool {
	explicit := f.quoted && strings.ContainsAny(f.link, ":=")
	if len(f.value) < shortestValue && !explicit || isPlaceholder(f.value) ||
		isLocation(f.value) || strings.HasSuffix(f.lead, "$") && !f.quoted {
		return false
	}
	if isWord(f.value) && strings.Contains(strings.ToLower(f.value), "password") {
		return false
	}
	switch strings.ToLower(f.name) {
	case "pass":
		if tickets[strings.ToLower(f.wordBefore())] || f.name == "PASS" && f.link == ": " && lex.HasAnyPrefix(strings.ToLower(f.value), "test") {
			return false
		}
		return strings.ContainsAny(f.link, ":=") && (isStrong(f.value) || f.quoted && !isWord(f.value))
	case "pwd", "oldpwd":
		return f.value[0] != '/'
	}
	return true
}

func findAssignedPassword(view string, m match.Match) (start, end int) {
	f := readField(view, m)
	switch {
	case !f.mayBePassword():
		return 0, 0
	case f.quoted:
		return f.spanIf(!isSentence(f.value))
	case f.isSetting():
		return f.spanIf(!f.isCode() || !strings.ContainsAny(f.value, "([.") && strings.ToUpper(f.value) != f.value)
	case f.isCode() || isMeasure(f.value) || isQualified(f.after):
		return 0, 0
	case strings.ContainsAny(f.value, digits) || isStrong(f.value):
		// In code, a name with a digit is followed by a comma or a bracket.
		inList := lex.HasAnyPrefix(f.after, ",", ")", ";") && !f.isChinese()
		return f.spanIf(!inList || !isCamelCase(f.value) || !lex.IsLower(f.value[0]))
	case f.isChinese():
		return f.spanIf(!describes(f.value))
	}
	// Mere words are a password only if nothing else is said on the line.
	alone := f.after == "" || f.after[0] == '\n' || f.after[0] == '\r' || f.after[0] >= utf8.RuneSelf
	inCode := strings.Contains(f.link, "=") && !strings.Contains(f.value, "-") || isCamelCase(f.value) && lex.IsLower(f.value[0])
	return f.spanIf(alone && !inCode && len(f.value) > shortestValue && !describes(f.value))
}

func findPasswordInProse(view string, m match.Match) (start, end int) {
	f := readField(view, m)
	if !f.mayBePassword() || isMeasure(f.value) {
		return 0, 0
	}
	link := strings.TrimSpace(f.link)
	stated := lex.HasAnySuffix(strings.TrimRight(link, `: "`), "is", "was", "now", "value", "是", "为", "成", "了")
	switch {
	case f.quoted && lex.HasAnySuffix(f.lead, "define('", `define("`, `Setenv("`):
		return f.spanIf(!isSentence(f.value))
	case lex.HasAnySuffix(link, "(", ","):
		// In a list of field names, the next one may end in a digit.
		return f.spanIf(f.quoted && isStrong(f.value) && (link == "(" || f.name != "password" || !isWord(strings.TrimRight(f.value, digits))))
	case f.quoted:
		return f.spanIf(!isSentence(f.value) && (isStrong(f.value) || stated && !describes(f.value)))
	case link == ">":
		return f.spanIf(strings.HasSuffix(f.lead, "<") && strings.HasPrefix(f.after, "</"))
	case isQualified(f.after):
		return 0, 0
	case strings.Trim(f.value, digits) == "":
		return f.spanIf(stated || len(f.value) >= shortestPassword)
	case stated && f.isChinese() && isWord(f.value):
		return f.spanIf(!describes(f.value))
	}
	return f.spanIf(isStrong(f.value) && !lex.HasAnyPrefix(f.value, "--") && (!f.isCode() || stated && !strings.Contains(f.value, "(")))
}

// isQualified reports whether the Chinese after a value makes it a count or a
// way to store passwords.
func isQualified(after string) bool {
	return lex.HasAnyPrefix(after, "位", "个", "次", "天", "年", "种", "加密", "哈希", "编码", "格式", "类型", "字段", "算法")
}
