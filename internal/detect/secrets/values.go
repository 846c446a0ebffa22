package secrets

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/moderatord/moderatord/internal/detect/lex"
)

const (
	shortestValue    = 4
	shortestPassword = 6
	shortestToken    = 12
)

var identifierBytes = lex.ClassOf("A-Za-z0-9_$")

func isLower(r rune) bool        { return r >= 'a' && r <= 'z' }
func isNotAlnum(r rune) bool     { return r > '~' || !alnums[r] }
func hasDigit(value string) bool { return lex.NextDigit(value, 0) < len(value) }

func isToken(value string) bool { return looksLikeToken(value) && !isPlaceholder(value) }

func looksLikeToken(value string) bool { return len(value) >= shortestToken && looksRandom(value) }

// isGivenPassword judges a value in a place where only a password can stand.
func isGivenPassword(value string) bool { return len(value) >= shortestValue && !isPlaceholder(value) }

// isGenerated judges a value in a place where other things can stand too.
func isGenerated(value string) bool {
	return len(value) >= 8 && tokenBytes.HasAll(value) && isStrong(value) && !isWordy(value) && !isMeasure(value) &&
		(hasDigit(value) || looksRandom(value))
}

// looksRandom reports whether value holds a stretch that is no word, name or number.
func looksRandom(value string) bool {
	const longestWord, longestNumber = 24, 15
	choppy := 0
	for part := range strings.FieldsFuncSeq(value, isNotAlnum) {
		pieces := countWords(part)
		switch {
		case pieces == 1 && (len(part) > longestWord || lex.IsDigit(part[0]) && len(part) > longestNumber):
			return true
		case pieces == 1 && len(part) == len(value) && len(part) >= 16 && (lex.IsUpper(part[1]) || strings.Contains(part, "abcdef")):
			return true
		case pieces < 2 || len(part) > 5 && isName(part) && strings.ContainsFunc(part, isLower):
		case len(part) >= 12:
			return true
		case len(part) <= 3*pieces:
			choppy += len(part)
		}
	}
	return choppy >= 12
}

func countWords(text string) (count int) {
	for range words(text) {
		count++
	}
	return count
}

// shortWords are the words of one or two letters that names are made with.
var shortWords = lex.SetOf("id to of by is in on db pw io os up as at no ok my ip js ui fs or if do rx tx")

// isName reports whether value is an identifier made of words, such as sha256_hex or userInput2.
func isName(value string) bool {
	if value == "" || lex.IsDigit(value[0]) || !identifierBytes.HasAll(value) {
		return false
	}
	return len(value) < shortestValue || randomness(value) <= min(1+len(value)/8, 2)
}

// randomness counts the signs that an identifier is random characters, which
// break into scraps of a letter or two and cannot be pronounced. Real words,
// from the second on, make up for abbreviations.
func randomness(value string) (score int) {
	numbers, realWords := 0, 0
	for word := range words(value) {
		switch {
		case lex.IsDigit(word[0]):
			numbers++
			score += min(numbers-1, 2)
			if len(word) > 4 && !keySizes[word] {
				score += 3
			}
		case len(word) <= 2 && shortWords.HasFold(word):
		case len(word) <= 2:
			score += 2
		case capitals[word[1]] && strings.ContainsFunc(value, isLower):
			score += (len(word) - 1) / 3 // an acronym
		case !isPronounceable(word):
			score += max(1, len(word)-3)
		case len(word) > 3:
			realWords++
		}
	}
	if strings.Contains(value, "_") {
		score -= 2
	}
	return score - max(0, realWords-1)
}

// isPronounceable reports whether a word has a vowel, and no long run without one.
func isPronounceable(word string) bool {
	vowels, run := 0, 0
	for i := range len(word) {
		run++
		switch word[i] | 0x20 {
		case 'a', 'e', 'i', 'o', 'u', 'y':
			vowels, run = vowels+1, 0
		case 'j', 'q', 'z':
			run++ // rare in words
		case 'h', 's':
			if i > 0 && strings.IndexByte("cpst", word[i-1]|0x20) >= 0 {
				run-- // one sound, as in "passphrase"
			}
		}
		if run > 4 {
			return false
		}
	}
	return 6*vowels >= len(word) && len(word) <= 20
}

