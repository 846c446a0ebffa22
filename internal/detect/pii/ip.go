package pii

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/detect/lex"
	"github.com/moderatord/moderatord/internal/text/match"
)

var ip = &kind{
	name: "ip",
	patterns: newPatterns(newLabel("ip", "IP address"), mayHoldIP,
		detect.Pattern{Regex: detect.MustCompile(`\d+\.\d+\.\d+(?:\.\d+)+`), Refine: refineIPv4, Lookahead: len(" 系统")},
		detect.Pattern{Regex: detect.MustCompile(`[[:xdigit:]]*:[[:xdigit:]]*:[[:xdigit:]:]*`), Refine: refineIPv6, Lookahead: 2}),
	match: []string{
		"from «203.0.113.7».", "http://«192.168.1.20»:8080/", "«10.0.0.1»-«10.0.0.9»", "root@«198.51.100.4»", "«8.8.8.8»", "IP是«1.2.3.4»",
		"«172.16.0.0»/12", "«192.168.001.020»", "::ffff:«203.0.113.7»", "phone «203.100.113.207»", "«5.9.1.10»:443", "banned «5.9.1.10»",
		"«2001:db8::8a2e:370:7334»", "[«2001:db8::1»]:443", "IPv6：«2001:0db8:85a3:0000:0000:8a2e:0370:7334»。", "Source:«fe80::1»%eth0",
		"«91c4:7d0:3b1e:aa02:5:c0de:9f:1e77»: refused",
	},
	pass: []string{
		"v10.20.30.40", "version 10.0.19.41", `version = "9.1.0.70"`, "Chrome/120.0.0.0", "cudnn==9.1.0.70", "lib-12.4.5.80-py3.whl",
		"see 3.2.1.4", "driver 31.0.15.36", "from 4.4.63.26 on", "1.3.6.1.4.1",
		"256.1.1.1", "127.0.0.1", "0.0.0.0", "255.255.255.0", "升级到 6.1.76.1", "手机 14.0.23.11 更新后很卡", "手机 14.2.23.41 系统",
		"::1", "12:30:45", "00:1a:2b:3c:4d:5e", "00:1a:2b:3c:4d:5e:6f:70", "std::vector", "Face::add", "xs[1::2]", "xs[2000::2]",
	},
}

// mayHoldIP looks for a digit between dots or near two colons, which an address of either version has.
func mayHoldIP(text string) bool {
	return anyNumber(text, func(start, end int) bool {
		near := text[max(0, start-len("::ffff")):min(len(text), end+len("fff:ffff:"))]
		return at(text, start-1) == '.' && at(text, end) == '.' || strings.Contains(near, ":") && strings.Count(near, ":") >= 2
	})
}

func refineIPv4(view string, m match.Match, yield func(start, end int)) {
	var octets [4]int
	address, count := view[m.Start:m.End], 0
	for part := range strings.SplitSeq(address, ".") {
		if count == len(octets) || len(part) > 3 || decimal(part) > 255 {
			return
		}
		octets[count] = decimal(part)
		count++
	}
	// These are the same on every machine, and so point to nobody.
	if lex.HasAnyPrefix(address, "127.0.", "0.0.0.", "255.255.", "255.0.0.0") || lex.IsLetter(at(view, m.End)) {
		return
	}
	context := contextOf(view[:m.Start])
	if context.cue == cueIP && context.adjacent || !looksLikeVersion(view[:m.Start], view[m.End:], octets, context) {
		yield(m.Start, m.End)
	}
}

func looksLikeVersion(before, after string, octets [4]int, context context) bool {
	if endsInWord(before) || lex.HasAnySuffix(before, "==", ">=", "<=", "~=", ">= ", "== ", "~> ", "^") {
		return true
	}
	if octets[0] == 192 && octets[1] == 168 || octets[0] == 172 {
		return false
	}
	if context.cue == cueVersion || lex.HasAnyPrefix(strings.TrimPrefix(after, " "), "版本", "系统", "固件", "beta") {
		return true
	}
	n := len(before)
	partOfName := strings.IndexByte("/-_", at(before, n-1)) >= 0 && lex.IsLetter(at(before, n-2)) ||
		strings.IndexByte("-+", at(after, 0)) >= 0 && lex.IsLetter(at(after, 1))
	// Versions and section numbers are made of small numbers. Few addresses are.
	if partOfName && (octets[1] < 20 || at(before, n-1) != '/' && octets[0] < 30) {
		return true
	}
	wellKnown := octets[0] == 10 || octets[0] == octets[1] && octets[2] == octets[3] && (octets[0] == 1 || octets[0] >= 8)
	hasPort := at(after, 0) == ':' && lex.IsDigit(at(after, 1)) || strings.HasPrefix(after, " port ")
	small := slices.Max(octets[:]) <= 20 || octets[0] < 10 && octets[1] < 10 || octets[0] <= 30 && octets[1] == 0 && octets[2] < 100
	return small && !wellKnown && context.cue != cueIP && !lex.HasAnySuffix(before, "://", "@") && !hasPort
}

func refineIPv6(view string, m match.Match, yield func(start, end int)) {
	start, end := m.Start, m.End
	// The letters before the first colon may be the end of a label.
	if first := strings.IndexByte(view[start:end], ':'); first == 0 || first > 4 || endsInWord(view[:start]) {
		start += first + 1
	}
	if !strings.HasSuffix(view[start:end], "::") {
		end = start + len(strings.TrimSuffix(view[start:end], ":"))
	}
	const longestIPv6 = 39
	address := view[start:end]
	if len(address) > longestIPv6 || lex.IsAlnum(at(view, end)) || at(view, end) == '.' && lex.IsDigit(at(view, end+1)) {
		return
	}
	if _, err := netip.ParseAddr(address); err != nil || !strings.ContainsAny(address, "0123456789") {
		return
	}
	// Scoped names, slices and hardware addresses parse too, but have few or short groups.
	groups := strings.FieldsFunc(address, func(r rune) bool { return r == ':' })
	local := lex.HasAnyPrefix(strings.ToLower(address), "fe80:", "fd", "fc") && len(groups[0]) == 4
	if (len(groups) >= 3 || local) && slices.ContainsFunc(groups, func(group string) bool { return len(group) > 2 }) {
		yield(start, end)
	}
}
