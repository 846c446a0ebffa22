package gateway

import (
	"crypto/sha256"
	"fmt"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/moderatord/moderatord/internal/decision"
)

// Together these bound the memory at about 40 MiB.
const (
	rememberedTurns   = 32 << 10
	longestRemembered = 1 << 10
)

// memory has what became of recent turns, so that history, which comes back
// with every request, costs no further judge call, record or alert. A turn that
// it lacks is decided again.
type memory struct {
	*lru.Cache[memoryKey, outcome]
}

type memoryKey [sha256.Size]byte

// outcome is what a decision does to a turn.
type outcome struct {
	changed, replaced bool
	// text is set if the turn is changed.
	text string
	// tooLong says that nothing is kept but the fact that the turn has a record.
	tooLong bool
}

func newMemory() *memory {
	cache, _ := lru.New[memoryKey, outcome](rememberedTurns) // it refuses only a size below 1
	return &memory{cache}
}

func (m *memory) keep(key memoryKey, d decision.Decision) outcome {
	o := outcome{changed: d.Verdict != decision.VerdictAllow, replaced: d.Replaced}
	if o.changed {
		o.text = d.Text
	}
	switch {
	case len(d.Errors) > 0:
		m.Remove(key) // the next check may run in full
	case len(o.text) > longestRemembered:
		m.Add(key, outcome{tooLong: true})
	default:
		m.Add(key, o)
	}
	return o
}

// memoryKey has the turn before too, since that is what gives a "yes" its meaning.
func (c *checker) memoryKey(m decision.Message) (key memoryKey) {
	before := ""
	if len(m.History) > 0 {
		before = m.History[len(m.History)-1].Text
	}
	hash := sha256.New()
	fields := []string{
		c.Rules().Name(), c.Rules().Revision(), c.keyName, m.UserID, m.ConversationID, string(m.Stage), m.ToolName, before, m.Text,
	}
	for _, field := range append(fields, m.Images...) {
		fmt.Fprintf(hash, "%d:%s", len(field), field)
	}
	hash.Sum(key[:0])
	return key
}
