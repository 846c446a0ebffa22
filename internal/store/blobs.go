package store

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"

	"github.com/moderatord/moderatord/internal/ruleset"
)

const (
	filePrefix     = "file:"
	revisionPrefix = "revision:"
)

type manifest struct {
	Text  string            `json:"text"`
	Files map[string]string `json:"files,omitempty"`
}

// Pack returns the blobs that a store keeps for a change, by key.
func Pack(change Change, src ruleset.Source) (map[string][]byte, error) {
	blobs := map[string][]byte{}
	if change.Deleted() {
		return blobs, nil
	}
	add := func(content []byte) string {
		sum := sha256.Sum256(content)
		hash := hex.EncodeToString(sum[:])
		blobs[filePrefix+hash] = content
		return hash
	}
	parts := manifest{Text: add([]byte(src.Text)), Files: map[string]string{}}
	for name, content := range src.Files {
		parts.Files[name] = add(content)
	}
	encoded, err := json.Marshal(parts)
	blobs[revisionPrefix+change.Revision] = encoded
	return blobs, err
}

// Unpack reassembles a revision. get returns ErrNotFound for a missing blob.
func Unpack(revision string, get func(key string) ([]byte, error)) (ruleset.Source, error) {
	encoded, err := get(revisionPrefix + revision)
	if err != nil {
		return ruleset.Source{}, err
	}
	var parts manifest
	if err := json.Unmarshal(encoded, &parts); err != nil {
		return ruleset.Source{}, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	text, err := get(filePrefix + parts.Text)
	if err != nil {
		return ruleset.Source{}, err
	}
	src := ruleset.Source{Text: string(text)}
	if len(parts.Files) > 0 {
		src.Files = make(map[string][]byte, len(parts.Files))
	}
	for name, hash := range parts.Files {
		src.Files[name], err = get(filePrefix + hash)
		if err != nil {
			return ruleset.Source{}, err
		}
	}
	if found := src.Revision(); found != revision {
		return ruleset.Source{}, fmt.Errorf("%w: its content hashes to %s", ErrDamaged, found)
	}
	return src, nil
}
