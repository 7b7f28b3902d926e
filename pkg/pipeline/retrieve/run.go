package retrieve

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"webindex/pkg/crawl"
	"webindex/pkg/hostdb"
	"webindex/pkg/site"
	"webindex/pkg/spool"
)

const (
	// timeSlice is how long a job keeps a seat that another waits for.
	timeSlice = 5 * time.Minute
	// claimRetry is how often a named site's job is asked for while another process has it.
	claimRetry = 100 * time.Millisecond
	// rosterCheck is how often a long run looks for sites that were removed or disabled.
	rosterCheck = 20 * time.Second
)

var (
	errYield     = errors.New("its seat is wanted")
	errWithdrawn = errors.New("it is no longer crawled here")
)

// runner runs the jobs of one Stage.Run.
type runner struct {
	*Stage
	seating seating
	ends    ends
}

func (s *Stage) runAll(ctx context.Context, errands []*errand) error {
	r := &runner{Stage: s, seating: seating{all: newBench(s.connections()), servers: map[spool.Server]*bench{}}}
	group, ctx := errgroup.WithContext(ctx)
	withdraw := make(map[site.ID]context.CancelCauseFunc, len(errands))
	for _, e := range errands {
		siteCtx, cancel := context.WithCancelCause(ctx)
		withdraw[e.host.ID] = cancel
		group.Go(func() error {
			defer cancel(nil)
			err := r.attend(siteCtx, e)
			if !errors.Is(err, errWithdrawn) {
				return err
			}
			if s.Request.named() {
				s.Problem(fmt.Errorf("%s: %w", e.host.Root, errWithdrawn))
			}
			return nil
		})
	}
	var watchers sync.WaitGroup
	defer watchers.Wait()
	watchers.Go(func() { s.board.keepReporting(ctx, s.Spool) })
	watchers.Go(func() { r.watchRoster(ctx, withdraw) })
	return group.Wait()
}

func (r *runner) watchRoster(ctx context.Context, withdraw map[site.ID]context.CancelCauseFunc) {
	for tick := time.Tick(rosterCheck); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		// If the database cannot be read, noting the crawls' ends will say so.
		_ = hostdb.With(ctx, r.Home, func(db *hostdb.Hosts) error {
			for id, cancel := range withdraw {
				if host, err := db.Get(id); err == nil && (host == nil || whyNotHere(host) != nil) {
					cancel(errWithdrawn)
				}
			}
			return nil
		})
	}
}

// attend runs a site's jobs in order. It leaves them to a process that has one, unless the site was named.
func (r *runner) attend(ctx context.Context, e *errand) error {
	for _, job := range e.jobs {
		err := r.runJob(ctx, e, job.Stamp)
		for said := false; errors.Is(err, errYield) || errors.Is(err, spool.ErrBusy) && r.Request.named(); err = r.runJob(ctx, e, job.Stamp) {
			if !said && errors.Is(err, spool.ErrBusy) {
				r.Log.Info("waiting for another process's crawl", "site", e.host.Root)
				said = true
			}
			select {
			case <-ctx.Done():
				return context.Cause(ctx)
			case <-time.After(claimRetry):
			}
		}
		switch {
		case errors.Is(err, spool.ErrBusy):
			return nil
		case errors.Is(err, spool.ErrGone) && r.Request.named():
			err = r.reportOthers(ctx, job.Stamp)
		case errors.Is(err, spool.ErrGone):
			err = nil
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// reportOthers names a failure of the crawl that another process finished.
func (r *runner) reportOthers(ctx context.Context, job spool.Stamp) error {
	return hostdb.With(ctx, r.Home, func(db *hostdb.Hosts) error {
		host, err := db.Get(job.Site)
		if host != nil && host.Health.Crawl == job.Crawl && host.Health.Failures > 0 {
			r.Problem(fmt.Errorf("%s: %s", host.Root, host.Health.LastError))
		}
		return err
	})
}

// runJob commits in this order: the last part, the note in host_db, the job's deletion.
func (r *runner) runJob(ctx context.Context, e *errand, stamp spool.Stamp) error {
	seat, err := r.seating.take(ctx, r.crawler.Plan(ctx, &e.scope.Site))
	if err != nil {
		return err
	}
	defer seat.leave()
	return r.withClaim(ctx, stamp.Name(spool.Job), func(claim spool.Claim) error {
		job, err := r.crawler.Open(ctx, stamp)
		if err != nil {
			return r.setAside(ctx, claim, e, stamp, err)
		}
		end, err := r.crawl(ctx, job, seat.wanted)
		if err != nil {
			return err
		}
		header, lasting := job.Header(), context.WithoutCancel(ctx)
		if err := r.ends.note(lasting, r.Home, header.Header, end); err != nil {
			return err
		}
		r.Ended(Crawled{job.Progress(), end.Failure, end.Cut, header.Failures > 0})
		return r.discard(lasting, claim, stamp)
	})
}

// crawl runs a job on the board. It stops it with errYield after a time slice in which it got on, if its seat is wanted.
func (s *Stage) crawl(ctx context.Context, job *crawl.Job, wanted func() bool) (spool.End, error) {
	s.Log.Info("crawling", "site", job.Progress().Root, "crawl", job.Progress().Crawl)
	s.board.add(job)
	defer s.board.report(context.WithoutCancel(ctx), s.Spool, job, true)
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	pages := job.Progress().Pages
	var check func()
	check = func() {
		if ctx.Err() == nil && wanted() && job.Progress().Pages > pages {
			stop(errYield)
		} else if ctx.Err() == nil {
			time.AfterFunc(timeSlice, check)
		}
	}
	defer time.AfterFunc(timeSlice, check).Stop()
	return job.Run(ctx)
}
