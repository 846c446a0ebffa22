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
	// coarse has a byte for each of fewer hashes, which is quicker to ask.
	coarse [1 << 14]uint8
	byGram map[uint32][]anchor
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

// next returns the first offset before limit where an anchor may be. This is all that most of a text costs.
func (set *anchorSet) next(text string, from, limit int) int {
	// The search for grams may pass a long run, and is then repeated, so it goes a stretch at a time.
	const stretch = 256
	for from < limit {
		end := min(limit, from+stretch)
		from = nextLongRun(text, from, set.nextGram(text, from, end))
		if from < end {
			break
		}
	}
	return from
}

func (set *anchorSet) nextGram(text string, at, limit int) int {
	const lowerCase = 0x2020202020202020
	for coarse := &set.coarse; at < limit; at++ {
		for ; at+4 < limit && at+8 <= len(text); at += 4 {
			bytes := fold.EightAt(text, at) | lowerCase
			if coarse[coarseHash(bytes)]|coarse[coarseHash(bytes>>8)]|coarse[coarseHash(bytes>>16)]|coarse[coarseHash(bytes>>24)] != 0 {
				break
			}
		}
		if h := hash(gram(text[at:])); set.prefilter[h/64]>>(h%64)&1 != 0 {
			break
		}
	}
	return at
}

// nextLongRun returns the first offset at which a run of base64 characters becomes long, or else limit.
func nextLongRun(text string, from, limit int) int {
	// Such a run covers one of these probes, eight bytes with no space.
	for probe := max(0, from-longRun+1); probe < limit && probe+8 <= len(text); probe += longRun - 8 {
		if fold.AllBetween(fold.EightAt(text, probe), '+', 'z') {
			last := probe - base64Bytes.Suffix(text[:probe], longRun) + longRun - 1
			if last >= from && last < limit && base64Bytes.Suffix(text[:last+1], longRun+1) == longRun {
				return last
			}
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
