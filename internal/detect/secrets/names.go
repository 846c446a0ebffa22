package secrets

import (
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/moderatord/moderatord/internal/detect/lex"
)

// kind is what a name says of its value. Later kinds take less random values for secrets.
type kind uint8

const (
	noSecret kind = iota
	// anyKey is a mere "key", which is as often that of a map, a cache or a file.
	anyKey
	// signature is a URL's sig.
	signature
	// session is secret as a cookie, while logs name sessions that give no access.
	session
	cookie
	token
	authorization
	// secret is a key or token whose name leaves no doubt, such as api_key.
	secret
	// maybePassword is a short word with other meanings, such as "pass".
	maybePassword
	password
)

// A name is an identifier or a Chinese term that speaks of a secret.
type name struct {
	text       string
	start, end int
	kind       kind
	// suffixed says that unknown words follow the telling one, as in api_key_backup.
	suffixed bool
}

const maxName = 80

var nameBytes = lex.ClassOf("A-Za-z0-9_.-")

// nameStems are the anchors of names. Those of Chinese terms are their last characters.
var nameStems = []string{
	"pass", "pwd", "psw", "psk", "secret", "token", "key", "cred", "auth", "cookie", "sess", "bduss", "sig=",
	"pw=", "pw:", "pw ", `pw"`, "pw'", "pw>", "pw,", "pw_", "sk=", "sk:", "sk ", `sk"`, "ak=", "ak:", "ak ", `ak"`,
	"码", "钥", "令", "牌",
}

// chineseName returns the Chinese term that text ends in, if any.
func chineseName(text string) name {
	for _, term := range [...]name{
		{text: "密码", kind: password}, {text: "口令", kind: password}, {text: "密钥", kind: secret}, {text: "秘钥", kind: secret},
		{text: "私钥", kind: secret}, {text: "令牌", kind: secret}, {text: "授权码", kind: secret},
	} {
		if strings.HasSuffix(text, term.text) {
			term.start, term.end = len(text)-len(term.text), len(text)
			return term
		}
	}
	return name{}
}

var wordKinds = lex.ByWord(map[kind]string{
	password:      "password passwd passphrase passcode pwd requirepass masterauth storepass keypass dbpass pgpass sshpass",
	maybePassword: "pass pw psw pswd auth passwords",
	secret:        "secret secrets psk sk ak jsessionid phpsessid sessdata bduss",
	authorization: "authorization",
	token:         "token tokens credential credentials creds",
	cookie:        "cookie cookies",
	session:       "session sessionid",
	signature:     "sig",
	anyKey:        "key keys",
})

var (
	// secretQualifiers make a secret of a key or a token, and publicQualifiers the opposite.
	secretQualifiers = lex.SetOf(`secret api app access private priv account auth oauth license licence master signing sign encryption
		encrypt subscription refresh bearer bot admin aes hmac jwt preshared psk shared consumer`)
	publicQualifiers = lex.SetOf(`page next prev continuation cursor sync idempotency public pub publishable cache primary foreign partition
		sort site host boarding season bus rail ski parking render first second`)
	// plainSuffixes change nothing, as in DB_PASSWORD_PROD.
	plainSuffixes = lex.SetOf("prod production dev test staging confirm confirmation again old new value string str text plain raw base data")
	// otherSuffixes name something about a secret, as in password_length.
	otherSuffixes = lex.SetOf(`id ids name names file filename path dir url uri endpoint host user username email length len size count min max
		type kind format mode method algorithm alg algo scheme policy pattern regex re chars field label title hint prompt placeholder message
		msg error err help description header prefix suffix param env var ref arn version index expiry expires expiration ttl timeout time at
		date enabled required hash hasher digest fingerprint checksum sha md reset class encoding address domain provider code usage`)
)

