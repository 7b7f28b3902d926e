package fetch

import (
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const (
	maxRetryAfter = 24 * time.Hour
	// firstPause follows a 429 or 503 that names no time; it doubles with each further one.
	firstPause  = time.Second
	maxFailures = 6
	maxSlowdown = 30 * time.Second
	// noticeable is the least rise in response time, and the least delay, that slowing down starts from.
	noticeable = 100 * time.Millisecond
)

// outcome is what one request showed about its server's health.
type outcome struct {
	latency    time.Duration // until the headers; 0 if none came
	failed     bool
	overloaded bool // 429 or 503
	retryAfter time.Duration
	hungUp     bool // the connection was closed from this side
}

func (o *outcome) judge(r *Response, err error) {
	o.overloaded = r.Status == http.StatusTooManyRequests || r.Status == http.StatusServiceUnavailable
	o.failed = o.overloaded || r.Status >= http.StatusInternalServerError || err != nil && r.Status == 0 && !errors.Is(err, errStale)
	if value := r.Header.Get("Retry-After"); value != "" && r.Status/100 != 2 {
		o.retryAfter = parseRetryAfter(value, r.Header.Get("Date"))
	}
}

// parseRetryAfter reads seconds or a date, which it measures by the server's own clock.
func parseRetryAfter(value, date string) time.Duration {
	if seconds, err := strconv.ParseFloat(strings.TrimSpace(value), 64); err == nil && seconds >= 0 {
		return time.Duration(min(seconds, maxRetryAfter.Seconds()) * float64(time.Second))
	}
	then, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	now, err := http.ParseTime(date)
	if err != nil {
		now = time.Now()
	}
	return min(max(then.Sub(now), 0), maxRetryAfter)
}

// strain follows a server's errors and response times.
type strain struct {
	failures      int           // rises by one with each, and halves with each success
	recent, usual time.Duration // response times: a quick average, and one that rises only slowly
}

// note gives how much to add to the delay after this outcome, and how long to pause.
func (s *strain) note(o outcome, delay time.Duration) (extra, pause time.Duration) {
	if o.failed {
		s.failures = min(s.failures+1, maxFailures)
	} else if o.latency > 0 {
		s.failures /= 2
	}
	if o.latency > 0 {
		if s.recent == 0 {
			s.recent, s.usual = o.latency, o.latency
		}
		s.recent += (o.latency - s.recent) / 4
		s.usual = min(s.recent, s.usual+(s.recent-s.usual)/64)
	}
	if s.recent > 2*s.usual+noticeable {
		extra = s.recent
	}
	if s.failures > 1 {
		extra += max(delay, noticeable) << (s.failures - 2) / 2
	}
	if pause = o.retryAfter; pause == 0 && o.overloaded {
		pause = min(max(firstPause, 2*delay)<<(s.failures-1), maxWait/2)
	}
	return min(extra, maxSlowdown), pause
}
