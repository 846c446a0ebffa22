package importer

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/sjson"

	"github.com/moderatord/moderatord/e2e/test"
	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/engine"
	"github.com/moderatord/moderatord/internal/llm"
	"github.com/moderatord/moderatord/internal/llm/llmtest"
)

const (
	input  = decision.StageInput
	output = decision.StageOutput

	allow   = decision.VerdictAllow
	block   = decision.VerdictBlock
	rewrite = decision.VerdictRewrite
)

// sample returns a file of testdata, changed by pairs of a JSON path and a value.
func sample(t testing.TB, name string, changes ...any) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	for i := 0; err == nil && i < len(changes); i += 2 {
		data, err = sjson.SetBytes(data, changes[i].(string), changes[i+1])
	}
	test.NoError(t, err)
	return string(data)
}

// imported is a rule set in force, with a scripted server for all its models.
type imported struct {
	Result
	*engine.Engine
	t      *testing.T
	server *llmtest.Server
}

func load(t *testing.T, format, file string, script ...llmtest.Step) imported {
	t.Helper()
	result, err := Import(format, []byte(file), Options{})
	test.NoError(t, err)
	set := imported{Result: result, t: t}
	endpoints := map[string]llm.Endpoint{}
	for _, name := range result.Models {
		set.server = llmtest.New(t, script...)
		endpoints[name] = set.server.Endpoint()
	}
	set.Engine, err = engine.Compile("", result.Source, engine.Options{Models: llm.NewRegistry(endpoints)})
	if err != nil {
		t.Fatalf("%v in:\n%.2000s", err, result.Source.Text)
	}
	return set
}

// decides checks a verdict and, unless want is empty, the text to use next.
func (set imported) decides(stage decision.Stage, text string, verdict decision.Verdict, want string) {
	set.t.Helper()
	d, err := set.Check(set.t.Context(), decision.Message{Stage: stage, Text: text})
	if err != nil || d.Verdict != verdict || want != "" && d.Text != want {
		set.t.Errorf("%s %q: got %v %q, %v; want %v %q", stage, text, d.Verdict, d.Text, err, verdict, want)
	}
}

// notes checks that one note holds all the parts.
func (set imported) notes(parts ...string) {
	set.t.Helper()
	for _, note := range set.Result.Notes {
		if holdsAll(note, parts...) {
			return
		}
	}
	set.t.Errorf("no note has %q:\n%s", parts, strings.Join(set.Result.Notes, "\n"))
}

func holdsAll(text string, parts ...string) bool {
	for _, part := range parts {
		if !strings.Contains(text, part) {
			return false
		}
	}
	return true
}
