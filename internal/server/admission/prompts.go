package admission

// indexCopies is about how many times its size a system prompt's index takes.
// All calls with the same prompt share one, so it is counted once.
const indexCopies = 24

// ReservePrompt implements decision.Capacity. The index of a short prompt is part of CallBytes.
func (c *Call) ReservePrompt(prompt string) error {
	if indexCopies*len(prompt) <= SmallBytes {
		return nil
	}
	ceiling := largeCeiling[c.class]
	if len(prompt) <= SmallBytes {
		ceiling = smallCeiling[c.class]
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.released {
		return nil
	}
	if err := c.budget.acquirePrompt(prompt, ceiling); err != nil {
		return err
	}
	c.prompts = append(c.prompts, prompt)
	return nil
}

func (b *Budget) acquirePrompt(prompt string, sixteenths int64) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	holders := b.prompts[prompt]
	if holders == 0 {
		if err := b.acquire(indexCopies*int64(len(prompt)), sixteenths); err != nil {
			return err
		}
	}
	b.prompts[prompt] = holders + 1
	return nil
}

func (b *Budget) releasePrompt(prompt string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if holders := b.prompts[prompt]; holders > 1 {
		b.prompts[prompt] = holders - 1
		return
	}
	delete(b.prompts, prompt)
	b.used.Add(-indexCopies * int64(len(prompt)))
}
