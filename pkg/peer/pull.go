package peer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"webindex/pkg/disk"
	"webindex/pkg/home"
	"webindex/pkg/hostdb"
	"webindex/pkg/peer/origin"
	"webindex/pkg/site"
	"webindex/pkg/spool"
)

// peersAtOnce is how many peers are asked side by side.
const peersAtOnce = 32

// Puller fetches what has changed at this home's peers into partial files.
type Puller struct {
	Home  *home.Home
	Spool spool.Spool
	Dial  Dial
	// Force asks peers that are not due. DryRun does so too, and changes nothing.
	Force, DryRun bool

	key    origin.Key
	folder string // of cached offers and journals

	mu     sync.Mutex
	claims map[string]hostdb.PeerName
}

// Lock waits until no other process of this home is at a stage of exchange, and gives that stage's folder.
func Lock(ctx context.Context, h *home.Home, stage string) (folder string, lock io.Closer, err error) {
	folder = h.Cache("exchange-" + stage)
	if err = disk.MakeFolder(h.Disk, folder); err == nil {
		lock, err = disk.Flock(ctx, h.Disk, folder, disk.Exclusive)
	}
	return folder, lock, err
}

// Pull asks the named peers, or else all that are due, side by side. A peer's failure is in its report.
func (p *Puller) Pull(ctx context.Context, names ...hostdb.PeerName) (reports []*Report, err error) {
	var lock io.Closer
	if p.folder, lock, err = Lock(ctx, p.Home, "pull"); err != nil {
		return nil, err
	}
	defer lock.Close()
	peers, err := p.choose(ctx, names)
	if err != nil || len(peers) == 0 {
		return []*Report{}, err
	}
	if p.key, err = origin.LoadKey(p.Home); err != nil {
		return nil, err
	}
	began := time.Now().UTC().Truncate(time.Second)
	p.claims = map[string]hostdb.PeerName{}
	var group errgroup.Group
	group.SetLimit(peersAtOnce)
	for _, peer := range peers {
		report := &Report{Peer: peer.Name, Sites: []Outcome{}, NotDue: !p.Force && !p.DryRun && len(names) == 0 && !peer.Due(time.Now())}
		if reports = append(reports, report); !report.NotDue {
			group.Go(func() error { return p.visit(ctx, peer, report) })
		}
	}
	err = group.Wait()
	// A peer gets a second turn at the sites that another was sending, in case that one failed or was behind.
	for i, report := range reports {
		if report.deferred && report.Error == "" && err == nil && !p.DryRun {
			clear(p.claims)
			err = p.visit(ctx, peers[i], report)
		}
	}
	if err != nil || p.DryRun {
		return reports, err
	}
	return reports, hostdb.With(ctx, p.Home, func(db *hostdb.Hosts) error { return record(db, reports, began) })
}

// choose gives the peers that there is something to pull from, and clears what removed peers and sites have left.
func (p *Puller) choose(ctx context.Context, names []hostdb.PeerName) (peers []*hostdb.Peer, err error) {
	inUse := map[string]bool{}
	err = hostdb.With(ctx, p.Home, func(db *hostdb.Hosts) error {
		all, err := db.Peers()
		if err != nil || len(all)+len(names) == 0 {
			return err
		}
		hosts, err := db.All()
		sources, named := map[hostdb.PeerName]bool{}, map[hostdb.PeerName]bool{}
		for _, host := range hosts {
			if host.Source != "" && !host.Removing {
				sources[host.Source], inUse[p.journalPath(host.ID)] = true, true
			}
		}
		for _, name := range names {
			peer, err := db.Peer(name)
			if err != nil {
				return asUsage(err)
			}
			named[peer.Name] = true
		}
		for _, peer := range all {
			if inUse[p.offersPath(peer)] = true; named[peer.Name] || len(names) == 0 && (len(peer.Pull) > 0 || sources[peer.Name]) {
				peers = append(peers, peer)
			}
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	files, err := p.Home.Disk.List(p.folder)
	for _, file := range files {
		if path := filepath.Join(p.folder, file); !inUse[path] {
			err = errors.Join(err, disk.Remove(p.Home.Disk, path))
		}
	}
	return peers, err
}

func (p *Puller) journalPath(id site.ID) string {
	return filepath.Join(p.folder, fmt.Sprintf("%06d.%s", id, journalKind))
}

func (p *Puller) offersPath(peer *hostdb.Peer) string {
	return filepath.Join(p.folder, fmt.Sprintf("%s.%s", peer.ID, offersKind))
}

func (p *Puller) claim(root site.URL, by hostdb.PeerName) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	folder := root.TwinHost() + root.Path()
	if _, claimed := p.claims[folder]; !claimed {
		p.claims[folder] = by
	}
	return p.claims[folder] == by
}

// visit pulls from one peer, within its limits. Its error is that of ctx.
func (p *Puller) visit(outer context.Context, peer *hostdb.Peer, report *Report) error {
	ctx, cancel := context.WithTimeout(outer, peer.MaxTime.Std())
	defer cancel()
	c := &client{peer: peer, conn: &pacedConn{timeout: peer.Timeout.Std()}, allowed: int64(peer.MaxSize)}
	err := fmt.Errorf("it has no address; give one with: exchange peer set %s --address HOST:PORT", peer.Name)
	if peer.Address != "" {
		err = c.connect(ctx, p.Dial, p.key)
	}
	if err == nil {
		defer c.unpack.Close()
		err = (&visit{Puller: p, client: c, report: report}).run(outer)
	}
	report.Received, report.Sent = report.Received+c.conn.received, report.Sent+c.conn.sent
	if err != nil && ctx.Err() != nil {
		report.Error = fmt.Sprintf("it has used up its --max-time of %s; the next pull goes on from here", peer.MaxTime)
	} else if err != nil {
		report.Error = c.explain(err, p.key.ID).Error()
	}
	slices.SortStableFunc(report.Sites, func(a, b Outcome) int { return cmp.Compare(a.URL, b.URL) })
	return context.Cause(outer)
}

func record(db *hostdb.Hosts, reports []*Report, now time.Time) error {
	for _, report := range reports {
		peer, err := db.Peer(report.Peer)
		if report.NotDue || errors.Is(err, hostdb.ErrNoPeer) {
			continue
		} else if err != nil {
			return err
		}
		report.record(&peer.PeerHealth, now)
		err = db.SavePeer(peer)
		for _, o := range report.Sites {
			if o.refetch != 0 {
				err = errors.Join(err, Refetch(db, o.refetch))
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Refetch makes the next pull fetch a site whole.
func Refetch(db *hostdb.Hosts, id site.ID) error {
	host, err := db.Get(id)
	if host == nil || host.Source == "" {
		return err
	}
	host.Receipt.Whole = true
	if peer, err := db.Peer(host.Source); err == nil {
		peer.Early = true
		return errors.Join(db.SavePeer(peer), db.Save(host))
	}
	return db.Save(host)
}
