package main

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	pb "github.com/moderatord/moderatord/gen/moderator/v1"
)

// load keeps calls in flight for a time, and returns each call's microseconds.
func load(client pb.ModerationServiceClient, ruleSet string, texts []string, inFlight int, span time.Duration) []float64 {
	latencies, end := make([][]float64, inFlight), time.Now().Add(span)
	var callers sync.WaitGroup
	for caller := range inFlight {
		callers.Go(func() {
			for i, start := caller*31, time.Now(); start.Before(end); i, start = i+1, time.Now() {
				must(client.CheckInput(context.Background(), &pb.CheckInputRequest{Text: texts[i%len(texts)], RuleSet: ruleSet}))
				latencies[caller] = append(latencies[caller], float64(time.Since(start))/1e3)
			}
		})
	}
	callers.Wait()
	return slices.Concat(latencies...)
}

// rpc runs the client, the servers and Redis on the same cores.
func (s *session) rpc() {
	defer stopProcesses()
	store := launchRedis()
	conn, _ := launchServer(store)
	ours, echo, writingEcho := pb.NewModerationServiceClient(conn), launchEcho(), launchEcho("-echo-store", store)
	publish := func(name string) {
		source := s.heavy.source
		must(pb.NewRuleSetServiceClient(conn).PutRuleSet(context.Background(),
			&pb.PutRuleSetRequest{Name: "heavy", Source: source.Text + "# " + name, Files: source.Files}))
	}
	publish("first")

	span := 4 * s.span
	against := func(baseline pb.ModerationServiceClient, measure func(pb.ModerationServiceClient) float64) (our, their float64) {
		both := medians(func() []float64 { return []float64{measure(ours), measure(baseline)} })
		return both[0], both[1]
	}
	throughput := func(ruleSet string, size int) {
		texts := s.texts.sized(size, 1024)
		our, their := against(echo, func(client pb.ModerationServiceClient) float64 {
			return float64(len(load(client, ruleSet, texts, 64, span))) / span.Seconds()
		})
		s.report(fmt.Sprintf("CheckInput with Redis, %d B, %s, 64 in flight: throughput against echo", size, ruleSet),
			fmt.Sprintf("%.0f/s", our), fmt.Sprintf("%.0f/s", their), 100*our/their, "%")
	}
	throughput("default", 200)
	throughput("heavy", 2000)

	texts := s.texts.sized(200, 1024)
	our, their := against(writingEcho, func(client pb.ModerationServiceClient) float64 {
		return quantile(load(client, "default", texts, 1, span), 0.5)
	})
	s.report("One call at a time, 200 B: p50 against an echo that writes to Redis", micros(our), micros(their), our/their, "×")

	longest := func(span time.Duration) float64 { return slices.Max(load(ours, "heavy", texts, 1, span)) }
	var published atomic.Bool
	go func() {
		publish("second")
		published.Store(true)
	}()
	// The swap comes last, so the calls go on until the publish has returned.
	start, during := time.Now(), longest(span)
	for !published.Load() {
		during = max(during, longest(span))
	}
	quiet := longest(time.Since(start))
	s.report("The longest call while the heavy rule set is published, and without", micros(during), micros(quiet), during/1e3, " ms")
}

func (s *session) start() {
	var seconds, sizes []float64
	for range rounds {
		folder, remove := scratchFolder()
		start := time.Now()
		conn, pid := launchServer(folder)
		must(pb.NewModerationServiceClient(conn).CheckInput(context.Background(), &pb.CheckInputRequest{Text: "hello 你好"}))
		seconds = append(seconds, time.Since(start).Seconds())
		time.Sleep(s.span)
		sizes = append(sizes, residentMegabytes(pid))
		stopProcesses()
		remove()
	}
	s.report("From start to the first answer, default", "", "", quantile(seconds, 0.5), " s")
	s.report("Idle resident memory, default", "", "", quantile(sizes, 0.5), " MB")
}
