package secrets

import (
	"strings"

	"github.com/moderatord/moderatord/internal/detect/lex"
)

// passwordFlags has, for each short flag, the programs to which it gives a
// password. A long flag such as --password is a name like any other.
var passwordFlags = map[string]lex.Set{
	"-p": lex.SetOf("sshpass mongo mongosh mongodump mongorestore mongoexport mongoimport cqlsh"),
	"-P": lex.SetOf("zip unzip sqlcmd bcp isql osql ipmitool mosquitto_pub mosquitto_sub"), //nolint:misspell // the broker's name
	"-a": lex.SetOf("redis-cli valkey-cli redis-benchmark"),
	"-w": lex.SetOf("ldapsearch ldapadd ldapmodify ldapdelete ldappasswd ldapwhoami"),
	"-N": lex.SetOf("ssh-keygen"),
	"-k": lex.SetOf("openssl"),
}

var (
	// attachedPrograms take a password only right after -p. After a space comes a database or a file.
	attachedPrograms = lex.SetOf("mysql mysqldump mysqladmin mysqlimport mysqlcheck mariadb mariadb-dump 7z 7za rar unrar")
	// loginWords show that a command logs in, whatever its program.
	loginWords = lex.SetOf("login -u -U --user --username")
	// loginPrograms take user:password or user%password after -u, where others take user:group.
	loginPrograms = lex.SetOf("curl smbclient rpcclient")
	curl, ssh     = lex.SetOf("curl"), lex.SetOf("ssh")
	flagWords     = lex.SetOf("flag option switch argument parameter with will sets takes")
)

// commandBefore returns the command that the flag at i belongs to, as far as it
// goes, over lines that a backslash continues.
func (s *scanner) commandBefore(i int) string {
	const longestCommand = 256
	before := s.text[max(0, i-longestCommand):i]
	for start := len(before) - 1; start >= 0; start-- {
		switch before[start] {
		case '\n':
			if !lex.HasAnySuffix(before[:start], `\`, "\\\r") {
				return before[start+1:]
			}
		case '|', '&':
			if start+1 < len(before) && before[start+1] == ' ' {
				return before[start+1:]
			}
		}
	}
	return before
}

// mentions reports whether one of a command's words is in the set.
func mentions(command string, set lex.Set) bool {
	for len(command) > 0 {
		size := programBytes.Prefix(command)
		if size > 0 && set[command[:size]] {
			return true
		}
		command = command[max(size, 1):]
	}
	return false
}

var programBytes = lex.ClassOf("A-Za-z0-9_-")

// readFlag reads the value of a flag that may give a password or cookies.
func (s *scanner) readFlag(at int) {
	start := s.skipAny(at, " ", `"`)
	end := start + len("-p")
	if s.at(start+1) == '-' {
		end = start + len("--user")
	}
	flag, next := s.text[start:end], s.skipAny(end, " ", "=", `", `, `",`)
	value := s.literalAt(next)
	if len(value.text) < shortestValue || value.text[0] == '-' || len(flag) > 2 && next == end {
		return
	}
	command := s.commandBefore(start)
	switch {
	case flag == "-b":
		if mentions(command, curl) {
			s.readCookies(value.start)
		}
	case flag == "-u" || flag == "-U" || flag == "--user":
		if !mentions(command, loginPrograms) {
			return
		}
		if colon := strings.IndexAny(value.text, ":%"); colon >= 0 {
			s.reportLogin(value, colon)
		} else if s.at(value.after) == ':' && isToken(value.text) {
			s.reportValue(value, commandLabel)
		}
	case !isGivenPassword(value.text) || isLocation(value.text):
	case flag == "-p" && mentions(command, attachedPrograms):
		if next == end {
			s.reportValue(value, commandLabel)
		}
	case next == end && !isStrong(value.text): // a longer flag, such as -keyout
	case mentions(command, passwordFlags[flag]):
		// A plain word may be prose about the flag, and sshpass is followed by ssh's port.
		if (value.quoted || !states.HasFold(value.text) && !flagWords.HasFold(value.text)) &&
			(flag != "-p" || !mentions(command, ssh) || isStrong(value.text)) {
			s.reportValue(value, commandLabel)
		}
	case (flag == "-p" || flag == "-P") && next > end && isStrong(value.text) && !isPortOrPath(value.text) && mentions(command, loginWords):
		s.reportValue(value, commandLabel)
	}
}

func isPortOrPath(value string) bool { return strings.ContainsAny(value, ":/-_.") && isWordy(value) }

// reportLogin reports what follows the colon in user:password. With no password, the user is the key.
func (s *scanner) reportLogin(login literal, colon int) {
	value := login
	value.text, value.start = login.text[colon+1:], login.start+colon+1
	if isGivenPassword(value.text) {
		s.reportValue(value, commandLabel)
	} else if value.text == "" && isToken(login.text[:colon]) {
		s.report(login.start, login.start+colon, commandLabel)
	}
}

// readPipedPassword reads what echo hands to a program that reads a password from its input.
func (s *scanner) readPipedPassword(at int) {
	value := s.literalAt(s.skipAny(s.skip(at, letters, maxName)+1, "-n ", "-e ", `'%s' `, `"%s" `))
	pipe := s.skipBlanks(value.after)
	if s.at(pipe) != '|' || !isGivenPassword(value.text) {
		return
	}
	command := s.text[pipe:s.skip(pipe, lineBytes, maxJudged)]
	colon := strings.IndexByte(value.text, ':')
	switch {
	case strings.Contains(command, "chpasswd") && colon >= 0:
		s.reportLogin(value, colon)
	case lex.ContainsAny(command, "--password-stdin", "passwd --stdin", "sudo -S", "--with-token"):
		s.reportValue(value, commandLabel)
	}
}

// readPositional reads the arguments of a program that takes a password with no flag.
func (s *scanner) readPositional(at int) {
	i := s.skip(at, chunkBytes, maxName)
	for n := 0; n < 6 && s.at(i) == ' '; n++ {
		value := s.literalAt(s.skipBlanks(i))
		if colon := strings.IndexByte(value.text, ':'); colon > 0 && s.has(at, "chpasswd") {
			s.reportLogin(value, colon)
		} else if isGenerated(value.text) && !isPlaceholder(value.text) && value.text[0] != '/' {
			s.reportValue(value, commandLabel)
		}
		i = s.skip(value.after, chunkBytes, maxName)
	}
}
