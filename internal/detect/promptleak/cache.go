package promptleak

import (
	"runtime"
	"sync"
	"weak"
)

// A sharedPrompt builds its index once, however many checks wait for it.
type sharedPrompt struct {
	index func() *prompt
	bytes int
}

// keptBytes bounds the prompts whose indexes outlive the checks that use them.
// An index takes about 25 times the size of its prompt.
const keptBytes = 512 << 10

// A promptCache gives all checks and streams with the same prompt one index.
type promptCache struct {
	mu    sync.Mutex
	known map[string]weak.Pointer[sharedPrompt]
	// kept holds the newest, oldest first. The others last while something uses them.
	kept     []*sharedPrompt
	keptSize int
}

var prompts = promptCache{known: map[string]weak.Pointer[sharedPrompt]{}}

func (c *promptCache) get(text string) *sharedPrompt {
	c.mu.Lock()
	defer c.mu.Unlock()
	if shared := c.known[text].Value(); shared != nil {
		return shared
	}
	const overhead = 128
	shared := &sharedPrompt{index: sync.OnceValue(func() *prompt { return newPrompt(text) }), bytes: len(text) + overhead}
	c.known[text] = weak.Make(shared)
	runtime.AddCleanup(shared, c.forget, text)
	c.kept, c.keptSize = append(c.kept, shared), c.keptSize+shared.bytes
	for c.keptSize > keptBytes && len(c.kept) > 1 {
		c.keptSize -= c.kept[0].bytes
		c.kept[0], c.kept = nil, c.kept[1:]
	}
	return shared
}

func (c *promptCache) forget(text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.known[text].Value() == nil {
		delete(c.known, text)
	}
}
