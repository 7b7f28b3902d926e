// Package merge is the stage that joins a peer's partial files with what is
// held here into an ordinary .update and .excerpt.
//
// Its commit order: the host database pins the origin and gives out a crawl
// number; the result is checked against the origin's digest; the update is
// published; only then is the partial file deleted. After a kill the next run
// finds the changes held already, and writes an update without them.
package merge

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"webindex/pkg/codec"
	"webindex/pkg/home"
	"webindex/pkg/hostdb"
	"webindex/pkg/peer"
	"webindex/pkg/spool"
)

// sitesAtOnce lets some sites be joined while others wait for the disk.
const sitesAtOnce = 8

// Stage merges the partial files of one spool.
type Stage struct {
	Home  *home.Home
	Spool spool.Spool
	Log   *slog.Logger
	// Problem is told of each file that fails while the others go on.
	Problem func(error)

	stock  *peer.Stock
	roster *hostdb.Roster
	merged atomic.Int64

	mu     sync.Mutex
	spoilt []*task
}

// task is one partial file.
type task struct {
	name   spool.Name
	header peer.PartialHeader
	crawl  uint32 // of its update
	err    error
}

// Run merges all that is waiting, and counts the revisions.
func (s *Stage) Run(ctx context.Context) (int, error) {
	_, lock, err := peer.Lock(ctx, s.Home, "merge")
	if err != nil {
		return 0, err
	}
	defer lock.Close()
	names, err := s.Spool.List(ctx, spool.PartialUpdate)
	if err != nil || len(names) == 0 {
		return 0, err
	}
	var sites [][]*task
	for i, name := range names {
		t := &task{name: name}
		if t.header, t.err = peer.ReadPartialHeader(ctx, s.Spool, name.Stamp); t.err == nil && t.header.Revision.Verify() != nil {
			t.err = fmt.Errorf("%w: %w", codec.ErrCorrupt, t.header.Revision.Verify())
		}
		if i == 0 || name.Site != names[i-1].Site {
			sites = append(sites, nil)
		}
		sites[len(sites)-1] = append(sites[len(sites)-1], t)
	}
	if err := hostdb.With(ctx, s.Home, func(db *hostdb.Hosts) error {
		if err := db.CheckSpool(names); err != nil {
			return err
		}
		return s.accept(db, sites)
	}); err != nil {
		return 0, err
	}
	if s.stock, err = peer.OpenStock(ctx, s.Home, s.Spool, spool.Update); err != nil {
		return 0, err
	}
	defer s.stock.Close()
	group, working := errgroup.WithContext(ctx)
	group.SetLimit(sitesAtOnce)
	for _, tasks := range sites {
		group.Go(func() error { return s.site(working, tasks) })
	}
	if err = group.Wait(); err == nil {
		err = s.setAside(ctx)
	}
	return int(s.merged.Load()), err
}

// accept opens the host database once for all files.
func (s *Stage) accept(db *hostdb.Hosts, sites [][]*task) error {
	lineages, err := db.Lineages()
	if err != nil {
		return err
	}
	if _, err := db.All(); err != nil { // so that each site has one record in memory
		return err
	}
	now := time.Now().UTC().Truncate(time.Second)
	for _, t := range slices.Concat(sites...) {
		host, err := db.Get(t.name.Site)
		switch {
		case err != nil:
			return err
		case host == nil || host.Removing || host.Source == "":
			t.err = peer.ErrUnwanted
		case t.err == nil:
			if t.err = peer.Accept(db, lineages, host, s.Home.Settings.Site.Settings, t.header); t.err != nil {
				continue
			}
			host.Crawl++
			host.Receipt.Whole = host.Receipt.Whole && !t.header.Whole
			t.crawl, host.Health.LastCrawl, host.Health.LastSuccess = host.Crawl, now, now
			host.Health.Failures, host.Health.LastError = 0, ""
			if err := db.Save(host); err != nil {
				return err
			}
		}
	}
	s.roster, err = db.Roster()
	return err
}

// site merges one site's files in their order.
func (s *Stage) site(ctx context.Context, tasks []*task) error {
	id := tasks[0].name.Site
	held, err := s.stock.Holding(ctx, id)
	if errors.Is(err, codec.ErrCorrupt) || errors.Is(err, codec.ErrNewer) {
		s.Problem(fmt.Errorf("%s waits, since what it builds on cannot be read: %w; run update, then merge again", tasks[0].name, err))
		return nil
	} else if err != nil {
		return err
	}
	defer held.Release()
	for _, t := range tasks {
		switch t.err = s.file(ctx, t, held); {
		case t.err == nil:
		case errors.Is(t.err, codec.ErrNewer):
			s.Problem(fmt.Errorf("%s: %w", t.name, t.err))
			return nil
		case errors.Is(t.err, codec.ErrCorrupt), errors.Is(t.err, peer.ErrMismatch):
			s.mu.Lock()
			s.spoilt = append(s.spoilt, t)
			s.mu.Unlock()
		default:
			return fmt.Errorf("%s: %w", t.name, t.err)
		}
	}
	return nil
}

func (s *Stage) file(ctx context.Context, t *task, held *peer.Holding) error {
	if err := context.Cause(ctx); err != nil || t.err != nil && !errors.Is(t.err, peer.ErrUnwanted) {
		return errors.Join(err, t.err)
	}
	claim, err := s.Spool.Claim(ctx, t.name)
	if err != nil {
		return err
	}
	defer claim.Release()
	if t.err != nil || held.Revision.Outranks(t.header.Revision) {
		s.Log.Info("dropped a file that is superseded, or of a site that is no longer taken", "file", t.name.String())
		return claim.Done()
	}
	j := &joiner{spool: s.Spool, held: held, crawl: t.crawl, scope: s.roster.Scope(t.name.Site)}
	if err := j.join(ctx, t.name.Stamp); err != nil {
		return err
	}
	s.merged.Add(1)
	s.Log.Info("merged", "file", t.name.String(), "site", t.header.Revision.Root, "revision", t.header.Revision.Number, "urls", j.records)
	return claim.Done()
}

// setAside asks for the sites whole before it moves their files, so that a kill in between loses nothing.
func (s *Stage) setAside(ctx context.Context) error {
	if len(s.spoilt) == 0 {
		return nil
	}
	err := hostdb.With(ctx, s.Home, func(db *hostdb.Hosts) (err error) {
		for _, t := range s.spoilt {
			err = errors.Join(err, peer.Refetch(db, t.name.Site))
		}
		return err
	})
	for i := 0; i < len(s.spoilt) && err == nil; i++ {
		t := s.spoilt[i]
		known, _ := s.roster.Site(t.name.Site)
		s.Problem(fmt.Errorf("%s: %s: %w; nothing of it is applied, it is set aside in spool/failed/, and the next pull fetches the site whole", known.Root, t.name, t.err))
		var claim spool.Claim
		if claim, err = s.Spool.Claim(ctx, t.name); err == nil {
			err = claim.Fail(t.err)
			claim.Release()
		}
	}
	return err
}
