package minhash

import "github.com/moderatord/moderatord/internal/text/match"

// Work is counted in visits of one cluster for one shingle, about 3 ns each.
const (
	// visitsPerByte is the cost of scoring a byte of a run.
	visitsPerByte = 12
	// visitsPerStep take as long as one step of a budget.
	visitsPerStep = 4
)

// A meter charges work to a budget. Only a text made to repeat what thousands of
// known texts share can use one up.
type meter struct {
	budget *match.Budget
	owed   int
}

// pay reports whether the work may be done.
func (m *meter) pay(visits int) bool {
	m.owed += visits
	m.budget.Spend(m.owed / visitsPerStep)
	m.owed %= visitsPerStep
	return !m.budget.Exhausted()
}
