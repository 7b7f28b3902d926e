package retrieve

import (
	"context"
	"sync"

	"webindex/pkg/home"
	"webindex/pkg/hostdb"
	"webindex/pkg/site"
	"webindex/pkg/spool"
)

// ends notes crawls' ends in host_db. Those that arrive while it is open are
// noted together, since opening it costs more than crawling a small site.
type ends struct {
	mu      sync.Mutex
	waiting []ended
	writing bool
}

type ended struct {
	header spool.Header
	end    spool.End
	noted  chan error
}

func (n *ends) note(ctx context.Context, h *home.Home, header spool.Header, end spool.End) error {
	noted := make(chan error, 1)
	n.mu.Lock()
	if n.waiting = append(n.waiting, ended{header, end, noted}); !n.writing {
		n.writing = true
		go n.write(ctx, h)
	}
	n.mu.Unlock()
	return <-noted
}

func (n *ends) write(ctx context.Context, h *home.Home) {
	for {
		n.mu.Lock()
		batch := n.waiting
		n.waiting, n.writing = nil, len(batch) > 0
		n.mu.Unlock()
		if len(batch) == 0 {
			return
		}
		err := hostdb.With(ctx, h, func(db *hostdb.Hosts) error {
			for _, e := range batch {
				if err := edit(db, e.header.Site, func(host *hostdb.Host) { host.NoteEnd(e.header, e.end) }); err != nil {
					return err
				}
			}
			return nil
		})
		for _, e := range batch {
			e.noted <- err
		}
	}
}

// edit changes a site's record, unless the site is gone.
func edit(db *hostdb.Hosts, id site.ID, change func(*hostdb.Host)) error {
	host, err := db.Get(id)
	if err != nil || host == nil {
		return err
	}
	change(host)
	return db.Save(host)
}

// editSite is edit in a commit of its own.
func (s *Stage) editSite(ctx context.Context, id site.ID, change func(*hostdb.Host)) error {
	return hostdb.With(ctx, s.Home, func(db *hostdb.Hosts) error { return edit(db, id, change) })
}
