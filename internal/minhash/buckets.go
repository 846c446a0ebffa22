package minhash

import (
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

// A bloomFilter asks one bit of a cheap hash first, and then six that lie in one word, which cost one cache miss.
type bloomFilter struct {
	coarse []uint32
	words  []uint64
}

func newBloomFilter(size int) bloomFilter {
	const signaturesPerWord, leastWords = 2, 2048
	if size == 0 {
		return bloomFilter{}
	}
	return bloomFilter{make([]uint32, max(leastWords, size)), make([]uint64, max(leastWords, size)/signaturesPerWord)}
}

func coarseBit(first, second uint32, words int) (word uint64, bit uint32) {
	hash := uint64((first^bits.RotateLeft32(second, 16))*0x85EBCA6B) * uint64(words)
	return hash >> 32, 1 << (uint32(hash) >> 27)
}

func (f *bloomFilter) word(hash uint64) *uint64 { return &f.words[hash>>32*uint64(len(f.words))>>32] }

func allBits(hash uint64) uint64 {
	return 1<<(hash&63) | 1<<(hash>>6&63) | 1<<(hash>>12&63) | 1<<(hash>>18&63) | 1<<(hash>>24&63) | 1<<(hash*golden>>58)
}

func (f *bloomFilter) add(s signature) {
	word, bit := coarseBit(uint32(s>>32), uint32(s), len(f.coarse))
	f.coarse[word] |= bit
	*f.word(s.hash()) |= allBits(s.hash())
}

// appendLikely appends the windows whose signatures f may have.
func (f *bloomFilter) appendLikely(likely []window, b *batch, size int) []window {
	first, second := b.parts(size)
	for i := f.next(first[:b.count], second[:], 0); i < b.count; i = f.next(first[:b.count], second[:], i+1) {
		if hash := sign(first[i], second[i]).hash(); allBits(hash)&^*f.word(hash) == 0 {
			if w, isNew := b.window(size, i); isNew {
				likely = append(likely, w)
			}
		}
	}
	return likely
}

// next returns the first of the signatures, from i on, that has its coarse bit. It is the hot loop.
func (f *bloomFilter) next(first, second []uint32, i int) int {
	coarse, second := f.coarse, second[:len(first)]
	if len(coarse) == 0 {
		return len(first)
	}
	for ; uint(i) < uint(len(first)); i++ {
		if word, bit := coarseBit(first[i], second[i], len(coarse)); coarse[word]&bit != 0 {
			break
		}
	}
	return i
}
