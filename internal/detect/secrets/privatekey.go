package secrets

import (
	"encoding/base64"
	"slices"
	"strings"

	"github.com/moderatord/moderatord/internal/detect/lex"
)

// A private key is read as a block of base64 runs, one to a line. Whatever else
// a line holds, such as a line number, a log's timestamp or a string's quotes,
// is left alone, so no such wrapping needs to be known.

const (
	// maxKeyGap and maxKeyBreaks bound the text between two lines of a key.
	maxKeyGap    = 400
	maxKeyBreaks = 4
	// shortestLine is that of a key's full line. Only its last ones are shorter.
	shortestLine = 16
)

var titleBytes = lex.ClassOf("A-Z0-9 ")

type span struct{ start, end int }

// A block is the base64 lines of something, which may be a private key.
type block struct {
	lines []span
	// closed says that an END line follows, and private that it is a private key's.
	closed, private bool
	// end is where the last line ends, and armorEnd where the END line does.
	end, armorEnd int
}

// armorAt reads the rest of a line such as -----BEGIN PRIVATE KEY-----, from its title on.
func (s *scanner) armorAt(title int) (end int, private, ok bool) {
	end = s.skip(title, titleBytes, maxName)
	if !s.has(end, "---") {
		return 0, false, false
	}
	return s.skip(end, dashes, len("-----")), strings.Contains(s.text[title:end], "PRIVATE KEY"), true
}

var dashes = lex.ClassOf("-")

// readArmor reads the block after a BEGIN line.
func (s *scanner) readArmor(at int) {
	end, private, ok := s.armorAt(s.skipAny(at+len("---"), " "))
	if !ok {
		return
	}
	b := s.blockAt(end, true)
	if private && b.lines != nil {
		s.reportBlock(b, span{at - dashes.Suffix(s.text[:at], len("--")), end})
	}
}

// readKeyLines reads base64 lines that no BEGIN line announced, as from tail, grep or a diff.
func (s *scanner) readKeyLines(start int) {
	if start < s.keyLinesEnd || s.skip(start, base64Bytes, 40)-start < 40 || !isKeyLine(s.text[start:start+40]) {
		return
	}
	b := s.blockAt(start, false)
	if b.lines == nil || b.lines[0].start > start+1 {
		return
	}
	first := s.text[b.lines[0].start:b.lines[0].end]
	if b.private || startsPrivateKey(first) || !b.closed && s.isMiddleOfKey(b) {
		s.reportBlock(b, span{})
	}
}

// readPuTTY reads the private half of a .ppk file.
func (s *scanner) readPuTTY(at int) {
	b := s.blockAt(s.skip(at+len("private-lines: "), digits, 4), true)
	if b.lines != nil {
		s.add(finding{b.lines[0].start, b.lines[len(b.lines)-1].end, puttyLabel})
	}
}

// blockAt reads the lines from i on. It ends at an armor line, or where the next line should have been.
func (s *scanner) blockAt(i int, announced bool) (b block) {
	// short holds the runs since the last full line, one of which may be the key's last.
	var short []span
	b.end = i
	for breaks := 0; i-b.end < maxKeyGap && breaks <= maxKeyBreaks && s.at(i) != 0 && !s.hasAny(i, "---begin ", "--- begin "); {
		if title := s.skipAny(i, "---end ", "--- end "); title > i {
			b.armorEnd, b.private, b.closed = s.armorAt(title)
			break
		}
		end := s.skip(s.skip(i, base64Bytes, unlimited), padding, 2)
		if s.at(i) == '+' && (end-i)%2 == 1 && end-i > 1 {
			i++ // a diff's sign, as a key's lines are of even length
		}
		switch {
		case s.hasAny(i, "\n", `\n`):
			end, breaks = s.skipAny(i, "\n", `\n`), breaks+1
		case end == i:
			end++
		case b.lines == nil && s.hasAny(i, "proc-type:", "dek-info:", "version:", "comment:", "charset:"):
			end, breaks = s.skip(i, headerLineBytes, maxKeyGap), 0
			b.end = end
		case (announced || b.fits(end-i)) && isKeyLine(s.text[i:end]):
			s.addLastLine(&b, short) // a diff shows the end of one key before the next
			b.lines, short, breaks, b.end = append(b.lines, span{i, end}), short[:0], 0, end
		case b.lines != nil:
			short = append(short, span{i, end})
		case !announced:
			return b
		}
		i = end
	}
	s.addLastLine(&b, short)
	s.keyLinesEnd = b.end
	return b
}

var headerLineBytes = lex.ClassOf(" -[]-~")

// fits reports whether a run can be the next full line, which is as wide as those before it.
func (b *block) fits(size int) bool {
	if b.lines == nil {
		return size >= shortestLine
	}
	last := b.lines[len(b.lines)-1]
	return size >= min(last.end-last.start, 64)-1
}