// readName reads the name around a stem, and then each place where its value may stand.
func (s *scanner) readName(at int) {
	n := s.nameAround(at)
	s.pos = max(s.pos, min(n.end, at+len("password")))
	if n.kind == noSecret {
		return
	}
	s.readHeader(n)
	if n.kind == cookie {
		s.readCookieHeader(n)
	}
	if len(s.found) == 0 {
		s.readValueOf(n)
	}
}

func (s *scanner) nameAround(at int) name {
	if s.text[at] >= utf8.RuneSelf {
		return chineseName(s.text[:at+len("码")])
	}
	start, end := at-nameBytes.Suffix(s.text[:at], maxName), s.skip(at, nameBytes, maxName)
	if end-start >= maxName {
		return name{end: end}
	}
	text := strings.TrimRight(s.text[start:end], ".-")
	n := classify(text, s.wordBefore(start))
	n.start, n.end = start, start+len(text)
	return n
}

// classify goes by the last word of a name that speaks of a secret. The word
// before the name counts for a name of one word, as in "API key".
func classify(text, wordBefore string) name {
	n := name{text: text}
	qualified, public, count := false, false, 0
	for word := range words(text) {
		count++
		k, prefix := kindOfWord(word)
		switch {
		case k != noSecret && (k != session || n.kind == noSecret):
			n.kind, n.suffixed = k, false
		case n.kind == noSecret || lex.IsDigit(word[0]) || plainSuffixes.HasFold(word):
		case strings.EqualFold(word, "header") && (n.kind == cookie || n.kind == authorization):
		case strings.EqualFold(word, "id") && (n.kind == session || n.kind == secret || containsFold(text, "access")):
			n.suffixed = true
		case otherSuffixes.HasFold(word):
			n.kind = noSecret
		default:
			n.suffixed = true
		}
		qualified = qualified || secretQualifiers.HasFold(word) || secretQualifiers.HasFold(prefix)
		public = public || publicQualifiers.HasFold(word) && (n.kind == noSecret || k != noSecret)
	}
	if count == 1 {
		qualified, public = qualified || secretQualifiers.HasFold(wordBefore), publicQualifiers.HasFold(wordBefore)
	}
	switch {
	case (public || n.suffixed) && n.kind == maybePassword, public && (n.kind == anyKey || n.kind == token) && !containsFold(text, "secret"):
		n.kind = noSecret
	case qualified && (n.kind == anyKey || n.kind == token):
		n.kind = secret
	}
	return n
}

// kindOfWord also knows words that are run together, as in PGPASSWORD and apikey.
func kindOfWord(word string) (k kind, prefix string) {
	if k, ok := lex.LookUp(wordKinds, word); ok {
		return k, ""
	}
	for _, end := range [...]string{"password", "passwd", "pwd", "secret", "token", "key"} {
		if cut := len(word) - len(end); cut > 0 && strings.EqualFold(word[cut:], end) && (end != "key" || secretQualifiers.HasFold(word[:cut])) {
			return wordKinds[end], word[:cut]
		}
	}
	return noSecret, ""
}

// words yields the words and numbers of an identifier in snake, kebab or camel case.
func words(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for start := 0; start < len(text); {
			end := wordEnd(text, start)
			if alnums[text[start]] && !yield(text[start:end]) {
				return
			}
			start = end
		}
	}
}

var capitals, smallLetters = lex.ClassOf("A-Z"), lex.ClassOf("a-z")

func wordEnd(text string, start int) int {
	if !letters[text[start]] {
		return start + max(1, digits.Prefix(text[start:]))
	}
	end := start + capitals.Prefix(text[start:])
	if end-start > 1 && end < len(text) && smallLetters[text[end]] {
		return end - 1 // the last capital starts the next word, as in APIKey
	}
	return end + smallLetters.Prefix(text[end:])
}

func containsFold(text, word string) bool {
	for i := 0; i+len(word) <= len(text); i++ {
		if text[i]|0x20 == word[0]|0x20 && strings.EqualFold(text[i:i+len(word)], word) {
			return true
		}
	}
	return false
}
