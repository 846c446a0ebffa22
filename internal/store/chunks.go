package store

// Content-defined chunking with a gear hash: a chunk ends where the hash of the
// last 64 bytes has a certain form, so an edit moves no boundary far from it.
//
// Readers find chunks by splitting the base files again. That makes every
// constant here part of the stored format.

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"slices"
)

const (
	minChunk = 1 << 10
	maxChunk = 16 << 10
	// boundaryBits gives chunks of about 5 KiB.
	boundaryBits = 12
	chunkIDBytes = 16
)

var gear = func() (table [256]uint64) {
	for i := range table {
		sum := sha256.Sum256([]byte{byte(i)})
		table[i] = binary.BigEndian.Uint64(sum[:])
	}
	return table
}()

// split adds a file's chunks to chunks, by blob key, and returns the list of
// their ids. A file that would fit in one chunk is not split, and has no list.
func split(file []byte, chunks map[string][]byte) (list []byte) {
	if len(file) <= maxChunk {
		return nil
	}
	for len(file) > 0 {
		size := firstChunkSize(file)
		sum := sha256.Sum256(file[:size])
		chunks[chunkKey(sum[:chunkIDBytes])] = file[:size]
		list, file = append(list, sum[:chunkIDBytes]...), file[size:]
	}
	return list
}

func firstChunkSize(file []byte) int {
	limit := min(len(file), maxChunk)
	var hash uint64
	for i, b := range file[:limit] {
		hash = hash<<1 + gear[b]
		if i >= minChunk && hash>>(64-boundaryBits) == 0 {
			return i + 1
		}
	}
	return limit
}

func chunkKey(id []byte) string { return chunkPrefix + hex.EncodeToString(id) }

func chunkKeys(list []byte) (keys []string) {
	for id := range slices.Chunk(list, chunkIDBytes) {
		keys = append(keys, chunkKey(id))
	}
	return keys
}
