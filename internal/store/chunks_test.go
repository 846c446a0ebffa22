package store

import (
	"crypto/sha256"
	"fmt"
	"testing"
)

// Stored revisions open only if files are split as they were then: never change the hash here.
func TestChunkBoundariesArePartOfTheFormat(t *testing.T) {
	file := make([]byte, 40_000)
	for i := range 20_000 {
		file = fmt.Appendf(file, "word %d\n", i*i)
	}
	list := split(file, map[string][]byte{})
	if got := fmt.Sprintf("%x", sha256.Sum256(list))[:16]; got != "1c670e8fa4c507c0" {
		t.Errorf("%d chunks, whose list hashes to %s", len(list)/chunkIDBytes, got)
	}
	if split(file[:16<<10], map[string][]byte{}) != nil || split(file[:16<<10+1], map[string][]byte{}) == nil {
		t.Error("the size from which files are split has changed")
	}
}
