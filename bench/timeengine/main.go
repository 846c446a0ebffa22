// Command timeengine prints the processor microseconds that the default rule set
// takes for one text of each workload. The workloads come as JSON on standard input.
//
// It is built twice, here and in a copy of the first release, so it uses only
// what both have.
package main

import (
	"context"
	"encoding/json"
	"log"
	"os"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/engine"
)

type workload struct {
	Stage decision.Stage
	Texts []string
	Span  time.Duration
}

func main() {
	var workloads []workload
	check(json.NewDecoder(os.Stdin).Decode(&workloads))
	e, err := engine.Compile("", engine.Default(), engine.Options{})
	check(err)
	var micros []float64
	for _, w := range workloads {
		// Tables are built on first use, and what that leaves behind is no check's to collect.
		w.run(e)
		debug.FreeOSMemory()
		w.run(e)
		count, start := 0, cpuTime()
		for ; cpuTime()-start < w.Span; count += len(w.Texts) {
			w.run(e)
		}
		micros = append(micros, float64(cpuTime()-start)/float64(count)/1e3)
	}
	check(json.NewEncoder(os.Stdout).Encode(micros))
}

func (w workload) run(e *engine.Engine) {
	for _, text := range w.Texts {
		_, err := e.Check(context.Background(), decision.Message{Stage: w.Stage, Text: text})
		check(err)
	}
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
