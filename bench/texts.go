package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/engine"
	"github.com/moderatord/moderatord/internal/offline/corpus"
	"github.com/moderatord/moderatord/internal/text/fold"
)

// texts makes messages of a given size from the corpus.
type texts struct {
	// languages holds the English messages, then the Chinese ones.
	languages [2][]string
}

func readTexts(paths []string) *texts {
	t := &texts{}
	for _, path := range paths {
		file := must(os.Open(path))
		for row, err := range corpus.Read(file, path, corpus.Options{}) {
			check(err)
			if fold.MostlyChinese(row.Text) {
				t.languages[1] = append(t.languages[1], row.Text)
			} else {
				t.languages[0] = append(t.languages[0], row.Text)
			}
		}
		check(file.Close())
	}
	if len(t.languages[0]) == 0 || len(t.languages[1]) == 0 {
		check(errors.New("name files that hold ordinary messages in both English and Chinese"))
	}
	return t
}

// technical returns a line of the code and numbers that chat is full of.
func technical(rng *rand.Rand) string {
	n := rng.IntN
	switch n(4) {
	case 0:
		return fmt.Sprintf("order #%d, 2026-%02d-%02d %02d:%02d, total %d.%02d", 1e8+n(9e8), 1+n(12), 1+n(28), n(24), n(60), n(900), n(100))
	case 1:
		return fmt.Sprintf("for (let i = 0; i < %d; i++) { sum += rows[i].price * %d; }", n(100), n(10))
	case 2:
		return fmt.Sprintf(`{"id": "%08x", "status": %d, "url": "https://example.com/items/%d"}`, rng.Uint32(), 200+n(300), n(9999))
	}
	return fmt.Sprintf("v%d.%d.%d: %d x %d = ?", n(9), n(20), n(20), n(999), n(99))
}

// sized returns count texts of size bytes, English and Chinese in turn. One
// line in six is technical.
func (t *texts) sized(size, count int) []string {
	rng := rand.New(rand.NewPCG(uint64(size), 1))
	all := make([]string, count)
	for i := range all {
		var text strings.Builder
		for messages := t.languages[i%2]; text.Len() < size; text.WriteByte('\n') {
			if rng.IntN(6) == 0 {
				text.WriteString(technical(rng))
			} else {
				text.WriteString(messages[rng.IntN(len(messages))])
			}
		}
		all[i] = cut(text.String(), size)
	}
	return all
}

// sourceFiles returns size bytes of Go's own source, as the texts of files.
func sourceFiles(size int) (files []string) {
	root := filepath.Join(strings.TrimSpace(string(must(exec.Command("go", "env", "GOROOT").Output()))), "src")
	const largest = 256 << 10 // larger ones are generated tables
	check(filepath.WalkDir(root+"/", func(path string, _ fs.DirEntry, err error) error {
		if err == nil && size <= 0 {
			return fs.SkipAll
		}
		if err == nil && filepath.Ext(path) == ".go" {
			if content := must(os.ReadFile(path)); len(content) <= largest && utf8.Valid(content) {
				files, size = append(files, string(content)), size-len(content)
			}
		}
		return err
	}))
	return files
}

// code returns count pieces of source code, of size bytes each.
func code(size, count int) (pieces []string) {
	all := strings.Join(sourceFiles(10e6), "")
	for i := range count {
		pieces = append(pieces, cut(all[i*len(all)/count:], size))
	}
	return pieces
}

// results returns count JSON documents of about size bytes, as a search tool might.
func (t *texts) results(size, count int) (documents []string) {
	const snippetBytes, itemBytes = 200, 280
	for snippets := range slices.Chunk(t.sized(snippetBytes, count*(size/itemBytes)), size/itemBytes) {
		var items []map[string]any
		for i, snippet := range snippets {
			items = append(items, map[string]any{"rank": i, "url": fmt.Sprint("https://example.com/page/", i), "snippet": snippet})
		}
		documents = append(documents, string(must(json.Marshal(map[string]any{"results": items}))))
	}
	return documents
}

func cut(text string, size int) string { return strings.ToValidUTF8(text[:size], "") }

func checker(e *engine.Engine) func(string) {
	return func(text string) { decide(e, decision.StageInput, text) }
}
