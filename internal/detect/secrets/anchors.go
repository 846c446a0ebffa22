package secrets

import (
	"strings"
	"sync"

	"github.com/moderatord/moderatord/internal/detect/lex"
	"github.com/moderatord/moderatord/internal/text/fold"
)

// An anchor is a literal near which a secret may stand, in lower case.
type anchor struct {
	literal string
	read    func(s *scanner, at int)
}

const (
	// gramSize is how much of each anchor the prefilter looks at.
	gramSize = 3
	// longRun is the length at which a run of base64 characters is an anchor too.
	longRun = 24
)

var base64Bytes = lex.ClassOf("A-Za-z0-9+/")

type anchorSet struct {
	// prefilter has a bit for the hash of each anchor's first bytes.
	prefilter [1 << 16 / 64]uint64
	// coarse is a smaller one, with a byte for each hash.
	coarse [1 << 14]uint8
	byGram map[uint32][]anchor
	// inRun is all ones for a base64 character, so that counting a run needs no branch.
	inRun [256]int8
}

var loadAnchors = sync.OnceValue(func() *anchorSet {
	set := &anchorSet{byGram: map[uint32][]anchor{}}
	set.add((*scanner).readName, nameStems...)
	set.add((*scanner).readValueField, "value")
	set.add((*scanner).readSecretData, "data:")
	set.add((*scanner).readCookieFile, "\ttrue\t", "\tfalse\t")
	set.add((*scanner).readBearer, "bearer ")
	set.add((*scanner).readBasic, "basic ")
	set.add((*scanner).readURL, "://")
	set.add((*scanner).readDSN, "@tcp(", "@unix(")
	set.add((*scanner).readOracleLogin, "thin:", "oci:", "sqlplus ", "sqlldr ", "expdp ", "impdp ", "rman ")
	set.add((*scanner).readFlag, " -p", " -a", " -u", " -w", " -b", " -n", " -k", `"-p`, "--user")
	set.add((*scanner).readPipedPassword, "echo ", "printf ")
	set.add((*scanner).readPositional, "htpasswd -", "net use", "chpasswd <", "-securestring ")
	set.add((*scanner).readIdentifiedBy, "identified ")
	set.add((*scanner).readArmor, "---begin ", "--- begin ")
	set.add((*scanner).readPuTTY, "private-lines: ")
	for _, f := range loadFormats().all {
		set.add(func(s *scanner, at int) { s.readKey(f, at) }, f.Prefixes...)
		if f.Marker != "" {
			set.add(func(s *scanner, at int) { s.readMarkedKey(f, at) }, f.Marker)
		}
	}
	for b, in := range base64Bytes {
		if in {
			set.inRun[b] = -1
		}
	}
	return set
})

func (set *anchorSet) add(read func(*scanner, int), literals ...string) {
	for _, literal := range literals {
		g := gram(literal)
		set.byGram[g] = append(set.byGram[g], anchor{strings.ToLower(literal), read})
		set.coarse[coarseHash(uint64(g))] = 1
		set.prefilter[hash(g)/64] |= 1 << (hash(g) % 64)
	}
}

// gram returns the first bytes of text, with letters in lower case.
func gram(text string) uint32 {
	return uint32(text[2])<<16 | uint32(text[1])<<8 | uint32(text[0]) | 0x202020
}

func hash(gram uint32) uint16 { return uint16(gram * 0x9E3779B1 >> 16) }

// coarseHash reads three bytes: its multiplier shifts the fourth out.
func coarseHash(bytes uint64) uint32 { return uint32(bytes) * 0x3779B100 >> 18 }

// next returns the first offset before limit where an anchor may be. This loop
// is all that most of a text costs, and takes eight bytes at a time.
func (set *anchorSet) next(text string, from, limit int) int {
	const lowerCase = 0x2020202020202020
	// A long run can end only after two such pieces with no space, which unbroken has a bit for.
	unbroken, coarse := uint(3), &set.coarse
	for from < limit {
		if from+12 <= len(text) {
			eight := fold.EightAt(text, from)
			low, high := eight|lowerCase, fold.EightAt(text, from+4)|lowerCase
			found := coarse[coarseHash(low)] | coarse[coarseHash(low>>8)] | coarse[coarseHash(low>>16)] | coarse[coarseHash(low>>24)] |
				coarse[coarseHash(high)] | coarse[coarseHash(high>>8)] | coarse[coarseHash(high>>16)] | coarse[coarseHash(high>>24)]
			skip := found == 0 && unbroken&3 != 3
			unbroken <<= 1
			if fold.AllBetween(eight, '+', 'z') {
				unbroken++
			}
			if skip {
				from = min(from+8, limit)
				continue
			}
		}
		end := min(from+8, limit)
		from = set.nextByByte(text, from, end)
		if from < end {
			break
		}
	}
	return from
}

func (set *anchorSet) nextByByte(text string, from, limit int) int {
	run := base64Bytes.Suffix(text[:from], longRun)
	g := gram(text[from:]) << 8
	here, ahead := text[from:limit], text[from+gramSize-1:]
	ahead = ahead[:len(here)]
	for i := range len(here) {
		g = g>>8&0xFFFF | uint32(ahead[i]|0x20)<<16
		run = (run + 1) & int(set.inRun[here[i]])
		if h := hash(g); set.prefilter[h/64]>>(h%64)&1 != 0 || run == longRun {
			return from + i
		}
	}
	return limit
}

func (set *anchorSet) read(s *scanner, at int) {
	for _, a := range set.byGram[gram(s.text[at:])] {
		if s.has(at, a.literal) {
			a.read(s, at)
		}
	}
	if base64Bytes.Suffix(s.text[:at+1], longRun+1) == longRun {
		s.readBareKey(at + 1 - longRun)
		s.readKeyLines(at + 1 - longRun)
	}
}
