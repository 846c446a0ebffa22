package ruleset

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"maps"
	"slices"
)

// DefaultName is the rule set that a request gets if it names none.
const DefaultName = "default"

// Source is a rule set as its author wrote it, with the files that it names.
type Source struct {
	Text  string
	Files map[string][]byte
	// Stored says that it is published already, perhaps by an earlier release. A
	// word list that would now be refused as unclear is then read as it was.
	Stored bool
}

// Revision returns a hash of the text and its files. Stored records and
// histories hold revisions, so this never changes.
func (s Source) Revision() string {
	hash := sha256.New()
	write := func(part []byte) {
		hash.Write(binary.BigEndian.AppendUint64(nil, uint64(len(part))))
		hash.Write(part)
	}
	write([]byte(s.Text))
	for _, name := range slices.Sorted(maps.Keys(s.Files)) {
		write([]byte(name))
		write(s.Files[name])
	}
	return hex.EncodeToString(hash.Sum(nil)[:8])
}