// hasLongNumber reports whether value holds numbers as passwords do: three
// digits or more in all, besides the size of a hash or a key.
func hasLongNumber(value string) bool {
	count := 0
	for word := range words(value) {
		if lex.IsDigit(word[0]) && !keySizes[word] {
			count += len(word)
		}
	}
	return count >= 3
}

var keySizes = lex.SetOf("12 16 32 64 128 160 192 224 256 384 509 512 521 1024 2048 3072 4096 25519")

// hasManyCapitals tells from a name the random key that happens to read like words.
func hasManyCapitals(value string) bool {
	return 5*capitals.Count(value) >= len(value) && strings.ContainsFunc(value, isLower) && strings.Count(value, "_") < 2
}

// isWordy reports whether value is words and numbers with separators, like a name or a path.
func isWordy(value string) bool {
	for part := range strings.FieldsFuncSeq(value, func(r rune) bool { return strings.ContainsRune("-_./:", r) }) {
		if !alnums.HasAll(part) || countWords(part) > 2 && !isName(part) {
			return false
		}
	}
	return strings.ContainsAny(value, "-_./:") || isName(value) && !hasLongNumber(value)
}

// isStrong reports whether value mixes characters as no word of a sentence does.
func isStrong(value string) bool {
	if len(value) < shortestPassword || !strings.ContainsFunc(value, unicode.IsLetter) {
		return false
	}
	inner := strings.Trim(value, "*_()[]!")
	return hasDigit(value) || strings.ContainsAny(inner, "!@#$%^&*+=?~") || countWords(inner) >= 4 && !isWordy(inner)
}

// namesSecret reports whether value is itself the name of a secret, such as
// "confirmPassword" or "X-Api-Key".
func namesSecret(value string) bool {
	if len(value) > maxName || !nameBytes.HasAll(value) {
		return false
	}
	if lex.HasAnySuffix(value, "PrivateKey", "SecretKey") {
		return true // a type, which may start with an algorithm's odd name
	}
	named := false
	for word := range words(value) {
		k, _ := kindOfWord(word)
		named = named || k != noSecret && len(word) > 2 || containsFold(word, "password")
	}
	return named && isWordy(value) && !hasLongNumber(value) && (!hasDigit(value) || countWords(value) > 2)
}

var (
	// template matches what a shell, a format string or a writer leaves to be filled in.
	template = regexp.MustCompile(`^(?:\$[({].*|\$\$[a-z_]+|\$[A-Z_][A-Z0-9_]*(?:/.*)?|\$[a-z_]+(?:[A-Z][a-z]+)*|\$\d|\$env:.*|` +
		`[#$]?\{.*\}|\{\{.*|\{[a-z_]+|<.*>|<[A-Za-z]+|\[[^\]]*\]|%\w+%|%(?:\(\w+\))?[sv]|:[a-z_]+|\W+)$`)
	// measure matches lengths, column types and the names of algorithms.
	measure = regexp.MustCompile(`(?i)^[(*&]?(?:\d{1,2}[-~]\d{1,3}|\d{1,3}\+?(?:-[a-z]+)+|\d{1,3}\+?(?:chars?|characters|digits|bits?)|` +
		`(?:sha|md|aes|rsa|base|utf|latin|pbkdf|argon|wpa|oauth|sm|fido|u?int|rfc)-?\d{1,4}(?:id|[lb]e)?(?:[-/]\w+)*|\d{4}-\d\d-\d\d|` +
		`n?(?:var)?(?:char2?|binary)\(\d+\)?)$`)
)

func isMeasure(value string) bool {
	return len(value) <= 32 && hasDigit(value) && measure.MatchString(value)
}

