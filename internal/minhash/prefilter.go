package minhash

import (
	"math/bits"
	"math/rand/v2"
	"slices"
)

// A prefilter rules out most clusters for a whole text at little cost. Nearly all
// of a pass's work goes into shingles that many clusters have, and a copy
// cannot be made of those alone: it must hold some of its cluster's rarer ones.
type prefilter struct {
	// rare is grouped by bucket, and bounds says where each bucket starts.
	rare   []posting
	bounds []int32
	// filter has a byte for each bucket, and in it a bit for each hash in use.
	filter []uint8
	// multiplier is random, so that no text can be made to collide.
	multiplier uint64
	shift      uint8
	// needs says, by cluster, how many rare shingles a copy holds at least.
	needs []int32
}

type posting struct {
	shingle uint32
	cluster int32
}

func newPrefilter(clusters []cluster, all postings) prefilter {
	s := prefilter{needs: make([]int32, len(clusters))}
	var rare []posting
	for i, f := range clusters {
		type ranked struct {
			shingle uint64
			owners  int
		}
		ranking := make([]ranked, len(f.shingles))
		for j, shingle := range f.shingles {
			ranking[j] = ranked{shingle, len(all.owners[all.numbers.Get(shingle)])}
		}
		slices.SortFunc(ranking, func(a, b ranked) int { return b.owners - a.owners })
		common := f.leastNeed * 3 / 5
		for _, r := range ranking[common:] {
			rare = append(rare, posting{uint32(r.shingle), int32(i)})
		}
		s.needs[i] = f.leastNeed - common
	}
	s.fillBuckets(rare)
	return s
}

// fillBuckets sorts postings into buckets.
func (s *prefilter) fillBuckets(postings []posting) {
	order := max(12, bits.Len(uint(len(postings))))
	s.multiplier, s.shift = rand.Uint64()|1, uint8(64-order-3)
	s.rare, s.bounds, s.filter = make([]posting, len(postings)), make([]int32, 1<<order+1), make([]uint8, 1<<order)
	for _, p := range postings {
		bucket, bit := s.place(p.shingle)
		s.filter[bucket] |= 1 << bit
		s.bounds[bucket]++
	}
	for bucket := range 1 << order {
		s.bounds[bucket+1] += s.bounds[bucket]
	}
	for _, p := range postings {
		bucket, _ := s.place(p.shingle)
		s.bounds[bucket]--
		s.rare[s.bounds[bucket]] = p
	}
}

func (s *prefilter) place(shingle uint32) (bucket, bit uint64) {
	hash := uint64(shingle) * s.multiplier >> (s.shift & 63)
	return hash >> 3, hash & 7
}

// apply leaves in lacks, by cluster, how many rare shingles text is short of, and
// reports whether any cluster has enough.
//
// It takes a batch of shingles through one lookup at a time, which lets the
// processor wait for many cache misses at once.
func (s *prefilter) apply(text string, lacks []int32, work *meter) (anyLeft bool) {
	copy(lacks, s.needs)
	const batch = 128
	var shingles [batch]uint32
	var passed [batch]uint8
	var spans [batch][2]int32
	for packer := (packer{}); packer.offset < len(text); {
		all, kept := packer.fill(text, shingles[:]), 0
		for i, shingle := range all {
			bucket, bit := s.place(shingle)
			passed[i] = s.filter[bucket] >> bit & 1
		}
		for i, shingle := range all {
			shingles[kept] = shingle
			kept += int(passed[i])
		}
		visits := 0
		for i, shingle := range shingles[:kept] {
			bucket, _ := s.place(shingle)
			spans[i] = [2]int32{s.bounds[bucket], s.bounds[bucket+1]}
			visits += int(spans[i][1] - spans[i][0])
		}
		if !work.pay(visits) {
			return false
		}
		for i, shingle := range shingles[:kept] {
			for _, p := range s.rare[spans[i][0]:spans[i][1]] {
				if p.shingle == shingle {
					lacks[p.cluster]--
					anyLeft = anyLeft || lacks[p.cluster] == 0
				}
			}
		}
	}
	return anyLeft
}
