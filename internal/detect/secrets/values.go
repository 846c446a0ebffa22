package secrets

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/moderatord/moderatord/internal/detect/lex"
)

const (
	digits           = "0123456789"
	shortestValue    = 4
	shortestPassword = 6
	shortestToken    = 12
)

func isNameByte(b byte) bool { return lex.IsAlnum(b) || b == '_' || b == '-' || b == '.' }
func isNotAlnum(r rune) bool { return r > '~' || !lex.IsAlnum(byte(r)) }

func isWord(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return !unicode.IsLetter(r) })
}

func containsAny(s string, parts []string) bool {
	return slices.ContainsFunc(parts, func(p string) bool { return strings.Contains(s, p) })
}

// endsInWord reports whether a key after before would be the end of a longer
// word. An escape such as \n or %20 is no word.
func endsInWord(before string) bool {
	return before != "" && lex.IsAlnum(before[len(before)-1]) && !lex.HasAnySuffix(before, `\n`, `\r`, `\t`, "%20", "%3D", "%22")
}

func isToken(value string) bool {
	return len(value) >= shortestToken && looksRandom(value) && !isPlaceholder(value)
}

// isGivenPassword judges a value in a place where only a password can stand.
func isGivenPassword(value string) bool { return len(value) >= shortestValue && !isPlaceholder(value) }

// looksRandom reports whether value holds a stretch that is no word, name or number.
func looksRandom(value string) bool {
	choppy := 0
	for part := range strings.FieldsFuncSeq(value, isNotAlnum) {
		const longestWord, longestNumber = 24, 15
		pieces := countPieces(part)
		switch {
		case pieces == 1 && (len(part) > longestWord || lex.IsDigit(part[0]) && len(part) > longestNumber):
			return true
		case pieces == 1 && len(part) == len(value) && len(part) >= 16 && (lex.IsUpper(part[1]) || strings.Contains(part, "abcdef")):
			return true
		case pieces >= 2 && len(part) >= 12 && !isCamelCase(part):
			return true
		case pieces >= 2 && len(part) <= 3*pieces:
			choppy += len(part)
		}
	}
	return choppy >= 12
}

// countPieces counts the words and numbers in a camelCase name.
func countPieces(part string) int {
	pieces := 1
	for i := 1; i < len(part); i++ {
		if lex.IsDigit(part[i]) != lex.IsDigit(part[i-1]) || lex.IsUpper(part[i]) && lex.IsLower(part[i-1]) {
			pieces++
		}
	}
	return pieces
}

var camelCase = regexp.MustCompile(
	`^[A-Za-z][a-z]{2,14}\d{0,3}(?:(?:[A-Z][a-z]{2,14}|[A-Z]{2,4}[a-z]{3,14}|I[dn]|To|Of|By|Is)\d{0,3})+(?:ID|URL|API)?$`)

func isCamelCase(value string) bool {
	return len(value) <= 64 && (isPronounceable(value) && countPieces(value) > 1 || camelCase.MatchString(value))
}

// isPronounceable reports whether value is letters, with the many vowels and
// few capitals of words. Random letters are a fifth vowels and half capitals.
func isPronounceable(value string) bool {
	vowels, capitals := 0, 0
	for _, b := range []byte(value) {
		if lex.IsUpper(b) {
			capitals++
		} else if !lex.IsLower(b) {
			return false
		}
		if strings.IndexByte("aeiouy", b|0x20) >= 0 {
			vowels++
		}
	}
	return 10*vowels >= 3*len(value) && 3*capitals <= len(value)
}

// isWordy reports whether value is words and numbers with separators, like a name.
func isWordy(value string) bool {
	parts := 0
	for part := range strings.FieldsFuncSeq(value, func(r rune) bool { return strings.ContainsRune("-_./:", r) }) {
		parts++
		if strings.ContainsFunc(part, isNotAlnum) || countPieces(part) > 2 && !isCamelCase(part) {
			return false
		}
	}
	return parts > 1 || isCamelCase(value)
}

// isStrong reports whether value mixes characters as no word of a sentence does.
func isStrong(value string) bool {
	if len(value) < shortestPassword || !strings.ContainsFunc(value, unicode.IsLetter) {
		return false
	}
	inner := strings.Trim(value, "*_()[]!")
	return strings.ContainsAny(value, digits) || strings.ContainsAny(inner, "!@#$%^&*+=?~") ||
		countPieces(inner) >= 4 && !isCamelCase(inner) && !isWordy(inner)
}

