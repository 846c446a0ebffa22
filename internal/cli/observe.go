package cli

import (
	"cmp"
	"context"
	"log/slog"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/moderatord/moderatord/internal/async/wait"
	"github.com/moderatord/moderatord/internal/config"
	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/observe/alert"
	"github.com/moderatord/moderatord/internal/observe/metrics"
	"github.com/moderatord/moderatord/internal/observe/tracing"
	"github.com/moderatord/moderatord/internal/ruleset"
	"github.com/moderatord/moderatord/internal/store"
)

const (
	// closeTimeout bounds the wait for alerts and spans at shutdown.
	closeTimeout = 3 * time.Second

	warningsTimeout, warningsPause = 5 * time.Second, time.Second
)

// observers are a server's metrics, traces and alerts.
type observers struct {
	metrics *metrics.Metrics
	alerts  *alert.Notifier
	tracer  *tracing.Tracer
	logger  *slog.Logger
}

func newObservers(ctx context.Context, settings *config.Config, logger *slog.Logger) (*observers, error) {
	host, _ := os.Hostname()
	replica := cmp.Or(host, "an unnamed host")
	tracer, err := tracing.FromEnv(ctx, version(), replica, logger)
	if err != nil {
		return nil, err
	}
	return &observers{
		metrics: metrics.New(version(), slices.Collect(maps.Keys(settings.Models))),
		alerts:  alert.New(settings.Alerts, replica, logger),
		tracer:  tracer,
		logger:  logger,
	}, nil
}

func (o *observers) recorded(ctx context.Context, records []*decision.Record, rules *ruleset.RuleSet) {
	o.metrics.Decision(records)
	o.tracer.Decision(ctx, records)
	for _, r := range records {
		o.alerts.Decision(r, rules)
	}
}

func (o *observers) trouble(t store.Trouble) {
	o.metrics.Trouble(t)
	o.alerts.Trouble(t)
}

func (o *observers) close(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), closeTimeout)
	defer cancel()
	var closing sync.WaitGroup
	defer closing.Wait()
	closing.Go(func() { o.alerts.Close(ctx) })
	if err := o.tracer.Close(ctx); err != nil {
		o.logger.Warn("the last spans were not exported", "error", err)
	}
}

// logStoreWarnings waits for a store that is down, which the catalog reports.
func logStoreWarnings(ctx context.Context, storage store.Store, logger *slog.Logger) {
	for {
		try, cancel := context.WithTimeout(ctx, warningsTimeout)
		warnings, err := storage.Warnings(try)
		cancel()
		if err == nil {
			for _, warning := range warnings {
				logger.Warn(warning)
			}
			return
		}
		logger.Debug("cannot read the store's settings; retrying", "error", err)
		if !wait.For(ctx, warningsPause) {
			return
		}
	}
}
