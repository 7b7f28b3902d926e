package crawl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"webindex/pkg/crawl/fetch"
	"webindex/pkg/dump"
	"webindex/pkg/page"
	"webindex/pkg/robots"
	"webindex/pkg/site"
)

const (
	rulesLife   = 20 * time.Hour   // leaves room within a day for a long wait at the server
	failureLife = 15 * time.Minute // of a subdomain's robots.txt that did not answer
	maxPermits  = 1000
	// maxFileHops is the number of redirects that robots.txt and sitemaps are followed through.
	maxFileHops = 5
)

// permit is what one robots.txt said, or why it said nothing.
type permit struct {
	mu      sync.Mutex
	rules   *robots.Rules
	err     error
	expires time.Time
}

// rulesFor gives the robots.txt that governs u.
func (v *visitor) rulesFor(ctx context.Context, u site.URL, reach fetch.Reach) (*robots.Rules, error) {
	origin := u.WithTarget("")
	v.permitsMu.Lock()
	p := v.permits[origin]
	if p == nil {
		if len(v.permits) >= maxPermits {
			clear(v.permits)
		}
		p = new(permit)
		v.permits[origin] = p
	}
	v.permitsMu.Unlock()
	p.mu.Lock()
	defer p.mu.Unlock()
	// By the wall clock, which runs on while the machine sleeps; and a clock set back does not prolong it.
	if left := p.expires.Sub(time.Now().Round(0)); left > 0 && left <= rulesLife {
		return p.rules, p.err
	}
	rules, err := v.readRules(ctx, origin+"/robots.txt", reach, cmp.Or(p.rules, new(robots.Rules)))
	if isOurs(ctx, err) {
		return nil, err
	}
	p.rules, p.err, p.expires = rules, err, time.Now().Add(rulesLife)
	if err != nil {
		p.expires = time.Now().Add(failureLife)
	}
	return rules, err
}

func (v *visitor) readRules(ctx context.Context, u site.URL, reach fetch.Reach, former *robots.Rules) (*robots.Rules, error) {
	first := u
	for range maxFileHops + 1 {
		request := v.request(u, former)
		if request.Reach, request.Limit = reach, robots.MaxSize+1; u.TwinHost() != first.TwinHost() {
			request.Reach = v.reachOf(u)
		}
		response, err := v.do(ctx, request)
		record := dump.Classify(u, response.Status, response.Header, time.Time{})
		rules := robots.Parse(response.Body, fetch.Agent)
		response.Release()
		switch {
		case isOurs(ctx, err), u == first && response.Sent == "" && err != nil:
			return nil, err
		case err != nil && !errors.Is(err, fetch.ErrTooLarge):
			return nil, fmt.Errorf("robots.txt: %w", err)
		case record.Target != "":
			u = record.Target
		case record.Outcome == page.Fetched, response.Status/100 == 4 && response.Status != http.StatusTooManyRequests:
			return rules, nil
		default:
			return nil, errors.New("robots.txt: " + answered(response.Status))
		}
	}
	return new(robots.Rules), nil // RFC 9309, 2.3.1.2: as if there were none
}

// reachOf keeps a sitemap or a redirect of robots.txt from leading to a private address, unless on the site's own host.
func (v *visitor) reachOf(u site.URL) fetch.Reach {
	if _, own := v.scope.Site.Bounds().Spell(u.WithTarget(v.scope.Site.Root.Path())); own {
		return v.reach
	}
	return fetch.Public
}
