// Package metrics serves the counts of package telemetry to Prometheus, with those of the Go runtime and the process.
package metrics

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/bpelrun/bpelrun/internal/report/telemetry"
)

// Handler has a registry of its own, so that a program can have several engines. For nil it answers 404.
func Handler(m *telemetry.Metrics) http.Handler {
	if m == nil {
		return http.NotFoundHandler()
	}
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), collector{m})
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
}

type collector struct{ metrics *telemetry.Metrics }

// Describe announces nothing, which tells the registry to accept gauges that are added later.
func (collector) Describe(chan<- *prometheus.Desc) {}

func (c collector) Collect(out chan<- prometheus.Metric) {
	for _, family := range c.metrics.Families() {
		desc := prometheus.NewDesc(family.Name, family.Help, family.Labels, nil)
		for _, s := range family.Samples() {
			if family.Bounds == nil {
				out <- prometheus.MustNewConstMetricWithCreatedTimestamp(desc, prometheus.CounterValue, float64(s.Count), s.Created, s.LabelValues...)
			} else {
				out <- prometheus.MustNewConstHistogramWithCreatedTimestamp(desc, s.Count, s.Sum, s.AtMost, s.Created, s.LabelValues...)
			}
		}
	}
	for _, gauge := range c.metrics.Gauges() {
		if gauge.Label != "" {
			desc := prometheus.NewDesc(gauge.Name, gauge.Help, []string{gauge.Label}, nil)
			for labelValue, number := range gauge.ReadEach() {
				out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, number, labelValue)
			}
			continue
		}
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc(gauge.Name, gauge.Help, nil, nil), prometheus.GaugeValue, gauge.Read())
	}
}
