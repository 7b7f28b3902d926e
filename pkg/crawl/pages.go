package crawl

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"golang.org/x/sync/errgroup"

	"webindex/pkg/extract"
	"webindex/pkg/page"
	"webindex/pkg/site"
	"webindex/pkg/spool"
)

const (
	// A start folder's URLs are remembered up to twice max-pages and this many more, since not all are requested.
	spareURLs = 100_000
	// maxJournal bounds the bytes of all the URLs that one crawl finds.
	maxJournal = 400 << 20
)

// drain visits the frontier's URLs until none is left.
func (j *Job) drain(ctx context.Context) error {
	plan := j.crawler.Plan(ctx, &j.scope.Site)
	group, ctx := errgroup.WithContext(ctx)
	defer context.AfterFunc(ctx, func() {
		j.mu.Lock()
		defer j.mu.Unlock()
		j.idle.Broadcast()
	})()
	hurried := j.state.End.Delay == 0
	for range plan.Connections {
		group.Go(func() error { return j.work(ctx, group, hurried) })
	}
	return group.Wait()
}

// work keeps one connection busy. With no delay to wait out, it leaves a page's links to a helper and asks
// for the next at once. It records any other answer itself, which costs less than waking a helper.
func (j *Job) work(ctx context.Context, helpers *errgroup.Group, hurried bool) error {
	for {
		n, ok := j.next(ctx)
		if !ok {
			return context.Cause(ctx)
		}
		a, err := j.try(ctx, n)
		if err != nil {
			return err
		}
		if hurried && a.Record.Outcome == page.Fetched && j.crawler.helpers.TryAcquire(1) {
			helpers.Go(func() error {
				defer j.crawler.helpers.Release(1)
				return j.finish(ctx, n, a)
			})
		} else if err := j.finish(ctx, n, a); err != nil {
			return err
		}
	}
}

