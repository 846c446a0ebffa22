package main

import (
	"fmt"
	"runtime"
	"slices"
	"syscall"
	"time"
)

const rounds = 9

// cpuTime counts the collector's threads too, and not the time that other
// programs take, which makes it steadier than the clock.
func cpuTime() time.Duration {
	var usage syscall.Rusage
	check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// A workload is a job and the texts to run it on.
type workload struct {
	texts []string
	job   func(string)
}

// alternate runs the workloads in turn for some rounds, and returns each one's
// median CPU time for a text, in microseconds.
func alternate(span time.Duration, workloads []workload) []float64 {
	return medians(func() (times []float64) {
		for _, w := range workloads {
			w.job(w.texts[0])
			count, start := 0, cpuTime()
			for ; cpuTime()-start < span; count += len(w.texts) {
				for _, text := range w.texts {
					w.job(text)
				}
			}
			times = append(times, float64(cpuTime()-start)/float64(count)/1e3)
		}
		return times
	})
}

// compare alternates between jobs on the same texts.
func (s *session) compare(texts []string, jobs ...func(string)) []float64 {
	var workloads []workload
	for _, job := range jobs {
		workloads = append(workloads, workload{texts, job})
	}
	return alternate(s.span, workloads)
}

// medians repeats a round of measurements, and returns the median of each.
func medians(round func() []float64) (middle []float64) {
	samples := map[int][]float64{}
	for range rounds {
		for i, sample := range round() {
			samples[i] = append(samples[i], sample)
		}
	}
	for i := range len(samples) {
		middle = append(middle, quantile(samples[i], 0.5))
	}
	return middle
}

func quantile(samples []float64, q float64) float64 {
	slices.Sort(samples)
	return samples[int(q*float64(len(samples)-1))]
}

func memory() (stats runtime.MemStats) {
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return stats
}

// retained returns what build makes, and the megabytes of heap that it keeps.
func retained[T any](build func() T) (T, float64) {
	before := memory().HeapAlloc
	built := build()
	return built, (float64(memory().HeapAlloc) - float64(before)) / 1e6
}

func micros(n float64) string    { return fmt.Sprintf("%.1f µs", n) }
func megabytes(n float64) string { return fmt.Sprintf("%.1f MB", n) }
