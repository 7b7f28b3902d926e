package retrieve

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"webindex/pkg/crawl"
	"webindex/pkg/spool"
)

const (
	reportTick = 250 * time.Millisecond
	// reportsPerTick is raised only where a job would otherwise stay silent too long.
	reportsPerTick = 10
)

// board is how this process's jobs stand.
type board struct {
	mu      sync.Mutex
	running map[*crawl.Job]*posting
	ended   []spool.Progress
	forgets bool // ended jobs, as a process that runs for ever must
}

// posting keeps a late report from overwriting a job's last.
type posting struct {
	mu     sync.Mutex
	closed bool
}

func (b *board) add(job *crawl.Job) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.running == nil {
		b.running = map[*crawl.Job]*posting{}
	}
	b.running[job] = new(posting)
}

func (b *board) jobs() []*crawl.Job {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Collect(maps.Keys(b.running))
}

func (b *board) progress() []spool.Progress {
	b.mu.Lock()
	all, jobs := slices.Clone(b.ended), slices.Collect(maps.Keys(b.running))
	b.mu.Unlock()
	for _, job := range jobs {
		all = append(all, job.Progress())
	}
	slices.SortFunc(all, func(a, b spool.Progress) int { return cmp.Compare(a.Site, b.Site) })
	return all
}

// report tells the spool how a job stands. Progress is for display, so a failure to write it stops nothing.
func (b *board) report(ctx context.Context, to spool.Spool, job *crawl.Job, last bool) {
	p := job.Progress()
	b.mu.Lock()
	post := b.running[job]
	if last {
		if delete(b.running, job); p.Done && !b.forgets {
			b.ended = append(b.ended, p)
		}
	}
	b.mu.Unlock()
	if post == nil {
		return
	}
	if last && !p.Done {
		p.Done, p.Problem = true, "paused; it goes on from here"
	}
	post.mu.Lock()
	defer post.mu.Unlock()
	if !post.closed {
		post.closed = last
		_ = to.Report(ctx, p)
	}
}

// keepReporting goes round the running jobs until ctx ends.
func (b *board) keepReporting(ctx context.Context, to spool.Spool) {
	const ticksPerRound = int(spool.ProgressInterval/reportTick) * 3 / 4
	var round []*crawl.Job
	for tick, share := time.Tick(reportTick), 0; ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		if len(round) == 0 {
			round = b.jobs()
			share = max(reportsPerTick, len(round)/ticksPerRound+1)
		}
		now := round[:min(share, len(round))]
		round = round[len(now):]
		for _, job := range now {
			b.report(ctx, to, job, false)
		}
	}
}
