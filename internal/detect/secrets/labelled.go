package secrets

const (
	// variant is the end of a name such as API_KEY_PROD.
	variant       = `(?:_?\d|_(?i:prod|dev|test|staging|confirm|confirmation))?`
	passwordLabel = `(?:(?i:pass(?:word|wd|phrase|code)|pwd|\bpass|_pass|\bpw|requirepass)` + variant + `|密码|口令)`
	// What kind of key it is, the words before the label say: see findToken.
	tokenLabel = `(?:(?i:secret(?:[_ -]?(?:id|value))?|token|key(?:[_ -]?(?:id|base|data))?|credentials?)` + variant + `|[密秘私]钥|令牌|授权码)`
	// shortLabel is too common in words to be looked for without its sign.
	shortLabel = `(?:\b(?i:[as]k)(?::|=| =|":)[ \t]*|&sig=)`

	// closing is what may end a name: a quote, a bracket or Markdown's stars.
	closing = `(?:\\?["']\]?|\*\*|` + "`" + `|[】」])?`
	assigns = closing + `(?:: ?(?:str|string|String) ?=|[ \t]*(?::=|=>|[:=]))(?:\*\* )?[ \t]*`
	// tells leads from a label to its value in a sentence, a table or a call.
	tells = `(?:` + closing + `(?:(?: (?:for|of|to|on)(?: [\w.@'-]+){1,3}?)? (?:is|was)(?: ` +
		`now| still| set to)?:? +| (?:for|of)(?: [\w.@'-]+){1,3}: +| (?:(?:has been |was )?(?:set|reset|changed) )?to:? +|` +
		` ?(?:就是|是|为|已?经?(?:修改|更改|改|设置|设|重置|换|更新)[成为]了?) ?:? ?| \| | +|:[ \t]*\r?\n\s{0,8}|(?:, ?|,?\r?\n +)"?value"?: ?)|["'], ?|[(>])`

	// Once JSON is decoded, a quote that a letter follows is part of the value.
	quoted = `\\"[^"\\\n]+\\"|"(?:\\.|[^"\n])+"(?:[\w!#-&*@^~-][!#-~]*?")*|'[^'\n]+'|` + "`[^`\\n]+`" + `|「[^」\n]+」|【[^】\n]+】`
	// A bare value may hold & ; and , but stops before one that leads to name=
	// or name:, so that the next field is left for a match of its own.
	plain = `[!#-%(-+\--:<-_a-~£§€]`
	bare  = `[!#-&(-+\--9<?-_a-z~]` + plain + `*(?:(?:[&;,][\w.-]*)+[!#-%(-+/<>-@\[-^{-~]` +
		plain + `*)*(?:(?:(?:[&;,]+[\w.-]+)+[&;,]*|&)(?:[^!-~]|["']|$))?`
	value = `(?P<value>` + quoted + `|["']?` + bare + `)`
)

