// Package retrieve is the first stage: it queues a job for each site that is
// due, runs the spool's jobs side by side, and notes how each crawl ended.
package retrieve

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"webindex/pkg/crawl"
	"webindex/pkg/home"
	"webindex/pkg/hostdb"
	"webindex/pkg/site"
	"webindex/pkg/spool"
)

// Request says what to crawl. The zero value asks for the sites that are due.
type Request struct {
	Sites   []string // as typed; each is waited for if another process is crawling it
	Force   bool     // due or not
	Changed bool     // known pages only, which is outside the schedule and so needs no Force
	Full    bool     // without validators
	URL     site.URL // this page alone
}

func (r Request) mode() spool.Mode {
	switch {
	case r.URL != "":
		return spool.SinglePage
	case r.Changed:
		return spool.ChangedCrawl
	}
	return spool.WholeCrawl
}

func (r Request) named() bool { return len(r.Sites) > 0 || r.URL != "" }

// Crawled is a crawl that has ended.
type Crawled struct {
	spool.Progress
	Failure, Cut string
	// FailedBefore says that the site's crawl before this one had failed too.
	FailedBefore bool
}

// Stage is one run of retrieve. Its callbacks may be called concurrently.
type Stage struct {
	Home    *home.Home
	Spool   spool.Spool
	Log     *slog.Logger
	Request Request
	// Problem takes a site or a file that stops only itself.
	Problem func(error)
	// NotDue takes a named site that is left alone, and when it is due.
	NotDue func(root site.URL, next time.Time)
	Ended  func(Crawled)

	crawler *crawl.Crawler
	board   board
}

// Queue writes the jobs and leaves them to workers. It gives the number of sites that have one.
func (s *Stage) Queue(ctx context.Context) (int, error) {
	sites, err := s.queue(ctx)
	return len(sites), err
}

// Run queues and crawls. An error is this machine's; the jobs stay in the spool, and the next run goes on with them.
func (s *Stage) Run(ctx context.Context) error {
	return s.withCrawler(func() error {
		sites, err := s.queue(ctx)
		if err != nil || len(sites) == 0 {
			return err
		}
		// A killed run leaves its parts behind, and they are large.
		if err := s.Spool.Sweep(ctx); err != nil {
			s.Log.Info("cannot tidy the spool", "reason", err)
		}
		return s.runAll(ctx, sites)
	})
}

func (s *Stage) withCrawler(use func() error) (err error) {
	if s.crawler, err = crawl.New(s.Home, s.Spool, s.Log); err != nil {
		return err
	}
	return errors.Join(use(), s.crawler.Close())
}

// Progress is how the crawls of this run stand.
func (s *Stage) Progress() []spool.Progress { return s.board.progress() }

// chosen gives the sites that the request names, or all.
func (s *Stage) chosen(db *hostdb.Hosts, roster *hostdb.Roster) ([]*hostdb.Host, error) {
	if u := s.Request.URL; u != "" {
		owner, spelled, ok := roster.Directory.Owner(u)
		if !ok {
			return nil, fmt.Errorf("%w %s; add it with: hostmanage add %s", hostdb.ErrNoSite, u, u.Folder())
		}
		if _, where, reason := roster.Scope(owner.ID).Placer().Place(spelled); where != site.Inside {
			return nil, fmt.Errorf("%s is not fetched: %s", u, reason)
		}
		host, err := db.Get(owner.ID)
		return []*hostdb.Host{host}, err
	}
	if len(s.Request.Sites) == 0 {
		return roster.Hosts, nil
	}
	var hosts []*hostdb.Host
	seen := map[site.ID]bool{}
	for _, typed := range s.Request.Sites {
		host, err := db.Find(typed)
		if err != nil {
			return nil, err
		}
		if !seen[host.ID] {
			hosts, seen[host.ID] = append(hosts, host), true
		}
	}
	return hosts, nil
}

// whyNotHere says why a site is not crawled by this home, or gives nil.
func whyNotHere(host *hostdb.Host) error {
	switch {
	case host.Removing:
		return fmt.Errorf("%s is being removed; to keep it: hostmanage add %[1]s", host.Root)
	case host.Source != "":
		return fmt.Errorf("%s comes from the peer %s and is not crawled here; fetch it with: exchange pull", host.Root, host.Source)
	case host.Disabled:
		return fmt.Errorf("%s is disabled; enable it with: hostmanage enable %[1]s", host.Root)
	}
	return nil
}
