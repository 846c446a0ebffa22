package secrets

import (
	"encoding/base64"
	"regexp"
	"strings"

	"github.com/moderatord/moderatord/internal/detect/lex"
)

var credentialBytes = lex.ClassOf("A-Za-z0-9_~+/=|:.%-")

func (s *scanner) readBearer(at int) {
	start := s.skipBlanks(at + len("bearer"))
	if end := s.skip(start, credentialBytes, maxJudged); !alnums[s.at(at-1)] && isToken(s.text[start:end]) {
		value := s.text[start:s.skip(end, credentialBytes, unlimited)]
		s.report(start, start+len(strings.TrimRight(value, ".:")), bearerLabel)
	}
}

func (s *scanner) readBasic(at int) {
	start := s.skipBlanks(at + len("basic"))
	end := s.skip(start, base64Bytes, unlimited)
	if end-start < 8 || !strings.ContainsFunc(s.text[start+1:end], func(r rune) bool { return !isLower(r) }) {
		return
	}
	decoded, err := base64.RawStdEncoding.DecodeString(s.text[start:end])
	_, pass, found := strings.Cut(string(decoded), ":")
	if err == nil && found && printable.HasAll(string(decoded)) && (pass == "" || !isPlaceholder(pass)) {
		s.report(start, s.skip(end, padding, 2), basicLabel)
	}
}

var (
	printable = lex.ClassOf(" -~")
	userBytes = lex.ClassOf("A-Za-z0-9_.%+~@-")
	// authorityBytes make up a password and a host. People do not escape the symbols in a password.
	authorityBytes = lex.ClassOf("!#-&(-.0-;=?-_a-~")
)

// readURL reads scheme://user:password@host.
func (s *scanner) readURL(at int) {
	login := at + len("://")
	colon := s.skip(login, userBytes, maxJudged)
	if s.at(colon) != ':' {
		// A token may stand as the user. Sentry's is public.
		user, host, _ := strings.Cut(s.text[login:colon], "@")
		if host != "" && len(user) >= 20 && isToken(user) && !strings.Contains(host, "sentry") {
			s.report(login, login+len(user), urlLabel)
		}
		return
	}
	start := colon + 1
	// A port, then a query or a list that holds an e-mail address.
	if port := s.skip(start, digits, 5); port > start && s.hasAny(port, "?", ",", ";", ")", "/") {
		return
	}
	authority := s.text[start:s.skip(start, authorityBytes, unlimited)]
	end := start + strings.LastIndexByte(authority, '@')
	if end > start+2 && (identifierBytes[s.at(end+1)] || s.at(end+1) == '[') && !isSampleLogin(s.text[login:end]) &&
		!isPlaceholder(s.text[start:end]) {
		s.report(start, end, urlLabel)
	}
}

// isSampleLogin knows the account that database manuals use, and a manual's names for the parts, as in ACCOUNT:ACCESS_KEY.
var isSampleLogin = regexp.MustCompile(`^(scott[:/]tiger|[A-Z_]+:[A-Z]+(_[A-Z]+)+)$`).MatchString

var dsnBytes = lex.ClassOf("!#-&(-9;-_a-~")

// readDSN reads the user:password@tcp(host) of Go's MySQL driver.
func (s *scanner) readDSN(at int) {
	start := at - dsnBytes.Suffix(s.text[:at], maxLookback-1)
	if s.at(start-1) == ':' && isGivenPassword(s.text[start:at]) {
		s.report(start, at, connectionLabel)
	}
}

var oraclePasswordBytes = lex.ClassOf("!#-&(-?A-_a-~")

// readOracleLogin reads user/password after a JDBC driver's or an Oracle tool's name.
func (s *scanner) readOracleLogin(at int) {
	i := s.skip(at, letters, maxName) + 1
	for range 3 {
		if s.hasAny(i, "-", "target ") {
			i = s.skipBlanks(s.skip(i, chunkBytes, maxName))
		}
	}
	i = s.skipAny(i, `"`, "'")
	slash := s.skip(i, identifierBytes, maxName)
	if slash == i || s.at(slash) != '/' || alnums[s.at(at-1)] {
		return
	}
	end := s.skip(slash+1, oraclePasswordBytes, maxJudged)
	value := s.text[slash+1 : end]
	if isGivenPassword(value) && (s.at(end) == '@' || isGenerated(value)) && !isSampleLogin(s.text[i:end]) {
		s.report(slash+1, end, connectionLabel)
	}
}

func (s *scanner) readCookieHeader(n name) {
	closed := s.skipClosers(n)
	operator := s.skipBlanks(closed)
	after := s.skipAny(operator, ":", "=", ",", "(")
	if after > operator && (!n.suffixed || s.at(operator) != ',') || operator > closed && strings.HasPrefix(n.text, "--") {
		s.readCookies(s.skip(after, cookieOpeners, maxName))
	}
}

var (
	// publicCookies count visitors. An "integrity" is the hash of the package named cookie.
	publicCookies = []string{"_ga", "_gid", "__utm", "Hm_l", "integrity"}

	jsonCookieBytes  = lex.ClassOf(" -:<-~")
	dateBytes        = lex.ClassOf("A-Za-z0-9 :-")
	cookieOpeners    = lex.ClassOf(" \t\r\n[{\"'")
	cookieSeparators = lex.ClassOf(" ;,\"'")
	cookieNameBytes  = lex.ClassOf("A-Za-z0-9_.$%[]-")
	cookieBytes      = lex.ClassOf("!#-&(*+.-:=?-[^_a-z|~-")
)

// readCookies reports each cookie in a list that looks like a token. Preferences
// and attributes such as Path do not.
func (s *scanner) readCookies(i int) {
	for first := true; ; first = false {
		nameEnd := s.skip(i, cookieNameBytes, maxName)
		start := s.skipAny(nameEnd, `="`, "=", `": "`, `":"`, "': '")
		name, end := s.text[i:nameEnd], s.skip(start, cookieBytes, unlimited)
		if name == "" || first && start == nameEnd || !first && hasSuffixFold(name, "cookie") {
			return // a further header is an anchor of its own
		}
		value := strings.TrimRight(s.text[start:end], ".")
		if start > nameEnd && len(value) >= 16 && isToken(value) && !isLocation(value) && !lex.HasAnyPrefix(name, publicCookies...) {
			s.report(start, start+len(value), cookieLabel)
		}
		if s.at(start) == '{' {
			end = s.skip(end, jsonCookieBytes, maxLine)
		} else if strings.EqualFold(name, "expires") {
			end = s.skip(s.skipAny(end, ","), dateBytes, maxName)
		}
		i = s.skip(end, cookieSeparators, len(`", "`)+1)
		if !strings.ContainsAny(s.text[end:i], ";,") {
			return
		}
	}
}

// readCookieFile reads a line of the cookie file of curl and wget, from its last flag on: expiry, name and value.
func (s *scanner) readCookieFile(at int) {
	expiry := s.skip(at+1, letters, len("false")) + 1
	name := s.skip(expiry, digits, maxName) + 1
	if name > expiry+1 && s.at(name-1) == '\t' {
		start := s.skip(name, cookieNameBytes, maxName) + 1
		if end := s.skip(start, cookieBytes, unlimited); s.at(start-1) == '\t' && end-start >= 16 && isToken(s.text[start:end]) {
			s.report(start, end, cookieLabel)
		}
	}
}
