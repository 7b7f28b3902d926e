package peer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"webindex/pkg/catalog"
	"webindex/pkg/hostdb"
	"webindex/pkg/site"
	"webindex/pkg/spool"
)

// publishedAtOnce lets the next sites come while some wait for the disk.
const publishedAtOnce = 8

// visit is one connection to a peer.
type visit struct {
	*Puller
	client *client
	stock  *Stock

	reporting sync.Mutex
	report    *Report
}

func (v *visit) run(ctx context.Context) (err error) {
	offers := loadOffers(v.Home.Disk, v.offersPath(v.client.peer))
	if v.stock, err = OpenStock(ctx, v.Home, v.Spool, spool.PartialUpdate, spool.Update); err != nil {
		return err
	}
	defer v.stock.Close()
	// A second turn finds the skipped and the postponed again.
	v.report.Sites = slices.DeleteFunc(v.report.Sites, func(o Outcome) bool { return o.Action == Skipped || o.Action == Postponed })
	plan, err := v.plan(ctx, offers)
	if err == nil && len(plan.later) > 0 && !v.DryRun {
		v.report.Sites = append(v.report.Sites, slices.DeleteFunc(plan.outcomes, func(o Outcome) bool { return o.Action != Removed })...)
		if err = v.client.remind(plan.later); err == nil {
			plan, err = v.plan(ctx, offers)
		}
	}
	if err != nil {
		return err
	}
	v.report.Sites = append(v.report.Sites, plan.outcomes...)
	v.report.turn, v.report.deferred, v.report.taken = cmp.Or(plan.turn, v.report.turn), plan.deferred, plan.taken
	group, publishing := errgroup.WithContext(ctx)
	group.SetLimit(publishedAtOnce)
	for i := 0; i < len(plan.jobs) && err == nil && publishing.Err() == nil; i++ {
		err = v.transfer(ctx, plan.jobs[i], group)
	}
	return errors.Join(err, group.Wait())
}

// errDryRun undoes a plan.
var errDryRun = errors.New("a dry run")

func (v *visit) plan(ctx context.Context, offers map[uint64]*offer) (*planner, error) {
	peer := v.client.peer
	changed, err := v.client.refresh(offers)
	if err == nil && changed {
		err = saveOffers(v.Home.Disk, v.offersPath(peer), offers)
	}
	if err != nil {
		return nil, err
	}
	p := &planner{
		self: v.key.ID, peer: peer, defaults: v.Home.Settings.Site.Settings, partials: v.stock.lastPartials(ctx), taken: v.report.taken,
		claim: func(root site.URL) bool { return v.claim(root, peer.Name) },
	}
	if snapshot, release, err := v.stock.catalog.Acquire(); err == nil {
		defer release()
		p.snapshot = snapshot
	} else if !errors.Is(err, catalog.ErrEmpty) {
		return nil, err
	}
	err = hostdb.With(ctx, v.Home, func(db *hostdb.Hosts) error {
		current, err := db.Peer(peer.Name) // it may have been changed or removed since the pull began
		if err == nil {
			p.pulled, err = v.Home.Settings.Groups.Select(current.Pull...)
		}
		if err == nil {
			err = p.plan(db, offers)
		}
		if err == nil && v.DryRun {
			return errDryRun
		}
		return err
	})
	if errors.Is(err, errDryRun) {
		return p, nil
	}
	return p, err
}

func (v *visit) tell(o Outcome) {
	v.reporting.Lock()
	defer v.reporting.Unlock()
	v.report.Sites = append(v.report.Sites, o)
}

// transfer does one job. It fails only if the connection does; else the site alone has failed.
func (v *visit) transfer(ctx context.Context, j job, group *errgroup.Group) error {
	held, err := v.stock.Holding(ctx, j.stamp.Site)
	if err == nil {
		defer held.Release()
		switch t := newTransfer(v.client, j, held); {
		case t.needless():
		case v.DryRun:
			err = v.preview(t)
		default:
			err = v.fetch(ctx, t, group)
		}
	}
	if err == nil || v.client.err != nil {
		return v.client.err
	}
	failure := Outcome{URL: j.revision.Root, Action: Failed, Reason: err.Error()}
	if errors.Is(err, ErrMismatch) {
		failure.refetch, failure.Reason = j.stamp.Site, fmt.Sprintf("%s; nothing is applied, and the next pull fetches it whole", err)
	}
	v.tell(failure)
	return nil
}

func (v *visit) preview(t *transfer) error {
	wanted, _, gone, err := t.differences()
	o := t.outcome()
	if o.Pages, o.Deleted = len(wanted), len(gone); err == nil && t.brings(o) {
		v.tell(o)
	}
	return err
}

func (v *visit) fetch(ctx context.Context, t *transfer, group *errgroup.Group) error {
	if err := t.run(v.Home.Disk, v.journalPath(t.stamp.Site)); err != nil {
		return err
	}
	o := t.outcome()
	if !t.brings(o) {
		return t.journal.remove()
	}
	group.Go(func() error {
		err := t.publish(ctx, v.Spool)
		if err == nil {
			v.tell(o)
		}
		return err
	})
	return nil
}

// brings reports whether there is anything to write files for.
func (t *transfer) brings(o Outcome) bool {
	return t.whole || t.held.Revision != t.revision || o.Pages+o.Deleted > 0
}
