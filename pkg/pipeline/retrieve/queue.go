package retrieve

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"webindex/pkg/catalog"
	"webindex/pkg/disk"
	"webindex/pkg/extract"
	"webindex/pkg/hostdb"
	"webindex/pkg/page"
	"webindex/pkg/site"
	"webindex/pkg/spool"
)

// maxWriters is how many jobs are written at a time.
const maxWriters = 32

// errand is a site that this run attends to.
type errand struct {
	host  *hostdb.Host
	scope site.Scope
	jobs  []spool.JobHeader // in the spool, oldest first
	fresh *spool.JobHeader  // to be written
}

// queue writes the jobs that the request calls for, and gives the sites that have jobs to run.
//
// Only one process queues at a time. It takes crawl numbers from host_db,
// publishes the jobs, and only then notes them as queued. A kill before the
// second step wastes a number and leaves the site due; after it, the next run
// finds the job, and notes it.
func (s *Stage) queue(ctx context.Context) ([]*errand, error) {
	lockFolder := s.Home.DB("queue_lock")
	if err := disk.MakeFolder(s.Home.Disk, lockFolder); err != nil {
		return nil, err
	}
	lock, err := disk.Flock(ctx, s.Home.Disk, lockFolder, disk.Exclusive)
	if err != nil {
		return nil, err
	}
	defer lock.Close()
	// Jobs are listed first: one that ends meanwhile has been noted before it is deleted.
	names, err := s.Spool.List(ctx, spool.Job)
	if err != nil {
		return nil, err
	}
	var roster *hostdb.Roster
	var hosts []*hostdb.Host
	if err := hostdb.With(ctx, s.Home, func(db *hostdb.Hosts) (err error) {
		if err := db.CheckSpool(names); err != nil {
			return err
		}
		if roster, err = db.Roster(); err == nil {
			hosts, err = s.chosen(db, roster)
		}
		return err
	}); err != nil {
		return nil, err
	}
	errands, err := s.review(ctx, roster, hosts, names)
	if err != nil {
		return nil, err
	}
	now := time.Now().UTC()
	for _, e := range errands {
		s.plan(e, now)
	}
	errands = slices.DeleteFunc(errands, func(e *errand) bool { return e.fresh == nil && len(e.jobs) == 0 })
	if err := s.inform(ctx, errands); err != nil {
		return nil, err
	}
	if err := s.number(ctx, errands); err != nil {
		return nil, err
	}
	if err := s.writeJobs(ctx, errands); err != nil {
		return nil, err
	}
	return errands, s.noteQueued(ctx, errands)
}

// plan decides whether a site needs a new job.
func (s *Stage) plan(e *errand, now time.Time) {
	request, host := s.Request, e.host
	mode := request.mode()
	if mode == spool.SinglePage {
		e.jobs = nil
	}
	covered := slices.ContainsFunc(e.jobs, func(job spool.JobHeader) bool {
		return (job.Mode == spool.WholeCrawl || job.Mode == mode) && (job.Full || !request.Full)
	})
	due := host.Due(e.scope.Site.Settings.Every, now)
	switch {
	case covered:
	case due || request.Force || mode == spool.SinglePage || mode == spool.ChangedCrawl && host.Health.Failures == 0:
		e.fresh = &spool.JobHeader{
			Header: spool.Header{Stamp: spool.Stamp{Site: host.ID}, Mode: mode, Scope: e.scope, Reading: extract.Reading(e.scope)},
			Queued: now, Full: request.Full, Failures: host.Health.Failures,
		}
		if mode == spool.SinglePage {
			e.fresh.Only, _ = e.scope.Site.Bounds().Spell(request.URL)
		}
	case !request.named() || len(e.jobs) > 0:
	case host.Health.Failures > 0:
		s.Problem(fmt.Errorf("%s is failing: %s; try it again now with --force", host.Root, host.Health.LastError))
	default:
		s.NotDue(host.Root, host.Next(e.scope.Site.Settings.Every, now))
	}
}

// editAll changes the current record of each errand that pick chooses, in one commit.
func (s *Stage) editAll(ctx context.Context, errands []*errand, pick func(*errand) bool, change func(*errand, *hostdb.Host)) error {
	if !slices.ContainsFunc(errands, pick) {
		return nil
	}
	return hostdb.With(ctx, s.Home, func(db *hostdb.Hosts) error {
		for _, e := range errands {
			if !pick(e) {
				continue
			}
			if err := edit(db, e.host.ID, func(host *hostdb.Host) { change(e, host) }); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *Stage) number(ctx context.Context, errands []*errand) error {
	return s.editAll(ctx, errands, func(e *errand) bool { return e.fresh != nil }, func(e *errand, host *hostdb.Host) {
		host.Crawl++
		e.fresh.Crawl = host.Crawl
	})
}

// unnoted gives the site's latest whole job, if host_db does not know that it was queued.
func (e *errand) unnoted() *spool.JobHeader {
	for i, job := range slices.Backward(e.jobs) {
		if job.Mode == spool.WholeCrawl {
			if job.Queued.Equal(e.host.Queued) {
				break
			}
			return &e.jobs[i]
		}
	}
	return nil
}

func (s *Stage) noteQueued(ctx context.Context, errands []*errand) error {
	return s.editAll(ctx, errands, func(e *errand) bool { return e.unnoted() != nil }, func(e *errand, host *hostdb.Host) {
		// An early crawl that was asked for just now is not this one.
		host.Queued, host.Early = e.unnoted().Queued, host.Early && !e.host.Early
	})
}

func (s *Stage) writeJobs(ctx context.Context, errands []*errand) error {
	if !slices.ContainsFunc(errands, func(e *errand) bool { return e.fresh != nil }) {
		return nil
	}
	snapshot, err := catalog.Open(s.Home)
	if err == nil {
		defer snapshot.Close()
	} else if !errors.Is(err, catalog.ErrEmpty) {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(min(maxWriters, s.connections()))
	for _, e := range errands {
		if e.fresh == nil || e.fresh.Crawl == 0 { // no number: the site is gone
			continue
		}
		group.Go(func() (err error) {
			job := e.fresh
			if job.Probe = job.Mode == spool.WholeCrawl; job.Probe && snapshot != nil {
				if job.Probe, err = snapshot.WantsProbe(job.Site, job.Queued); err != nil {
					return err
				}
			}
			e.jobs = append(e.jobs, *job)
			return s.publish(ctx, job.Stamp, func(w io.Writer) error { return spool.WriteJob(w, *job, known(snapshot, job)) })
		})
	}
	return group.Wait()
}

func (s *Stage) publish(ctx context.Context, job spool.Stamp, write func(io.Writer) error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	draft, err := s.Spool.Create(ctx, job.Name(spool.Job))
	if err != nil {
		return err
	}
	defer draft.Discard()
	if err := write(draft); err != nil {
		return err
	}
	return draft.Publish()
}

// known gives the URLs that a job starts with. The snapshot is nil while the catalog is empty.
func known(snapshot *catalog.Snapshot, job *spool.JobHeader) iter.Seq2[spool.Known, error] {
	return func(yield func(spool.Known, error) bool) {
		if snapshot == nil || job.Mode == spool.SinglePage {
			return
		}
		for k, err := range snapshot.Known(job.Scope, job.Reading) {
			if job.Full {
				k.Validators, k.Skipped = page.Validators{}, ""
			}
			if (err != nil || k.Kept || job.Mode == spool.WholeCrawl) && !yield(k, err) {
				return
			}
		}
	}
}