// finish follows the attempt at a URL that next gave.
func (j *Job) finish(ctx context.Context, n number, a *attempt) error {
	if _, err := j.follow(ctx, n, a); err != nil {
		return err
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.busy--
	j.idle.Broadcast()
	return nil
}

// next waits for a URL to visit, as long as another worker may still find one.
func (j *Job) next(ctx context.Context) (number, bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for ctx.Err() == nil {
		n, ok := j.frontier.next()
		if h := &j.health; !ok && j.busy == 0 && len(h.retries) > 0 {
			n, ok, h.retries = h.retries[0].number, true, h.retries[1:]
		}
		switch {
		case !ok && j.busy == 0:
			return 0, false
		case !ok:
			j.idle.Wait()
		default:
			j.busy++
			return n, true
		}
	}
	return 0, false
}

// follow visits a URL that the caller has taken, and the chain of redirects
// from it. If first is not nil, it is the attempt at that URL. It gives the last record.
func (j *Job) follow(ctx context.Context, n number, first *attempt) (page.Record, error) {
	var chain []number
	looped := false
	for a := first; ; a = nil {
		if a == nil {
			var err error
			if a, err = j.try(ctx, n); err != nil {
				return page.Record{}, err
			}
		}
		chain = append(chain, n)
		record, target, err := j.record(n, a)
		if err == nil && a.trouble > 0 {
			err = j.checkHealth(ctx)
		}
		if err != nil || target == nil {
			return record, err
		}
		n = *target
		// A chain may come back to where it began, once it has set a cookie.
		again := !looped && slices.Contains(chain, n) && j.jar.Has(record.Target)
		looped = looped || again
		j.mu.Lock()
		free := !j.frontier.entries[n].wasTooFar() && j.frontier.take(n)
		j.mu.Unlock()
		if !free && !again {
			return record, nil
		}
	}
}

// try requests a URL, unless a limit or a trap keeps it out.
func (j *Job) try(ctx context.Context, n number) (*attempt, error) {
	j.mu.Lock()
	e, part := j.frontier.entries[n], j.parts.number
	_, where, _ := j.placer.Place(e.url)
	var reason string
	if where == site.Inside && e.marks&(retried|done) == 0 {
		reason = j.refusal(n)
	}
	j.mu.Unlock()
	switch {
	case where != site.Inside: // the scope has narrowed since the job was queued
		return unasked(e.url, 0, ""), nil
	case reason != "":
		return unasked(e.url, page.Skipped, reason), nil
	}
	if err := j.awaitRoom(ctx, part); err != nil {
		return nil, err
	}
	a, err := j.get(ctx, e)
	if err == nil && a.response == nil && e.marks&(retried|done) == 0 {
		j.mu.Lock()
		j.frontier.tally(j.placer, e.url).requested--
		j.mu.Unlock()
	}
	return a, err
}

// refusal says why a URL is not to be requested. If there is no reason, it counts the request.
func (j *Job) refusal(n number) string {
	e, settings := &j.frontier.entries[n], &j.scope.Site.Settings
	before := ""
	if e.past != nil {
		before = e.past.skipped
	}
	count := j.frontier.tally(j.placer, e.url)
	switch {
	case j.frontier.hops(n, settings.MaxRedirects+1) > settings.MaxRedirects:
		return fmt.Sprintf("%s%d", tooFarPrefix, settings.MaxRedirects)
	case j.job.Mode != spool.WholeCrawl:
	case int(e.depth) > settings.MaxDepth:
		return fmt.Sprintf("more links from a start than max-depth, %d", settings.MaxDepth)
	case count.requested >= settings.MaxPages:
		j.cutAtMaxPages(e.url)
		return fmt.Sprintf("the crawl had reached max-pages, %d", settings.MaxPages)
	case e.marks&kept == 0:
		if reason := j.traps.check(e.url, e.depth, before); reason != "" && e.marks&listed == 0 {
			return reason
		}
		j.traps.admit(e.url, e.depth)
	}
	count.requested++
	return ""
}

func (j *Job) cutAtMaxPages(u site.URL) {
	if j.state.End.Cut != "" {
		return
	}
	j.state.End.Cut = fmt.Sprintf("max-pages, %d", j.scope.Site.Settings.MaxPages)
	if folder, listed := j.placer.StartFolder(u); listed {
		j.state.End.Cut += ", in " + string(folder)
	}
}

// meet puts a URL in the frontier if it is the site's to fetch.
func (j *Job) meet(u site.URL, depth uint32) (number, bool) {
	f := j.frontier
	if n, ok := f.find(u, depth); ok {
		return n, true
	}
	spelled, where, _ := j.placer.Place(u)
	if where != site.Inside {
		return 0, false
	}
	if spelled != u {
		return j.meet(spelled, depth)
	}
	count := f.tally(j.placer, u)
	switch {
	case count.found >= 2*j.scope.Site.Settings.MaxPages+spareURLs:
		j.cutAtMaxPages(u)
	case len(f.journal) > maxJournal:
		j.state.End.Cut = fmt.Sprintf("the limit of %d MB of new URLs", maxJournal>>20)
	default:
		count.found++
		return f.add(u, depth), true
	}
	return 0, false
}

// find hands use what a page holds; that is good only during the call.
func (j *Job) find(a *attempt, use func(extract.Found)) {
	finder := <-j.crawler.finders
	defer func() { j.crawler.finders <- finder }()
	use(finder.Find(extract.Response{URL: a.Record.URL, Header: a.Header, Body: a.Body}, &j.scope.Site.Settings))
}

// record writes an attempt down and releases it, and queues what it leads to.
// It gives the record, with a meta refresh as a redirect, and the redirect's target if that is the site's.
func (j *Job) record(n number, a *attempt) (record page.Record, target *number, err error) {
	defer a.release()
	record = a.Record
	var links []site.URL
	if record.Outcome == page.Fetched {
		j.find(a, func(found extract.Found) {
			if j.job.Mode == spool.WholeCrawl {
				links = slices.Clone(found.Links)
			}
			if record.Target = found.Canonical; found.Refresh != "" {
				record.Outcome, record.Target = page.MovedTemporarily, found.Refresh
			}
		})
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	e := &j.frontier.entries[n]
	depth := e.depth
	if a.trouble > 0 {
		j.health.trouble, j.health.last = j.health.trouble+a.trouble, fmt.Sprintf("%s: %s", record.URL, record.Reason)
		if e.marks&retried == 0 {
			e.marks |= retried
			j.health.retries = append(j.health.retries, retry{n, record})
			return record, nil, nil
		}
	}
	if record.Outcome != 0 {
		if err := j.write(&a.Capture); err != nil {
			return record, nil, err
		}
	}
	for _, link := range links {
		j.meet(link, depth+1)
	}
	if record.Outcome == page.Fetched && record.Target != "" && j.job.Mode == spool.WholeCrawl {
		j.meet(record.Target, depth)
	} else if record.Outcome != page.Fetched && record.Target != "" {
		if to, ok := j.meet(record.Target, depth); ok {
			target, j.frontier.sources[to] = &to, n
		}
	}
	j.count(n, a)
	j.cutIfDue()
	return record, target, nil
}

// count marks a URL as done, and keeps the crawl's figures.
func (j *Job) count(n number, a *attempt) {
	r, s := &a.Record, &j.state
	if a.response == nil {
		j.frontier.note(eventPassed, n)
		return
	}
	j.frontier.note(eventRequested, n)
	s.Pages, j.progress.LastPage = s.Pages+1, r.URL
	s.Real404 = s.Real404 || r.Status == http.StatusNotFound
	switch r.Outcome {
	case page.Failed:
		s.Errors++
		j.health.last = fmt.Sprintf("%s: %s", r.URL, r.Reason)
		return
	case page.NotFound, page.Gone, page.Protected:
		s.Errors++
	case page.Fetched, page.Unchanged:
		j.traps.learn(r, a.Body)
		fallthrough
	case page.File:
		s.Read++
	}
	if r.Outcome != page.MovedPermanently && r.Outcome != page.MovedTemporarily {
		s.Answers++
	}
	j.health.trouble, j.health.witness = 0, r.URL
}
