package classify

import (
	"cmp"
	"math"
	"slices"
)

// New returns a model, with no thresholds yet, of the largest weights of the hashed features.
func New(kinds Features, concepts Concepts, window int, toll float64, points [][2]float32, hashes []uint64, most int) *Model {
	weights := quantize(points, hashes, most)
	return &Model{concepts: concepts, weights: weights, header: header{
		Magic: magic, Version: formatVersion, Features: kinds, Window: uint16(window), Toll: uint16(math.Round(toll * unit)),
		ConceptBytes: uint32(len(concepts.phrases)), WeightBytes: uint32(len(weights)),
	}}
}

// SetThresholds is for training, before the model is shared.
func (m *Model) SetThresholds(channel int, unsure, sure float64) {
	stored := func(points float64) int32 { return max(1, int32(math.Ceil(points*unit))) }
	m.header.Thresholds[channel] = thresholds{Unsure: stored(unsure), Sure: stored(sure)}
}

// quantize returns a table of the largest weights.
func quantize(points [][2]float32, hashes []uint64, most int) table {
	type entry struct {
		hash        uint64
		value, size uint16
	}
	var entries []entry
	for i, p := range points {
		e := entry{hash: hashes[i]}
		for c, weight := range p {
			stored := min(max(math.Round(float64(weight)*unit), -math.MaxInt8), math.MaxInt8)
			e.value |= uint16(uint8(int8(stored))) << (8 * c)
			e.size = max(e.size, uint16(math.Abs(stored)))
		}
		if e.size > 0 {
			entries = append(entries, e)
		}
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Or(cmp.Compare(b.size, a.size), cmp.Compare(a.hash, b.hash)) })
	entries = entries[:min(len(entries), most)]
	weights := newTable(2 * len(entries))
	for _, e := range entries {
		weights.put(e.hash, e.value) // the few that find no slot are among the smallest
	}
	return weights
}
