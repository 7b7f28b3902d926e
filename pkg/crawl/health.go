package crawl

import (
	"context"
	"fmt"
	"net/http"

	"webindex/pkg/crawl/fetch"
	"webindex/pkg/dump"
	"webindex/pkg/page"
	"webindex/pkg/site"
)

// How much a failure suggests that the whole site is down, and the sum at which the crawl finds out.
const (
	badAnswer  = 1
	noAnswer   = 3
	maxTrouble = 10
)

func troubleOf(r *fetch.Response) int {
	overloaded := r.Status == http.StatusTooManyRequests || r.Status == http.StatusServiceUnavailable
	if overloaded && r.Header.Get("Retry-After") == "" {
		return noAnswer
	}
	return badAnswer
}

// health tells an outage from broken pages. The job's lock guards it.
type health struct {
	trouble int      // since the last good answer
	last    string   // the latest failure
	witness site.URL // the latest URL that answered well
	retries []retry  // get their second try when all else is done
}

type retry struct {
	number number
	record page.Record
}

// checkHealth gives the site up after many failures in a row, unless a page that answered before still does.
func (j *Job) checkHealth(ctx context.Context) error {
	j.mu.Lock()
	h := j.health
	if h.trouble >= maxTrouble {
		j.health.trouble = 0
	}
	j.mu.Unlock()
	if h.trouble < maxTrouble {
		return nil
	}
	if h.witness != "" {
		rules, err := j.rulesFor(ctx, h.witness, j.reach)
		if err != nil {
			return postpone(ctx, err)
		}
		if allowed, _ := rules.Allows(h.witness.Target()); !allowed {
			return nil
		}
		request := j.request(h.witness, rules)
		request.Head = true
		response, err := j.do(ctx, request)
		if isOurs(ctx, err) {
			return err
		}
		outcome := dump.Classify(h.witness, response.Status, response.Header, j.resumed).Outcome
		if err == nil && (outcome != page.Failed || response.Status == http.StatusNotImplemented) {
			return nil
		}
	}
	return ending{failure: fmt.Sprintf("gave up after failures in a row: %s", h.last)}
}

// recordRetries records the failures that will get no second try.
func (j *Job) recordRetries() error {
	for _, r := range j.health.retries {
		if err := j.write(&dump.Capture{Record: r.record}); err != nil {
			return err
		}
		j.state.Pages, j.state.Errors = j.state.Pages+1, j.state.Errors+1
	}
	j.health.retries = nil
	return nil
}