func isLocation(value string) bool {
	return strings.HasPrefix(value[nameBytes.Prefix(value):], "://") ||
		lex.HasAnyPrefix(value, "arn:", "./", "../", "~/", "file:", "classpath:") ||
		(value[0] == '/' || lex.HasAnySuffix(value, ".pem", ".key", ".crt", ".p12", ".pfx", ".jks", ".json", ".txt")) &&
			isWordy(strings.ReplaceAll(value, "=", "/"))
}

var (
	// genericWords make up values such as YOUR_API_KEY and "db password".
	genericWords = lex.SetOf(`password passwd pass pwd pw psw passphrase secret token key api apikey access auth user username db database
		my the a new old current some test value string str text name id env var arg foo bar baz abc xyz top
		null none nil undefined true false empty required optional hidden unknown bool boolean number varchar any
		bytes bytearray buffer char int integer object unicode guest anonymous default temp url`)
	// placeholderWords mark a placeholder wherever they appear.
	placeholderWords = lex.SetOf(`your yours here placeholder redacted example sample changeme replace insert dummy todo masked removed`)
	// messageWords mark a message about a password.
	messageWords = lex.SetOf(`password passwords is are must should be the a an not your enter please at least or and of to for characters`)
	// states are what is said of a password.
	states = lex.SetOf(`incorrect invalid wrong correct strong weak secure insecure blank missing unset random private
		sensitive mandatory forgot forgotten reset change confirm length minimum prompt manual success failure secretstr charfield`)
)

// isMasked reports whether value has been written over, or cut short with dots.
func isMasked(value string) bool {
	blanks := strings.Count(value, "x") + strings.Count(value, "X") + strings.Count(value, "*")
	return 2*blanks >= len(value) && (strings.Contains(value, "***") || containsFold(value, "xxx")) || strings.Contains(value, "****") ||
		len(value) < 24 && strings.Contains(value, "...") || len(value) >= shortestToken &&
		(strings.Trim(value, "0-") == "" || strings.HasPrefix(value, "01234567890123"))
}

func isPlaceholder(value string) bool {
	if isMasked(value) || strings.HasSuffix(value, "EXAMPLE") || strings.HasSuffix(value, "EXAMPLEKEY") {
		return true
	}
	if len(value) > maxJudged {
		return false
	}
	if !alnums[value[0]] && template.MatchString(value) || strings.HasPrefix(value, "ENC(") ||
		strings.HasSuffix(value, "%s") || strings.Contains(value, "%(") && strings.Contains(value, ")s") {
		return true
	}
	all, given, longest := true, false, 0
	for word := range strings.FieldsFuncSeq(value, func(r rune) bool { return strings.ContainsRune("-_. :", r) }) {
		generic := genericWords.HasFold(word) || genericWords.HasFold(strings.TrimSuffix(word, "password"))
		all, given, longest = all && generic, given || placeholderWords.HasFold(word), max(longest, len(word))
	}
	given = given && longest < 16 && (!hasDigit(value) || strings.ToLower(value) == value || strings.ToUpper(value) == value)
	return all || given || letters.HasAll(value) && len(value) > len("your") && strings.EqualFold(value[:len("your")], "your")
}

// isMessage reports whether a quoted value is a message or a caption.
func isMessage(value string) bool {
	if strings.ContainsFunc(value, func(r rune) bool { return r > '~' && unicode.IsLetter(r) }) {
		return strings.ContainsAny(value, "密请位不的") || !hasDigit(value)
	}
	if !strings.Contains(value, " ") {
		return false
	}
	for word := range strings.FieldsSeq(value) {
		if messageWords.HasFold(strings.Trim(word, ".:!?")) {
			return true
		}
	}
	return false
}

// describes reports whether a word says something about a password.
func describes(word string) bool {
	return states.HasFold(word) || lex.HasAnySuffix(strings.ToLower(word), "ed", "ing", "tion", "able", "ly", "sensitive")
}
