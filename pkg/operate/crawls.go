package operate

import (
	"cmp"
	"context"
	"slices"
	"time"

	"webindex/pkg/site"
	"webindex/pkg/spool"
)

// Phase is how far a crawl has come.
type Phase string

// The phases.
const (
	Waiting     Phase = "waiting"     // asked for, and not yet begun
	Crawling    Phase = "crawling"    // retrieve is at work
	Indexing    Phase = "indexing"    // fetched, and not yet all searchable
	Finished    Phase = "finished"    // searchable
	Failed      Phase = "failed"      // the site could not be crawled
	Interrupted Phase = "interrupted" // retrieve was stopped; its next run resumes
)

// Crawl is a site's latest crawl, whoever started it.
type Crawl struct {
	Fetch  spool.Progress // what retrieve reported
	Update spool.Progress // what update reported of the same crawl, if anything
	Phase  Phase
}

// Underway reports whether the crawl's figures may still change.
func (c Crawl) Underway() bool {
	return c.Phase == Waiting || c.Phase == Crawling || c.Phase == Indexing
}

func (o Operator) withSpool(ctx context.Context, use func(spool.Spool) error) error {
	s, err := spool.Open(ctx, o.Home)
	if err != nil {
		return err
	}
	defer s.Close()
	return use(s)
}

// Crawls gives each site's latest crawl: those being fetched first, then the most recent.
func (o Operator) Crawls(ctx context.Context) (crawls []Crawl, err error) {
	var records []spool.Progress
	err = o.withSpool(ctx, func(s spool.Spool) error {
		records, err = s.Progress(ctx)
		return err
	})
	updates := map[site.ID]spool.Progress{}
	for _, p := range records {
		if p.Stage == spool.Updating {
			updates[p.Site] = p
		}
	}
	now := time.Now()
	for _, p := range records {
		if p.Stage == spool.Retrieving {
			crawls = append(crawls, crawlOf(p, updates[p.Site], now))
		}
	}
	rank := map[Phase]int{Crawling: 1}
	slices.SortFunc(crawls, func(a, b Crawl) int {
		return cmp.Or(rank[b.Phase]-rank[a.Phase], b.Fetch.Started.Compare(a.Fetch.Started))
	})
	return crawls, err
}

// Crawl gives one site's latest crawl; it has no Phase if there is none.
func (o Operator) Crawl(ctx context.Context, id site.ID) (crawl Crawl, err error) {
	err = o.withSpool(ctx, func(s spool.Spool) error {
		fetch, err := s.ProgressOf(ctx, id, spool.Retrieving)
		if err != nil || fetch.Site == 0 {
			return err
		}
		update, err := s.ProgressOf(ctx, id, spool.Updating)
		crawl = crawlOf(fetch, update, time.Now())
		return err
	})
	return crawl, err
}

func crawlOf(fetch, update spool.Progress, now time.Time) Crawl {
	c := Crawl{Fetch: fetch, Phase: Indexing}
	if update.Crawl == fetch.Crawl {
		c.Update = update
	}
	switch {
	case fetch.Running(now):
		c.Phase = Crawling
	case !fetch.Done:
		c.Phase = Interrupted
	case fetch.Problem != "" && fetch.Pages <= fetch.Errors:
		c.Phase = Failed
	case c.Update.Done || update.Crawl > fetch.Crawl:
		c.Phase = Finished
	}
	return c
}

// Backlog is the work that waits in the spool.
type Backlog struct {
	Queues   []Queue
	Failures []spool.Failure
	Workers  []spool.Worker // of a spool that several machines share
}

// Queue is the files of one kind.
type Queue struct {
	Kind    spool.Kind
	Name    string // of the files, for people
	Program string // that takes them
	Files   int
}

// Backlog counts the spool's files, and lists those that were set aside.
func (o Operator) Backlog(ctx context.Context) (b Backlog, err error) {
	b.Queues = []Queue{
		{Kind: spool.Job, Name: "crawl jobs", Program: "retrieve"}, {Kind: spool.Dump, Name: "dumps", Program: "parse"},
		{Kind: spool.PartialUpdate, Name: "partial updates", Program: "exchange merge"}, {Kind: spool.Update, Name: "updates", Program: "update"},
	}
	err = o.withSpool(ctx, func(s spool.Spool) error {
		for i, queue := range b.Queues {
			names, err := s.List(ctx, queue.Kind)
			if err != nil {
				return err
			}
			b.Queues[i].Files = len(names)
		}
		if b.Workers, err = s.Workers(ctx); err != nil {
			return err
		}
		b.Failures, err = s.Failures(ctx)
		return err
	})
	return b, err
}
