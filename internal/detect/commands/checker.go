package commands

import (
	"strings"

	"github.com/moderatord/moderatord/internal/detect"
)

// Text that cannot be known in advance is written as one private-use character
// that says where it comes from. It thus survives quoting, pipes and eval.
const (
	unknown     = "\uE000"
	downloaded  = "\uE001"
	encoded     = "\uE002"
	fromSocket  = "\uE003"
	shellPrompt = "\uE004"
)

// untrusted has the markers that must not be run.
var untrusted = []struct {
	text  string
	label *detect.Label
}{{downloaded, downloadRun}, {encoded, encodedRun}, {fromSocket, reverseShell}}

const (
	// maxDepth counts statements, wrappers and scripts inside one another.
	maxDepth = 100
	// Work is counted in bytes read or made, plus stepWork for each level entered.
	stepWork = 16
	baseWork = 1 << 18
	// A script's first bytes get enough for loops and function calls. One that is
	// longer is mostly data, which is read only a few times.
	logicBytes       = 1 << 16
	workPerLogicByte = 32
	workPerByte      = 8
)

// budget is shared by all the arguments of a call.
type budget struct {
	work, depth int
	exceptions  Exceptions
}

func newBudget(size int) *budget {
	return &budget{work: baseWork + workPerLogicByte*min(size, logicBytes) + workPerByte*size}
}

func (b *budget) exhausted() bool { return b.work < 0 }

type span struct{ start, end int }

// checker follows one script.
type checker struct {
	*budget
	hits     []detect.Hit
	reported map[detect.Hit]bool
	// at is the span in the outermost script that hits are reported at.
	at span
	// source is the script being read, and nested says that it is an inner one.
	source string
	nested bool

	dir       string
	variables map[string][]string
	// undo restores the variables when a subshell ends.
	undo       []binding
	parameters []string
	files      map[string]string
	functions  map[string]*function
	flow       flow
	socketOpen bool
}

type binding struct {
	name   string
	values []string
}

func newChecker(work *budget, size int) *checker {
	return &checker{budget: work, at: span{0, size}, dir: unknownDir}
}

func (c *checker) report(label *detect.Label) {
	hit := detect.Hit{Start: c.at.start, End: c.at.end, Label: label, Score: 1}
	if !c.reported[hit] {
		put(&c.reported, hit, true)
		c.hits = append(c.hits, hit)
	}
}

func (c *checker) reportIf(found bool, label *detect.Label) {
	if found {
		c.report(label)
	}
}

// spend reports whether the work may be done. The first refusal is a hit.
func (c *checker) spend(work int) bool {
	if c.exhausted() {
		return false
	}
	c.work -= work
	c.reportIf(c.exhausted(), tooComplex)
	return !c.exhausted()
}

func (c *checker) giveUp() { c.spend(c.work + 1) }

// enter goes one level deeper. If it succeeds, the caller must leave.
func (c *checker) enter() bool {
	if c.depth >= maxDepth {
		c.giveUp()
	}
	if !c.spend(stepWork) {
		return false
	}
	c.depth++
	return true
}

func (c *checker) leave() { c.depth-- }

func (c *checker) set(name string, values ...string) {
	c.undo = append(c.undo, binding{name, c.variables[name]})
	put(&c.variables, name, values)
}

// subshell runs f and then takes back its changes to variables and the directory.
func (c *checker) subshell(f func() string) string {
	dir, parameters, mark := c.dir, c.parameters, len(c.undo)
	output := f()
	for i := len(c.undo) - 1; i >= mark; i-- {
		c.variables[c.undo[i].name] = c.undo[i].values
	}
	c.dir, c.parameters, c.undo = dir, parameters, c.undo[:mark]
	return output
}

// runsUntrusted reports code that starts with a marker that must not be run.
func (c *checker) runsUntrusted(code string) bool {
	for _, source := range untrusted {
		if strings.HasPrefix(code, source.text) {
			c.report(source.label)
			return true
		}
	}
	return false
}

// filtered is what an unknown program prints: as untrusted as what it read.
func filtered(input string) string {
	for _, source := range untrusted {
		if strings.Contains(input, source.text) {
			return source.text
		}
	}
	return unknown
}

// put makes a map on its first use, since most commands need none.
func put[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}
