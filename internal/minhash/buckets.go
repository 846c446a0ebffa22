package minhash

import (
	"bytes"
	"cmp"
	"math/bits"
	"slices"

	minhashlsh "github.com/ekzhu/minhash-lsh"
)

// buckets say which known texts have a signature.
type buckets struct {
	// shards splits the LSH index by signature, which shortens its binary searches.
	shards []*minhashlsh.MinhashLSH
	// A query costs about a microsecond, so Bloom filters first rule out the signatures that no text has.
	filters [windowSizes]bloomFilter
}

// A posting files one known text under one signature.
type posting struct {
	signature signature
	text      int32
	size      uint8
}

func (s signature) hash() uint64 {
	high, low := bits.Mul64(uint64(s), golden)
	return high ^ low
}

func (s signature) values() []uint64 { return []uint64{uint64(s >> 32), uint64(s)} }

func newBuckets(postings []posting, texts []knownText) buckets {
	const shardSize = 64
	b := buckets{shards: make([]*minhashlsh.MinhashLSH, 1+len(postings)/shardSize)}
	sizes, bySize := make([]int, len(b.shards)), [windowSizes]int{}
	for _, p := range postings {
		sizes[b.shardOf(p.signature)]++
		bySize[p.size]++
	}
	for i, size := range sizes {
		// A threshold this high makes the library use both values as one band.
		const values, threshold = 2, 0.99
		b.shards[i] = minhashlsh.NewMinhashLSH32(values, threshold, size)
	}
	for size, count := range bySize {
		b.filters[size] = newBloomFilter(count)
	}
	// In this order, the keys that the library allocates for one shard lie together in memory.
	slices.SortFunc(postings, func(p, q posting) int { return cmp.Compare(p.signature.hash(), q.signature.hash()) })
	for _, p := range postings {
		b.shards[b.shardOf(p.signature)].Add(&texts[p.text], p.signature.values())
		b.filters[p.size].add(p.signature)
	}
	for _, shard := range b.shards {
		shard.Index()
	}
	return b
}

func (b *buckets) shardOf(s signature) uint64 { return s.hash() >> 32 * uint64(len(b.shards)) >> 32 }

// query returns a *knownText for each text with the signature.
func (b *buckets) query(s signature) []any { return b.shards[b.shardOf(s)].Query(s.values()) }

// A bloomFilter keeps all of a signature's bits in one word, so a lookup costs one cache miss.
type bloomFilter []uint64

func newBloomFilter(size int) bloomFilter {
	const signaturesPerWord, leastWords = 2, 512
	if size == 0 {
		return nil
	}
	return make(bloomFilter, max(leastWords, size/signaturesPerWord))
}

func (f bloomFilter) word(hash uint64) *uint64 { return &f[hash>>32*uint64(len(f))>>32] }

func allBits(hash uint64) uint64 {
	return 1<<(hash&63) | 1<<(hash>>6&63) | 1<<(hash>>12&63) | 1<<(hash>>18&63) | 1<<(hash>>24&63) | 1<<(hash*golden>>58)
}

func (f bloomFilter) add(s signature) { *f.word(s.hash()) |= allBits(s.hash()) }

// appendLikely appends the windows whose signatures f may have. It fetches their
// words in a loop with no branch, so that the cache misses overlap.
func (f bloomFilter) appendLikely(likely []window, b *batch, size int) []window {
	if len(f) == 0 {
		return likely
	}
	var passed [batchSize]uint8
	first, second := b.parts(size)
	for i := range passed[:b.count] {
		hash := sign(first[i], second[i]).hash()
		word := *f.word(hash)
		passed[i] = uint8(word >> (hash & 63) & (word >> (hash >> 6 & 63)) & 1)
	}
	for i := 0; ; i++ {
		skipped := bytes.IndexByte(passed[i:b.count], 1)
		if skipped < 0 {
			return likely
		}
		i += skipped
		if hash := sign(first[i], second[i]).hash(); allBits(hash)&^*f.word(hash) == 0 {
			if w, isNew := b.window(size, i); isNew {
				likely = append(likely, w)
			}
		}
	}
}
