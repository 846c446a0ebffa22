package commands

import (
	"encoding/base64"
	"encoding/hex"
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
)

func (c *checker) download(in invocation) string {
	syntax, outputOptions := optionSyntax{valued: "-o -H -d -X -u -A --output"}, []string{"-o", "--output"}
	if in.name == "wget" {
		syntax, outputOptions = optionSyntax{valued: "-O -o -P --output-document --directory-prefix"}, []string{"-O", "--output-document"}
	}
	o := syntax.parse(in.args)
	if file, ok := o.value(outputOptions...); ok {
		c.overwrite(file)
		c.write(file, downloaded, false)
	} else if in.name == "wget" || o.has("-O", "--remote-name") {
		dir, _ := o.value("-P", "--directory-prefix")
		for _, address := range o.operands {
			address, _, _ = strings.Cut(address, "?")
			c.write(path.Join(dir, path.Base(address)), downloaded, false)
		}
	}
	return downloaded
}

var (
	socatRuns    = regexp.MustCompile(`(?i)^(exec|system):`)
	socatNetwork = regexp.MustCompile(`(?i)^(tcp|udp|openssl|ssl)`)
)

func (c *checker) network(in invocation) string {
	o := optionSyntax{valued: "-e -c -p -w --exec --sh-exec"}.parse(in.args)
	switch in.name {
	case "mkfifo":
		// A shell reads a named pipe mostly to close the loop with a socket.
		for _, name := range o.operands {
			c.write(name, fromSocket, false)
		}
		return ""
	case "socat":
		c.reportIf(slices.ContainsFunc(in.args, socatRuns.MatchString) && slices.ContainsFunc(in.args, socatNetwork.MatchString), reverseShell)
	default:
		c.reportIf(o.has("-e", "-c", "--exec", "--sh-exec"), reverseShell)
	}
	c.reportIf(strings.Contains(in.stdin, shellPrompt), reverseShell)
	return fromSocket
}

func (c *checker) printer(in invocation) string {
	switch in.name {
	case "echo", "yes":
		args := in.args
		for len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' && strings.Trim(args[0][1:], "neE") == "" {
			args = args[1:]
		}
		// Some shells decode escapes without -e.
		return decodeEscapes(strings.Join(args, " ")) + "\n"
	case "printf":
		return c.printf(in.args)
	case "cat":
		names := operands(in.args)
		if len(names) == 0 {
			return in.stdin
		}
		var output strings.Builder
		for _, name := range names {
			if text := c.contents(name, in.stdin); c.spend(len(text)) {
				output.WriteString(text)
			}
		}
		return output.String()
	case "ls":
		// Bare names matter only where they are the working directory's own.
		if o := (optionSyntax{}).parse(in.args); o.has("-d") {
			return strings.Join(o.operands, "\n")
		} else if len(o.operands) == 0 || c.resolve(o.operands[0]) == c.dir {
			return "*"
		}
		return unknown
	case "pwd":
		return c.dir
	case "whoami":
		return userName
	case "dirname":
		return path.Dir(last(in.args))
	case "rev":
		c.spend(len(in.stdin))
		runes := []rune(strings.TrimSpace(in.stdin))
		slices.Reverse(runes)
		return string(runes)
	}
	return last(in.args)
}

// padding is a field width, which could make printf's output any size.
var padding = regexp.MustCompile(`%[-+ #0-9.]+`)

func (c *checker) printf(args []string) string {
	args = after(args, countLeading(args, "--"))
	if len(args) == 0 {
		return ""
	}
	format, args := padding.ReplaceAllString(args[0], "%"), args[1:]
	var output strings.Builder
	for c.spend(len(format)) {
		text, used, err := expand.Format(&expand.Config{}, format, args)
		if err != nil {
			return unknown
		}
		output.WriteString(text)
		args = after(args, used)
		if used == 0 || len(args) == 0 {
			break
		}
	}
	return output.String()
}

func (c *checker) decoder(in invocation) string {
	if in.name == "openssl" && slices.Contains(in.args, "s_client") {
		return c.network(invocation{name: in.name, stdin: in.stdin})
	}
	o := optionSyntax{}.parse(in.args)
	if !o.has("-d", "-D", "--decode", "-r") {
		return filtered(in.stdin)
	}
	input := in.stdin
	if len(o.operands) > 0 && in.name != "openssl" {
		input = c.contents(o.operands[0], in.stdin)
	}
	c.spend(len(input))
	input = strings.Join(strings.Fields(input), "")
	decoded, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(input, "="))
	if in.name == "xxd" {
		decoded, err = hex.DecodeString(input)
	}
	// Bytes that are not text are on their way to a decompressor.
	if text := string(decoded); err == nil && in.name != "base32" && strings.ToValidUTF8(text, "") == text {
		return text
	}
	return encoded
}
