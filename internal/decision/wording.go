package decision

// Wording is a fixed text in English and in Chinese.
type Wording struct {
	En string `json:"en"`
	Zh string `json:"zh"`
}

// In returns the Chinese text or the English one.
func (w Wording) In(chinese bool) string {
	if chinese {
		return w.Zh
	}
	return w.En
}