var (
	// template matches what a shell, a format string or a writer leaves to be filled in.
	template = regexp.MustCompile(`^(?:\$\{.*|\$\(.*|\$\$[a-z_]+|\$[A-Z_][A-Z0-9_]*|\$[a-z_]+(?:[A-Z][a-z]+)*|` +
		`\$env:.*|[#$]?\{.*\}|\{\{.*|<.*>|<[A-Za-z]+|\[[^\]]*\]|%\w+%|%(?:\(\w+\))?[sv]|\W+)$`)
	// code matches calls, indexes, attribute paths and names with underscores.
	code = regexp.MustCompile(`^[&*!@$]?(?:[A-Za-z_]\w*(?:(?:\.|::|->|\?\.)[A-Za-z_]\w*)*(?:[(\[](?:[A-Za-z_][\w.]*|\d)?(?:[(\[,].*|` +
		`[)\]]+!?(?:[.(\[,+].*)?)?|<[A-Za-z]+>|\{\}?)|u?int\d+\)?|[A-Za-z_]+\d?(?:(?:\.|` +
		`::|->|\?\.)[A-Za-z_]+\d{0,3})+!?|_*[a-z]+\d?(?:_[a-z]+\d?)+|[A-Z]+(?:_[A-Z]+\d?)+)$`)
	// measure matches lengths, column types and the names of algorithms.
	measure = regexp.MustCompile(`(?i)^\(?(?:\d{1,2}[-~]\d{1,3}|\d{1,3}\+?(?:-[a-z]+)+|\d{1,3}\+?(?:chars?|characters|digits|bits?)|(?:sha|` +
		`md|aes|rsa|base|utf|pbkdf|argon|wpa|oauth|sm|fido)-?\d{1,3}(?:id)?(?:[-/]\w+)*|\d{4}-\d\d-\d\d|n?(?:var)?(?:char2?|binary)\(\d+\)?)$`)
)

// Anything longer is no name or phrase, and is not worth a regex.
const longestPhrase = 200

func isCode(value string) bool    { return len(value) <= longestPhrase && code.MatchString(value) }
func isMeasure(value string) bool { return len(value) <= longestPhrase && measure.MatchString(value) }

func isLocation(value string) bool {
	return lex.HasAnyPrefix(value, "http://", "https://", "arn:", "./", "../", "~/", "file:", "classpath:") ||
		value != "" && value[0] == '/' && isWordy(value)
}

var (
	// genericWords make up values such as YOUR_API_KEY and "db password".
	genericWords = lex.SetOf(`password passwd pass pwd pw passphrase secret token key api apikey access auth user username db database my the a
		new old current some test value string str text name id env var yourpassword mypassword newpassword
		null none nil undefined true false empty required optional hidden unknown bool boolean number varchar any`)
	// placeholderWords mark a placeholder wherever they appear as a word.
	placeholderWords = lex.SetOf(`your yours here placeholder redacted example changeme replace insert dummy todo masked removed`)
	// sentenceWords mark a message about a password.
	sentenceWords = lex.SetOf(`password passwords is are must should be the a an not your enter please at least or and of to for characters`)
	// states are what is said of a password.
	states = lex.SetOf(`incorrect invalid wrong correct strong weak secure insecure blank missing default unset random private
		sensitive mandatory forgot forgotten reset change confirm length minimum prompt manual success failure secretstr charfield`)
)

// isMasked reports whether value has been written over, or cut short with dots.
func isMasked(value string) bool {
	blanks := strings.Count(value, "x") + strings.Count(value, "X") + strings.Count(value, "*")
	return 2*blanks >= len(value) && containsAny(value, []string{"xxx", "XXX", "***"}) || strings.Contains(value, "****") ||
		len(value) < 24 && strings.Contains(value, "...") || len(value) >= shortestToken && strings.Trim(value, "0-") == ""
}

func isPlaceholder(value string) bool {
	if isMasked(value) {
		return true
	}
	if len(value) > longestPhrase {
		return false
	}
	if !lex.IsAlnum(value[0]) && template.MatchString(value) || strings.HasPrefix(value, "ENC(") {
		return true
	}
	all, given, longest := true, false, 0
	for word := range strings.FieldsFuncSeq(strings.ToLower(value), func(r rune) bool { return strings.ContainsRune("-_. :", r) }) {
		all, given, longest = all && genericWords[word], given || placeholderWords[word], max(longest, len(word))
	}
	given = given && longest < 16 && (!strings.ContainsAny(value, digits) ||
		strings.ToLower(value) == value || strings.ToUpper(value) == value)
	return all || given || isWord(value) && lex.HasAnyPrefix(strings.ToLower(value), "your")
}

// isSentence reports whether a quoted value is a message or a caption.
func isSentence(value string) bool {
	if strings.ContainsFunc(value, func(r rune) bool { return unicode.Is(unicode.Han, r) }) {
		return containsAny(value, []string{"密码", "请", "位", "不", "的"}) || !strings.ContainsAny(value, digits)
	}
	// The quote that was taken to open the value closed a prompt.
	if strings.IndexAny(value, " ),") == 0 && strings.Contains(value, " ") || strings.HasPrefix(value, ").") {
		return true
	}
	words := strings.Fields(strings.ToLower(value))
	return len(words) > 1 && slices.ContainsFunc(words, func(word string) bool { return sentenceWords[strings.Trim(word, ".:!?")] })
}

// describes reports whether a word says something about a password.
func describes(word string) bool {
	word = strings.ToLower(word)
	return states[word] || lex.HasAnySuffix(word, "ed", "ing", "tion", "able", "ly", "sensitive") || strings.Contains(word, "password")
}
