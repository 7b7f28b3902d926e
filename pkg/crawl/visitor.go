package crawl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"webindex/pkg/crawl/fetch"
	"webindex/pkg/dump"
	"webindex/pkg/extract"
	"webindex/pkg/page"
	"webindex/pkg/robots"
	"webindex/pkg/site"
)

// visitor makes one site's requests: with its settings and cookies, and never against a robots.txt.
type visitor struct {
	client   *fetch.Client
	log      *slog.Logger
	scope    site.Scope
	placer   *site.Placer
	reach    fetch.Reach
	jar      fetch.Jar
	requests atomic.Int64

	permitsMu sync.Mutex
	permits   map[site.URL]*permit // by scheme, host and port
}

func newVisitor(c *Crawler, scope site.Scope) *visitor {
	v := &visitor{client: c.client, log: c.log, scope: scope, placer: scope.Placer(), permits: map[site.URL]*permit{}}
	if scope.Site.Promoted {
		v.reach = fetch.Promoted
	}
	return v
}

func (v *visitor) request(u site.URL, rules *robots.Rules) *fetch.Request {
	settings := &v.scope.Site.Settings
	return &fetch.Request{URL: u, Jar: &v.jar, Settings: settings, CrawlDelay: rules.Delay, Reach: v.reach, Limit: settings.MaxSize}
}

func (v *visitor) do(ctx context.Context, request *fetch.Request) (*fetch.Response, error) {
	response, err := v.client.Do(ctx, request)
	if response.Sent != "" {
		v.requests.Add(1)
	}
	if v.log.Enabled(ctx, slog.LevelDebug) && ctx.Err() == nil {
		v.log.Debug("fetched", "url", request.URL, "status", response.Status, "bytes", len(response.Body), "error", err)
	}
	return response, err
}

// attempt is what one try at a URL showed. Release it.
type attempt struct {
	dump.Capture
	response *fetch.Response // nil if no request was made
	// trouble weighs how much a failure suggests that the whole site is down.
	trouble int
	// twin is where a redirect leads as the server spelt it, if that is not the site's own spelling.
	twin site.URL
}

func (a *attempt) release() {
	if a.Body = nil; a.response != nil {
		a.response.Release()
	}
}

func unasked(u site.URL, outcome page.Outcome, reason string) *attempt {
	return &attempt{Capture: dump.Capture{Record: page.Record{URL: u, Outcome: outcome, Reason: reason, At: time.Now().UTC().Truncate(time.Second)}}}
}

func (a *attempt) fail(reason string) {
	a.release()
	r := &a.Record
	r.Outcome, r.Reason, r.Target, r.Validators = page.Failed, reason, "", page.Validators{}
}

func (a *attempt) moved() bool {
	return a.Record.Outcome == page.MovedPermanently || a.Record.Outcome == page.MovedTemporarily
}

// maxReturns is how often a URL may redirect to itself, to set a cookie or in a twin's spelling.
const maxReturns = 3

// get tries a URL of the site. An error ends the run; what went wrong with the URL is in its record.
func (v *visitor) get(ctx context.Context, e entry) (*attempt, error) {
	a, err := v.getAs(ctx, e, e.url)
	if err != nil {
		return nil, err
	}
	return v.settle(ctx, e, a)
}

// settle follows the redirects that lead back to the same URL.
func (v *visitor) settle(ctx context.Context, e entry, a *attempt) (_ *attempt, err error) {
	as := e.url
	for returns := 0; err == nil && a.moved() && a.Record.Target == e.url; returns++ {
		to := cmp.Or(a.twin, e.url)
		if returns == maxReturns || to == as && !v.jar.Has(to) {
			a.fail("it redirects to itself")
			break
		}
		a.release()
		as = to
		a, err = v.getAs(ctx, e, as)
	}
	return a, err
}

