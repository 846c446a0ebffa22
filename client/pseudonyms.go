package client

import "maps"

// pseudonyms copies a conversation's map, which another check may be adding to.
func (c *Client) pseudonyms(chat Chat) map[string]string {
	c.pseudonymsLock.Lock()
	defer c.pseudonymsLock.Unlock()
	return maps.Clone(chat.Pseudonyms)
}

// learning runs a check that can give out pseudonyms, and adds them to the conversation's.
// If another check has meanwhile given one of them to another value, this one runs again.
func (c *Client) learning(chat Chat, check func() (Decision, error)) (Decision, error) {
	for {
		d, err := check()
		if err != nil || chat.Pseudonyms == nil || d.Blocked() || c.learn(chat.Pseudonyms, d.Pseudonyms) {
			return d, err
		}
	}
}

func (c *Client) learn(known, given map[string]string) (agrees bool) {
	c.pseudonymsLock.Lock()
	defer c.pseudonymsLock.Unlock()
	for placeholder, value := range given {
		if other, taken := known[placeholder]; taken && other != value {
			return false
		}
	}
	maps.Copy(known, given)
	return true
}
