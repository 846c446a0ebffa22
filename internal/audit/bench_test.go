package audit

import (
	"regexp"
	"runtime"
	"strconv"
	"testing"

	"github.com/moderatord/moderatord/e2e/test"
	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/store/redistest"
)

var locations = map[string]func(*testing.B) string{
	"bolt":  (*testing.B).TempDir,
	"redis": func(b *testing.B) string { return redistest.Start(b).URL() },
}

// BenchmarkAppend shows what group commit gains: one caller against 64.
func BenchmarkAppend(b *testing.B) {
	for name, location := range locations {
		b.Run(name+"/alone", func(b *testing.B) {
			log := start(b, open(b, location(b)), Options{})
			for b.Loop() {
				log.add(b, 1, allowed)
			}
		})
		b.Run(name+"/together", func(b *testing.B) {
			log := start(b, open(b, location(b)), Options{})
			b.SetParallelism(max(1, 64/runtime.GOMAXPROCS(0)))
			b.ResetTimer()
			b.RunParallel(func(pb *testing.PB) {
				for record := allowed; pb.Next(); {
					if err := log.Append(b.Context(), &record); err != nil {
						b.Error(err)
					}
				}
			})
		})
	}
}

// BenchmarkRedisMemory reports what a record counts for, and what it takes.
func BenchmarkRedisMemory(b *testing.B) {
	usedMemory := regexp.MustCompile(`used_memory:(\d+)`)
	for name, record := range map[string]decision.Record{"allow": allowed, "block": blocked, "100 flags": withEmails(100)} {
		b.Run(name, func(b *testing.B) {
			server := redistest.Start(b)
			used := func() float64 {
				return test.Must(strconv.ParseFloat(usedMemory.FindStringSubmatch(server.Do("info", "memory").(string))[1], 64))
			}
			log, before := start(b, open(b, server.URL()), Options{MaxBytes: 1 << 40}), used()
			for b.Loop() {
				log.add(b, 1, record)
			}
			test.NoError(b, log.Index(b.Context()))
			b.ReportMetric((used()-before)/float64(b.N), "redis-B/record")
			b.ReportMetric(float64(sizeOf([]decision.Record{record})), "counted-B/record")
		})
	}
}

// BenchmarkRareUser lists the 50 records of one user among a million.
func BenchmarkRareUser(b *testing.B) {
	for name, location := range locations {
		b.Run(name, func(b *testing.B) {
			log := start(b, open(b, location(b)), Options{})
			want := fill(b, log, 1_000_000, 20_000)
			for b.Loop() {
				page := test.Must(log.List(b.Context(), Filter{User: HashUser("rare")}, 100, ""))
				test.Equal(b, len(page.Records), len(want))
			}
		})
	}
}
