package hostdb

// The keys of host_db:
//
//	host/ID     a Host; ID is ten decimal digits
//	last-id     the last site id that was given out
//	block/URL   a site.Block; a prefix's key ends in *
//	informed/H  when the webmaster of the host name H was told of the crawler

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"webindex/pkg/home"
	"webindex/pkg/site"
)

// Hosts is the open host database.
type Hosts struct {
	*store
	defaults site.Settings
	onBroker bool                 // the spool is one that other homes share
	all      []*Host              // once read
	byFolder map[twinFolder]*Host // of the sites that are not being removed, once At was called
}

// With opens the host database around use. All that use changes is committed
// together, or not at all if it fails. Others wait meanwhile, so use must not
// crawl, prompt or call the network.
func With(ctx context.Context, h *home.Home, use func(*Hosts) error) error {
	return withStore(ctx, h, "host_db", func(s *store) error {
		return use(&Hosts{store: s, defaults: h.Settings.Site.Settings, onBroker: h.Settings.Spool.URL != ""})
	})
}

func hostKey(id site.ID) string { return fmt.Sprintf("host/%010d", id) }

// All lists the sites by id. Call Save on those that you change.
func (db *Hosts) All() (all []*Host, err error) {
	if db.all == nil {
		db.all, err = scan[*Host](db.store, "host/")
	}
	return slices.Clone(db.all), err
}

func (db *Hosts) position(id site.ID) (int, bool) {
	return slices.BinarySearchFunc(db.all, id, func(h *Host, id site.ID) int { return int(h.ID) - int(id) })
}

// Get gives the site with this id, or nil.
func (db *Hosts) Get(id site.ID) (*Host, error) {
	if i, found := db.position(id); found {
		return db.all[i], nil
	}
	host, _, err := get[*Host](db.store, hostKey(id))
	return host, err
}

// Save stores a site's record; one without an id gets the next.
func (db *Hosts) Save(host *Host) error {
	if _, err := host.Site(db.defaults); err != nil {
		return err
	}
	if host.ID == 0 {
		last, _, err := get[site.ID](db.store, "last-id")
		if err == nil {
			host.ID, host.Added = last+1, time.Now().UTC().Truncate(time.Second)
			err = put(db.store, "last-id", host.ID)
		}
		if err != nil {
			return err
		}
	}
	if i, found := db.position(host.ID); found {
		db.all[i] = host
	} else if db.all != nil {
		db.all = slices.Insert(db.all, i, host)
	}
	if db.byFolder != nil && !host.Removing {
		db.byFolder[folderOf(host.Root)] = host
	}
	return put(db.store, hostKey(host.ID), host)
}

// Delete forgets a site; update calls it once the pages are out.
func (db *Hosts) Delete(id site.ID) error {
	if i, found := db.position(id); found {
		db.all, db.byFolder = slices.Delete(db.all, i, i+1), nil
	}
	return db.remove(hostKey(id))
}

// twinFolder is what a root has in common with its http, https and www twins.
type twinFolder string

func folderOf(root site.URL) twinFolder { return twinFolder(root.TwinHost() + root.Path()) }

// At gives the site whose root is this folder or a twin of it, or nil. Sites being removed do not count.
func (db *Hosts) At(root site.URL) (*Host, error) {
	if db.byFolder == nil {
		all, err := db.All()
		if err != nil {
			return nil, err
		}
		db.byFolder = make(map[twinFolder]*Host, len(all))
		for _, host := range all {
			if !host.Removing {
				db.byFolder[folderOf(host.Root)] = host
			}
		}
	}
	if host := db.byFolder[folderOf(root)]; host != nil && !host.Removing {
		return host, nil
	}
	return nil, nil
}

// Add adds the site whose scope is the folder of start. If it or a twin of it
// is there already, Add gives that one, with the overrides applied.
func (db *Hosts) Add(start site.URL, overrides site.Overrides) (host *Host, added bool, err error) {
	root := start.Folder()
	if start+"/" == root {
		start = root
	}
	if host, err = db.At(root); err != nil {
		return nil, false, err
	}
	if added = host == nil; added {
		host = &Host{Root: root, Start: start}
	}
	host.Override(overrides)
	return host, added, db.Save(host)
}

// ErrNoSite means that what was typed names no site, or several.
var ErrNoSite = errors.New("no site matches")

// Find gives the site that a SITE argument names: its URL, or its host name where that is unambiguous.
func (db *Hosts) Find(typed string) (*Host, error) {
	u, err := site.Parse(typed)
	if err != nil {
		return nil, err
	}
	all, err := db.All()
	if err != nil {
		return nil, err
	}
	bare := !strings.Contains(typed, "/")
	var exact, onHost []*Host
	for _, host := range all {
		if host.Root.TwinHost() == u.TwinHost() && host.Root.Path() == u.Folder().Path() {
			exact = append(exact, host)
		}
		if host.Root.TwinHost() == u.TwinHost() || bare && strings.TrimPrefix(host.Root.Hostname(), "www.") == u.TwinHost() {
			onHost = append(onHost, host)
		}
	}
	if bare {
		exact = onHost
	}
	if staying := slices.DeleteFunc(slices.Clone(exact), func(h *Host) bool { return h.Removing }); len(staying) > 0 {
		exact = staying
	}
	if len(exact) == 1 {
		return exact[0], nil
	}
	if len(onHost) == 0 {
		return nil, fmt.Errorf("%w %s; add it with: hostmanage add %s", ErrNoSite, typed, u)
	}
	var roots []string
	for _, host := range onHost[:min(len(onHost), 5)] {
		roots = append(roots, string(host.Root))
	}
	return nil, fmt.Errorf("%w %s exactly; name one by its URL: %s", ErrNoSite, typed, strings.Join(roots, ", "))
}

// Blocks lists the takedowns.
func (db *Hosts) Blocks() ([]site.Block, error) { return scan[site.Block](db.store, "block/") }

// SaveBlock adds a takedown, or changes its reason.
func (db *Hosts) SaveBlock(b site.Block) error { return put(db.store, "block/"+b.String(), b) }

// DeleteBlock lifts a takedown.
func (db *Hosts) DeleteBlock(b site.Block) error { return db.remove("block/" + b.String()) }

// AllInformed gives when each host name's webmaster was told of the crawler.
func (db *Hosts) AllInformed() (map[string]time.Time, error) {
	return times[string](db.store, "informed/")
}

// Informed reports whether the host name's webmaster has been told of the crawler.
func (db *Hosts) Informed(hostname string) (bool, error) {
	_, found, err := get[time.Time](db.store, "informed/"+hostname)
	return found, err
}

// SetInformed records that the host name's webmaster has been told.
func (db *Hosts) SetInformed(hostname string, at time.Time) error {
	return put(db.store, "informed/"+hostname, at)
}
