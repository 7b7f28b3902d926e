package web

import (
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"webindex/pkg/catalog"
)

// health is the state of the catalog. Its counts leave private sites out.
type health struct {
	Status    healthStatus `json:"status"`
	Published time.Time    `json:"published,omitzero"`
	Age       int          `json:"index_age_seconds"`
	Sites     int          `json:"sites"`
	Pages     int          `json:"pages"`

	fault error
}

type healthStatus string

const (
	healthy healthStatus = "ok"
	empty   healthStatus = "empty"
	failing healthStatus = "failing"
)

// status waits for no desk, so that a busy server is not taken for a dead one.
func (l *Library) status() health {
	e, release, err := l.acquire()
	if errors.Is(err, catalog.ErrEmpty) {
		return health{Status: empty}
	} else if err != nil {
		return health{Status: failing, fault: err}
	}
	defer release()
	h := health{Status: healthy, Published: e.Published(), Age: max(0, int(time.Since(e.Published()).Seconds()))}
	sites := e.Sites()
	for i := range sites {
		if !sites[i].Settings.Private {
			h.Sites++
			h.Pages += sites[i].Pages
		}
	}
	return h
}

func (s *Server) serveHealth(w http.ResponseWriter, _ *http.Request) {
	h, status := s.library.status(), http.StatusOK
	if h.fault != nil {
		s.warn(h.fault)
		status = http.StatusServiceUnavailable
	}
	writeJSON(w, status, h)
}

// metrics have no label that names a site, a collection or a query.
type metrics struct {
	handler  http.Handler
	requests *prometheus.CounterVec
	seconds  *prometheus.HistogramVec
}

func newMetrics(library *Library) *metrics {
	m := &metrics{
		requests: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "webindex_http_requests_total", Help: "Requests answered, by route and status.",
		}, []string{"route", "code"}),
		seconds: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "webindex_http_request_duration_seconds", Help: "Time to answer a request, by route.",
			Buckets: []float64{.0005, .001, .002, .005, .01, .02, .05, .1, .25, 1, 5},
		}, []string{"route"}),
	}
	registry := prometheus.NewRegistry()
	registry.MustRegister(m.requests, m.seconds, libraryCollector{library},
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	m.handler = promhttp.HandlerFor(registry, promhttp.HandlerOpts{MaxRequestsInFlight: 4})
	return m
}

func (m *metrics) observe(route string, status int, took time.Duration) {
	m.requests.WithLabelValues(route, strconv.Itoa(status)).Inc()
	m.seconds.WithLabelValues(route).Observe(took.Seconds())
}

type libraryCollector struct{ library *Library }

// Describe names no metric, since which there are depends on the catalog.
func (libraryCollector) Describe(chan<- *prometheus.Desc) {}

func (c libraryCollector) Collect(out chan<- prometheus.Metric) {
	gauge := func(name, help string, value int) {
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc("webindex_"+name, help, nil, nil), prometheus.GaugeValue, float64(value))
	}
	gauge("searches_in_progress", "Searches at work or waiting.", int(c.library.present.Load()))
	h := c.library.status()
	gauge("index_sites", "Sites in the catalog that are not private.", h.Sites)
	gauge("index_pages", "Searchable pages of those sites.", h.Pages)
	if h.Status == healthy {
		gauge("index_age_seconds", "Time since the catalog being served was published.", h.Age)
	}
}
