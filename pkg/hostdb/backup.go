package hostdb

import (
	"context"
	"errors"

	"webindex/pkg/home"
	"webindex/pkg/site"
	"webindex/pkg/spool"
)

// Freeze verifies both databases, and keeps them from changing around use, which is given their folders.
func Freeze(ctx context.Context, h *home.Home, use func(folders ...string) error) error {
	return WithExternal(ctx, h, func(external *External) error {
		if err := external.db.Verify(ctx); err != nil {
			return explain(err)
		}
		return With(ctx, h, func(hosts *Hosts) error {
			if err := hosts.db.Verify(ctx); err != nil {
				return explain(err)
			}
			return use(hosts.dir, external.dir)
		})
	})
}

// Resume readies a database that has come from a backup. Every site and peer is
// due, since work that was in the spool then is lost; and no site id or crawl
// number will be given out that one of the stamps has.
func (db *Hosts) Resume(stamps []spool.Stamp) error {
	lastID, _, err := get[site.ID](db.store, "last-id")
	if err != nil {
		return err
	}
	lastCrawl := map[site.ID]uint32{}
	for _, stamp := range stamps {
		lastID, lastCrawl[stamp.Site] = max(lastID, stamp.Site), max(lastCrawl[stamp.Site], stamp.Crawl)
	}
	hosts, hostsErr := db.All()
	peers, peersErr := db.Peers()
	err = errors.Join(hostsErr, peersErr, put(db.store, "last-id", lastID))
	for i := 0; i < len(hosts) && err == nil; i++ {
		host := hosts[i]
		host.Crawl, host.Early = max(host.Crawl, lastCrawl[host.ID]), host.Source == ""
		err = db.Save(host)
	}
	for i := 0; i < len(peers) && err == nil; i++ {
		peers[i].Early = true
		err = db.SavePeer(peers[i])
	}
	return err
}
