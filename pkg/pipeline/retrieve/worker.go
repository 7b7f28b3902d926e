package retrieve

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"webindex/pkg/crawl"
	"webindex/pkg/spool"
)

// A job whose server is busy is put off for a time that grows with the number
// of such jobs, so that thousands of them do not keep the broker busy.
const (
	leastPutOff  = 500 * time.Millisecond
	putOffPerJob = 20 * time.Millisecond
	maxPutOff    = time.Minute
)

// worker runs the spool's jobs without a database; update notes their ends.
type worker struct {
	*Stage
	perServer int

	mu      sync.Mutex
	running map[spool.Server]int
	refused map[spool.Server]int // jobs that are put off for it
}

// Work runs jobs as they come, until ctx ends.
func (s *Stage) Work(ctx context.Context) error {
	return s.withCrawler(func() error {
		atOnce := s.connections()
		w := &worker{Stage: s, perServer: max(1, min(serverSeats, atOnce/4)), running: map[spool.Server]int{}, refused: map[spool.Server]int{}}
		s.board.forgets = true
		var reporter sync.WaitGroup
		defer reporter.Wait()
		reporter.Go(func() { s.board.keepReporting(ctx, s.Spool) })
		spool.Work{Stage: spool.Retrieving, Kind: spool.Job, AtOnce: atOnce, Do: w.do, Log: s.Log}.Run(ctx, s.Spool)
		return nil
	})
}

func (w *worker) do(ctx context.Context, name spool.Name, claim spool.Claim) error {
	err := w.run(ctx, name)
	switch {
	case err == nil:
		return w.discard(context.WithoutCancel(ctx), claim, name.Stamp)
	case errors.Is(err, spool.ErrCorrupt):
		w.Problem(fmt.Errorf("%s: %w; it was set aside", name, err))
		return errors.Join(claim.Fail(err), crawl.Forget(ctx, w.Spool, name.Stamp))
	case errors.Is(err, errYield):
		return spool.Later(maxPutOff) // long enough for the jobs that were put off to come first
	}
	return err
}

func (w *worker) run(ctx context.Context, name spool.Name) error {
	header, err := w.readHeader(ctx, name)
	if err != nil {
		return err
	}
	plan := w.crawler.Plan(ctx, &header.Scope.Site)
	defer w.count(w.running, plan.Server, -1)
	if w.count(w.running, plan.Server, 1) > w.perServer*plan.Connections {
		return w.later(plan.Server)
	}
	if elsewhere, err := w.crawler.Elsewhere(ctx, plan); err != nil {
		return err
	} else if elsewhere {
		return w.later(plan.Server)
	}
	job, err := w.crawler.Open(ctx, name.Stamp)
	if err != nil {
		return err
	}
	end, err := w.crawl(ctx, job, func() bool { return w.count(w.refused, plan.Server, 0) > 0 || w.crawler.Contested(plan.Server) })
	if err == nil {
		w.Ended(Crawled{job.Progress(), end.Failure, end.Cut, header.Failures > 0})
	}
	return err
}

// count adds to a server's count, and gives the sum.
func (w *worker) count(counts map[spool.Server]int, server spool.Server, n int) int {
	w.mu.Lock()
	defer w.mu.Unlock()
	sum := counts[server] + n
	if counts[server] = sum; sum == 0 {
		delete(counts, server)
	}
	return sum
}

func (w *worker) later(server spool.Server) spool.Later {
	wait := min(leastPutOff+putOffPerJob*time.Duration(w.count(w.refused, server, 1)), maxPutOff)
	time.AfterFunc(wait+leastPutOff, func() { w.count(w.refused, server, -1) })
	return spool.Later(wait)
}
