package pii

import (
	"regexp"
	"strings"

	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/detect/lex"
	"github.com/moderatord/moderatord/internal/text/match"
)

const mailbox, domain = `\w[\w.+'-]*`, `(?P<value>(?:[A-Za-z0-9][A-Za-z0-9-]*\.)+(?:xn--[a-z0-9]+|[A-Za-z]{2,}))`

var email = &kind{
	name: "email",
	// As one regex, this would be tried at every full stop.
	patterns: newPatterns(newLabel("email", "e-mail address"), mayHoldEmail,
		detect.Pattern{Regex: detect.MustCompile(mailbox + `@` + domain), Refine: refineEmail, Lookahead: len(":/")},
		detect.Pattern{Regex: detect.MustCompile(mailbox + `(?:\[at\]|\(at\))` + domain), Refine: refineEmail}),
	match: []string{
		"请发到«mira.holt@example.org»或", "<«o'neil+news@mail.example.co.uk»>.", "«13900001234@example.com»", "'«a_b@example.io»'",
		"«ｍｉｒａ＠ｅｘａｍｐｌｅ．ｏｒｇ»", "«josé@example.es»，«li@example.cn»", "«mira@example.org»:Xk29fjq1", `Hi\n«mira@example.org»`,
		"?q=to%20«mira@example.org»",
		"mailto:«mira@example.org»", "«mira[at]example.org»", "https://example.com/u/«mira@example.org»", "wait...«mira@example.org»",
	},
	pass: []string{
		"logo@2x.png", "react@18.2.0", "pkg@1.0.0-rc.final", "git@github.com:a/b.git", "redis://app:pw@db.example.com", "@mira.holt",
		"root@localhost", "getty@tty1.service", "https://medium.com/@mira.holt", "scp a.tgz deploy@build.example.com:/srv/",
		"rsync -a dist/ www@web1.example.com:site", "ssh -i key.pem -p 22 ops@db.example.com",
	},
}

func mayHoldEmail(text string) bool { return lex.ContainsAny(text, "@", "[at]", "(at)") }

// notDomain matches versions, and names that end as a file or systemd unit does.
var notDomain = regexp.MustCompile(
	`^v?\d+\.\d+\.\d|\.(?:png|jpe?g|gif|svg|webp|avif|js|css|json|ya?ml|txt|html|service|socket|timer|slice|scope)$`)

func refineEmail(view string, m match.Match, yield func(start, end int)) {
	start := m.Start
	// The rest of an escape is no part of the address.
	if at(view, start-1) == '%' && hexBytes.Prefix(view[start:max(start, m.ValueStart-2)]) >= 2 {
		start += 2
	} else if at(view, start-1) == '\\' && strings.Contains("nrt", view[start:start+1]) && lex.IsAlnum(view[start+1]) {
		start++
	}
	if dots := strings.LastIndex(view[start:m.ValueStart], "..."); dots >= 0 && lex.IsAlnum(view[start+dots+3]) {
		start += dots + 3
	}
	isLogin := view[start:m.ValueStart] == "git@" || inAuthority(view[:start]) || isRemoteLogin(view[:start], view[m.End:])
	if !isLogin && !notDomain.MatchString(view[m.ValueStart:m.End]) {
		yield(start, m.End)
	}
}

var (
	remoteShell = regexp.MustCompile(`\b(?:ssh|sftp|mosh|ssh-copy-id)(?: +-[A-Za-z]\S*(?: [^\s-]\S*)?)* +$`)
	remoteCopy  = regexp.MustCompile(`\b(?:scp|rsync|sshfs|git) `)
)

// isRemoteLogin reports whether the address is the user@host of a command such as ssh or scp.
func isRemoteLogin(before, after string) bool {
	_, line := lastLines(before)
	if at(after, 0) == ':' {
		return lex.HasAnyPrefix(after, ":/", ":~") || remoteCopy.MatchString(line)
	}
	return lex.ContainsAny(line, "sh", "sftp") && remoteShell.MatchString(line)
}

// inAuthority reports whether before ends between a URL's :// and its host.
func inAuthority(before string) bool {
	const longestUserInfo = 128
	before = before[max(0, len(before)-longestUserInfo):]
	slash := strings.LastIndexFunc(before, func(r rune) bool { return r > '~' || strings.ContainsRune("/ \t\n\"',;?<>()|", r) })
	return slash >= 0 && strings.HasSuffix(before[:slash+1], "://")
}