// getAs requests a URL under one of its spellings.
func (v *visitor) getAs(ctx context.Context, e entry, as site.URL) (*attempt, error) {
	rules, err := v.rulesFor(ctx, as, v.reach)
	if isOurs(ctx, err) || err != nil && as.WithTarget("") == v.scope.Site.Root.WithTarget("") {
		return nil, postpone(ctx, err)
	} else if err != nil {
		return unasked(e.url, page.Failed, err.Error()), nil
	}
	if allowed, line := rules.Allows(as.Target()); !allowed {
		return unasked(e.url, page.Disallowed, line), nil
	}
	request := v.request(as, rules)
	request.Wants = func(header http.Header) bool {
		_, readable := extract.TypeOf(as, header.Get("Content-Type"))
		return readable
	}
	if e.past != nil && e.past.validators.Hash != (page.Hash{}) {
		request.Validators = e.past.validators
	} else if _, readable := extract.TypeOf(as, ""); !readable || e.past != nil && e.past.validators != (page.Validators{}) {
		request.Head = true // validators without a hash are those of a file that was not read
	}
	response, err := v.do(ctx, request)
	if err == nil && needsBody(request, response) {
		request.Head, request.Validators = false, page.Validators{}
		response, err = v.do(ctx, request)
	}
	if isOurs(ctx, err) || errors.As(err, new(fetch.Paused)) && as.Host() == v.scope.Site.Root.Host() {
		response.Release()
		return nil, postpone(ctx, err)
	}
	return v.judge(e, request, response, err), nil
}

// needsBody reports whether the answer to a HEAD or a conditional request leaves the matter open.
func needsBody(request *fetch.Request, r *fetch.Response) bool {
	switch {
	case r.Status == http.StatusNotModified:
		_, restricted := extract.Restrictions(r.Header)
		return restricted
	case !request.Head, r.Status == http.StatusTooManyRequests, r.Status == http.StatusServiceUnavailable,
		r.Status == http.StatusNotFound, r.Status == http.StatusGone:
		return false
	case r.Status/100 == 2:
		return request.Wants(r.Header)
	}
	return r.Status >= http.StatusBadRequest // many servers refuse only HEAD
}

// restrictedTag stands in for the validators of a page with a restricting
// X-Robots-Tag. That can be lifted while the body stays, so the page is read each time.
const restrictedTag = "restricted"

func (v *visitor) judge(e entry, request *fetch.Request, response *fetch.Response, err error) *attempt {
	a := &attempt{Capture: dump.Capture{Header: response.Header, Body: response.Body}, response: response}
	a.Record = dump.Classify(request.URL, response.Status, response.Header, time.Now())
	r, before := &a.Record, request.Validators
	r.URL = e.url
	noIndex, restricted := extract.Restrictions(response.Header)
	file := func(reason string) {
		a.release()
		r.Type, _ = extract.TypeOf(request.URL, response.Header.Get("Content-Type"))
		if r.Outcome, r.Reason = page.File, reason; noIndex != "" {
			r.Flags, r.Reason = page.NoIndex, noIndex
		}
	}
	switch {
	case errors.Is(err, fetch.ErrTooLarge):
		// An endless answer may be a passing fault, and must not replace a good copy.
		if reason := fmt.Sprintf("it is larger than max-size, %s", request.Limit); e.marks&kept != 0 {
			a.fail(reason)
		} else {
			file(reason)
		}
	case err != nil:
		a.fail(err.Error())
		if a.trouble = noAnswer; response.Status != 0 {
			a.trouble = badAnswer
		}
	case r.Outcome == page.Failed:
		if r.Reason == "" {
			r.Reason, a.trouble = answered(response.Status), troubleOf(response)
		}
	case a.moved():
		if spelled, inside := v.scope.Site.Bounds().Spell(r.Target); inside && spelled != r.Target {
			a.twin, r.Target = r.Target, spelled
		}
	case r.Outcome == page.Unchanged && before.ETag+before.LastModified == "":
		a.fail(answered(response.Status) + " to a request without validators")
	case r.Outcome == page.Unchanged:
		r.Validators = page.Validators{ETag: cmp.Or(r.Validators.ETag, before.ETag), LastModified: cmp.Or(r.Validators.LastModified, before.LastModified), Hash: before.Hash}
	case r.Outcome == page.Fetched && response.Body == nil:
		file("")
	case r.Outcome == page.Fetched && restricted:
		r.Validators = page.Validators{ETag: restrictedTag, Hash: page.HashOf(a.Body)}
	case r.Outcome == page.Fetched:
		if r.Validators.Hash = page.HashOf(a.Body); r.Validators.Hash == before.Hash {
			r.Outcome = page.Unchanged
		}
	}
	if len(r.Validators.ETag)+len(r.Validators.LastModified) > maxValidators {
		r.Validators = page.Validators{Hash: r.Validators.Hash}
	}
	return a
}

const maxValidators = 512

func answered(status int) string {
	return strings.TrimSpace(fmt.Sprintf("the server answered %d %s", status, http.StatusText(status)))
}
