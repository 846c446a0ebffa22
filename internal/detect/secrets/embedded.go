package secrets

import (
	"encoding/base64"
	"strings"

	"github.com/moderatord/moderatord/internal/text/match"
)

const (
	credential = `(?P<value>[\w~+/-][\w~+/=|:-]*(?:\.[\w~+/=-]+)*)`
	options    = `(?: +-\S+(?: [^\s-]\S*)?){0,5}?`
)

// embedded holds the rules for secrets that have a fixed place in a header, URL or command.
var embedded = []rule{
	{
		name: "bearer token", regex: `\b(?i:bearer) +` + credential, find: valueIf(isToken),
		match: []string{"Authorization: Bearer «{20}.{12}-{8}».", "bearer «{8x}-{4x}-{4x}-{4x}-{12x}»"},
		pass: []string{
			"Bearer YOUR_ACCESS_TOKEN", "Bearer <token>", "Bearer $TOKEN", "the bearer of bad news", "Bearer authentication/authorization",
		},
	},
	{
		name: "basic credentials", regex: `(?:\bBasic +|"auth": ?"|_auth ?= ?)(?P<value>[A-Za-z0-9+/]{8,}=*)`, find: valueIf(isBasic),
		match: []string{"Authorization: Basic «YW5hOnN3" + "b3JkZmlzaA==»"},
		pass:  []string{"Basic Authentication", "Basic understanding"},
	},
	{
		name:  "authorization header",
		regex: `(?i:authorization)["']?\]? ?[:=] ?["']?(?:(?i:bot|key|api-?key|oauth|ssws) )?` + credential, find: valueIf(isToken),
		match: []string{`"Authorization": "«{40}»"`, "Authorization: Bot «{24}.{6}.{27}»"},
		pass:  []string{"Authorization: required", "Authorization: AWS4-HMAC-SHA256 Credential"},
	},
	{
		name: "password in a URL", regex: `://[\w.%+~@-]*:(?P<value>[!$-&(-.0-;=?-~#]+)@[\w\[]`, find: findURLPassword,
		match: []string{"postgres://app:«s3cret»@db:5432/x", "redis://:«p@ss#{6}»@10.0.0.1", "amqp://ana:«swordfish»@mq.example.com"},
		pass: []string{
			"postgres://user:password@host/db", "mysql://root:${DB_PASS}@db", "https://example.com:8080/@mira", "https://u:****@example.com",
			"http://example.com:8080?to=mira@example.org",
		},
	},
	{
		name: "password in a connection string", regex: `\w:(?P<value>[!#-&(-9;-~]+)@(?:tcp|unix)\(`, find: valueIf(isGivenPassword),
		match: []string{"root:«{10}»@tcp(db:3306)/shop"}, pass: []string{"user:password@tcp(db:3306)/shop"},
	},
	{
		name: "password in a command", find: findCommandPassword,
		regex: `(?:\bmysql(?:dump|admin)?` + options + ` -p|\bsshpass -p ?|\bredis-cli` + options +
			` -a | (?:-u|--user) ["']?[\w.@-]+:|(?i:identified (?:with \w+ )?by) ["'])["']?(?P<value>[!#-&(-.0-~][!#-&(-~]*)`,
		match: []string{
			"mysql -u root -p«{10}» shop", "curl -u ana:«{12}» https://example.com", "sshpass -p '«{10}»' ssh db", "IDENTIFIED BY '«{10}»';",
		},
		pass: []string{
			"mysql -u root -p shop", "docker run -u 1000:1000 app", "curl -u user:$TOKEN",
			"it is identified by experts", "docker run --user www-data:www-data",
		},
	},
	{
		name: "secret beside its access key", find: valueIf(isToken),
		regex: `(?:AKIA[A-Z0-9]{16}|LTAI\w{12,20}|AKID\w{32})["']?[\s,:|/]{1,3}["']?(?P<value>[A-Za-z0-9+/]{30,}=*)`,
		match: []string{"«AKIA{16U}»,«{20}/{19}»"},
	},
	{
		name: "webhook secret", find: valueIf(isToken),
		regex: `(?:hooks\.slack\.com/(?:services|workflows)/|discord(?:app)?\.com/api/webhooks/\d+/|/open-apis/bot/v2/hook/)(?P<value>[\w/-]+)`,
		match: []string{
			"https://hooks.slack.com/services/«T{8U}/B{8U}/{24}»", "https://open.feishu.cn/open-apis/bot/v2/hook/«{8x}-{4x}-{4x}-{4x}-{12x}»",
		},
	},
	{
		name: "Telegram bot token", regex: `(?P<value>\d+:AA[\w-]{30,})`, find: valueIf(isToken),
		match: []string{"https://api.telegram.org/bot«7204518830:AA{33}»/getMe"},
	},
	{
		name:  "session cookie",
		regex: `(?i:sessionid|session_id|phpsessid|sessdata|connect\.sid|_session)=(?P<value>[\w%+/=.-]{20,})`, find: findCookie,
		match: []string{"Cookie: lang=en; JSESSIONID=«{32U}»; a=1"}, pass: []string{"level=info session_id={32x}"},
	},
}

// valueIf returns a rule's find for a regex whose value needs only a test.
func valueIf(isSecret func(value string) bool) func(string, match.Match) (start, end int) {
	return func(view string, m match.Match) (start, end int) {
		if !isSecret(view[m.ValueStart:m.ValueEnd]) {
			return 0, 0
		}
		return m.ValueStart, m.ValueEnd
	}
}

func isBasic(value string) bool {
	decoded, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(value, "="))
	_, password, found := strings.Cut(string(decoded), ":")
	return err == nil && found && !strings.ContainsFunc(string(decoded), func(r rune) bool { return r < ' ' || r > '~' }) &&
		(password == "" || !isPlaceholder(password))
}

func findURLPassword(view string, m match.Match) (start, end int) {
	value := view[m.ValueStart:m.ValueEnd]
	// A port, then a query or a list that holds an e-mail address.
	afterPort := strings.TrimLeft(value, digits)
	if afterPort != value && strings.IndexAny(afterPort, "?,;)") == 0 || isPlaceholder(value) {
		return 0, 0
	}
	return m.ValueStart, m.ValueEnd
}

// findCommandPassword tells -u user:password from -u user:group by the program.
func findCommandPassword(view string, m match.Match) (start, end int) {
	const longestCommand = 256
	if view[m.Start] == ' ' && !strings.Contains(view[max(0, m.Start-longestCommand):m.Start], "curl") {
		return 0, 0
	}
	return valueIf(isGivenPassword)(view, m)
}

// findCookie wants the header, as logs name sessions that give no access.
func findCookie(view string, m match.Match) (start, end int) {
	const longestHeader = 512
	line := view[max(0, m.Start-longestHeader):m.Start]
	line = line[strings.LastIndexByte(line, '\n')+1:]
	if !strings.Contains(line, "ookie") {
		return 0, 0
	}
	return valueIf(isToken)(view, m)
}
