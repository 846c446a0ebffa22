package minhash

import (
	"encoding/binary"
	"math"
	"slices"

	minhashlsh "github.com/ekzhu/minhash-lsh"
)

// A cluster is a known text with its near-duplicates. Lists of scams hold
// hundreds of variants of one text; followed as one, they cost as much as one.
type cluster struct {
	members []member
	// shingles holds every member's, sorted, and memberships says who has each.
	shingles    []uint64
	memberships []membership
	pace        Pace
	// leastNeed is the fewest shingles that make a copy of any member.
	leastNeed int32
}

type member struct{ text, size, need int32 }

// A membership lists the members that have a shingle or, if most do, those that lack it.
type membership struct {
	usual      bool
	exceptions []int32
}

const (
	signatureSize = 32
	// nearDuplicate is the Jaccard similarity at which two texts are near-duplicates.
	nearDuplicate = 0.6
	// mostVariation bounds the shingles that a cluster adds to its first text's.
	// With many more, ordinary prose would keep its runs alive.
	mostVariation = 800
)

// clusterSets sorts sets of shingles into clusters. MinHash finds each set's
// likely near-duplicates without comparing every pair; a miss only costs time.
func clusterSets(sets [][]uint64, threshold float64) []cluster {
	lsh := minhashlsh.NewMinhashLSH64(signatureSize, nearDuplicate, len(sets))
	signatures := make([][]uint64, len(sets))
	for i, set := range sets {
		if len(set) > 0 {
			signatures[i] = signature(set)
			lsh.Add(i, signatures[i])
		}
	}
	lsh.Index()

	var clusters []cluster
	placed := make([]bool, len(sets))
	for first, set := range sets {
		if placed[first] || len(set) == 0 {
			continue
		}
		var candidates []int
		for _, key := range lsh.Query(signatures[first]) {
			if i, _ := key.(int); i > first && !placed[i] {
				candidates = append(candidates, i)
			}
		}
		slices.Sort(candidates)
		texts, union := []int{first}, set
		for _, i := range candidates {
			shared := countShared(set, sets[i])
			if float64(shared) < nearDuplicate*float64(len(set)+len(sets[i])-shared) {
				continue
			}
			if len(union)+len(sets[i])-shared > len(set)+mostVariation {
				break
			}
			texts, union, placed[i] = append(texts, i), sortedSet(slices.Concat(union, sets[i])), true
		}
		clusters = append(clusters, newCluster(sets, texts, union, threshold))
	}
	return clusters
}

func signature(set []uint64) []uint64 {
	const seed, golden = 1, 0x9E3779B97F4A7C15
	hash := minhashlsh.NewMinhash(seed, signatureSize)
	var mixed [8]byte
	for _, shingle := range set {
		// The library's own hash is weak on inputs that differ in few bits.
		binary.BigEndian.PutUint64(mixed[:], shingle*golden)
		hash.Push(mixed[:])
	}
	return hash.Signature()
}

func sortedSet(shingles []uint64) []uint64 {
	slices.Sort(shingles)
	return slices.Compact(shingles)
}

func countShared(a, b []uint64) int {
	shared := 0
	for _, shingle := range a {
		if _, found := slices.BinarySearch(b, shingle); found {
			shared++
		}
	}
	return shared
}

func newCluster(sets [][]uint64, texts []int, union []uint64, threshold float64) cluster {
	f := cluster{shingles: union, memberships: make([]membership, len(union)), leastNeed: math.MaxInt32}
	f.pace = Pace{Gain: 3, LongestGap: int32(max(32, len(sets[texts[0]])/2))}
	// Ordinary prose shares a quarter of its shingles with any text this long.
	const longText = 3000
	if len(union) > longText {
		f.pace.Gain = 1
	}
	for _, text := range texts {
		const roundingSlack = 1e-9
		size := len(sets[text])
		need := max(1, int32(math.Ceil(threshold*float64(size)-roundingSlack)))
		f.members = append(f.members, member{int32(text), int32(size), need})
		f.leastNeed = min(f.leastNeed, need)
	}
	var have, lack []int32
	for i, shingle := range union {
		have, lack = have[:0], lack[:0]
		for m, text := range texts {
			if _, found := slices.BinarySearch(sets[text], shingle); found {
				have = append(have, int32(m))
			} else {
				lack = append(lack, int32(m))
			}
		}
		if len(have) > len(lack) {
			f.memberships[i] = membership{true, append([]int32(nil), lack...)}
		} else {
			f.memberships[i] = membership{false, slices.Clone(have)}
		}
	}
	return f
}

// closest returns the member with the greatest share of its shingles in passage,
// if any has enough.
func (f *cluster) closest(passage string) (text int, score float64) {
	seen := make([]bool, len(f.shingles))
	usual, unusual := int32(0), make([]int32, len(f.members))
	shingler := NewShingler(shingleWidth)
	for shingle, ok := shingler.Next(passage); ok; shingle, ok = shingler.Next(passage) {
		i, found := slices.BinarySearch(f.shingles, shingle)
		if !found || seen[i] {
			continue
		}
		seen[i] = true
		change := int32(1)
		if f.memberships[i].usual {
			usual, change = usual+1, -1
		}
		for _, m := range f.memberships[i].exceptions {
			unusual[m] += change
		}
	}
	for i, m := range f.members {
		count := usual + unusual[i]
		if share := float64(count) / float64(m.size); count >= m.need && share > score {
			text, score = int(m.text), share
		}
	}
	return text, score
}
