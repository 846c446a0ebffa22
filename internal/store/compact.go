package store

// Both jobs here plan from plain reads, and apply the plan in one Rewrite. If a
// commit or another rewrite came between, the store refuses it and they plan again.

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"maps"
	"slices"
)

// compactBatch is how many changes' files are in memory at once.
const compactBatch = 4

// Compact replaces the large files that a rule set's head no longer uses by
// chunks. If ctx ends first, the next call goes on from there.
func Compact(ctx context.Context, s RuleSets, name string) error {
	if needed, err := s.NeedsWholeFiles(ctx); needed || err != nil {
		return err
	}
	for ctx.Err() == nil {
		p, err := newPlan(ctx, s, name)
		if err != nil || p.head.Deleted() {
			return err
		}
		if err := p.compact(ctx); err != nil {
			return err
		}
		err = p.apply(ctx)
		if err == nil && p.index.Compacted == p.head.Sequence {
			return nil
		}
		if err != nil && !errors.Is(err, ErrConflict) {
			return err
		}
	}
	return ctx.Err()
}

// Prune removes all but the newest keep changes of a rule set, at least one,
// with the blobs that only they need. It returns how many changes it removed.
func Prune(ctx context.Context, s RuleSets, name string, keep int) (int, error) {
	for ctx.Err() == nil {
		p, err := newPlan(ctx, s, name)
		if err != nil {
			return 0, err
		}
		removed, err := p.prune(ctx, max(keep, 1))
		if err != nil {
			return 0, err
		}
		if err := p.apply(ctx); !errors.Is(err, ErrConflict) {
			return removed, err
		}
	}
	return 0, ctx.Err()
}

// plan is a Rewrite in the making.
type plan struct {
	Rewrite
	store RuleSets
	head  Change
	index index
}

func newPlan(ctx context.Context, s RuleSets, name string) (*plan, error) {
	head, err := s.Head(ctx, name)
	if err != nil || head.Token == "" {
		return nil, cmp.Or(err, ErrNotFound)
	}
	blobs, err := s.Blobs(ctx, name, []string{IndexKey})
	if err != nil {
		return nil, err
	}
	idx, err := decodeBlob[index](blobs[IndexKey])
	return &plan{Rewrite{Name: name, Token: head.Token, Index: blobs[IndexKey], Put: map[string][]byte{}}, s, head, idx}, err
}

func (p *plan) apply(ctx context.Context) (err error) {
	p.index.Nonce = rand.Text()
	p.Put[IndexKey], err = json.Marshal(p.index)
	if err != nil {
		return err
	}
	return p.store.Rewrite(ctx, p.Rewrite)
}

// compact makes the head's files the bases, and splits the former bases and
// the files of the next few changes.
func (p *plan) compact(ctx context.Context) error {
	done := p.index.Compacted
	p.index.Compacted = min(done+compactBatch, p.head.Sequence)
	batch, err := p.store.History(ctx, p.Name, p.index.Compacted+1, int(p.index.Compacted-done))
	if err != nil {
		return err
	}
	superseded, err := p.filesOf(ctx, batch)
	if err != nil {
		return err
	}
	superseded = append(superseded, p.index.Bases...)
	p.index.Bases, err = p.filesOf(ctx, []Change{p.head})
	if err != nil {
		return err
	}
	superseded = slices.DeleteFunc(superseded, func(hash string) bool { return slices.Contains(p.index.Bases, hash) })
	superseded = slices.Compact(slices.Sorted(slices.Values(superseded)))
	files, err := p.store.Blobs(ctx, p.Name, prefixed(filePrefix, slices.Concat(superseded, p.index.Bases)))
	if err != nil {
		return err
	}
	for _, hash := range superseded {
		if list := split(files[filePrefix+hash], p.Put); list != nil {
			p.Put[chunkListPrefix+hash], p.Delete = list, append(p.Delete, filePrefix+hash)
		}
	}
	inBases := map[string][]byte{}
	for _, hash := range p.index.Bases {
		split(files[filePrefix+hash], inBases)
	}
	for key := range inBases {
		delete(p.Put, key)
		p.Delete = append(p.Delete, key)
	}
	return nil
}

// prune marks the blobs that the kept changes need, and deletes the rest.
func (p *plan) prune(ctx context.Context, keep int) (removed int, err error) {
	history, err := p.store.History(ctx, p.Name, 0, int(p.head.Sequence))
	if err != nil || len(history) <= keep {
		return 0, err
	}
	kept := history[:keep]
	p.Oldest = kept[keep-1].Sequence
	keys, err := p.store.BlobKeys(ctx, p.Name)
	if err != nil {
		return 0, err
	}
	unmarked := map[string]bool{}
	for _, key := range keys {
		unmarked[key] = true
	}
	hashes, err := p.filesOf(ctx, kept)
	if err != nil {
		return 0, err
	}
	chunked := slices.DeleteFunc(slices.Clone(hashes), func(hash string) bool { return unmarked[filePrefix+hash] })
	lists, err := p.store.Blobs(ctx, p.Name, prefixed(chunkListPrefix, chunked))
	if err != nil {
		return 0, err
	}
	if len(lists) > 0 {
		hashes = append(hashes, p.index.Bases...)
	}
	mark := func(keys ...string) {
		for _, key := range keys {
			delete(unmarked, key)
		}
	}
	mark(IndexKey)
	mark(manifestKeys(kept)...)
	mark(prefixed(filePrefix, hashes)...)
	for key, list := range lists {
		mark(append(chunkKeys(list), key)...)
	}
	p.Delete = slices.Collect(maps.Keys(unmarked))
	return len(history) - keep, nil
}

// filesOf returns the hashes of the files that some changes put in force.
func (p *plan) filesOf(ctx context.Context, changes []Change) (hashes []string, err error) {
	manifests, err := p.store.Blobs(ctx, p.Name, manifestKeys(changes))
	if err != nil {
		return nil, err
	}
	for _, encoded := range manifests {
		parts, err := decodeBlob[manifest](encoded)
		if err != nil {
			return nil, err
		}
		hashes = append(hashes, parts.hashes()...)
	}
	return hashes, nil
}

func manifestKeys(changes []Change) (keys []string) {
	for _, change := range changes {
		keys = append(keys, revisionPrefix+change.Revision)
	}
	return keys
}