func (s *scanner) addLastLine(b *block, short []span) {
	if i := slices.IndexFunc(short, func(run span) bool { return s.isLastLine(*b, run) }); i >= 0 {
		b.lines, b.end = append(b.lines, short[i]), short[i].end
	}
}

// isLastLine reports whether a short run stands where the key's lines do: between the same characters.
func (s *scanner) isLastLine(b block, run span) bool {
	previous, text := b.lines[len(b.lines)-1], s.text[run.start:run.end]
	gap, closing, next := s.text[previous.end:run.start], s.at(previous.end), s.at(run.end)
	alone := spaces.HasAll(gap) && strings.Count(gap, "\n") == 1
	if s.at(run.start-1) != s.at(previous.start-1) && previous.start > 0 ||
		next != closing && (!alone || next != 0 && !quotes[next] && !spaces[next] && next != '.') {
		return false
	}
	if b.closed && !digits.HasAll(text) || strings.HasSuffix(text, "=") {
		return true
	}
	return (alone && next != ' ' || len(text)%4 == 0) && !digits.HasAll(text) && !smallLetters.HasAll(text[1:])
}

// isKeyLine tells base64 from a path or a hash, which a line's prefix may hold.
func isKeyLine(run string) bool {
	run = run[:min(len(run), maxJudged)]
	mixed := 6*capitals.Count(run) >= len(run) && strings.ContainsFunc(run, isLower)
	return len(run) >= shortestLine && mixed && !isMasked(run) && !isWordy(run) ||
		len(run) >= 64 && strings.Count(run, "A") > len(run)/4
}

// reportBlock reports a key as one value with its armor if it stands plain, and otherwise line by line.
func (s *scanner) reportBlock(b block, begin span) {
	plain, previous := true, begin.end
	for i, line := range b.lines {
		if i > 0 || begin.end > 0 {
			gap := s.text[previous:line.start]
			plain = plain && (spaces.HasAll(gap) || i == 0 && letters[strings.TrimLeft(gap, " \t\r\n")[0]] && strings.Contains(gap, ": "))
		}
		previous = line.end
	}
	if plain {
		whole := finding{b.lines[0].start, previous, privateKeyLabel}
		if begin.end > 0 {
			whole.start = begin.start
		}
		if b.closed && begin.end > 0 && checksumBytes.HasAll(s.text[previous:b.armorEnd]) {
			whole.end = b.armorEnd
		}
		s.add(whole)
		return
	}
	for _, line := range b.lines {
		s.add(finding{line.start, line.end, privateKeyLabel})
	}
}

// checksumBytes make up an END line, and the checksum or dots that may come before it.
var checksumBytes = lex.ClassOf("A-Za-z0-9+/= \t\r\n.-")

// startsPrivateKey reports whether a line is the first of a private key: OpenSSH's
// magic, or a DER sequence that starts with a version, as no certificate does.
func startsPrivateKey(line string) bool {
	if line[0] != 'M' {
		return strings.HasPrefix(line, "b3BlbnNzaC1rZXktdjE")
	}
	var der [12]byte
	if _, err := base64.StdEncoding.Decode(der[:], []byte(line[:16])); err != nil || der[0] != 0x30 || der[1] > 0x82 {
		return false
	}
	content := der[2+max(0, int(der[1])-0x80):]
	const integer, octets, sequence = 0x02, 0x04, 0x30
	return content[0] == integer && content[1] == 1 &&
		(content[2] == 0 && (content[3] == integer || content[3] == sequence) || content[2] == 1 && content[3] == octets)
}

var asciiBytes = lex.ClassOf("\x00-\x7f")

// isMiddleOfKey reports whether lines with neither start nor end are a key's:
// a key file's name stands before them, or they are as wide as a key's and pure noise.
func (s *scanner) isMiddleOfKey(b block) bool {
	full, text := 0, 0
	for _, line := range b.lines {
		run := s.text[line.start:line.end]
		if len(run) != 64 && len(run) != 70 {
			continue
		}
		var decoded [48]byte
		if _, err := base64.StdEncoding.Decode(decoded[:], []byte(run[:64])); err != nil ||
			full == 0 && decoded[0] == 0x30 && decoded[1] == 0x82 {
			return false
		}
		full++
		text += asciiBytes.Count(string(decoded[:]))
	}
	before := s.lineBefore(b.lines[0].start)
	named := lex.ContainsAny(before, "key.pem", ".key:", ".key-", "id_rsa", "id_ed25519", "id_ecdsa") && !strings.Contains(before, "pub")
	// Half of random bytes are under 0x80, and most of those in a certificate or a text.
	return full > 0 && named || full >= 3 && full >= len(b.lines)-1 && 3*text < 2*48*full && !strings.HasSuffix(before, "sha384-")
}
