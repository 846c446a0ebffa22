package e2e_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/moderatord/moderatord/e2e"
	"github.com/moderatord/moderatord/internal/store/redistest"
)

// ballast makes revisions large enough for kept ones to show in the heap.
var ballast = strings.Repeat("x", 32<<10)

// numberedRules shows its number in two rules, so a mixture of revisions shows too.
func numberedRules(n int) string {
	return fmt.Sprintf(`rules:
  - {id: block-%[1]d, keywords: [代开发票], replacement: notice-%[1]d}
  - {id: flag-%[1]d, keywords: [可以], action: flag}
# %[2]s`, n, ballast)
}

// liveHeapMiB reads the collector's goal, which is twice what it last found alive.
func liveHeapMiB(t *testing.T, server *e2e.Server) (mib, collections float64) {
	t.Helper()
	series := scrapeSeries(t, server)
	return series["go_memstats_next_gc_bytes"] / 2 / (1 << 20), series["go_gc_duration_seconds_count"]
}

func TestFaultThousandPublishesDuringTraffic(t *testing.T) {
	t.Parallel()
	const publishes = 1000
	redis := redistest.Start(t)
	replicas := []*e2e.Server{e2e.Start(t, "--store", redis.URL())}
	revision := replicas[0].Publish("default", numberedRules(0))
	replicas = append(replicas, e2e.Start(t, "--store", redis.URL()))
	others := awaitRevision(t, replicas[1], revision)
	load := startTraffic(t, replicas[0], replicas[1])

	numbers := map[string]int{revision: 0}
	before, atStart := liveHeapMiB(t, replicas[0])
	warmUp := 0
	for n := 1; n <= publishes; n++ {
		revision = replicas[n%2].Publish("default", numberedRules(n))
		numbers[revision] = n
		if n%100 == 0 {
			load.goOn(10)
		}
		// The figure is of the server's start until the collector has run again.
		if n%100 == 0 && warmUp == 0 {
			if heap, collections := liveHeapMiB(t, replicas[0]); collections > atStart {
				before, warmUp = heap, n
			}
		}
	}
	if warmUp == 0 || warmUp > publishes/2 {
		t.Fatal("the collector ran too late to show growth; raise the ballast")
	}
	after, _ := liveHeapMiB(t, replicas[0])
	for _, replica := range replicas {
		others = append(others, awaitRevision(t, replica, revision)...)
	}

	answered, used := load.endAllAnswered(), map[int]bool{}
	for _, c := range answered {
		n, known := numbers[c.GetRevision()]
		got, want := c.GetText(), c.text
		for _, finding := range c.GetFindings() {
			got += " " + finding.GetRuleId()
		}
		if c.text == fraud {
			want = fmt.Sprintf("notice-%[1]d block-%[1]d flag-%[1]d", n)
		}
		used[n] = true
		if !known || got != want {
			t.Fatalf("revision %s gave %q, want %q", c.GetRevision(), got, want)
		}
	}
	t.Logf("%d revisions made decisions; the live heap went from %.1f MiB at publish %d to %.1f MiB", len(used), before, warmUp, after)
	if kept := float64((publishes-warmUp)*len(ballast)) / (1 << 20); after-before > kept/2 {
		t.Errorf("the heap grew; keeping every revision would add %.0f MiB", kept)
	}
	expectExactlyStored(t, replicas[0], append(idsOf(answered), others...))
}
