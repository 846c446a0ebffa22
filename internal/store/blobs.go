package store

// Each rule set has a history of Changes, as JSON, ordered by sequence; the
// last is its head. It also has a table of blobs:
//
//	revision:<revision>  JSON: {"text": <sha256>, "files": {<name>: <sha256>}}
//	file:<sha256>        a whole file: the rule set's text, or a file that it names
//	chunks:<sha256>      in place of a large file that the head no longer uses,
//	                     the 16-byte ids of its chunks, in order
//	chunk:<id in hex>    a chunk that none of the index's base files holds
//	index                JSON: see type index
//
// So revisions share their unchanged files, and an edit of a large file adds
// only a list of ids and the chunks that it replaced. Any revision is read in
// three round trips, however long the history is.
//
// A commit writes only the first two kinds, which are all that the first
// release knows. Compact makes the others.

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/moderatord/moderatord/internal/ruleset"
)

// IndexKey is the key of the blob that every Rewrite replaces.
const IndexKey = "index"

const (
	revisionPrefix  = "revision:"
	filePrefix      = "file:"
	chunkListPrefix = "chunks:"
	chunkPrefix     = "chunk:"
)

type manifest struct {
	Text  string            `json:"text"`
	Files map[string]string `json:"files,omitempty"`
}

func (m manifest) hashes() []string { return append(slices.Collect(maps.Values(m.Files)), m.Text) }

type index struct {
	// Bases are the hashes of the head's files at the last compaction.
	Bases []string `json:"bases"`
	// Compacted is the sequence up to which the history has been compacted.
	Compacted int64 `json:"compacted"`
	// Nonce tells readers and other writers that there was a rewrite.
	Nonce string `json:"nonce"`
}

// decodeBlob gives the zero value for a blob that is missing.
func decodeBlob[T any](blob []byte) (value T, err error) {
	if blob == nil {
		return value, nil
	}
	if err := json.Unmarshal(blob, &value); err != nil {
		return value, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return value, nil
}

func prefixed(prefix string, names []string) []string {
	keys := make([]string, len(names))
	for i, name := range names {
		keys[i] = prefix + name
	}
	return keys
}

// Pack returns what a store keeps for a change: its entry in the history, and its blobs by key.
func Pack(change Change, src ruleset.Source) (entry []byte, blobs map[string][]byte, err error) {
	entry, err = json.Marshal(change)
	if err != nil || change.Deleted() {
		return entry, nil, err
	}
	blobs = map[string][]byte{}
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
	blobs[revisionPrefix+change.Revision], err = json.Marshal(parts)
	return entry, blobs, err
}

// ReadSource returns a revision from a rule set's history.
func ReadSource(ctx context.Context, s RuleSets, name, revision string) (ruleset.Source, error) {
	key := revisionPrefix + revision
	var previous []byte
	for first := true; ; first = false {
		blobs, err := s.Blobs(ctx, name, []string{key, IndexKey})
		if err != nil {
			return ruleset.Source{}, err
		}
		if blobs[key] == nil || !first && bytes.Equal(blobs[IndexKey], previous) {
			return ruleset.Source{}, ErrNotFound
		}
		src, err := readSource(ctx, s, name, blobs[key], blobs[IndexKey])
		if err == nil && src.Revision() != revision {
			return ruleset.Source{}, fmt.Errorf("%w: its content hashes to %s", ErrDamaged, src.Revision())
		}
		if !errors.Is(err, ErrNotFound) {
			return src, err
		}
		// A rewrite may have moved the missing blob, and then the index has changed.
		previous = blobs[IndexKey]
	}
}

func readSource(ctx context.Context, s RuleSets, name string, encodedManifest, encodedIndex []byte) (ruleset.Source, error) {
	parts, err := decodeBlob[manifest](encodedManifest)
	if err != nil {
		return ruleset.Source{}, err
	}
	files, err := readFiles(ctx, s, name, parts.hashes(), encodedIndex)
	if err != nil {
		return ruleset.Source{}, err
	}
	src := ruleset.Source{Text: string(files[parts.Text])}
	if len(parts.Files) > 0 {
		src.Files = make(map[string][]byte, len(parts.Files))
	}
	for file, hash := range parts.Files {
		src.Files[file] = files[hash]
	}
	return src, nil
}

// readFiles returns each file by its hash, whether it is stored whole or in chunks.
func readFiles(ctx context.Context, s RuleSets, name string, hashes []string, encodedIndex []byte) (map[string][]byte, error) {
	blobs, err := s.Blobs(ctx, name, slices.Concat(prefixed(filePrefix, hashes), prefixed(chunkListPrefix, hashes)))
	if err != nil {
		return nil, err
	}
	files, lists := map[string][]byte{}, map[string][]string{}
	for _, hash := range hashes {
		content, whole := blobs[filePrefix+hash]
		switch list := blobs[chunkListPrefix+hash]; {
		case whole:
			files[hash] = content
		case list != nil:
			lists[hash] = chunkKeys(list)
		default:
			return nil, ErrNotFound
		}
	}
	if len(lists) == 0 {
		return files, nil
	}
	idx, err := decodeBlob[index](encodedIndex)
	if err != nil {
		return nil, err
	}
	bases := prefixed(filePrefix, idx.Bases)
	chunks, err := s.Blobs(ctx, name, append(slices.Concat(slices.Collect(maps.Values(lists))...), bases...))
	if err != nil {
		return nil, err
	}
	for _, base := range bases {
		split(chunks[base], chunks)
	}
	for hash, keys := range lists {
		for _, key := range keys {
			if chunks[key] == nil {
				return nil, ErrNotFound
			}
			files[hash] = append(files[hash], chunks[key]...)
		}
	}
	return files, nil
}
