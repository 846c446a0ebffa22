package guard

import (
	"crypto/sha256"
	"encoding/binary"
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/moderatord/moderatord/internal/decision"
)

const (
	cacheBytes = 32 << 20
	// entryBytes is what an entry takes besides its texts, and the most that a pseudonym does.
	entryBytes = 256
)

// A result is what a decision does to the strings that it is about.
type result struct {
	// texts has the new strings, or is nil if they stay.
	texts []string
	// replaced says that the one text is a notice, which stands for them all.
	replaced bool
	// pseudonyms are those that the texts are the first to have.
	pseudonyms decision.Pseudonyms
	// incomplete says that a check did not run. The next may, so the result is not kept.
	incomplete bool
}

func (r result) size() int {
	size := entryBytes * (1 + len(r.pseudonyms))
	for _, text := range r.texts {
		size += len(text)
	}
	return size
}

// cache has the results for recent texts. History comes back with every request,
// and so costs a hash, with no further search, judge call, record or alert.
type cache struct {
	mu      sync.Mutex
	entries *simplelru.LRU[key, result]
	bytes   int
}

func newCache() *cache {
	c := &cache{}
	c.entries, _ = simplelru.NewLRU(math.MaxInt, func(_ key, r result) { c.bytes -= r.size() }) // it refuses only a size below 1
	return c
}

func (c *cache) get(k key) (result, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.entries.Get(k)
}

func (c *cache) put(k key, r result) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries.Remove(k)
	if r.incomplete {
		return
	}
	c.entries.Add(k, r)
	for c.bytes += r.size(); c.bytes > cacheBytes; {
		c.entries.RemoveOldest()
	}
}

type key [sha256.Size]byte

// with returns the key for what k stands for and these strings.
func (k key) with(texts ...string) key {
	hash := sha256.New()
	var buffer [512]byte
	hash.Write(k[:])
	for _, text := range texts {
		hash.Write(binary.AppendUvarint(buffer[:0], uint64(len(text))))
		for text != "" {
			size := copy(buffer[:], text)
			hash.Write(buffer[:size])
			text = text[size:]
		}
	}
	hash.Sum(k[:0])
	return k
}
