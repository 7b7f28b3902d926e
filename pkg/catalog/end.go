package catalog

import (
	"slices"
	"time"

	"webindex/pkg/page"
	"webindex/pkg/site"
	"webindex/pkg/spool"
)

// maxHistory is how many past crawls a site's page counts are kept for.
const maxHistory = 120

// end closes a crawl: it takes over its roots, and judges the removals that were waiting for it.
func (e *editor) end(r *run, header spool.Header, end spool.End) {
	whole := header.Mode == spool.WholeCrawl
	j := &judgement{
		crawl: header.Crawl, at: end.Finished, sweeping: whole || header.Mode == spool.ChangedCrawl,
		complete: whole && !r.Gap && end.Cut == "" && end.Failure == "" && !e.site.Received,
	}
	r.Ended, r.Parts = true, nil
	moved := e.adoptAddress(header, end)
	if whole {
		e.takeRoots(j, end)
	}
	if j.complete && r.Real404 && !r.Probed && (e.Soft.Exact != nil || e.Soft.Targets != nil) {
		e.Soft = softAnswers{}
		e.touch()
	}
	for n := range e.all() {
		switch {
		case end.Failure != "" && j.sweeping && n.crawl < j.crawl && (n.latest.answered() || n.prior != nil):
			e.visit(n, j.crawl, n.tried)
			e.fail(n, end.Finished, end.Failure)
			j.down = j.down || n.inGrace()
		case !j.complete && n.prior != nil && n.latest.outcome == page.Skipped:
			e.revert(n) // a crawl that was cut short says nothing of what it skipped
		}
	}
	if !e.Calm {
		e.settle(j)
	}
	if j.complete || e.site.Received {
		e.Closed = j.crawl
		e.Runs = slices.DeleteFunc(e.Runs, func(r run) bool { return r.Crawl <= j.crawl })
	}
	if j.sweeping || e.site.Received {
		count := CrawlCount{j.crawl, end.Finished, e.States[page.StateIndexed], j.complete, end.Failure != ""}
		e.History = append(e.History[max(len(e.History)+1-maxHistory, 0):], count)
	}
	end.Starts, end.Listed = nil, nil
	header.Scope = site.Scope{Site: site.Site{ID: e.id, Root: header.Scope.Site.Root}}
	e.w.owe(e.id, func(d *Debt) {
		d.Ends, d.Moved = append(d.Ends, Ending{header, end}), d.Moved || moved
		if e.Hold != nil && e.Hold.Crawl == j.crawl {
			d.Hold = e.Hold
		}
	})
}

// adoptAddress moves the site as the host database is about to, if the crawl found it at a twin address.
func (e *editor) adoptAddress(header spool.Header, end spool.End) bool {
	host, scope := *e.w.host(e.id), e.Scope
	host.Root, host.Start, host.Starts = scope.Site.Root, scope.Site.Start, slices.Clone(scope.Site.Starts)
	if host.NoteEnd(header, end); host.Root == scope.Site.Root {
		return false
	}
	scope.Site.Root, scope.Site.Start, scope.Site.Starts = host.Root, host.Start, host.Starts
	e.rescope(scope)
	return true
}

// takeRoots marks the starts and the sitemaps' URLs. Old ones stay where an outage may have hidden them.
func (e *editor) takeRoots(j *judgement, end spool.End) {
	switch {
	case !end.SitemapFailed && j.complete:
		e.SitemapFailing = time.Time{}
	case end.SitemapFailed && (e.SitemapFailing.IsZero() || e.SitemapFailing.After(j.at)):
		e.SitemapFailing = j.at
	}
	keepListed := !j.complete || end.SitemapFailed && j.at.Sub(e.SitemapFailing) < grace
	roots := make(map[*node]marks, len(end.Starts)+len(end.Listed))
	for _, u := range end.Starts {
		if _, listed := e.placer.StartFolder(e.url(e.address(u))); listed || len(e.Scope.Site.Starts) == 0 {
			roots[e.inside(u)] |= startMark
		}
	}
	for _, u := range end.Listed {
		roots[e.inside(u)] |= listedMark
	}
	for n := range e.all() {
		now := roots[n]
		if n.has(startMark) && (!j.complete || e.inOutage(n)) {
			now |= startMark
		}
		if keepListed {
			now |= n.marks & listedMark
		}
		if now != n.marks&(startMark|listedMark) {
			n.mark(startMark|listedMark, false)
			n.mark(now, true)
			e.touch()
		}
	}
}

// inOutage reports whether a start page, or the folder that it stands in for, is failing within its grace.
func (e *editor) inOutage(n *node) bool {
	folder := e.find(e.address(e.url(n.address).Parent()))
	return n.inGrace() || folder != nil && folder.inGrace()
}

func (n *node) inGrace() bool { return n.failing != 0 && n.latest.outcome != page.Failed }
