package crawl

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"webindex/pkg/crawl/fetch"
	"webindex/pkg/crawl/sitemap"
	"webindex/pkg/dump"
	"webindex/pkg/page"
	"webindex/pkg/site"
)

const (
	maxSitemaps       = 5000
	maxSitemapNesting = 3 // indexes within indexes
	maxSitemapFaults  = 10
)

type sitemapFile struct {
	url           site.URL
	nesting, hops int
	guessed       bool // nothing names it
}

var errNotice = errors.New("it is a web page, such as a notice of maintenance")

// readSitemaps queues the URLs that the site's sitemaps list.
func (j *Job) readSitemaps(ctx context.Context) error {
	if j.state.Mapped {
		return nil
	}
	root := j.scope.Site.Root
	rules, err := j.rulesFor(ctx, root, j.reach)
	if err != nil {
		return postpone(ctx, err)
	}
	var files []sitemapFile
	seen, faults, overflowed, noticed := map[site.URL]bool{}, 0, false, false
	add := func(f sitemapFile) {
		if seen[f.url] || f.nesting > maxSitemapNesting || f.hops > maxFileHops {
			return
		}
		if overflowed = len(files) == maxSitemaps; !overflowed {
			files, seen[f.url] = append(files, f), true
		}
	}
	for i, written := range append(slices.Clip(rules.Sitemaps), "/sitemap.xml") {
		if u, ok := site.Resolve(root.WithTarget("/"), written); ok {
			add(sitemapFile{url: u, guessed: i == len(rules.Sitemaps)})
		}
	}
	for i := 0; i < len(files) && faults < maxSitemapFaults; i++ {
		switch err := j.readSitemap(ctx, files[i], add); {
		case isOurs(ctx, err):
			return err
		case err != nil:
			j.log.Info("cannot read a sitemap", "url", files[i].url, "reason", err)
			if errors.Is(err, errNotice) {
				noticed = true
			} else if !errors.Is(err, fetch.ErrPrivate) {
				faults++
			}
		}
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.state.Mapped, j.state.End.SitemapFailed = true, faults > 0 || overflowed || noticed
	return nil
}

// readSitemap gives an error if the file may list pages that it did not show.
func (j *Job) readSitemap(ctx context.Context, f sitemapFile, add func(sitemapFile)) error {
	if _, where, _ := j.placer.Place(f.url); where == site.Blocked {
		return nil
	}
	reach := j.reachOf(f.url)
	rules, err := j.rulesFor(ctx, f.url, reach)
	if err != nil {
		return err
	}
	if allowed, _ := rules.Allows(f.url.Target()); !allowed {
		return nil
	}
	request := j.request(f.url, rules)
	request.Reach, request.Limit = reach, sitemap.MaxSize
	response, err := j.do(ctx, request)
	defer response.Release()
	if err != nil {
		return err
	}
	switch record := dump.Classify(f.url, response.Status, response.Header, time.Time{}); {
	case record.Target != "":
		add(sitemapFile{record.Target, f.nesting, f.hops + 1, f.guessed})
		return nil
	case record.Outcome == page.Failed:
		return errors.New(answered(response.Status))
	}
	var resolver site.Resolver
	resolver.SetBase(f.url)
	empty := true
	err = sitemap.Read(ctx, response.Body, func(kind sitemap.Kind, written []byte) {
		empty = false
		u, ok := resolver.Resolve(written)
		if ok && kind == sitemap.Sitemap {
			add(sitemapFile{u, f.nesting + 1, 0, false})
		} else if ok {
			j.mu.Lock()
			defer j.mu.Unlock()
			if n, ok := j.meet(u, 0); ok {
				j.frontier.note(eventListed, n)
			}
		}
	})
	if err == nil && empty && !f.guessed && response.Status == http.StatusOK && strings.HasPrefix(response.Header.Get("Content-Type"), "text/html") {
		return errNotice
	}
	return err
}
