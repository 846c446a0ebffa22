// Command bench measures moderatord beside its baselines in one run, and prints
// the ratios that docs/performance.md reports.
//
// Its arguments are files of ordinary chat messages, in any format that
// moderatord scan reads.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/pprof"
	"text/tabwriter"
	"time"
)

// A session is one run's settings and inputs.
type session struct {
	// span is the length of one timed round.
	span  time.Duration
	texts *texts
	heavy *heavy
	table *tabwriter.Writer
}

func main() {
	log.SetFlags(0)
	s := &session{table: tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)}
	flag.DurationVar(&s.span, "span", 200*time.Millisecond, "the length of one timed round")
	only := flag.String("only", "", "a regex for the groups to run")
	echo := flag.Bool("echo", false, "be the echo server")
	echoStore := flag.String("echo-store", "", "a Redis URL, to which the echo server writes once for each call")
	profile := flag.String("cpuprofile", "", "a file for this process's CPU profile")
	flag.Parse()
	if *echo {
		serveEcho(*echoStore)
		return
	}
	s.texts = readTexts(flag.Args())
	s.heavy = newHeavy(s.texts)
	if *profile != "" {
		check(pprof.StartCPUProfile(must(os.Create(*profile))))
		defer pprof.StopCPUProfile()
	}

	fmt.Printf("%s, %s/%s, %d cores\n\n", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	fmt.Fprintln(s.table, "MEASURE\tOURS\tBASELINE\tRESULT\t")
	for _, group := range []struct {
		name string
		run  func()
	}{
		{"release", s.release}, {"checks", s.checks}, {"rpc", s.rpc}, {"gateway", s.gateway},
		{"keywords", s.keywords}, {"regexes", s.regexes}, {"gitleaks", s.gitleaks}, {"presidio", s.presidio},
		{"hostile", s.hostile}, {"growth", s.growth}, {"compile", s.compile}, {"start", s.start}, {"lag", s.lag},
	} {
		if regexp.MustCompile(*only).MatchString(group.name) {
			log.Print("measuring ", group.name)
			group.run()
		}
	}
	check(s.table.Flush())
}

func (s *session) report(measure, ours, baseline string, result float64, unit string) {
	fmt.Fprintf(s.table, "%s\t%s\t%s\t%.4g%s\t\n", measure, ours, baseline, result, unit)
}

// program returns the path of something that make bench has built.
func program(name string) string { return filepath.Join("../bin", name) }

func check(err error) {
	if err != nil {
		stopProcesses()
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
