package main

// The comparisons that run other programs.

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"time"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/ruleset"
)

// ask gives a program its input as JSON, and decodes the JSON that it prints.
func ask[Answer any](input any, command ...string) (answer Answer) {
	process := exec.Command(command[0], command[1:]...)
	process.Stdin, process.Stderr = bytes.NewReader(must(json.Marshal(input))), os.Stderr
	check(json.Unmarshal(must(process.Output()), &answer))
	return answer
}

// release runs one timing program, built from this tree and from the first release.
func (s *session) release() {
	workloads := []struct {
		name  string
		Stage decision.Stage
		Texts []string
		Span  time.Duration
	}{
		{"2 KB of input", decision.StageInput, s.texts.sized(2000, 256), s.span},
		{"200 B of input", decision.StageInput, s.texts.sized(200, 1024), s.span / 2},
		{"2 KB of output", decision.StageOutput, s.texts.sized(2000, 256), s.span / 2},
		{"2 KB of source code from a tool", decision.StageToolResult, code(2000, 128), s.span / 2},
		{"2 KB of JSON from a tool", decision.StageToolResult, s.texts.results(2000, 128), s.span / 2},
	}
	times := medians(func() []float64 {
		return append(ask[[]float64](workloads, program("timeengine")), ask[[]float64](workloads, program("timeengine-release"))...)
	})
	for i, w := range workloads {
		ours, theirs := times[i], times[len(workloads)+i]
		s.report("The engine on "+w.name+", default: speed against cbf5cca", micros(ours), micros(theirs), theirs/ours, "×")
	}
}

// gateway runs a benchmark of that package, which needs its insides to leave HTTP out.
func (s *session) gateway() {
	output := must(exec.Command("go", "test", "-C", "..", "./internal/gateway", "-vet=off", "-run=^$",
		"-bench=LongConversation", "-benchtime="+(rounds*s.span).String()).Output())
	metric := func(unit string) float64 {
		return must(strconv.ParseFloat(string(regexp.MustCompile(`(\S+) ` + unit).FindSubmatch(output)[1]), 64))
	}
	ours, theirs := metric("gateway-µs"), metric("json-µs")
	s.report("Turn 200 of 500 KB through the gateway: time against decoding and encoding it", micros(ours), micros(theirs), ours/theirs, "×")
}

// gitleaks compares whole processes, with their start and their reading of files.
func (s *session) gitleaks() {
	folder, remove := scratchFolder()
	defer remove()
	write := func(name string, content []byte) string {
		path := filepath.Join(folder, name)
		check(os.MkdirAll(filepath.Dir(path), 0o700))
		check(os.WriteFile(path, content, 0o600))
		return path
	}
	var rows bytes.Buffer
	for i, file := range sourceFiles(10e6) {
		write(fmt.Sprintf("source/%d.go", i), []byte(file))
		check(json.NewEncoder(&rows).Encode(map[string]string{"text": file}))
	}
	seconds := func(command ...string) float64 {
		process := exec.Command(command[0], command[1:]...)
		check(process.Run())
		return (process.ProcessState.UserTime() + process.ProcessState.SystemTime()).Seconds()
	}
	rules, source := write("rules.yaml", []byte("rules: [{builtin: secrets, action: flag}]")), write("source.jsonl", rows.Bytes())
	times := medians(func() []float64 {
		return []float64{
			seconds(program("moderatord"), "scan", "--rules", rules, "--stage", "tool_result", source),
			seconds(program("gitleaks"), "dir", "--exit-code=0", filepath.Join(folder, "source")),
		}
	})
	s.report("Secrets in 10 MB of source code: speed against gitleaks",
		fmt.Sprintf("%.2f s", times[0]), fmt.Sprintf("%.2f s", times[1]), times[1]/times[0], "×")
}

func (s *session) presidio() {
	texts := s.texts.sized(2000, 32)
	e := compiled(ruleset.Source{Text: "rules: [{builtin: secrets}, {builtin: pii}]"})
	ours := s.compare(texts, checker(e))[0]
	theirs := ask[float64](texts, program("presidio/bin/python"), "time_presidio.py")
	s.report("Secrets and personal data in 2 KB: speed against Presidio", micros(ours), micros(theirs), theirs/ours, "×")
}
