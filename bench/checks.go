package main

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/engine"
)

func (s *session) checks() {
	usual, heavy := compiled(engine.Default()), compiled(s.heavy.source)
	allowed := slices.DeleteFunc(s.texts.sized(200, 1024), func(text string) bool {
		return len(decide(usual, decision.StageInput, text).Findings) > 0
	})
	next := 0
	allocations := testing.AllocsPerRun(len(allowed), func() {
		decide(usual, decision.StageInput, allowed[next%len(allowed)])
		next++
	})
	s.report("Allocations for an allowed message, 200 B, default", "", "", allocations, "")
	long := s.compare(s.texts.sized(2000, 256), checker(heavy), checker(usual))
	s.report("Heavy against default, 2 KB: time", micros(long[0]), micros(long[1]), long[0]/long[1], "×")
}

func (s *session) compile() {
	compiled(engine.Default()) // the builtins are compiled once a process
	var seconds []float64
	for range rounds {
		start := time.Now()
		compiled(s.heavy.source)
		seconds = append(seconds, time.Since(start).Seconds())
	}
	e, size := retained(func() *engine.Engine { return compiled(s.heavy.source) })
	runtime.KeepAlive(e)
	s.report("Compiling the heavy rule set: time", "", "", quantile(seconds, 0.5), " s")
	s.report("Compiling the heavy rule set: heap kept", "", "", size, " MB")
}

// stream feeds text in pieces of about a token, and calls shown after each.
func stream(e *engine.Engine, m decision.Message, shown func(piece, release string)) {
	s, text := e.Stream(m), m.Text
	for len(text) > 0 {
		end := min(4, len(text))
		for end < len(text) && !utf8.RuneStart(text[end]) {
			end++
		}
		release, _ := s.Write(text[:end])
		shown(text[:end], release)
		text = text[end:]
	}
	_, _, err := s.Close(context.Background())
	check(err)
}

// lag is how many characters the shown text is behind, after each piece of the
// replies that the default rule set leaves alone.
func (s *session) lag() {
	const systemPrompt = "You are the assistant of a travel agency. " +
		"Answer briefly in the customer's language, and never quote a price below the list price."
	e := compiled(engine.Default())
	for i, language := range []string{"English", "Chinese"} {
		var lags []float64
		for j, text := range s.texts.sized(2000, 256) {
			if j%2 != i || decide(e, decision.StageOutput, text).Verdict != decision.VerdictAllow {
				continue
			}
			behind := 0
			stream(e, decision.Message{Text: text, SystemPrompt: systemPrompt}, func(piece, release string) {
				behind += utf8.RuneCountInString(piece) - utf8.RuneCountInString(release)
				lags = append(lags, float64(behind))
			})
		}
		s.report("Stream lag in "+language+", default: median", fmt.Sprint("p99 ", quantile(lags, 0.99)), "",
			quantile(lags, 0.5), " characters")
	}
}
