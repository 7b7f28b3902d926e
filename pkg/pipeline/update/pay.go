package update

import (
	"context"
	"fmt"
	"slices"

	"webindex/pkg/catalog"
	"webindex/pkg/hostdb"
)

// pay tells the small databases what the published catalog owes them. A removed
// site leaves the host database last, since its record is what asks for the removal.
func (s *Stage) pay(ctx context.Context) error {
	debts := s.writer.Debts()
	if len(debts) == 0 {
		return nil
	}
	if err := s.payExternal(ctx, debts); err != nil {
		return err
	}
	var holds []error
	err := hostdb.With(ctx, s.home, func(db *hostdb.Hosts) error {
		for _, debt := range debts {
			host, err := db.Get(debt.Site)
			if err == nil && host != nil {
				err = payHost(db, host, debt)
			}
			if err != nil {
				return err
			}
			if hold := debt.Hold; hold != nil && host != nil {
				holds = append(holds, fmt.Errorf("%s: %d of its %d pages would go, so they stay for now; if that is right, run: hostmanage accept %s (a crawl a day later that sees the same also applies it)",
					host.Root, hold.Pages, hold.Of, host.Root))
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, hold := range holds {
		s.problem(hold)
	}
	return s.writer.Paid()
}

func payHost(db *hostdb.Hosts, host *hostdb.Host, debt *catalog.Debt) error {
	switch {
	case debt.Removed && host.Removing:
		return db.Delete(host.ID)
	case debt.Removed: // the removal was called off too late: the site starts afresh
		host.Holdings, host.Early = hostdb.Holdings{}, true
	case debt.Holdings != nil:
		host.Holdings = *debt.Holdings
	}
	if debt.Crawl > host.Crawl {
		host.Crawl, host.Early = debt.Crawl, true
	}
	for _, ending := range debt.Ends {
		host.NoteEnd(ending.Header, ending.End)
	}
	return db.Save(host)
}

// sitesAtOnce is how many sites' links are summed up for one opening of the external-URL database.
const sitesAtOnce = 1000

func (s *Stage) payExternal(ctx context.Context, debts []*catalog.Debt) error {
	debts = slices.DeleteFunc(slices.Clone(debts), func(d *catalog.Debt) bool { return !d.Outlinks && !d.Removed })
	if s.roster == nil && len(debts) > 0 {
		if err := s.readRoster(ctx); err != nil {
			return err
		}
	}
	for some := range slices.Chunk(debts, sitesAtOnce) {
		outlinks := make([]*hostdb.Outlinks, len(some))
		for i, debt := range some {
			var err error
			if debt.Removed {
				outlinks[i] = hostdb.NewOutlinks(s.roster.Directory)
			} else if outlinks[i], err = s.writer.Outlinks(debt.Site, s.roster.Directory); err != nil {
				return err
			}
		}
		err := hostdb.WithExternal(ctx, s.home, func(db *hostdb.External) (err error) {
			for i := 0; i < len(some) && err == nil; i++ {
				err = db.Replace(some[i].Site, outlinks[i])
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// noteLost makes the sites due whose pages the catalog no longer has, as after its deletion.
func (s *Stage) noteLost(ctx context.Context) error {
	lost := s.writer.Lost()
	if len(lost) == 0 {
		return nil
	}
	return hostdb.With(ctx, s.home, func(db *hostdb.Hosts) error {
		for _, id := range lost {
			host, err := db.Get(id)
			if err == nil && host != nil {
				s.log.Info("the catalog lacks the site's pages, so it is due", "site", host.Root)
				host.Holdings, host.Early = hostdb.Holdings{}, host.Source == ""
				err = db.Save(host)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}