// labelled holds the rules for values that only their label shows to be secret.
// Assignments and sentences are matched apart, so that in "secret token: x" the
// first word does not swallow the second.
var labelled = []rule{
	{
		name: "password", regex: passwordLabel + assigns + value, find: findAssignedPassword, lookahead: len("加密"),
		match: []string{
			"后台密码：«Vq7#tLm29xKd»，用完就删", "密码：«abc12345»，user：ana", "（密碼：«８８８８６６»）", "密码:«a1b2c3»密码:«d4e5f6»",
			"/login?user=ana&password=«Tr0ub4dor9x»&next=home", "?pwd=«k3x9»&password=«{10}»", "Server=db;Password=«{8}!»;User Id=sa",
			`{"password": "«swordfish»", "n": 2}`, `{\"dbPassword\":\"«{9}»\"}`, `passphrase = '«correct horse battery staple»'`,
			"POSTGRES_PASSWORD=«swordfish»", "password: «swordfish»\nport: 1", "**Password:** `«{9}»`", "Password: «a,b&c;D9!x».",
			`password: str = "«{9}»"`, "DB_PASS=«$2x{8}»", "password=«correct-horse-battery»",
			`"password": "«x»"`, `{"password":"«Ab"cd1234»","n":"1"}`, `cut short: password="«{8}7»`, "Password=«Abc!2345»;User Id=sa",
			"密码：«root»", "password: «{8}7&»", "DB_PASSWORD=«N6()QEjX)gN»", "password: «{8}7)»", "(password: «{8}7»)", "DB_PASSWORD_PROD=«{9}?»",
		},
		pass: []string{
			"密码：至少八位", "密码：8-16位", "password: str", "Password: required", "password = input()", "password = request.form['password']",
			"password: ${DB_PASSWORD}", "password=<your password>", `"password": "********"`, `"password": "Enter your password"`,
			"connect(password=db_password)", "self.password = password", "password: userInput2,", "PWD=/home/ana", "bypass=enabled1",
			`"password": "string"`, "password: [SECRET]", "if password == other:", "pass: 1024", `"password": "请输入密码"`, "password = args.pw1",
			"Forgot your password: contact support", `password: "{{ vault_pw }}"`, "password=%s", "PASSWORD=your_password_here",
			`input("Password: ").strip("x")`, `"password": ""`, "pw := &pipeWriter{}", "PWD=/tmp",
			"password: hash(pw1, salt)", "PASSWORD= NEXT_SETTING=on1", `LABEL_PASSWORD: "confirmPassword"`,
			"Boarding pass: BA2490", "--- PASS: TestParse/utf8 (0.01s)", `\-\-password=\fR\fIPASSWORD\fR`,
		},
	},
	{
		name: "password", regex: `(?:` + passwordLabel + tells + `|密码|口令)` + value, find: findPasswordInProse, lookahead: len("加密"),
		match: []string{
			"my password is «hunter2».", "The password for the admin account is «{8}!»", "log in with password «r)8x&Zf@_9Q»; then", "密码是«884213»",
			"wifi密码«abc12345»谢谢", "密码改成了 «Qw3rty!»", `the password is "«swordfish»"`, "--password «{12}»", "<password>«{9}»</password>",
			`define('DB_PASSWORD', '«{9}»');`, "Password:\n«{9}»", "I changed my password to «Winter2026»",
			"with password «pJ&8{10}»; then", "reset password «u0oN(yJQi» today", "密码是«swordfish»。", "the password is «mira.holt1»",
			"- name: DB_PASSWORD\n  value: «{9}7»", `{"name": "password", "value": "«{9}7»"}`,
		},
		pass: []string{
			"the password is incorrect", "my password is case-sensitive", "the password is 12 characters long", "password SHA-256 hashing",
			"密码是多少", "密码为8-16位", "密码123次", `["password", "address2"]`, "a password (8-20 characters)", "password reset/recovery", "pass 100000 rows",
			"the password is base64-encoded", "check_password(user.hash1)", "password https://example.com/reset1", `the password is "incorrect"`,
			"密码是bcrypt加密的", "func login(password *uint16)", "ln -s $PWD $$link",
			"ADD password VARCHAR(255) NOT NULL", `the password hash\fR.`, `the password file\&. Next`,
		},
	},
	{
		name: "labelled key or token", regex: `(?:` + tokenLabel + assigns + `|` + shortLabel + `)` + value, find: findToken,
		match: []string{
			"api_key = \"«{32x}»\"", "aws_secret_access_key=«{20}/{19}»", "X-Api-Key: «{8x}-{4x}-{4x}-{4x}-{12x}»", "密钥：«{24}»。",
			"AccountKey=«{40}+{45}==»;EndpointSuffix=core", "/send?key=«{32x}»&a=1", "secret token: «{20}»", "MISTRAL_KEY=«{32}»", "SK：«{40}»",
			`SECRET_KEY = '«k#2(v!x9@{20}»'`, `"client_secret":"«my-s3cr3t-v4lue»"`, "?sv=2024-05-04&sig=«{43}%3D»&sp=r",
		},
		pass: []string{
			`hotkey = "Ctrl_Shift_F12"`, `api_version = "2026-03-01-preview"`,
			"api_key = os.environ['API_KEY']", "api_key=YOUR_API_KEY", "max_token=4096",
			`"next_page_token": "{32}"`, "public_key: {44}", "cache_key={32x}", `"key": "{8x}-{4x}-{4x}-{4x}-{12x}"`, "token: 0x{40x}",
			`eos_token = "<|endoftext|>"`, "secret: my-app-tls-2026", "token = base64UrlEncode2(x)", "key: uploads/2026/{16}.png", "task: {32}",
			"lastToken := lfTokenInvalid", "node.token = xmlStartElementTag", "monkey: {32}",
			"secret := expand(sha256.New, x)", "LengthKey: HTTPRequestContentLengthKey", "whiskey_app: {32}", "/books?id=a1&sig={27}&hl=en",
		},
	},
	{
		name: "labelled key or token", regex: `(?:` + tokenLabel + tells + `|[密秘]钥|令牌|授权码)` + value, find: findToken,
		match: []string{"My API key is «{32}».", "use security token «{28U}» today",
			"令牌是«{32x}»", "Authorization: token «{40x}»", "the key is «{32}»",
			"我的key是«{32x}»"},
		pass: []string{
			"the key is internationalization", "the secret is out", "token ERC20-compatible", "the key is {40x}", "API key https://example.com/{16}",
		},
	},
}
