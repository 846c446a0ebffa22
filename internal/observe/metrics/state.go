package metrics

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/moderatord/moderatord/internal/audit"
	"github.com/moderatord/moderatord/internal/observe/alert"
)

var (
	readyDesc        = describe("moderatord_ready", "1 if the rule sets are loaded, the required ones among them.")
	backlogDesc      = describe("moderatord_audit_backlog_records", "Audit records that wait for the store.")
	backlogBytesDesc = describe("moderatord_audit_backlog_bytes", "The size of the audit records that wait for the store.")
	outageDesc       = describe("moderatord_audit_outage", "1 while audit records go to the process log and the replay buffer.")
	spilledDesc      = describe("moderatord_audit_spilled_total", "Audit records written to the process log.")
	overflowDesc     = describe("moderatord_audit_overflow_total",
		"Audit records that found the replay buffer full, and will never reach the store.")
	alertsDesc = describe("moderatord_alerts_total",
		"Alert messages sent or given up, and alerts folded into a summary.", "target", "outcome")
	failingDesc = describe("moderatord_alert_target_failing", "1 if the latest try to reach the target failed.", "target")
)

// collectState reports what other packages count for themselves.
func collectState(to chan<- prometheus.Metric, ready bool, status audit.Status, alerts map[string]alert.Counts) {
	to <- gauge(readyDesc, oneIf(ready))
	to <- gauge(backlogDesc, float64(status.Backlog))
	to <- gauge(backlogBytesDesc, float64(status.BacklogBytes))
	to <- gauge(outageDesc, oneIf(status.Outage))
	to <- counter(spilledDesc, uint64(status.Spilled))
	to <- counter(overflowDesc, uint64(status.Overflowed))
	for target, counts := range alerts {
		to <- counter(alertsDesc, counts.Sent, target, "sent")
		to <- counter(alertsDesc, counts.Failed, target, "failed")
		to <- counter(alertsDesc, counts.Summarized, target, "summarized")
		to <- gauge(failingDesc, oneIf(counts.Failing), target)
	}
}

func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc(name, help, labels, nil)
}

func counter(desc *prometheus.Desc, value uint64, labels ...string) prometheus.Metric {
	return prometheus.MustNewConstMetric(desc, prometheus.CounterValue, float64(value), labels...)
}

func gauge(desc *prometheus.Desc, value float64, labels ...string) prometheus.Metric {
	return prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
