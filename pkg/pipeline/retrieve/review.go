package retrieve

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"webindex/pkg/codec"
	"webindex/pkg/crawl"
	"webindex/pkg/extract"
	"webindex/pkg/hostdb"
	"webindex/pkg/site"
	"webindex/pkg/spool"
)

// review makes an errand for each of the hosts that is crawled here, and brings
// the jobs that earlier runs left into line with the host database.
func (s *Stage) review(ctx context.Context, roster *hostdb.Roster, hosts []*hostdb.Host, jobs []spool.Name) ([]*errand, error) {
	var errands []*errand
	bySite := map[site.ID]*errand{}
	for _, host := range hosts {
		if why := whyNotHere(host); why == nil {
			bySite[host.ID] = &errand{host: host, scope: roster.Scope(host.ID)}
			errands = append(errands, bySite[host.ID])
		} else if s.Request.named() {
			s.Problem(why)
		}
	}
	ours := map[site.ID]bool{}
	for _, host := range roster.Hosts {
		ours[host.ID] = !host.Removing && host.Source == ""
	}
	for _, name := range jobs {
		var err error
		if e := bySite[name.Site]; e != nil && s.Request.URL == "" {
			err = s.reviewJob(ctx, e, name)
		} else if !ours[name.Site] {
			err = s.withClaim(ctx, name, func(claim spool.Claim) error { return s.discard(ctx, claim, name.Stamp) })
		}
		if err != nil && !errors.Is(err, spool.ErrGone) && !errors.Is(err, spool.ErrBusy) {
			return nil, err
		}
	}
	return errands, nil
}

func (s *Stage) withClaim(ctx context.Context, name spool.Name, use func(spool.Claim) error) error {
	claim, err := s.Spool.Claim(ctx, name)
	if err != nil {
		return err
	}
	defer claim.Release()
	return use(claim)
}

func (s *Stage) discard(ctx context.Context, claim spool.Claim, job spool.Stamp) error {
	if err := claim.Done(); err != nil {
		return err
	}
	return crawl.Forget(ctx, s.Spool, job)
}

// setAside handles a job that cannot be read, and gives any other error back.
func (s *Stage) setAside(ctx context.Context, claim spool.Claim, e *errand, job spool.Stamp, cause error) error {
	problem := fmt.Errorf("%s, the job for %s: %w", job.Name(spool.Job), e.host.Root, cause)
	if errors.Is(cause, codec.ErrNewer) {
		s.Problem(problem)
		return nil
	} else if !errors.Is(cause, spool.ErrCorrupt) {
		return cause
	}
	if err := s.crawlAgain(ctx, e); err != nil {
		return err
	}
	s.Problem(fmt.Errorf("%w; it is now in spool/failed/, and the site will be crawled afresh", problem))
	return errors.Join(claim.Fail(cause), crawl.Forget(ctx, s.Spool, job))
}

// crawlAgain makes the site due before its job goes, so that no kill loses the crawl.
func (s *Stage) crawlAgain(ctx context.Context, e *errand) error {
	e.host.Early = true
	return s.editSite(ctx, e.host.ID, func(host *hostdb.Host) { host.Early = true })
}

func (s *Stage) readHeader(ctx context.Context, name spool.Name) (job spool.JobHeader, err error) {
	file, err := s.Spool.Open(ctx, name)
	if err != nil {
		return job, err
	}
	defer file.Close()
	if job, err = spool.ReadJobHeader(file); err == nil && job.Stamp != name.Stamp {
		err = fmt.Errorf("%w: it was written as %s", spool.ErrCorrupt, job.Name(spool.Job))
	}
	return job, err
}

func (s *Stage) reviewJob(ctx context.Context, e *errand, name spool.Name) error {
	job, err := s.readHeader(ctx, name)
	if err != nil {
		return s.withClaim(ctx, name, func(claim spool.Claim) error { return s.setAside(ctx, claim, e, name.Stamp, err) })
	}
	var act func(spool.Claim) error
	was, now := &job.Scope.Site, &e.scope.Site
	switch single := job.Mode == spool.SinglePage; {
	case !single && job.Crawl <= e.host.Health.Crawl: // it ended, and its process was killed before deleting it
		act = func(claim spool.Claim) error { return s.discard(ctx, claim, job.Stamp) }
	case was.Root != now.Root || was.Start != now.Start || !slices.Equal(was.Starts, now.Starts) || job.Reading != extract.Reading(e.scope),
		s.Request.Full && !job.Full && job.Mode == s.Request.mode():
		act = func(claim spool.Claim) error {
			if job.Mode == spool.WholeCrawl {
				if err := s.crawlAgain(ctx, e); err != nil {
					return err
				}
			}
			return s.discard(ctx, claim, job.Stamp)
		}
	case !sameScope(job.Scope, e.scope):
		act = func(claim spool.Claim) error {
			if err := s.rewrite(ctx, job, e.scope); err != nil {
				return s.setAside(ctx, claim, e, job.Stamp, err)
			}
			e.jobs = append(e.jobs, job)
			return nil
		}
	}
	if act != nil {
		err = s.withClaim(ctx, name, act)
	}
	if act == nil || errors.Is(err, spool.ErrBusy) {
		e.jobs = append(e.jobs, job)
	}
	return err
}

func sameScope(a, b site.Scope) bool {
	first, _ := json.Marshal(a)
	second, _ := json.Marshal(b)
	return bytes.Equal(first, second)
}

// rewrite gives a waiting job the settings now in force. Its known URLs stay, so its frontier still fits.
func (s *Stage) rewrite(ctx context.Context, job spool.JobHeader, scope site.Scope) error {
	file, err := s.Spool.Open(ctx, job.Name(spool.Job))
	if err != nil {
		return err
	}
	defer file.Close()
	job.Scope = scope
	return s.publish(ctx, job.Stamp, func(w io.Writer) error {
		return spool.WriteJob(w, job, func(yield func(spool.Known, error) bool) {
			more := true
			if _, err := spool.ReadJob(file, func(k spool.Known) { more = more && yield(k, nil) }); err != nil && more {
				yield(spool.Known{}, err)
			}
		})
	})
}
